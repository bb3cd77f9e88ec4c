/* SPDX-License-Identifier: GPL-2.0 */
/* One spelling for the parts of a task that differ between kernels. */
#ifndef TD_COMPAT_TASK_H
#define TD_COMPAT_TASK_H

#include <linux/capability.h>
#include <linux/sched.h>

static inline u64 td_cap_bits(kernel_cap_t caps)
{
#ifdef HAVE_CAP_AS_U64
	return caps.val;
#else
	return (u64)caps.cap[1] << 32 | caps.cap[0];
#endif
}

static inline bool td_sched_slice(const struct task_struct *task, u64 *slice)
{
#ifdef HAVE_SCHED_SLICE
	*slice = task->se.slice;
	return true;
#else
	return false;
#endif
}

/* The one that procfs shows, not one that is borrowed. Needs task_lock(). */
static inline struct fs_struct *td_task_fs(const struct task_struct *task)
{
#ifdef HAVE_REAL_FS
	return task->real_fs;
#else
	return task->fs;
#endif
}

#endif /* TD_COMPAT_TASK_H */
