/* SPDX-License-Identifier: GPL-2.0 */
/* Names for the numbers in a record. Each result lasts until the next call. */
#ifndef DISPLAY_NAMES_H
#define DISPLAY_NAMES_H

#include <stdint.h>
#include <string.h>
#include <sys/types.h>

#include <taskdiag.h>

#include "util.h"

/* The longest name of a user, group, terminal or system call. */
#define NAME_LEN	32

/* These give the number itself where it has no name. */
struct taskdiag_bytes user_name(uid_t uid);
struct taskdiag_bytes group_name(gid_t gid);
struct taskdiag_bytes syscall_name(uint32_t arch, uint32_t nr);

/* Such as "pts/3", or "?". */
struct taskdiag_bytes tty_name(unsigned int major, unsigned int minor);

const char *seccomp_name(uint32_t mode);

/* Writes the CPUs that @task may use, such as "0-3,8", and returns the end. */
char *format_cpu_list(char *to, const struct taskdiag_task *task);

/* The room that it needs for each word of the mask. */
#define CPU_LIST_PER_WORD	(32 * sizeof("4294967295,"))

/* kthread.c */
struct taskdiag_bytes kthread_name(const struct taskdiag_task *task);

static inline struct taskdiag_bytes short_name(const struct task_diag_base *base)
{
	return (struct taskdiag_bytes){ base->comm, strnlen(base->comm, sizeof(base->comm)) };
}

/* The name in /proc/PID/stat, which for a kernel thread can be longer than BASE's. */
static inline struct taskdiag_bytes task_name(const struct taskdiag_task *task)
{
	if (unlikely(task->base->flags & TASK_DIAG_BASE_KTHREAD))
		return kthread_name(task);
	return short_name(task->base);
}

#endif /* DISPLAY_NAMES_H */
