// SPDX-License-Identifier: GPL-2.0
/* The lines of top's table, which the screen and batch mode share. */
#include <linux/sched.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/core/cli.h"
#include "cli/core/host.h"
#include "cli/core/names.h"
#include "cli/core/text.h"
#include "cli/core/units.h"
#include "cli/cmd/top/view.h"

#define CELL_BLANK	16
#define FIVE_DIGITS	99999

/*
 * Every number fits its column, so each is written in place from its last
 * digit back. These take the end of the cell and return its start.
 */

static char *digits_before(char *end, uint64_t number)
{
	do {
		*--end = '0' + number % 10;
		number /= 10;
	} while (number);
	return end;
}

static char *tenths_before(char *end, uint64_t tenths)
{
	*--end = '0' + tenths % 10;
	*--end = '.';
	return digits_before(end, tenths / 10);
}

static char *string_before(char *end, const char *string)
{
	return memcpy(end - strlen(string), string, strlen(string));
}

static char *events_before(char *end, uint64_t tenths)
{
	uint64_t count = (tenths + 5) / 10;
	const char *prefix = "kMGTPE";

	if (tenths < 100)
		return tenths_before(end, tenths);
	if (count <= FIVE_DIGITS)
		return digits_before(end, count);
	for (count /= 1000; count > FIVE_DIGITS / 10; count /= 1000)
		prefix++;
	*--end = *prefix;
	return digits_before(end, count);
}

static char *size_before(char *end, uint64_t bytes)
{
	struct short_size size = shorten_size(bytes);

	if (size.prefix)
		*--end = size.prefix;
	return size.in_tenths ? tenths_before(end, size.number) : digits_before(end, size.number);
}

static char *figure_before(char *end, enum unit unit, uint64_t figure)
{
	if (likely(!figure))
		return unit == UNIT_PERCENT ? string_before(end, "0.0") : string_before(end, "0");
	if (unit == UNIT_EVENT_RATE)
		return events_before(end, figure);
	if (unit != UNIT_PERCENT)
		return size_before(end, unit == UNIT_BYTES ? figure : (figure + 5) / 10);
	if (figure <= FIVE_DIGITS / 10)
		return tenths_before(end, figure);
	return digits_before(end, MIN(figure / 10, FIVE_DIGITS));
}

static char *nice_before(char *end, const struct task *task)
{
	switch (task->policy) {
	case SCHED_FIFO:
	case SCHED_RR:
		return string_before(end, "rt");
	case SCHED_DEADLINE:
		return string_before(end, "dl");
	case SCHED_IDLE:
		return string_before(end, "idl");
	default:
		end = digits_before(end, abs(task->nice));
		return task->nice < 0 ? string_before(end, "-") : end;
	}
}

/* Returns the end of the cell, which is not where its width says if the name is not ASCII. */
static char *format_user(char *to, uid_t uid, size_t width)
{
	struct taskdiag_bytes name = user_name(uid);
	size_t room = width;

	if (likely(name.len <= width)) {
		to = fit_text(to, name, &room, false);
	} else {
		room--;
		to = fit_text(to, name, &room, false);
		*to++ = '+';
	}
	memset(to, ' ', CELL_BLANK);
	return to + room;
}

char *format_figures(char *to, const struct view *view, const struct task *task)
{
	for (int id = 0; id < COL_COMMAND; id++) {
		const struct top_column *column = &top_columns[id];
		enum lack lack = task->lacks[column->source];
		char *end = to + column->width;

		if (view->hidden & 1 << id)
			continue;
		memset(to, ' ', CELL_BLANK);
		if (unlikely(lack))
			string_before(end, column->unit && lack == LACK_BUSY ? "busy" : "-");
		else if (column->unit)
			figure_before(end, column->unit, task->figures[column->figure]);
		else if (id == COL_PID)
			digits_before(end, task->pid);
		else if (id == COL_USER)
			end = format_user(to, task->euid, column->width);
		else if (id == COL_NICE)
			nice_before(end, task);
		else
			*to = task->base.state;
		to = end + 1;
	}
	return to;
}

struct taskdiag_bytes command_of(const struct view *view, const struct task *task)
{
	static char text[TASK_DIAG_COMM_LEN + sizeof("[] <unsampled>")];
	enum lack lack = task->lacks[FROM_CMDLINE];

	if (!view->cmdline)
		return short_name(&task->base);
	if (task->cmdline_len)
		return (struct taskdiag_bytes){ task->cmdline, task->cmdline_len };
	snprintf(text, sizeof(text), lack && lack != LACK_ABSENT ? "[%.*s] <%s>" : "[%.*s]",
		 TASK_DIAG_COMM_LEN, task->base.comm, lack_name(lack));
	return bytes_of(text);
}

char *format_headings(char *to, const struct view *view)
{
	for (int id = 0; id < COL_COMMAND; id++) {
		const struct top_column *column = &top_columns[id];
		const char *header = id == COL_PID && view->sample.threads ? "TID" : column->header;

		if (!(view->hidden & 1 << id))
			to += sprintf(to, id == COL_USER ? "%-*s " : "%*s ", column->width, header);
	}
	return stpcpy(to, top_columns[COL_COMMAND].header);
}

static char *format_machine(char *to, const struct sample *sample)
{
	const struct totals *totals = &sample->totals;
	time_t now = time(NULL);
	struct tm local;

	to += strftime(to, ROW_MAX, "%H:%M:%S", localtime_r(&now, &local));
	to += sprintf(to, "  cpu %.1f%% of %ld%%", totals->cpu_share / 10.0,
		      100 * sysconf(_SC_NPROCESSORS_ONLN));
	if (totals->wait_known)
		to += sprintf(to, "  wait %.1f%%", totals->wait_share / 10.0);
	to = format_size(stpcpy(to, "  memory "), memory_total() - memory_available());
	to = format_size(stpcpy(to, " of "), memory_total());
	return to + sprintf(to, "  over %.2f s", (double)sample->interval / NSEC_PER_SEC);
}

char *format_summary(char *to, const struct view *view, int line)
{
	const struct totals *totals = &view->sample.totals;

	if (!line)
		return format_machine(to, &view->sample);
	return to + sprintf(to, "%zu processes, %zu threads: %zu runnable, %zu blocked, %zu zombie",
			    totals->processes, view->sample.nr_tasks, totals->running,
			    totals->blocked, totals->zombies);
}
