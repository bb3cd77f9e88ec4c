// SPDX-License-Identifier: GPL-2.0
/* Sums over the threads of a process. */
#include "session.h"

static void add_thread(struct sched_totals *totals, const struct taskdiag_task *thread)
{
	if (thread->sched)
		totals->migrations += thread->sched->migrations;
	if (thread->sched_wait) {
		totals->wait_time += thread->sched_wait->wait_time;
		totals->timeslices += thread->sched_wait->timeslices;
	}
}

struct sched_totals sched_totals(struct session *session, const struct taskdiag_task *task)
{
	struct sched_totals totals = {};
	const struct taskdiag_task *thread;
	struct taskdiag_request *req;

	add_thread(&totals, task);
	if (task->pid != task->tgid || task->stat->threads == 1)
		return totals;

	if (!session->threads)
		session->threads = session_handle(session);
	req = session_request(session, TASK_DIAG_DUMP_THREAD, task->pid, GROUP(SCHED), 0);
	if (query_start_unless_gone(session->threads, req))
		while ((thread = query_next(session->threads)))
			if (thread->pid != task->pid)
				add_thread(&totals, thread);
	taskdiag_request_free(req);
	return totals;
}
