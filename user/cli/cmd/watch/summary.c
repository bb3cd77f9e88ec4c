// SPDX-License-Identifier: GPL-2.0
/* watch --summary: runs a command, and adds up its threads by program as they end. */
#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/output/json.h"
#include "cli/output/units.h"
#include "cli/session/host.h"
#include "cli/table/sort.h"
#include "watch.h"

#define ROW		struct program
/* The command has had the same Ctrl-C, and gets this long to end too. */
#define GRACE		NSEC_PER_SEC
#define EXIT_NOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_SIGNALLED	128

struct program {
	char name[TASK_DIAG_COMM_LEN];
	uint64_t processes, user, system, wait, share, faults, rss_peak;
	bool has_wait;
	bool is_rest;		/* the row for the time that no task was seen to use */
};

struct summary {
	struct run run;
	void *tree;		/* of programs, for tsearch() */
	void **rows;
	size_t nr_rows;
	struct program total;
};

static int compare_names(const void *a, const void *b)
{
	return memcmp(a, b, TASK_DIAG_COMM_LEN);
}

static struct program *add_row(struct summary *summary, const char *name)
{
	struct program *program = xreallocarray(NULL, 1, sizeof(*program));

	*program = (struct program){};
	memcpy(program->name, name, strnlen(name, sizeof(program->name) - 1));
	summary->rows = xreallocarray(summary->rows, summary->nr_rows + 1, sizeof(void *));
	summary->rows[summary->nr_rows++] = program;
	return program;
}

static struct program *program_named(struct summary *summary, const char *name)
{
	struct program **found = tfind(name, &summary->tree, compare_names);

	found = found ?: tsearch(add_row(summary, name), &summary->tree, compare_names);
	if (!found)
		fail("out of memory");
	return *found;
}

static void add_thread(struct program *program, const struct taskdiag_task *task)
{
	program->processes += task->pid == task->tgid;
	program->user += task->stat->utime;
	program->system += task->stat->stime;
	program->faults += task->stat->minor_faults + task->stat->major_faults;
	if (task->sched_wait) {
		program->wait += task->sched_wait->wait_time;
		program->has_wait = true;
	}
	if (task->final_rss_peak)
		program->rss_peak = MAX(program->rss_peak, *task->final_rss_peak);
}

/* A thread without a final record goes by its own name, which is most often the same. */
static void count_thread(struct summary *summary, const struct taskdiag_task *task)
{
	if (!task || task->tgid == summary->run.self || !task->base || !task->stat)
		return;
	add_thread(program_named(summary, task->final ? task->final->process_comm :
							task->base->comm), task);
	add_thread(&summary->total, task);
}

static void count_exits(struct summary *summary)
{
	const struct taskdiag_task *task;
	enum taskdiag_event event;

	watcher_sample(&summary->run.watcher);
	while ((task = watcher_next(&summary->run.watcher, &event)))
		if (event == TASKDIAG_EXITED)
			count_thread(summary, task);
}

/* Those that the command has left running. */
static void count_survivors(struct summary *summary)
{
	struct taskdiag_watch *watch = summary->run.watcher.watch;

	for (size_t i = 0; i < taskdiag_watch_count(watch); i++)
		count_thread(summary, taskdiag_watch_at(watch, i));
}

static uint64_t nanoseconds_of(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * 1000;
}

/* Makes the table add up to what time(1) would say. Its split into two parts is left alone. */
static void add_rest(struct summary *summary, const struct rusage *before)
{
	uint64_t seen = summary->total.user + summary->total.system, all;
	struct program *rest;
	struct rusage after;

	getrusage(RUSAGE_CHILDREN, &after);
	all = nanoseconds_of(after.ru_utime) + nanoseconds_of(after.ru_stime) -
	      nanoseconds_of(before->ru_utime) - nanoseconds_of(before->ru_stime);
	if (all <= seen)
		return;
	rest = add_row(summary, "(not seen)");
	rest->is_rest = true;
	rest->system = all - seen;
	summary->total.system += rest->system;
}

static char *print_seconds(char *to, int64_t nanoseconds, struct context *context)
{
	return to + sprintf(to, "%.3f", nanoseconds / 1e9);
}

static char *print_size(char *to, int64_t bytes, struct context *context)
{
	return format_size(to, bytes);
}

static const struct style
as_spent	= { CELL_RIGHT, print_seconds, print_seconds, NULL },
as_share	= { CELL_RIGHT, print_tenths, print_tenths, NULL },
as_size		= { CELL_RIGHT, print_size, print_number, NULL };

#define KNOWN_IF(name, condition, expression)						\
static void get_##name(const void *row, struct value *value, struct context *context)	\
{											\
	const ROW *t = row;								\
											\
	value->number = (expression);							\
	value->missing = (condition) ? NOT_MISSING : MISSING_ABSENT;			\
}

