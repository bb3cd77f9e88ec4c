// SPDX-License-Identifier: GPL-2.0
/* How a task is scheduled: SCHED, AFFINITY and STAMP. Like procfs, these take no lock. */
#include <uapi/linux/sched.h>

#include "groups.h"
#include "values.h"

static int put_wait(struct td_fill_ctx *ctx)
{
	struct task_diag_sched_wait wait = td_sched_wait_of(ctx->task);

	return IS_ENABLED(CONFIG_SCHED_INFO) ? td_put_fixed(ctx, TASK_DIAG_SCHED_WAIT, wait) : 0;
}

static int put_slice(struct td_fill_ctx *ctx, u32 policy)
{
	u64 slice;

	if ((policy != SCHED_NORMAL && policy != SCHED_BATCH) || !td_sched_slice(ctx->task, &slice))
		return 0;
	return td_put_fixed(ctx, TASK_DIAG_SCHED_SLICE, slice);
}

/* Whether the verdict on the files of ctx->task holds for those of @thread. */
static bool may_add(const struct td_fill_ctx *ctx, struct task_struct *thread)
{
	/* A path rule can close the files of any one thread, whatever its label. */
	if (ctx->view->rules == TD_RULES_BY_TASK)
		return thread == ctx->task;
	return td_verdict_covers(ctx->view, ctx->task, thread);
}

/*
 * Sums the threads that /proc/PID/task lists. Of one that has been reaped the kernel keeps
 * only the run time, which is in STAT. To add it here would make the sums cover different
 * threads, and a wait could no longer be set against the run time.
 */
static noinline int put_sums(struct td_fill_ctx *ctx)
{
	struct task_diag_sched_wait waits = {};
	struct task_diag_sched_sum sum = {};
	struct task_struct *thread;
	int err;

	for_each_thread(ctx->task, thread) {
		struct task_diag_sched_wait wait = td_sched_wait_of(thread);

		if (!may_add(ctx, thread))
			return 0;
		sum.runtime += td_racy(thread->se.sum_exec_runtime);
		sum.migrations += td_racy(thread->se.nr_migrations);
		waits.wait_time += wait.wait_time;
		waits.timeslices += wait.timeslices;
	}
	err = td_put_fixed(ctx, TASK_DIAG_SCHED_SUM, sum);
	if (err || !IS_ENABLED(CONFIG_SCHED_INFO))
		return err;
	return td_put_fixed(ctx, TASK_DIAG_SCHED_SUM_WAIT, waits);
}

int td_fill_sched(struct td_fill_ctx *ctx)
{
	struct task_diag_sched sched = td_sched_of(ctx->task);
	int err = td_put_fixed(ctx, TASK_DIAG_SCHED, sched);

	if (err)
		return err;
	err = put_wait(ctx) ?: put_slice(ctx, sched.policy);
	return !err && ctx->sched_sums ? put_sums(ctx) : err;
}

int td_fill_affinity(struct td_fill_ctx *ctx)
{
	size_t len = BITS_TO_U32(nr_cpu_ids) * sizeof(u32);

	if (!td_fits(&ctx->buf, len))
		return -EMSGSIZE;
	/* The mask may be changing, and td_racy() cannot mark a call that has no value. */
	kcsan_disable_current();
	bitmap_to_arr32(td_append(&ctx->buf, TASK_DIAG_AFFINITY, len),
			cpumask_bits(&ctx->task->cpus_mask), nr_cpu_ids);
	kcsan_enable_current();
	return 0;
}

/* The switches show a turn that was too short for the scheduler's clock. */
static __always_inline u64 mark_of_thread(const struct task_struct *thread)
{
	if (td_is_on_cpu(thread) || task_is_running(thread))
		return TASK_DIAG_STAMP_RUNNABLE;
	return td_racy(thread->se.sum_exec_runtime + thread->nvcsw + thread->nivcsw);
}

/* The ids keep the gain of one thread from making up for the loss of another. */
static noinline u64 mark_of_process(struct task_struct *task, const struct pid_namespace *ns)
{
	struct task_struct *thread;
	u64 sum = 0;

	for_each_thread(task, thread) {
		u64 mark = mark_of_thread(thread);

		if (mark == TASK_DIAG_STAMP_RUNNABLE)
			return mark;
		sum += mark;
		if (!td_racy(thread_group_leader(thread)))
			sum += (u64)td_pid_nr(READ_ONCE(thread->thread_pid), ns) << 32;
	}
	return sum;
}

/* Both links then lead to the head of the list, whose cache line need not be read. */
static bool is_only_thread(const struct task_struct *task)
{
	return READ_ONCE(task->thread_node.next) == READ_ONCE(task->thread_node.prev);
}

int td_fill_stamp(struct td_fill_ctx *ctx)
{
	struct task_struct *task = ctx->task;
	struct task_diag_stamp stamp = {
		.start_time = td_racy(task->start_boottime) + ctx->view->boot_offset,
	};

	if (likely(!ctx->totals || is_only_thread(task)))
		stamp.mark = mark_of_thread(task);
	else
		stamp.mark = mark_of_process(task, ctx->view->pid_ns);
	return td_put_fixed(ctx, TASK_DIAG_STAMP, stamp);
}
