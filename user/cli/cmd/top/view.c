// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/param.h>

#include "cli/core/cli.h"
#include "cli/core/names.h"
#include "cli/core/out.h"
#include "view.h"

#define COMMAND_MIN	(TASK_DIAG_COMM_LEN - 1)

#define FACT(called, headed, cells, from, about)				\
	{ .name = called, .header = headed, .width = cells, .source = from, .help = about }

const struct top_column top_columns[NR_COLUMNS] = {
	FACT("pid", "PID", 7, FROM_BASE, "process or thread id"),
	FACT("user", "USER", 8, FROM_CRED, "effective user"),
	FACT("ni", "NI", 3, FROM_SCHED, "nice value, or the class: rt, dl, idl"),
	FACT("state", "S", 1, FROM_BASE, "state; R or D if any thread is"),
	{ "cpu", "%CPU", 5, FROM_STAT, UNIT_PERCENT, CPU_SHARE,
	  "cpu_percent", "time on a CPU" },
	{ "wait", "%WAIT", 5, FROM_SCHED_WAIT, UNIT_PERCENT, WAIT_SHARE,
	  "wait_percent", "time spent waiting for a CPU" },
	{ "vcsw", "VCSW", 5, FROM_STAT, UNIT_EVENT_RATE, VOLUNTARY_SWITCHES,
	  "voluntary_switches_per_second", "voluntary switches a second" },
	{ "ivcsw", "IVCSW", 5, FROM_STAT, UNIT_EVENT_RATE, INVOLUNTARY_SWITCHES,
	  "involuntary_switches_per_second", "preemptions a second" },
	{ "minfl", "MINFL", 5, FROM_STAT, UNIT_EVENT_RATE, MINOR_FAULTS,
	  "minor_faults_per_second", "minor faults a second" },
	{ "majfl", "MAJFL", 5, FROM_STAT, UNIT_EVENT_RATE, MAJOR_FAULTS,
	  "major_faults_per_second", "major faults a second" },
	{ "read", "READ", 5, FROM_IO, UNIT_BYTE_RATE, READ_BYTES,
	  "read_bytes_per_second", "bytes a second from storage" },
	{ "write", "WRITE", 5, FROM_IO, UNIT_BYTE_RATE, WRITE_BYTES,
	  "write_bytes_per_second", "bytes a second to storage" },
	{ "rss", "RSS", 5, FROM_MEM, UNIT_BYTES, RESIDENT_BYTES,
	  "rss", "resident bytes" },
	FACT("command", "COMMAND", 7, FROM_BASE, "name, or command line"),
};

static bool contains(struct taskdiag_bytes text, const char *part)
{
	char string[NAME_LEN + 1];

	*(char *)mempcpy(string, text.data, text.len) = '\0';
	return strcasestr(string, part);
}

static bool is_id(uint32_t id, const char *text)
{
	char digits[U64_DIGITS + 1];

	*format_u64(digits, id) = '\0';
	return !strcmp(digits, text);
}

static bool passes_filters(const struct view *view, const struct task *task)
{
	if (view->pids.count && !ids_have(&view->pids, task->tgid))
		return false;
	return !*view->filter || contains(short_name(&task->base), view->filter) ||
	       (!task->lacks[FROM_CRED] && contains(user_name(task->euid), view->filter)) ||
	       is_id(task->tgid, view->filter) || is_id(task->pid, view->filter);
}

static int compare_numbers(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int compare_users(uid_t a, uid_t b)
{
	struct taskdiag_bytes name = user_name(a);
	char first[NAME_LEN + 1] = "";

	memcpy(first, name.data, name.len);
	name = user_name(b);
	return strncmp(first, name.data, name.len) ?: first[name.len] != '\0';
}

/* Figures descend, and the other columns ascend. */
static int compare_by(enum top_column_id column, const struct task *a, const struct task *b)
{
	enum figure figure = top_columns[column].figure;

	switch (column) {
	case COL_PID:
		return compare_numbers(a->pid, b->pid);
	case COL_USER:
		return a->euid == b->euid ? 0 : compare_users(a->euid, b->euid);
	case COL_NICE:
		return compare_numbers(a->nice, b->nice);
	case COL_STATE:
		return compare_numbers(a->base.state, b->base.state);
	case COL_COMMAND:
		return strncmp(a->base.comm, b->base.comm, sizeof(a->base.comm));
	default:
		return compare_numbers(b->figures[figure], a->figures[figure]);
	}
}

static int compare_rows(const void *left, const void *right, void *column)
{
	const struct task *a = *(struct task * const *)left, *b = *(struct task * const *)right;

	return compare_by(*(enum top_column_id *)column, a, b) ?: compare_by(COL_PID, a, b);
}

/* Most tasks are idle. Those with a figure of 0 go last as they are, in order of pid. */
static void sort_rows(struct view *view)
{
	const struct top_column *column = &top_columns[view->sort];
	size_t unsorted = view->nr_rows;

	if (column->unit) {
		for (size_t i = view->nr_rows; i--;) {
			struct task *task = view->rows[i];

			if (task->figures[column->figure])
				continue;
			view->rows[i] = view->rows[--unsorted];
			view->rows[unsorted] = task;
		}
	}
	qsort_r(view->rows, unsorted, sizeof(*view->rows), compare_rows, &view->sort);

	for (size_t i = 0; view->reverse && i < view->nr_rows / 2; i++) {
		struct task *task = view->rows[i];

		view->rows[i] = view->rows[view->nr_rows - 1 - i];
		view->rows[view->nr_rows - 1 - i] = task;
	}
}

void view_arrange(struct view *view)
{
	struct sample *sample = &view->sample;
	enum source source = top_columns[view->sort].source;
	struct task **rows;
	size_t count = 0;

	rows = xreallocarray(view->rows, sample->nr_tasks, sizeof(*rows));
	for (size_t i = 0; i < sample->nr_tasks; i++)
		if (is_row(sample, sample->tasks[i]) && passes_filters(view, sample->tasks[i]))
			rows[count++] = sample->tasks[i];
	view->rows = rows;
	view->nr_rows = count;

	if (source == FROM_IO)
		sample_fetch(sample, rows, count, GROUP(IO));
	if (source == FROM_MEM && !sample->all_memory)
		sample_fetch(sample, rows, count, GROUP(MEM));
	sort_rows(view);
}

void view_fetch(struct view *view, size_t first, size_t count)
{
	bool has_memory = view->sample.all_memory || view->sort == COL_RSS;

	sample_fetch(&view->sample, view->rows + first, MIN(count, view->nr_rows - first),
		     GROUP(IO) | (has_memory ? 0 : GROUP(MEM)) |
		     (view->cmdline ? GROUP(CMDLINE) : 0));
}

unsigned int view_offset(const struct view *view, enum top_column_id column)
{
	unsigned int offset = 0;

	for (unsigned int i = 0; i < column; i++)
		if (!(view->hidden & 1 << i))
			offset += top_columns[i].width + 1;
	return offset;
}

void view_fit(struct view *view, unsigned int width)
{
	static const enum top_column_id least_needed[] = {
		COL_MAJOR, COL_VOLUNTARY, COL_MINOR, COL_WRITE, COL_READ, COL_INVOLUNTARY,
		COL_NICE, COL_USER, COL_RSS, COL_STATE,
	};

	view->hidden = 0;
	for (size_t i = 0; i < ARRAY_SIZE(least_needed); i++)
		if (view_offset(view, COL_COMMAND) + COMMAND_MIN > width &&
		    least_needed[i] != view->sort)
			view->hidden |= 1 << least_needed[i];
}
