// SPDX-License-Identifier: GPL-2.0
/* top for scripts: one table after another, or JSON Lines. */
#include <errno.h>
#include <sys/param.h>

#include "cli/output/json.h"
#include "cli/session/host.h"
#include "view.h"

static void print_table(struct view *view, size_t count)
{
	struct table table;

	for (int line = 0; line < SUMMARY_LINES; line++) {
		out_pos = format_summary(out_room(ROW_MAX), &view->sample, line);
		out_char('\n');
	}
	out_char('\n');

	view_table(view, &table);
	table_print_headings(&table);
	for (size_t i = 0; i < count; i++) {
		if (view_has_args(view))
			sample_load_args(&view->sample, view->rows, count, i, LINE_MAX_CELLS);
		table_print_row(&table, view->rows[i]);
		if (view_has_args(view))
			task_drop_args(view->rows[i]);
	}
	table_free(&table);
}

static void json_table(const struct view *view, struct table *table)
{
	static const enum sample_column identity[] = {
		COL_PID, COL_TGID, COL_START_TIME, COL_COMMAND, COL_STATE, COL_EUID, COL_USER,
		COL_POLICY, COL_NICE_NUMBER,
	};

	table_init(table, view->sample.session);
	table->context.json = true;
	for (enum sample_column id = COL_CGROUP; view->by_cgroup && id <= COL_MEMBERS; id++)
		table_add(table, &sample_columns[id]);
	for (size_t i = 0; !view->by_cgroup && i < ARRAY_SIZE(identity); i++)
		table_add(table, &sample_columns[identity[i]]);
	if (view->extended && !view->by_cgroup)
		table_add(table, &sample_columns[COL_ENDED]);
	for (enum sample_column id = COL_CPU; is_figure(id); id++)
		if (view_shows(view, id))
			table_add(table, &sample_columns[id]);
	if (view->cmdline && !view->by_cgroup)
		table_add(table, &sample_columns[COL_ARGS]);
	table_start(table);
}

static void print_json(struct view *view, size_t count, uint64_t frame)
{
	uint64_t now = read_clock(CLOCK_REALTIME);
	struct table table;

	json_table(view, &table);
	for (size_t i = 0; i < count; i++) {
		if (view_has_args(view))
			sample_load_args(&view->sample, view->rows, count, i, TASKDIAG_TEXT_MAX);
		json_open('{');
		json_key("frame");
		json_unsigned(frame);
		json_key("time");
		json_seconds(now, 3);
		json_key("interval");
		json_seconds(view->sample.interval, 6);
		table_read(&table, view->rows[i], 0);
		table_put_json(&table);
		json_end_line();
		if (view_has_args(view))
			task_drop_args(view->rows[i]);
	}
	table_free(&table);
}

static void sleep_until(struct watcher *watcher, uint64_t moment)
{
	struct timespec until = timespec_of(moment);

	while (watcher->has_exits && !watcher_wait(watcher, moment, -1, NULL))
		;
	while (clock_nanosleep(CLOCK_BOOTTIME, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

static void refresh_rows(struct view *view, size_t max_rows)
{
	char *refusal = view->sample.watcher.refusal;

	sample_take(&view->sample);
	if (*refusal)
		complain("tasks that end will have no rows: %s", refusal);
	*refusal = '\0';
	view_arrange(view);
	view_fetch(view, 0, max_rows);
}

void run_batch(struct view *view, uint64_t delay, uint64_t frames, size_t max_rows, bool json)
{
	refresh_rows(view, max_rows);
	for (uint64_t frame = 1; !frames || frame <= frames; frame++) {
		sleep_until(&view->sample.watcher, view->sample.at + delay);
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
