// SPDX-License-Identifier: GPL-2.0
/* What each thread of a process is waiting on. */
#include "cli/output/text.h"
#include "cli/table/table.h"
#include "page.h"

#define ROW	struct taskdiag_task

NUMBER(tid, t->pid)
NUMBER(state, t->base->state)
NUMBER(runtime, t->sched->runtime)

static void get_wait_time(const void *row, struct value *value, struct context *context)
{
	const struct taskdiag_task *t = row;

	if (t->sched_wait)
		value->number = t->sched_wait->wait_time;
	else
		set_missing(value, MISSING_ABSENT);
}

/* Unlike ps, this page has the room to say "denied". */
static void set_word(struct value *value, struct taskdiag_bytes word,
		     const struct taskdiag_task *t, uint64_t group)
{
	enum missing missing = missing_reason(t, group);

	if (word.len)
		value->text = word;
	else
		value->text = bytes_of(missing == MISSING_ABSENT ? "-" : missing_name(missing));
}

static void get_syscall(const void *row, struct value *value, struct context *context)
{
	const struct taskdiag_task *t = row;
	struct taskdiag_bytes name = {};

	if (t->syscall && t->syscall->nr >= 0)
		name = syscall_name(t->syscall->arch, t->syscall->nr);
	set_word(value, name, t, GROUP(SYSCALL));
}

static void get_wchan(const void *row, struct value *value, struct context *context)
{
	const struct taskdiag_task *t = row;

	set_word(value, t->wchan, t, GROUP(WCHAN));
}

static void get_name(const void *row, struct value *value, struct context *context)
{
	value->text = task_name(row);
}

static char *print_seconds(char *to, int64_t nanoseconds, struct context *context)
{
	return format_seconds(to, nanoseconds, 3);
}

static const struct style as_rounded_seconds = { .shape = CELL_RIGHT, .print = print_seconds };

static const struct column columns[] = {
	COLUMN("tid", "TID", 9, 0, tid, number, NULL),
	COLUMN("state", "S", 1, 0, state, letter, NULL),
	COLUMN("runtime", "ON CPU", 9, GROUP(SCHED), runtime, rounded_seconds, NULL),
	COLUMN("wait_time", "WAITED", 9, GROUP(SCHED), wait_time, rounded_seconds, NULL),
	COLUMN("syscall", "SYSTEM CALL", 16, 0, syscall, word, NULL),
	COLUMN("wchan", "SLEEPS IN", 22, 0, wchan, word, NULL),
	COLUMN("name", "NAME", 4, 0, name, escaped, NULL),
};

static void print_threads(struct session *session)
{
	const struct taskdiag_task *thread;
	struct table table;

	table_init(&table, session);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		table_add(&table, &columns[i]);
	table_start(&table);

	section("Threads (times in seconds)");
	table_print_headings(&table);
	while ((thread = query_next(session->td)))
		if (thread->base)
			table_print_task(&table, thread);
	table_free(&table);
}

void show_threads(struct session *session, uint32_t pid, uint32_t flags)
{
	uint64_t groups = GROUP(BASE) | GROUP(SCHED) | GROUP(SYSCALL) | GROUP(WCHAN);
	struct taskdiag_request *req = session_request(session, TASK_DIAG_DUMP_THREAD, pid, groups,
						       flags);

	if (query_start_unless_gone(session->td, req))
		print_threads(session);
	taskdiag_request_free(req);
}
