// SPDX-License-Identifier: GPL-2.0
/* How a task is scheduled: SCHED and AFFINITY. Like procfs, these take no lock. */
#include <uapi/linux/sched.h>

#include "groups.h"

static int put_wait(struct td_fill_ctx *ctx)
{
#ifdef CONFIG_SCHED_INFO
	struct task_diag_sched_wait wait = {
		.wait_time = ctx->task->sched_info.run_delay,
		.timeslices = ctx->task->sched_info.pcount,
	};

	return td_put_fixed(ctx, TASK_DIAG_SCHED_WAIT, wait);
#else
	return 0;
#endif
}

static int put_slice(struct td_fill_ctx *ctx, u32 policy)
{
	u64 slice;

	if ((policy != SCHED_NORMAL && policy != SCHED_BATCH) || !td_sched_slice(ctx->task, &slice))
		return 0;
	return td_put_fixed(ctx, TASK_DIAG_SCHED_SLICE, slice);
}

int td_fill_sched(struct td_fill_ctx *ctx)
{
	struct task_struct *task = ctx->task;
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
	int err = td_put_fixed(ctx, TASK_DIAG_SCHED, sched);

	if (err)
		return err;
	return put_wait(ctx) ?: put_slice(ctx, sched.policy);
}

int td_fill_affinity(struct td_fill_ctx *ctx)
{
	size_t len = BITS_TO_U32(nr_cpu_ids) * sizeof(u32);

	if (!td_fits(&ctx->buf, len))
		return -EMSGSIZE;
	bitmap_to_arr32(td_append(&ctx->buf, TASK_DIAG_AFFINITY, len),
			cpumask_bits(&ctx->task->cpus_mask), nr_cpu_ids);
	return 0;
}
