// SPDX-License-Identifier: GPL-2.0
/* top for scripts: one table after another, or JSON Lines. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "cli/core/cli.h"
#include "cli/core/host.h"
#include "cli/core/names.h"
#include "cli/core/text.h"
#include "cli/core/out.h"
#include "view.h"

static void print_table(const struct view *view, size_t count)
{
	for (int line = 0; line < SUMMARY_LINES; line++) {
		out_pos = format_summary(out_room(ROW_MAX), view, line);
		out_char('\n');
	}
	out_char('\n');
	out_pos = format_headings(out_room(ROW_MAX), view);
	out_char('\n');

	for (size_t i = 0; i < count; i++) {
		out_pos = format_figures(out_room(ROW_MAX), view, view->rows[i]);
		out_text(command_of(view, view->rows[i]), SIZE_MAX, true);
		out_char('\n');
	}
}

/* The keys of an object whose values are null, and why. */
struct nulls {
	const char *keys[NR_COLUMNS + NR_SOURCES], *reasons[NR_COLUMNS + NR_SOURCES];
	size_t count;
};

static void put_key(const char *key)
{
	out_str(",\"");
	out_str(key);
	out_str("\":");
}

/* Starts a member, and returns whether its value is known and still to be written. */
static bool put_member(struct nulls *nulls, const char *key, enum lack lack)
{
	put_key(key);
	if (!lack)
		return true;
	out_str("null");
	nulls->keys[nulls->count] = key;
	nulls->reasons[nulls->count++] = lack_name(lack);
	return false;
}

static void put_identity(const struct task *task, struct nulls *nulls)
{
	struct taskdiag_bytes name = short_name(&task->base);

	put_key("pid");
	out_u64(task->pid);
	put_key("tgid");
	out_u64(task->tgid);
	put_key("start_time");
	out_u64(task->base.start_time);
	put_key("comm");
	out_json_string(name.data, name.len);
	put_key("state");
	out_json_string((const char *)&task->base.state, 1);
	if (put_member(nulls, "euid", task->lacks[FROM_CRED]))
		out_u64(task->euid);
	if (put_member(nulls, "user", task->lacks[FROM_CRED])) {
		name = user_name(task->euid);
		out_json_string(name.data, name.len);
	}
	if (put_member(nulls, "policy", task->lacks[FROM_SCHED]))
		out_u64(task->policy);
	if (put_member(nulls, "nice", task->lacks[FROM_SCHED]))
		out_s64(task->nice);
}

static void put_figure(enum unit unit, uint64_t figure)
{
	if (unit == UNIT_BYTES) {
		out_u64(figure);
		return;
	}
	out_u64(figure / 10);
	out_char('.');
	out_char('0' + figure % 10);
}

static void print_object(const struct view *view, const struct task *task, const char *opening)
{
	struct nulls nulls;

	nulls.count = 0;
	out_str(opening);
	put_identity(task, &nulls);
	for (int id = 0; id < NR_COLUMNS; id++) {
		const struct top_column *column = &top_columns[id];

		if (column->unit &&
		    put_member(&nulls, column->json_key, task->lacks[column->source]))
			put_figure(column->unit, task->figures[column->figure]);
	}
	if (view->cmdline && put_member(&nulls, "args", task->lacks[FROM_CMDLINE]))
		out_json_words((struct taskdiag_bytes){ task->cmdline, task->cmdline_len });

	for (size_t i = 0; i < nulls.count; i++) {
		out_str(i ? ",\"" : ",\"status\":{\"");
		out_str(nulls.keys[i]);
		out_str("\":\"");
		out_str(nulls.reasons[i]);
		out_char('"');
	}
	out_str(nulls.count ? "}}\n" : "}\n");
}

static void print_json(const struct view *view, size_t count, uint64_t frame)
{
	char opening[ROW_MAX];
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	snprintf(opening, sizeof(opening), "{\"frame\":%" PRIu64 ",\"time\":%.3f,\"interval\":%.6f",
		 frame, now.tv_sec + (double)now.tv_nsec / NSEC_PER_SEC,
		 (double)view->sample.interval / NSEC_PER_SEC);
	for (size_t i = 0; i < count; i++)
		print_object(view, view->rows[i], opening);
}

static void sleep_until(uint64_t moment)
{
	struct timespec until = { moment / NSEC_PER_SEC, moment % NSEC_PER_SEC };

	while (clock_nanosleep(CLOCK_BOOTTIME, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

static void refresh_rows(struct view *view, size_t max_rows)
{
	sample_take(&view->sample);
	view_arrange(view);
	view_fetch(view, 0, max_rows);
}

void run_batch(struct view *view, uint64_t delay, uint64_t frames, size_t max_rows, bool json)
{
	view->sample.all_memory = max_rows == SIZE_MAX && !view->pids.count && !*view->filter;
	refresh_rows(view, max_rows);
	for (uint64_t frame = 1; !frames || frame <= frames; frame++) {
		sleep_until(view->sample.at + delay);
		refresh_rows(view, max_rows);
		if (json) {
			print_json(view, MIN(view->nr_rows, max_rows), frame);
		} else {
			out_str(frame > 1 ? "\n" : "");
			print_table(view, MIN(view->nr_rows, max_rows));
		}
		out_flush();
	}
}
