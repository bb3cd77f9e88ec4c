// SPDX-License-Identifier: GPL-2.0
/*
 * The full name of a kernel thread comes with CMDLINE, which is too dear to ask of
 * every task for the sake of a few. Where a request lacks TASK_DIAG_F_KTHREAD_NAMES, a
 * second dump, of kernel threads, runs alongside.
 */
#include "session.h"

/* The pids that one request covers. */
#define KTHREAD_WINDOW	1024

static void start_at(struct session *session, uint32_t pid)
{
	struct taskdiag_request *req = session_request(session, TASK_DIAG_DUMP_ALL, 0,
						       GROUP(CMDLINE), TASK_DIAG_F_KERNEL);
	struct kthread_dump *dump = &session->kthreads;

	if (!dump->td)
		dump->td = session_handle(session);
	dump->last = pid + KTHREAD_WINDOW;
	taskdiag_request_set(req, TASK_DIAG_REQ_PID_MIN, pid);
	taskdiag_request_set(req, TASK_DIAG_REQ_PID_MAX, dump->last);
	query_start(dump->td, req);
	taskdiag_request_free(req);
	dump->ahead = query_next(dump->td);
}

struct taskdiag_bytes kthread_name(struct session *session, const struct taskdiag_task *task)
{
	struct kthread_dump *dump = &session->kthreads;

	if (task->kthread_name.data)
		return task->kthread_name;
	if (task->pid < dump->first || task->pid > dump->last)
		start_at(session, task->pid);
	dump->first = task->pid;
	while (dump->ahead && dump->ahead->pid < task->pid)
		dump->ahead = query_next(dump->td);
	if (dump->ahead && dump->ahead->pid == task->pid && dump->ahead->kthread_name.data)
		return dump->ahead->kthread_name;
	return short_name(task->base);
}
