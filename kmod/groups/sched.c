// SPDX-License-Identifier: GPL-2.0
/* How a task is scheduled: SCHED and AFFINITY. Like procfs, these take no lock. */
#include <uapi/linux/sched.h>

#include "groups.h"

static int put_wait(struct td_visit *v)
{
#ifdef CONFIG_SCHED_INFO
	struct task_diag_sched_wait wait = {
		.wait_time = v->task->sched_info.run_delay,
		.timeslices = v->task->sched_info.pcount,
	};

	return td_put_fixed(v, TASK_DIAG_SCHED_WAIT, wait);
#else
	return 0;
#endif
}

static int put_slice(struct td_visit *v, u32 policy)
{
	u64 slice;

	if ((policy != SCHED_NORMAL && policy != SCHED_BATCH) || !td_sched_slice(v->task, &slice))
		return 0;
	return td_put_fixed(v, TASK_DIAG_SCHED_SLICE, slice);
}

int td_fill_sched(struct td_visit *v)
{
	struct task_struct *task = v->task;
	struct task_diag_sched sched = {
		.runtime = task->se.sum_exec_runtime,
		.vruntime = task->se.vruntime,
		.migrations = task->se.nr_migrations,
		.policy = task->policy,
		.priority = task->prio - MAX_RT_PRIO,
		.nice = task_nice(task),
		.rt_priority = task->rt_priority,
		.weight = task->se.load.weight >> SCHED_FIXEDPOINT_SHIFT,
		.cpu = task_cpu(task),
	};

	return td_put_fixed(v, TASK_DIAG_SCHED, sched) ?: put_wait(v) ?:
	       put_slice(v, sched.policy);
}

int td_fill_affinity(struct td_visit *v)
{
	size_t len = BITS_TO_U32(nr_cpu_ids) * sizeof(u32);

	if (!td_fits(&v->buf, len))
		return -EMSGSIZE;
	bitmap_to_arr32(td_append(&v->buf, TASK_DIAG_AFFINITY, len),
			cpumask_bits(&v->task->cpus_mask), nr_cpu_ids);
	return 0;
}
