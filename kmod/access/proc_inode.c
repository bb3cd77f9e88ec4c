// SPDX-License-Identifier: GPL-2.0
/* Learns where struct proc_inode, which is private and may be shuffled, keeps its pid. */
#include <linux/mount.h>
#include <linux/uaccess.h>

#include "proc_inode.h"
#include "proc_lookup.h"
#include "wait.h"

/* More than it has besides the struct inode. */
#define OTHER_WORDS	16

long td_proc_pid_offset __ro_after_init;

struct sample {
	struct pid *pid;
	struct dentry *dir;
};

static int __init take_sample(struct sample *sample, struct vfsmount *procfs, pid_t nr)
{
	struct td_wait_budget budget = { .unbounded = true, .call = TD_CALL_BLOCK };
	struct dentry *dir;
	char name[16];

	snprintf(name, sizeof(name), "%d", nr);
	dir = td_lookup(&budget, procfs->mnt_root, name);
	if (IS_ERR(dir))
		return PTR_ERR(dir);
	*sample = (struct sample){ find_get_pid(nr), dir };
	return 0;
}

static bool __init has_pid_at(const struct sample *sample, long offset)
{
	struct pid *word;

	return !copy_from_kernel_nofault(&word, (void *)d_inode(sample->dir) + offset,
					 sizeof(word)) && word && word == sample->pid;
}

static int __init find_offset(const struct sample *one, const struct sample *other)
{
	unsigned int matches = 0;
	long word, offset;

	for (word = 0; word < 2 * OTHER_WORDS; word++) {
		/* Backwards from the inode, and then onwards from its end. */
		if (word < OTHER_WORDS)
			offset = -(word + 1) * sizeof(long);
		else
			offset = sizeof(struct inode) + (word - OTHER_WORDS) * sizeof(long);
		if (!has_pid_at(one, offset) || !has_pid_at(other, offset))
			continue;
		td_proc_pid_offset = offset;
		matches++;
		/* Unshuffled, the pid precedes the inode, so no neighbour's is nearer. */
		if (!IS_ENABLED(CONFIG_RANDSTRUCT))
			break;
	}
	if (matches == 1)
		return 0;
	pr_err("cannot tell which task a procfs inode belongs to on this kernel\n");
	return -EOPNOTSUPP;
}

/* Two tasks, so that a neighbouring inode's pid is unlikely to match as well. */
int __init td_proc_inode_init(struct vfsmount *procfs)
{
	pid_t own_nr = task_tgid_vnr(current);
	struct sample own = {}, other = {};
	int err;

	err = take_sample(&own, procfs, own_nr) ?:
	      take_sample(&other, procfs, own_nr == 1 ? 2 : 1) ?:
	      find_offset(&own, &other);
	dput(other.dir);
	put_pid(other.pid);
	dput(own.dir);
	put_pid(own.pid);
	return err;
}
