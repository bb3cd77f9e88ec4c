// SPDX-License-Identifier: GPL-2.0
/* Holds rows back for --sort and --forest, with no more of a task than they show. */
#include <sys/param.h>

#include "cli/core/cli.h"
#include "cli/core/text.h"
#include "table.h"

#define INIT_PID	1

struct sort_key {
	const struct column *column;
	int direction;
};

union key_value {
	int64_t number;
	char *text;
};

struct row {
	uint32_t pid, ppid;
	size_t position;	/* in the scan; it breaks ties */
	uint64_t start_time;
	struct row *parent, *child, *sibling;
	/* One for each key. The packed values of the fields follow. */
	union key_value keys[];
};

static struct sort_key *keys;
static size_t nr_keys;
static struct row **rows;
static size_t nr_rows;

void sort_by(char *list)
{
	for_each_item(item, "sort keys", list) {
		int direction = *item == '-' ? -1 : 1;
		const struct column *column;

		column = resolve_alias(find_column(item + (*item == '-' || *item == '+')));
		if (column->sorts_as)
			column = find_column(column->sorts_as);
		if (column->style->collate)
			need_locale();
		keys = xreallocarray(keys, nr_keys + 1, sizeof(*keys));
		keys[nr_keys++] = (struct sort_key){ column, direction };
	}
}

bool has_sort_keys(void)
{
	return nr_keys;
}

uint64_t sort_groups(void)
{
	uint64_t groups = 0;

	for (size_t i = 0; i < nr_keys; i++)
		groups |= keys[i].column->groups;
	return groups;
}

static union key_value read_key(const struct column *column, const struct taskdiag_task *task)
{
	const struct style *style = column->style;
	size_t room = LINE_MAX_CELLS;
	struct value value = {};
	char cell[CELL_MAX];
	char *text;

	read_value(column, task, &value);
	if (!style->collate)
		return (union key_value){ .number = value.number };

	if (value.lack && !value.text.data) {
		value.text = bytes_of("-");
	} else if (!is_text(style)) {
		value.text.data = cell;
		value.text.len = style->print(cell, value.number) - cell;
	}
	value.text.len = MIN(value.text.len, room);
	text = xreallocarray(NULL, value.text.len + 1, 1);
	*fit_text(text, value.text, &room, style->shape == SHAPE_ARGS) = '\0';
	return (union key_value){ .text = text };
}

/* A packed value is its lack in one byte, then a number, or a length and that much text. */
static char *pack(char *to, const struct table *table, const struct field *field,
		  const struct value *value)
{
	size_t room = table_room(table, field);
	char *text, *end;
	uint32_t len;

	*to++ = value->lack;
	if (!is_text(field->column->style))
		return mempcpy(to, &value->number, sizeof(value->number));

	text = to + sizeof(len);
	if (table->json && value->text.len)
		end = mempcpy(text, value->text.data, value->text.len);
	else
		end = fit_text(text, value->text, &room, field->shape == SHAPE_ARGS);
	len = end - text;
	memcpy(to, &len, sizeof(len));
	return end;
}

static const char *unpack(const char *from, const struct field *field, struct value *value)
{
	uint32_t len;

	*value = (struct value){ .lack = *from++ };
	if (!is_text(field->column->style)) {
		memcpy(&value->number, from, sizeof(value->number));
		return from + sizeof(value->number);
	}
	memcpy(&len, from, sizeof(len));
	from += sizeof(len);
	if (len || !value->lack)
		value->text = (struct taskdiag_bytes){ from, len };
	return from + len;
}

/* Returns the values of a row, packed in a buffer that the next call reuses. */
static struct taskdiag_bytes pack_all(const struct table *table, const struct value *values)
{
	static size_t capacity;
	static char *packed;
	size_t most = 0;
	char *end;

	for (size_t i = 0; i < table->nr_fields; i++)
		most += 1 + sizeof(values->number) + values[i].text.len;
	if (most > capacity) {
		capacity = most;
		packed = xreallocarray(packed, capacity, 1);
	}
	end = packed;
	for (size_t i = 0; i < table->nr_fields; i++)
		end = pack(end, table, &table->fields[i], &values[i]);
	return (struct taskdiag_bytes){ packed, end - packed };
}

