// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "cli/core/number.h"
#include "cli/table/sort.h"
#include "view.h"

#define COMMAND_MIN	(TASK_DIAG_COMM_LEN - 1)

static bool contains(struct taskdiag_bytes text, const char *part)
{
	return strcasestr(strndupa(text.data, text.len), part);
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
	return !*view->filter || contains(sampled_name(task), view->filter) ||
	       (!task->missing[FROM_CRED] && contains(user_name(task->euid), view->filter)) ||
	       is_id(task->tgid, view->filter) || is_id(task->pid, view->filter);
}

/* Figures descend, and the other columns ascend. */
static void sort_view(struct view *view)
{
	struct sort_key key = sort_by(&sample_columns[view->sort], is_figure(view->sort));
	struct context context;

	context_init(&context, view->sample.session);
	sort_rows(view->rows, view->nr_rows, &key, &context);
	context_free(&context);

	for (size_t i = 0; view->reverse && i < view->nr_rows / 2; i++) {
		void *row = view->rows[i];

		view->rows[i] = view->rows[view->nr_rows - 1 - i];
		view->rows[view->nr_rows - 1 - i] = row;
	}
}

void view_arrange(struct view *view)
{
	struct sample *sample = &view->sample;
	void **rows = xreallocarray(view->rows, sample->nr_tasks, sizeof(*rows));
	bool unfiltered = !view->pids.count && !*view->filter;
	size_t count = 0;

	for (size_t i = 0; i < sample->nr_tasks; i++)
		if (is_row(sample, sample->tasks[i]) &&
		    (unfiltered || passes_filters(view, sample->tasks[i])))
			rows[count++] = sample->tasks[i];
	view->rows = rows;
	view->nr_rows = count;

	if (view->sort == COL_READ || view->sort == COL_WRITE)
		sample_fetch(sample, rows, count, GROUP(IO));
	if (view->sort == COL_RSS && !sample->all_memory)
		sample_fetch(sample, rows, count, GROUP(MEM));
	sort_view(view);
}

void view_fetch(struct view *view, size_t first, size_t count)
{
	bool has_memory = view->sample.all_memory || view->sort == COL_RSS;

	sample_fetch(&view->sample, view->rows + first, MIN(count, view->nr_rows - first),
		     GROUP(IO) | (has_memory ? 0 : GROUP(MEM)) |
		     (view->cmdline ? GROUP(CMDLINE) : 0));
}

unsigned int view_offset(const struct view *view, enum sample_column column)
{
	unsigned int offset = 0;

	for (unsigned int i = 0; i < column; i++)
		if (!(view->hidden & 1 << i))
			offset += sample_columns[i].width + 1;
	return offset;
}

void view_fit(struct view *view, unsigned int width)
{
	static const enum sample_column least_needed[] = {
		COL_MAJOR, COL_VOLUNTARY, COL_MINOR, COL_WRITE, COL_READ, COL_INVOLUNTARY,
		COL_NICE, COL_USER, COL_RSS, COL_STATE,
	};

	view->hidden = 0;
	for (size_t i = 0; i < ARRAY_SIZE(least_needed); i++)
		if (view_offset(view, COL_COMMAND) + COMMAND_MIN > width &&
		    least_needed[i] != view->sort)
			view->hidden |= 1 << least_needed[i];
}

void view_table(const struct view *view, struct table *table)
{
	table_init(table, view->sample.session);
	for (unsigned int id = 0; id < COL_COMMAND; id++)
		if (!(view->hidden & 1 << id))
			table_add(table, &sample_columns[id]);
	table_add(table, &sample_columns[view->cmdline ? COL_ARGS : COL_COMMAND]);
	if (view->sample.threads)
		table->fields[COL_PID].header = "TID";
	table_start(table);
}
