// SPDX-License-Identifier: GPL-2.0
/*
 * Takes down the final record of the calling task. A tracepoint may have disabled
 * preemption, so this takes no lock that sleeps on PREEMPT_RT, such as task_lock().
 */
#include <linux/cgroup.h>
#include <linux/timekeeping.h>

#include "capture.h"
#include "groups/values.h"
#include "ring.h"

/* The caller keeps its leader from being reaped, so @task still has its pid. */
static void take_ids(struct td_exit *exit, struct task_struct *task)
{
	const struct pid *pid = task_pid(task), *parent = td_parent_pid(task), *tracer = NULL;
	unsigned int level, last = min_t(unsigned int, pid->level, TD_EXIT_LEVELS - 1);

	if (READ_ONCE(task->ptrace))
		tracer = READ_ONCE(rcu_dereference(task->parent)->thread_pid);

	for (level = 0; level <= last; level++) {
		const struct pid_namespace *ns = pid->numbers[level].ns;

		exit->ids[level] = (struct td_exit_ids){
			.ns = ns,
			.pid = pid->numbers[level].nr,
			.tgid = td_pid_nr(td_shared_pid(task, PIDTYPE_TGID), ns),
			.ppid = td_pid_nr(parent, ns),
			.tracer = td_pid_nr(tracer, ns),
			.pgid = td_pid_nr(td_shared_pid(task, PIDTYPE_PGID), ns),
			.sid = td_pid_nr(td_shared_pid(task, PIDTYPE_SID), ns),
		};
	}
}

static void take_cgroups(struct td_exit *exit, struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	struct cgroup *cgroup = task_dfl_cgroup(task);
	unsigned int i;

	for (i = 0; cgroup && i < TD_EXIT_CGROUPS; i++, cgroup = cgroup_parent(cgroup))
		exit->cgroups[i] = cgroup_id(cgroup);
	exit->cgroups_cut = cgroup;
#endif
}

/* The last thread to exit stores the peak before the tracepoint, and so does each exec. */
static void take_task(struct td_exit *exit, struct task_struct *task, u64 unaccounted)
{
	*exit = (struct td_exit){
		.kthread = td_is_kthread(task),
		.start_time = task->start_boottime,
		.rss_peak = (u64)READ_ONCE(task->signal->maxrss) << PAGE_SHIFT,
		.cred = td_cred_of(task, &init_user_ns),
		.sched = td_sched_of(task),
		.wait = td_sched_wait_of(task),
		.final.end_time = ktime_get_boottime_ns(),
	};
	if (task == current)
		exit->sched.runtime += unaccounted;
	td_racy(strscpy_pad(exit->comm, task->comm, TASK_COMM_LEN));
	td_racy(strscpy_pad(exit->final.process_comm, task->group_leader->comm, TASK_COMM_LEN));
	take_ids(exit, task);
	take_cgroups(exit, task);
}

static bool has_same_counters(const struct task_diag_stat *a, const struct task_diag_stat *b)
{
	return !memcmp(a, b, sizeof(*a));
}

void td_capture_exit(bool ends_process)
{
	u64 unaccounted = td_unaccounted_time();
	struct task_struct *leader;
	struct task_diag_stat totals;
	struct td_exit exit;

	rcu_read_lock();
	leader = READ_ONCE(current->group_leader);
	take_task(&exit, current, unaccounted);
	td_final_stat(&exit.stat, current, false, unaccounted);
	if (ends_process)
		td_final_stat(&totals, leader, true, unaccounted);

	/* One entry serves for a process that has had only this thread. */
	exit.for_threads = true;
	exit.ends_process = ends_process;
	exit.for_processes = ends_process && leader == current &&
			     has_same_counters(&exit.stat, &totals);
	td_ring_add(&exit);
	if (ends_process && !exit.for_processes) {
		/* A second look at ourselves could count @unaccounted on top of a new tick. */
		if (leader != current)
			take_task(&exit, leader, unaccounted);
		exit.stat = totals;
		exit.for_threads = false;
		exit.for_processes = true;
		exit.ends_process = true;
		td_ring_add(&exit);
	}
	rcu_read_unlock();
}
