// SPDX-License-Identifier: GPL-2.0
/*
 * Every decision on who may see what. Each is procfs's own, asked of its inodes
 * with the caller's credentials; the shortcuts here can only refuse.
 */
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/moduleparam.h>
#include <linux/security.h>
#include <linux/time_namespace.h>
#include <linux/xattr.h>

#include "compat/fs.h"
#include "engine/request.h"
#include "proc_lookup.h"
#include "task.h"
#include "verdict.h"
#include "wait.h"

#define CACHED_WALK_TRIES	16

static int strict = -1;
module_param(strict, bint, 0644);
MODULE_PARM_DESC(strict,
		 "Also require the right to open the /proc/PID files (default: with SELinux or Smack)");

char td_file_mark;

/* Those of /proc/PID/fdinfo, whose permission hook td_access_init() has proved. */
static const struct inode_operations *fdinfo_ops __ro_after_init;

/*
 * Only the same pointer will do. Credentials with equal ids and capabilities
 * can differ in what a security module keeps with them.
 */
int td_check_opener(const struct file *handle)
{
	return handle && handle->f_cred == current_cred() ? 0 : -EPERM;
}

static bool is_task_diag(const struct inode *inode)
{
	return inode->i_sb->s_magic == PROC_SUPER_MAGIC && pde_data(inode) == &td_file_mark;
}

struct file *td_view_file_at(unsigned int fd, struct td_refusal *refusal)
{
	struct file *file = fget(fd);
	int err;

	if (!file)
		return ERR_PTR(td_refuse(refusal, -EBADF, "the view fd is not open"));

	if (!is_task_diag(file_inode(file)))
		err = td_refuse(refusal, -EINVAL, "the view fd is not a task-diag file");
	else if (~file->f_mode & (FMODE_READ | FMODE_WRITE))
		err = td_refuse(refusal, -EBADF, "the view fd is not open for reading and writing");
	else if (td_check_opener(file))
		err = td_refuse(refusal, -EPERM, "the view fd was opened with other credentials");
	else
		return file;
	fput(file);
	return ERR_PTR(err);
}

/* Anyone with a mount namespace can put any of procfs's files or directories on /proc. */
static bool is_procfs_root(const struct dentry *dentry)
{
	return dentry->d_sb->s_magic == PROC_SUPER_MAGIC && dentry == dentry->d_sb->s_root;
}

/* Runs under genetlink's global lock, so no name is looked up outside procfs and the cache. */
static int find_own_file(struct td_wait_budget *budget, struct path *path)
{
	unsigned int tries = CACHED_WALK_TRIES;
	struct dentry *dentry = ERR_PTR(-ENOENT);
	int err;

	/* Any mount or unmount on the machine can fail a cached walk. */
	do
		err = kern_path("/proc", LOOKUP_FOLLOW | LOOKUP_CACHED, path);
	while (err == -EAGAIN && --tries);
	if (err)
		return err;

	if (is_procfs_root(path->dentry))
		dentry = td_lookup(budget, path->dentry, TASK_DIAG_PROC_NAME);
	if (IS_ERR(dentry)) {
		path_put(path);
		return PTR_ERR(dentry);
	}
	dput(path->dentry);
	path->dentry = dentry;

	/* Container runtimes mask a file by mounting another over it. */
	while (d_mountpoint(path->dentry) && follow_down_one(path))
		;
	if (is_task_diag(d_inode(path->dentry)))
		return 0;
	path_put(path);
	return -ENOENT;
}

struct file *td_view_file_open(struct td_wait_budget *budget, struct td_refusal *refusal)
{
	struct file *file;
	struct path path;
	int err = find_own_file(budget, &path);

	if (err == -EAGAIN)
		return ERR_PTR(td_refuse(refusal, err, "/proc is not cached: pass a view fd"));
	if (err)
		return ERR_PTR(td_refuse(refusal, err, "cannot find /proc/task-diag"));