NUMBER(cpu, t->user + t->system)
NUMBER(share, t->share)
KNOWN_IF(user, !t->is_rest, t->user)
KNOWN_IF(system, !t->is_rest, t->system)
KNOWN_IF(wait, t->has_wait, t->wait)
KNOWN_IF(processes, !t->is_rest, t->processes)
KNOWN_IF(faults, !t->is_rest, t->faults)
KNOWN_IF(rss_peak, t->rss_peak, t->rss_peak)

static void get_program(const void *row, struct value *value, struct context *context)
{
	const ROW *t = row;

	value->text = (struct taskdiag_bytes){ t->name, strlen(t->name) };
}

static const struct column columns[] = {
	COLUMN("cpu_seconds", "CPU", 9, 0, cpu, spent, NULL),
	COLUMN("cpu_percent", "%CPU", 5, 0, share, share, NULL),
	COLUMN("user_seconds", "USER", 9, 0, user, spent, NULL),
	COLUMN("system_seconds", "SYSTEM", 9, 0, system, spent, NULL),
	COLUMN("wait_seconds", "WAIT", 9, 0, wait, spent, NULL),
	COLUMN("processes", "RUNS", 6, 0, processes, number, NULL),
	COLUMN("faults", "FAULTS", 9, 0, faults, number, NULL),
	COLUMN("rss_peak", "PEAK", 5, 0, rss_peak, size, NULL),
	COLUMN("program", "PROGRAM", 7, 0, program, escaped, NULL),
};

static void print_totals(const struct program *total, uint64_t elapsed)
{
	out_printf("%.3f s elapsed, %.3f s on a CPU", elapsed / 1e9,
		   (total->user + total->system) / 1e9);
	if (total->has_wait)
		out_printf(", %.3f s waiting for one", total->wait / 1e9);
	out_printf(", %" PRIu64 " %s\n\n", total->processes,
		   total->processes == 1 ? "process" : "processes");
}

static void print_summary(struct summary *summary, uint64_t elapsed, bool json)
{
	uint64_t all = summary->total.user + summary->total.system;
	struct sort_key by_cpu = sort_by(&columns[0], true);
	struct table table;

	table_init(&table, &summary->run.session);
	table.context.json = json;
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		table_add(&table, &columns[i]);
	table_start(&table);
	sort_rows(summary->rows, summary->nr_rows, &by_cpu, &table.context);

	if (!json)
		print_totals(&summary->total, elapsed);
	table_print_headings(&table);
	for (size_t i = 0; i < summary->nr_rows; i++) {
		struct program *program = summary->rows[i];

		program->share = all ? 1000.0 * (program->user + program->system) / all + 0.5 : 0;
		table_print_row(&table, program);
	}
	table_free(&table);
}

/* Orphans become our children, and so stay among the descendants. */
static pid_t start_command(char **command)
{
	const struct sigaction action = {
		.sa_handler = run_note_signal, .sa_flags = SA_NOCLDSTOP | SA_RESTART,
	};
	pid_t pid;
	int err;

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	sigaction(SIGCHLD, &action, NULL);
	err = posix_spawnp(&pid, *command, NULL, NULL, command, environ);
	if (!err)
		return pid;
	complain("cannot run %s: %s", *command, strerror(err));
	exit(err == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUN);
}

/* Reaps every child that has ended. Returns the exit status if @command is one, or else -1. */
static int reap_children(pid_t command)
{
	int status, result = -1;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == command)
			result = WIFEXITED(status) ? WEXITSTATUS(status) :
						     EXIT_SIGNALLED + WTERMSIG(status);
	return result;
}

static int await_command(struct summary *summary, pid_t command, uint64_t delay)
{
	uint64_t due = since_boot() + delay, give_up = UINT64_MAX;
	int status;

	while ((status = reap_children(command)) < 0) {
		uint64_t now = since_boot();

		if (stop_signal)
			give_up = MIN(give_up, now + GRACE);
		if (now >= give_up)
			return EXIT_SIGNALLED + stop_signal;
		if (now >= due) {
			count_exits(summary);
			due = now + delay;
		}
		run_wait(&summary->run, MIN(due, give_up));
	}
	return status;
}

int summarize(struct watch_options *opts, char **command)
{
	struct summary summary = {};
	uint64_t start, elapsed;
	struct rusage before;
	int status;

	opts->request.strategy = TASK_DIAG_DUMP_DESCENDANTS;
	opts->request.pid = own_pid(NULL) ?: (uint32_t)getpid();
	opts->request.flags = TASK_DIAG_F_THREADS;
	opts->request.default_groups = GROUP(STAT) | GROUP(SCHED);
	run_start(&summary.run, opts);

	getrusage(RUSAGE_CHILDREN, &before);
	start = since_boot();
	status = await_command(&summary, start_command(command), opts->delay);
	elapsed = since_boot() - start;

	count_exits(&summary);
	count_survivors(&summary);
	add_rest(&summary, &before);
	run_report_losses(&summary.run);
	print_summary(&summary, elapsed, opts->json);
	run_end(&summary.run);
	return status;
}
