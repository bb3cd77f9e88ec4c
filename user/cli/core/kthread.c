// SPDX-License-Identifier: GPL-2.0
/* The full names of kernel threads. */
#include "cli.h"
#include "names.h"

/* The pids that one request for kernel threads' names covers. */
#define KTHREAD_WINDOW	1024

/*
 * The full name comes with CMDLINE, which is too dear to ask of every task for
 * the sake of a few. A second dump, of kernel threads only, runs alongside.
 */
struct taskdiag_bytes kthread_name(const struct taskdiag_task *task)
{
	static const struct taskdiag_task *ahead;
	static struct taskdiag_request *req;
	static uint32_t first, last;
	static struct taskdiag *td;

	if (task->kthread_name.data)
		return task->kthread_name;
	if (!td) {
		td = query_open(TASKDIAG_FILE, NULL);
		req = query_new(TASK_DIAG_DUMP_ALL, 0, GROUP(CMDLINE));
		taskdiag_request_set(req, TASK_DIAG_REQ_FLAGS, TASK_DIAG_F_KERNEL);
	}
	if (task->pid < first || task->pid > last) {
		last = task->pid + KTHREAD_WINDOW;
		taskdiag_request_set(req, TASK_DIAG_REQ_PID_MIN, task->pid);
		taskdiag_request_set(req, TASK_DIAG_REQ_PID_MAX, last);
		query_start(td, req);
		ahead = query_next(td);
	}
	first = task->pid;
	while (ahead && ahead->pid < task->pid)
		ahead = query_next(td);
	if (ahead && ahead->pid == task->pid && ahead->kthread_name.data)
		return ahead->kthread_name;
	return short_name(task->base);
}
