/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_PROC_INODE_H
#define TD_PROC_INODE_H

#include <linux/fs.h>

extern long td_proc_pid_offset;

/* A task's directory in procfs, and the pid that it is known to stand for. */
struct td_proc_sample {
	struct pid *pid;
	struct dentry *dir;
};

int td_proc_inode_init(const struct td_proc_sample *one, const struct td_proc_sample *other);

/* Whom an inode in /proc/PID answers for. The inode keeps the pid alive. */
static inline const struct pid *td_proc_pid(const struct inode *inode)
{
	return *(struct pid * const *)((const void *)inode + td_proc_pid_offset);
}

#endif /* TD_PROC_INODE_H */
