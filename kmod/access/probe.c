// SPDX-License-Identifier: GPL-2.0
/* Learns and proves, at load, what the verdicts rely on in procfs. */
#include <linux/cred.h>
#include <linux/mount.h>

#include "gate.h"
#include "probe.h"
#include "proc_inode.h"
#include "wait.h"

static struct dentry * __init look_up(struct dentry *parent, const char *name)
{
	struct td_wait_budget budget = { .unbounded = true, .call = TD_CALL_BLOCK };

	return td_lookup(&budget, parent, name);
}

static int __init take_sample(struct td_proc_sample *sample, struct vfsmount *procfs, pid_t nr)
{
	struct dentry *dir;
	char name[16];

	snprintf(name, sizeof(name), "%d", nr);
	dir = look_up(procfs->mnt_root, name);
	if (IS_ERR(dir))
		return PTR_ERR(dir);
	*sample = (struct td_proc_sample){ find_get_pid(nr), dir };
	return 0;
}

static void __init release_sample(struct td_proc_sample *sample)
{
	dput(sample->dir);
	put_pid(sample->pid);
}

static int __init probe_fdinfo(struct dentry *dir)
{
	struct dentry *fdinfo = look_up(dir, "fdinfo");
	int err;

	if (IS_ERR(fdinfo))
		return PTR_ERR(fdinfo);
	err = td_gate_init(d_inode(fdinfo));
	dput(fdinfo);
	return err;
}

static int __init probe_procfs(struct vfsmount *procfs)
{
	struct td_proc_sample own = {}, init = {};
	int err;

	err = take_sample(&own, procfs, current->tgid) ?: take_sample(&init, procfs, 1);
	if (!err)
		err = td_proc_inode_init(&own, &init);
	if (!err)
		err = probe_fdinfo(init.dir);
	release_sample(&init);
	release_sample(&own);
	return err;
}

/* The gate can only be proved by a caller whom it must refuse. */
static int __init probe_procfs_unprivileged(struct vfsmount *procfs)
{
	struct cred *nobody = prepare_kernel_cred(&init_task);
	const struct cred *own;
	int err;

	if (!nobody)
		return -ENOMEM;
	nobody->fsuid = INVALID_UID;
	nobody->cap_effective = CAP_EMPTY_SET;

	own = override_creds(nobody);
	err = probe_procfs(procfs);
	revert_creds(own);
	put_cred(nobody);
	return err;
}

int __init td_access_init(struct vfsmount *procfs)
{
	td_view_choose_defaults();
	return probe_procfs_unprivileged(procfs);
}
