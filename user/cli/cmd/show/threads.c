// SPDX-License-Identifier: GPL-2.0
/* What each thread of a process is waiting on. */
#include "cli/core/cli.h"
#include "cli/core/names.h"
#include "cli/core/text.h"
#include "cli/core/out.h"
#include "page.h"

/* Pads @text, or the reason for its lack, to a column. */
static void put_cell(struct taskdiag_bytes text, const char *lack, size_t width)
{
	if (!text.len)
		text = bytes_of(lack && strcmp(lack, "absent") ? lack : "-");
	out_spaces(width - out_text(text, width - 1, false));
}

static void show_thread(const struct taskdiag_task *thread)
{
	const struct task_diag_syscall *call = thread->syscall;
	struct taskdiag_bytes name = {};

	if (call && call->nr >= 0)
		name = syscall_name(call->arch, call->nr);
	out_printf("  %7u %c ", thread->pid, thread->base->state);
	if (thread->sched)
		out_printf("%9.3f ", thread->sched->runtime / 1e9);
	else
		out_printf("%9s ", "-");
	if (thread->sched_wait)
		out_printf("%9.3f ", thread->sched_wait->wait_time / 1e9);
	else
		out_printf("%9s ", "-");
	put_cell(name, query_status(thread, TASK_DIAG_SYSCALL), 17);
	put_cell(thread->wchan, query_status(thread, TASK_DIAG_WCHAN), 23);
	put_bytes(short_name(thread->base));
	out_char('\n');
}

void show_threads(struct taskdiag *td, uint32_t pid, uint32_t flags)
{
	uint64_t groups = GROUP(BASE) | GROUP(SCHED) | GROUP(SYSCALL) | GROUP(WCHAN);
	struct taskdiag_request *req = query_new(TASK_DIAG_DUMP_THREAD, pid, groups);
	const struct taskdiag_task *thread;

	taskdiag_request_set(req, TASK_DIAG_REQ_FLAGS, flags);
	if (start_unless_gone(td, req)) {
		section("Threads (times in seconds)");
		out_printf("  %7s S %9s %9s %-17s%-23s%s\n", "TID", "ON CPU", "WAITED",
			   "SYSTEM CALL", "SLEEPS IN", "NAME");
		while ((thread = query_next(td)))
			if (thread->base)
				show_thread(thread);
	}
	taskdiag_request_free(req);
}