	err = inode_permission(TD_NO_IDMAP, d_inode(path.dentry), MAY_READ | MAY_WRITE | MAY_OPEN);
	file = err ? ERR_PTR(err) : dentry_open(&path, O_RDWR, current_cred());
	path_put(&path);
	if (IS_ERR(file))
		td_refuse(refusal, PTR_ERR(file), "cannot open /proc/task-diag");
	return file;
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

/* Whether procfs, at this moment, denies that a hidden task has a directory. */
bool td_view_hides_names(const struct td_view *view)
{
	return READ_ONCE(proc_sb_info(view->mnt->mnt_sb)->hide_pid) == HIDEPID_NOT_PTRACEABLE;
}

static bool has_callers_ids(const struct cred *cred)
{
	kuid_t uid = current_fsuid();
	kgid_t gid = current_fsgid();

	return uid_eq(cred->uid, uid) && uid_eq(cred->euid, uid) && uid_eq(cred->suid, uid) &&
	       gid_eq(cred->gid, gid) && gid_eq(cred->egid, gid) && gid_eq(cred->sgid, gid);
}

/* In its own user namespace, the caller has no capability but those of its credentials. */
static bool may_trace_all_in(struct user_namespace *ns)
{
	const struct cred *own = current_cred();

	if (ns == own->user_ns && !cap_raised(own->cap_effective, CAP_SYS_PTRACE))
		return false;
	return ns_capable_noaudit(ns, CAP_SYS_PTRACE);
}

/* False if the ptrace check is sure to fail. True decides nothing. Does not sleep. */
bool td_might_trace(struct task_struct *task)
{
	const struct cred *cred;
	bool might;

	rcu_read_lock();
	cred = __task_cred(task);
	might = same_thread_group(task, current) || has_callers_ids(cred) ||
		may_trace_all_in(cred->user_ns);
	rcu_read_unlock();
	return might;
}

/* procfs leads to a mapping's mount only through the links in map_files. */
bool td_may_see_mount_ids(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_CHECKPOINT_RESTORE) ||
	       ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
}

static int may_enter(struct dentry *dir)
{
	return inode_permission(TD_NO_IDMAP, d_inode(dir), MAY_EXEC);
}

/* hidepid: a thread can be reached if the directory of its process can be entered. */
int td_check_visible(struct td_view *view, struct td_wait_budget *budget, struct task_struct *task)
{
	struct td_dir dir = { .view = view, .budget = budget };
	struct dentry *dentry;
	int err = -EACCES;

	if (!view->hidepid)
		return 0;

	rcu_read_lock();
	dir.task = get_pid_task(td_shared_pid(task, PIDTYPE_TGID), PIDTYPE_TGID);
	rcu_read_unlock();
	if (!dir.task)
		return -ESRCH;

	if (td_might_trace(dir.task)) {
		dentry = td_dir_dentry(&dir);
		err = PTR_ERR_OR_ZERO(dentry) ?: td_dir_verdict(&dir, may_enter(dentry));
	}
	td_dir_release(&dir);
	put_task_struct(dir.task);
	return err;
}

static int check_each(struct td_dir *dir, unsigned long files,
		      int (*check)(struct td_dir *dir, enum td_file file))
{
	unsigned int file;

	files &= ~dir->allowed_files;
	for_each_set_bit(file, &files, TD_NR_FILES) {
		int err = td_file_exists(file) ? check(dir, file) : 0;

		if (err)
			return err;
		dir->allowed_files |= BIT(file);
	}
	return 0;
}

/* Strict mode: the path rules of security modules show only in an open. */
int td_check_files(struct td_dir *dir, unsigned long files)
{
	return dir->view->strict ? check_each(dir, files, td_dir_check_open) : 0;
}

/* For files of mode 0400, which the ptrace check does not cover. */
int td_check_owner(struct td_dir *dir, unsigned long files)
{
	return check_each(dir, files, dir->view->strict ? td_dir_check_open : td_dir_check_mode);
}

static int look_up_fdinfo(struct td_dir *dir)
{
	struct dentry *fdinfo = td_dir_lookup(dir, TD_FILE_FDINFO);

	if (IS_ERR(fdinfo))
		return PTR_ERR(fdinfo);
	dput(dir->fdinfo);
	dir->fdinfo = fdinfo;
	return 0;
}

