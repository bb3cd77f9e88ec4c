// SPDX-License-Identifier: GPL-2.0
/* task_diag: read many tasks with one request. The idea is Andrey Vagin's. */
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/mount.h>

#include "access/proc_inode.h"
#include "groups/groups.h"
#include "transport/transport.h"

/* As nobody in particular, and whatever confines the program that loads us. */
static int __init probe_procfs_unprivileged(struct vfsmount *procfs)
{
	struct cred *stranger = prepare_kernel_cred(&init_task);
	const struct cred *own;
	int err;

	if (!stranger)
		return -ENOMEM;
	stranger->fsuid = INVALID_UID;
	stranger->cap_effective = CAP_EMPTY_SET;

	own = override_creds(stranger);
	err = td_proc_inode_init(procfs) ?: td_access_init(procfs) ?: td_ns_init(procfs);
	revert_creds(own);
	put_cred(stranger);
	return err;
}

/* Learns from a private mount what the kernel does not export. */
static int __init probe_procfs(void)
{
	struct file_system_type *type = get_fs_type("proc");
	struct vfsmount *procfs = type ? kern_mount(type) : ERR_PTR(-ENODEV);
	int err;

	if (IS_ERR(procfs))
		return PTR_ERR(procfs);
	err = probe_procfs_unprivileged(procfs);
	kern_unmount(procfs);
	return err;
}

static int __init task_diag_init(void)
{
	int err = probe_procfs() ?: td_netlink_init();

	if (err)
		return err;
	err = td_file_init();
	if (err)
		td_netlink_exit();
	return err;
}

static void __exit task_diag_exit(void)
{
	td_file_exit();
	td_netlink_exit();
}

module_init(task_diag_init);
module_exit(task_diag_exit);

MODULE_DESCRIPTION("Binary, bulk reading of tasks through /proc/task-diag and generic netlink");
MODULE_LICENSE("GPL");
