// SPDX-License-Identifier: GPL-2.0
#include "cli.h"
#include "threads.h"

static void add_thread(struct sched_totals *totals, const struct taskdiag_task *thread)
{
	if (thread->sched)
		totals->migrations += thread->sched->migrations;
	if (thread->sched_wait) {
		totals->wait_time += thread->sched_wait->wait_time;
		totals->timeslices += thread->sched_wait->timeslices;
	}
}

struct sched_totals sched_totals(const struct taskdiag_task *task)
{
	struct sched_totals totals = {};
	const struct taskdiag_task *thread;
	struct taskdiag_request *req;
	static struct taskdiag *td;

	add_thread(&totals, task);
	if (task->pid != task->tgid || task->stat->threads == 1)
		return totals;

	if (!td)
		td = query_open(TASKDIAG_FILE, NULL);
	req = query_new(TASK_DIAG_DUMP_THREAD, task->pid, GROUP(SCHED));
	if (start_unless_gone(td, req))
		while ((thread = query_next(td)))
			if (thread->pid != task->pid)
				add_thread(&totals, thread);
	taskdiag_request_free(req);
	return totals;
}
