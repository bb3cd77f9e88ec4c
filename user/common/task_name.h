/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TASK_NAME_H
#define TASK_NAME_H

#include <string.h>

#include <taskdiag.h>

/* The name in BASE, which for a kernel thread can be the start of a longer one. */
static inline struct taskdiag_bytes short_name(const struct task_diag_base *base)
{
	return (struct taskdiag_bytes){ base->comm, strnlen(base->comm, sizeof(base->comm)) };
}

/*
 * The name in /proc/PID/stat, which for a kernel thread can be longer than BASE's. The
 * request must have had CMDLINE or TASK_DIAG_F_KTHREAD_NAMES.
 */
static inline struct taskdiag_bytes task_name(const struct taskdiag_task *task)
{
	return task->kthread_name.data ? task->kthread_name : short_name(task->base);
}

#endif /* TASK_NAME_H */
