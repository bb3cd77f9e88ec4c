/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_ENDED_H
#define TD_ENDED_H

#include "checks.h"

/* What is noted of a task at its exit, so that it can be judged once it has gone. */
struct td_exit_marks {
	u64 time;		/* by ktime_get_ns() */
	u32 secid;
	u32 process_secid;	/* its record has the name of its process too */
	bool hooked;		/* a BPF program was attached */
	bool looked_up;		/* some procfs had its directory, so a mount may have covered it */
};

/* How far back the checks that a subscriber gets in this call are known to have held. */
struct td_exit_checks {
	u64 since;
	u64 uncovered_since;
	bool minds_bpf;
};

/* Under RCU, in the exiting task or a thread of its process. @levels pid namespaces can ask. */
void td_mark_exit(struct td_exit_marks *marks, struct task_struct *task, unsigned int levels);

/*
 * Call after td_choose_checks(), in each call that subscribes or reads exits. Fails with
 * -EACCES if the caller would need a verdict that only a live task can get.
 */
int td_check_exits(struct td_caller *caller, struct td_view *view, struct td_wait_budget *budget,
		   struct td_exit_checks *checks, struct td_refusal *refusal);

/*
 * Whether the caller may have the record of a task with @marks: 0, -EACCES, -ENODATA if that
 * cannot be known, or an error that ends the reply.
 */
int td_check_exit(struct td_view *view, const struct td_exit_checks *checks,
		  const struct td_exit_marks *marks);

#endif /* TD_ENDED_H */