static int find_fdinfo(struct td_dir *dir)
{
	if (dir->untraceable)
		return -EACCES;
	if (dir->fdinfo)
		return 0;
	if (!td_might_trace(dir->task))
		return -EACCES;

	/* A lookup also renews the label that a security module's file rules go by. */
	if (!dir->view->strict)
		dir->fdinfo = td_dir_cached_fdinfo(dir);
	return dir->fdinfo ? 0 : look_up_fdinfo(dir);
}

/* ptrace_may_access() is not exported, but the permission hook of fdinfo calls it. */
static int ask_fdinfo(struct td_dir *dir)
{
	struct inode *inode = d_inode(dir->fdinfo);
	int err = -EACCES;

	if (inode->i_op == fdinfo_ops)
		err = inode_permission(TD_NO_IDMAP, inode, MAY_READ);
	return err == -ESRCH ? err : td_dir_verdict(dir, err);
}

/* Keeps exec_update_lock only if the answer is yes. */
static int ask_under_lock(struct td_dir *dir)
{
	int err = td_lock_shared(dir->budget, &dir->task->signal->exec_update_lock);

	if (err)
		return err;
	err = ask_fdinfo(dir);
	if (err)
		td_gate_leave(dir);
	return err;
}

/*
 * No lookup may happen under exec_update_lock: a rename takes that lock, to look
 * into map_files, while it holds the lock of a directory.
 */
static __always_inline int check_ptrace(struct td_dir *dir, int (*ask)(struct td_dir *dir))
{
	int err = find_fdinfo(dir) ?: ask(dir);

	/* The cached entry may have outlived an earlier task with this number. */
	if (err == -ESRCH)
		err = look_up_fdinfo(dir) ?: ask(dir);
	/* A security module logs each refusal. */
	dir->untraceable = err == -EACCES;
	return err;
}

/* PTRACE_MODE_READ_FSCREDS, security modules included. */
int td_check_ptrace(struct td_dir *dir)
{
	return check_ptrace(dir, ask_fdinfo);
}

/*
 * The same, under the lock that keeps it true: until td_gate_leave(), the task
 * cannot become a setuid program.
 */
int td_gate_enter(struct td_dir *dir)
{
	return check_ptrace(dir, ask_under_lock);
}

void td_gate_leave(struct td_dir *dir)
{
	up_read(&dir->task->signal->exec_update_lock);
}

/* True if the hook refuses the caller what the mode bits give to everyone. */
static bool __init hook_refuses(struct inode *inode)
{
	return inode->i_op->permission && !generic_permission(TD_NO_IDMAP, inode, MAY_READ) &&
	       inode->i_op->permission(TD_NO_IDMAP, inode, MAY_READ) == -EACCES;
}

/*
 * Runs as a user who may trace nobody. If a later kernel moves the ptrace check
 * out of fdinfo's hook, the gate would stand open: refuse to load instead.
 */
int __init td_access_init(struct vfsmount *procfs)
{
	struct td_wait_budget budget = { .unbounded = true, .call = TD_CALL_BLOCK };
	struct dentry *other, *fdinfo;

	if (strict < 0)
		strict = security_ismaclabel(XATTR_SELINUX_SUFFIX) ||
			 security_ismaclabel(XATTR_SMACK_SUFFIX);

	other = td_lookup(&budget, procfs->mnt_root, task_tgid_vnr(current) == 1 ? "2" : "1");
	if (IS_ERR(other))
		return PTR_ERR(other);
	fdinfo = td_lookup(&budget, other, "fdinfo");
	dput(other);
	if (IS_ERR(fdinfo))
		return PTR_ERR(fdinfo);

	if (hook_refuses(d_inode(fdinfo)))
		fdinfo_ops = d_inode(fdinfo)->i_op;
	dput(fdinfo);
	if (fdinfo_ops)
		return 0;
	pr_err("this kernel's /proc/PID/fdinfo makes no ptrace check that can be relied on\n");
	return -EOPNOTSUPP;
}
