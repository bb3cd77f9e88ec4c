// SPDX-License-Identifier: GPL-2.0
/* The options and namespaces by which a dump's tasks are shown. */
#include <linux/cred.h>
#include <linux/moduleparam.h>
#include <linux/mount.h>
#include <linux/security.h>
#include <linux/time_namespace.h>
#include <linux/xattr.h>

#include "view.h"

static int strict = -1;
module_param(strict, bint, 0644);
MODULE_PARM_DESC(strict,
		 "Also require the right to open the /proc/PID files (default: with SELinux or Smack)");

/* These two security modules give each file in procfs its task's label. */
void __init td_view_choose_defaults(void)
{
	if (strict < 0)
		strict = security_ismaclabel(XATTR_SELINUX_SUFFIX) ||
			 security_ismaclabel(XATTR_SMACK_SUFFIX);
}

void td_view_init(struct td_view *view, const struct file *file)
{
	view->mnt = mntget(file->f_path.mnt);
	view->pid_ns = proc_sb_info(view->mnt->mnt_sb)->pid_ns;
}

void td_view_release(struct td_view *view)
{
	mntput(view->mnt);
}

static enum proc_hidepid hidepid_for_caller(const struct proc_fs_info *options)
{
	enum proc_hidepid hidepid = READ_ONCE(options->hide_pid);

	if (hidepid == HIDEPID_OFF || hidepid == HIDEPID_NOT_PTRACEABLE)
		return hidepid;
	return in_group_p(options->pid_gid) ? HIDEPID_OFF : hidepid;
}

/* A remount changes the options under an open file, and threads differ in namespaces. */
int td_view_refresh(struct td_view *view)
{
	const struct proc_fs_info *options = proc_sb_info(view->mnt->mnt_sb);

	if (READ_ONCE(options->pidonly) == PROC_PIDONLY_ON)
		return -ENOENT;

	view->user_ns = current_user_ns();
	view->boot_offset = timens_add_boottime_ns(0);
	view->hidepid = hidepid_for_caller(options);
	view->strict = READ_ONCE(strict);
	view->calls++;
	view->opens = 0;
	return 0;
}

bool td_view_hides_names(const struct td_view *view)
{
	return READ_ONCE(proc_sb_info(view->mnt->mnt_sb)->hide_pid) == HIDEPID_NOT_PTRACEABLE;
}
