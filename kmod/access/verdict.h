/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_VERDICT_H
#define TD_VERDICT_H

#include <linux/sched/signal.h>

#include "gate.h"

/* What a group needs, beyond the right to open its files. */
#define TD_PTRACE	BIT(0)	/* is behind the ptrace gate */
#define TD_OWNER	BIT(1)	/* its file has mode 0400, which the gate does not cover */

/*
 * Being selected reveals the facts that the selection tested. Below, @tested names
 * the files that show those, and @leader says that the record's id is a process's.
 */

/* Whether any task needs a verdict of its own, even for a group that anyone may read. */
static inline bool td_needs_verdicts(const struct td_view *view, unsigned long tested)
{
	return view->hidepid || view->strict || (tested & TD_FILE(NS));
}

/* hidepid=1 lists the id of a hidden process, but a filter would reveal a fact about it. */
static inline bool td_lists_if_hidden(const struct td_view *view, unsigned long tested, bool leader)
{
	return td_view_lists_hidden(view) && leader && !tested;
}

/* To descend through a hidden process would reveal who its parent is. */
static inline bool td_may_descend_through(const struct td_view *view, struct task_struct *task)
{
	return !view->hidepid || td_might_trace(task);
}

/* Under RCU, in a view with hidepid. False decides nothing. */
bool td_is_surely_hidden(struct task_struct *task, enum pid_type type);

bool td_may_see_mount_ids(void);

/* The directory whose files judge a record of @task, which may hold its process's @totals. */
static inline struct td_dir td_dir_of(struct td_view *view, struct td_wait_budget *budget,
				      struct task_struct *task, bool totals)
{
	return (struct td_dir){
		.view = view,
		.budget = budget,
		.task = task,
		/* A path rule can tell a thread's files from its process's. */
		.as_thread = view->strict && (!totals || !thread_group_leader(task)),
	};
}

/* The rest give 0, -EACCES, -ESRCH if the task has gone, or an error of wait.h. */

/* Whether hidepid lets the caller into the task's directory. */
int td_check_visible(struct td_view *view, struct td_wait_budget *budget, struct task_struct *task);

/*
 * Whether a request may name @task. @process_alone says that it names a process, and
 * none of its relatives. A hidden task gives -ESRCH, or -EPERM where it is listed.
 */
int td_check_target(struct td_view *view, struct td_wait_budget *budget, struct task_struct *task,
		    bool process_alone);

/* Whether the caller may learn that a visible task was selected. */
int td_check_selection(struct td_dir *dir, unsigned long tested, bool leader);

/* Whether it may read a group that needs nothing but its @files. */
int td_check_files(struct td_dir *dir, unsigned long files);

/* Whether it may read any group. With TD_PTRACE, success leaves the gate entered. */
int td_check_group(struct td_dir *dir, unsigned long files, unsigned int needs);

#endif /* TD_VERDICT_H */
