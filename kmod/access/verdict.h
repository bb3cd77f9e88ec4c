/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_VERDICT_H
#define TD_VERDICT_H

#include <linux/proc_fs.h>

struct file;
struct task_struct;
struct td_dir;
struct td_wait_budget;
struct td_refusal;
struct vfsmount;

/* The world as one procfs mount shows it to the caller. */
struct td_view {
	struct vfsmount *mnt;
	struct pid_namespace *pid_ns;	/* lives as long as the mount */

	/* The rest holds for one system call: td_view_refresh() sets it. */
	struct user_namespace *user_ns;
	u64 boot_offset;		/* of the caller's time namespace */
	enum proc_hidepid hidepid;	/* off, too, for a caller whom gid= exempts */
	bool strict;
	u32 calls;			/* tells this call from the last */
	unsigned int opens;		/* of procfs files, which stay until it returns */
};

/* The ->data of /proc/task-diag, by which an open one is recognised. */
extern char td_file_mark;

int td_access_init(struct vfsmount *procfs);

int td_check_opener(const struct file *handle);

/* The file that gives a netlink request its view: at @fd, or the caller's own. */
struct file *td_view_file_at(unsigned int fd, struct td_refusal *refusal);
struct file *td_view_file_open(struct td_wait_budget *budget, struct td_refusal *refusal);

void td_view_init(struct td_view *view, const struct file *file);
void td_view_release(struct td_view *view);
int td_view_refresh(struct td_view *view);
bool td_view_hides_names(const struct td_view *view);

/* Whether a process that is hidden from the caller is listed all the same. */
static inline bool td_view_lists_hidden(const struct td_view *view)
{
	return view->hidepid == HIDEPID_NO_ACCESS;
}

/* Whether such a process is left out, whatever the request. */
static inline bool td_view_omits_hidden(const struct td_view *view)
{
	return view->hidepid && !td_view_lists_hidden(view);
}

bool td_might_trace(struct task_struct *task);
bool td_may_see_mount_ids(void);

/* These give 0, -EACCES, -ESRCH if the task has gone, or an error of wait.h. */
int td_check_visible(struct td_view *view, struct td_wait_budget *budget, struct task_struct *task);
int td_check_files(struct td_dir *dir, unsigned long files);
int td_check_owner(struct td_dir *dir, unsigned long files);
int td_check_ptrace(struct td_dir *dir);
int td_gate_enter(struct td_dir *dir);
void td_gate_leave(struct td_dir *dir);

#endif /* TD_VERDICT_H */
