// SPDX-License-Identifier: GPL-2.0
/*
 * Who may see what. Each verdict is procfs's own, asked of its inodes with the
 * caller's credentials. The shortcuts here can only refuse.
 */
#include "compat/fs.h"
#include "proc_open.h"
#include "task.h"
#include "verdict.h"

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

/* A thread is visible if its process is. */
bool td_is_surely_hidden(struct task_struct *task, enum pid_type type)
{
	if (type != PIDTYPE_TGID) {
		struct pid *process = td_shared_pid(task, PIDTYPE_TGID);

		task = process ? td_pid_task(process, PIDTYPE_TGID) : NULL;
	}
	return task && !td_might_trace(task);
}

/* A thread can be reached if the directory of its process can be entered. */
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

/* hidepid=1 admits that a process exists, and nothing more. */
int td_check_target(struct td_view *view, struct td_wait_budget *budget, struct task_struct *task,
		    bool process_alone)
{
	int err = td_check_visible(view, budget, task);

	if (err != -EACCES)
		return err;
	if (!td_view_lists_hidden(view))
		return -ESRCH;
	return process_alone ? 0 : -EPERM;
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

/* The path rules of security modules show only in an open. */
static int check_strictly(struct td_dir *dir, unsigned long files)
{
	int err = files & TD_FILES_OPENING_MM ? td_check_ptrace(dir) : 0;

	return err ?: check_each(dir, files, td_dir_check_open);
}

int td_check_files(struct td_dir *dir, unsigned long files)
{
	return dir->view->strict ? check_strictly(dir, files) : 0;
}

/* No exec changes the pid namespace, so its ptrace check needs no lock. */
int td_check_selection(struct td_dir *dir, unsigned long tested, bool leader)
{
	if (tested & TD_FILE(NS)) {
		int err = td_check_ptrace(dir);

		if (err)
			return err;
	}
	/* Only status tells which process a thread belongs to. */
	return td_check_files(dir, leader ? tested : tested | TD_FILE(STATUS));
}

int td_check_group(struct td_dir *dir, unsigned long files, unsigned int needs)
{
	int err = 0;

	if (dir->view->strict)
		err = check_strictly(dir, files);
	else if (needs & TD_OWNER)
		err = check_each(dir, files, td_dir_check_mode);

	if (err || !(needs & TD_PTRACE))
		return err;
	return td_gate_enter(dir);
}
