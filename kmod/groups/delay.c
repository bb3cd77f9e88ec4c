// SPDX-License-Identifier: GPL-2.0
/* DELAY: how long a thread has waited for block I/O. */
#include <linux/sched.h>
#include <linux/timekeeping.h>
/* It relies on the headers above. */
#include <linux/delayacct.h>

#include "groups.h"

#ifdef CONFIG_TASK_DELAY_ACCT
/* Waits are timed on the scheduler's clock, and adjtimex() can slow the other by a tenth. */
#define CLOCK_SLACK_SHIFT	3

/*
 * When the kernel has missed the start of a wait, it counts from the start of the one
 * before, or from the boot. It misses one that begins while kernel.task_delayacct is off,
 * and 6.12 can note the start in another task.
 */
static bool is_possible(const struct task_struct *task, u64 waited)
{
	u64 age = ktime_get_boottime_ns() - td_racy(task->start_boottime);

	return waited <= age + (age >> CLOCK_SLACK_SHIFT);
}

int td_fill_delay(struct td_fill_ctx *ctx)
{
	/* Set at fork if accounting is on, and freed with the task. */
	const struct task_delay_info *delays = ctx->task->delays;
	struct task_diag_delay delay;

	if (!delays)
		return -ENODATA;
	delay = (struct task_diag_delay){ .block_io = READ_ONCE(delays->blkio_delay) };
	if (delay.block_io && !is_possible(ctx->task, delay.block_io))
		return -ENODATA;
	return td_put_fixed(ctx, TASK_DIAG_DELAY, delay);
}
#else
int td_fill_delay(struct td_fill_ctx *ctx)
{
	return -ENODATA;
}
#endif