void sort_keep(const struct table *table, const struct taskdiag_task *task,
	       const struct value *values)
{
	struct taskdiag_bytes packed = pack_all(table, values);
	struct row *row;

	row = xreallocarray(NULL, 1, sizeof(*row) + nr_keys * sizeof(*row->keys) + packed.len);
	*row = (struct row){
		.pid = task->tgid,
		.ppid = task->base->ppid,
		.start_time = task->base->start_time,
	};
	for (size_t i = 0; i < nr_keys; i++)
		row->keys[i] = read_key(keys[i].column, task);
	memcpy(row->keys + nr_keys, packed.data, packed.len);

	if (powerof2(nr_rows))
		rows = xreallocarray(rows, 2 * nr_rows, sizeof(*rows));
	row->position = nr_rows;
	rows[nr_rows++] = row;
}

static int compare_numbers(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int compare_rows(const void *left, const void *right, void *forest)
{
	const struct row *a = *(struct row * const *)left, *b = *(struct row * const *)right;
	int order = 0;

	for (size_t i = 0; i < nr_keys && !order; i++) {
		const struct style *style = keys[i].column->style;

		order = style->collate ? style->collate(a->keys[i].text, b->keys[i].text) :
					 compare_numbers(a->keys[i].number, b->keys[i].number);
		order *= keys[i].direction;
	}
	if (*(enum forest *)forest) {
		if (!nr_keys)
			order = compare_numbers(a->ppid, b->ppid);
		if (!order)
			order = compare_numbers(a->start_time / NSEC_PER_TICK,
						b->start_time / NSEC_PER_TICK);
	}
	return order ?: compare_numbers(a->position, b->position);
}

static void print_row(const struct table *table, const struct row *row, struct value *values,
		      const struct branch *branch)
{
	const char *from = (const char *)(row->keys + nr_keys);

	for (size_t i = 0; i < table->nr_fields; i++)
		from = unpack(from, &table->fields[i], &values[i]);
	table_print(table, values, branch);
}

static int match_pid(const void *pid, const void *row)
{
	return compare_numbers(*(const uint32_t *)pid, (*(struct row * const *)row)->pid);
}

/* The rows must still be in order of pid. */
static void find_parents(void)
{
	for (size_t i = 0; i < nr_rows; i++) {
		struct row **parent;

		parent = bsearch(&rows[i]->ppid, rows, nr_rows, sizeof(*rows), match_pid);
		/* A younger one has reused the parent's pid, and could close a loop. */
		if (parent && (*parent)->start_time <= rows[i]->start_time)
			rows[i]->parent = *parent;
	}
}

static void draw_level(struct branch *branch, enum forest forest, const char *lines)
{
	if (branch->levels)
		memcpy(branch->text + (branch->levels - 1) * branch->level_cells,
		       forest == FOREST_LINES ? lines : "  ", branch->level_cells);
}

/* Nearly everything descends from init, so procps draws no lines from it. */
static bool indents_children(const struct row *row, enum forest forest)
{
	return forest != FOREST_LINES || row->pid != INIT_PID;
}

/* Does not recurse, since a chain of processes can be as long as the list. */
static void print_tree(const struct table *table, const struct row *row, struct value *values,
		       struct branch *branch, enum forest forest)
{
	for (;;) {
		draw_level(branch, forest, " \\_ ");
		print_row(table, row, values, branch);
		if (row->child) {
			draw_level(branch, forest, row->sibling ? " |  " : "    ");
			branch->levels += indents_children(row, forest);
			row = row->child;
			continue;
		}
		while (!row->sibling) {
			row = row->parent;
			if (!row)
				return;
			branch->levels -= indents_children(row, forest);
		}
		row = row->sibling;
	}
}

static void print_forest(const struct table *table, struct value *values, enum forest forest)
{
	struct branch branch = { .level_cells = forest == FOREST_LINES ? 4 : 2 };

	branch.text = xreallocarray(NULL, nr_rows, branch.level_cells);
	for (size_t i = nr_rows; i--;) {
		if (rows[i]->parent) {
			rows[i]->sibling = rows[i]->parent->child;
			rows[i]->parent->child = rows[i];
		}
	}
	/* procps takes the roots from last to first. */
	for (size_t i = nr_rows; i--;)
		if (!rows[i]->parent)
			print_tree(table, rows[i], values, &branch, forest);
	free(branch.text);
}

void sort_print(const struct table *table, enum forest forest)
{
	struct value *values;

	if (!nr_rows)
		return;
	if (forest)
		find_parents();
	qsort_r(rows, nr_rows, sizeof(*rows), compare_rows, &forest);

	values = xreallocarray(NULL, table->nr_fields, sizeof(*values));
	if (forest)
		print_forest(table, values, forest);
	else
		for (size_t i = 0; i < nr_rows; i++)
			print_row(table, rows[i], values, NULL);
	free(values);
}
