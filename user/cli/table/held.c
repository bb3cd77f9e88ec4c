// SPDX-License-Identifier: GPL-2.0
/* Holds rows back for --sort and --forest, with no more of a task than they show. */
#include <sys/param.h>

#include "cli/options/args.h"
#include "cli/output/text.h"
#include "sort.h"

#define INIT_PID	1

struct held_row {
	uint32_t pid, ppid;
	size_t position;	/* in the scan; it breaks ties */
	uint64_t start_time;
	struct held_row *parent, *child, *sibling;
	/* One for each key. The packed values of the fields follow. */
	union key_value keys[];
};

void held_sort_by(struct held_rows *held, char *list)
{
	for_each_item(item, "sort keys", list) {
		const char *name = item + (*item == '-' || *item == '+');
		const struct column *column = resolve_alias(held->table->find_column(name));

		if (column->style->collate)
			need_locale();
		held->keys = xreallocarray(held->keys, held->nr_keys + 1, sizeof(*held->keys));
		held->keys[held->nr_keys++] = sort_by(column, *item == '-');
	}
}

uint64_t held_groups(const struct held_rows *held)
{
	uint64_t groups = 0;

	for (size_t i = 0; i < held->nr_keys; i++)
		groups |= held->keys[i].column->groups;
	return groups;
}

/* A packed value is why it is missing in one byte, then a number, or a length and the text. */
static char *pack(char *to, const struct table *table, const struct table_field *field)
{
	const struct value *value = &field->value;
	size_t room = table_room(table, field);
	char *text, *end;
	uint32_t len;

	*to++ = value->missing;
	if (!is_text(field->column->style))
		return mempcpy(to, &value->number, sizeof(value->number));

	text = to + sizeof(len);
	if ((table->context.json || field->shape == CELL_ESCAPED) && value->text.len)
		end = mempcpy(text, value->text.data, value->text.len);
	else
		end = fit_text(text, value->text, &room, field->shape == CELL_ARGS);
	len = end - text;
	memcpy(to, &len, sizeof(len));
	return end;
}

static const char *unpack(const char *from, struct table_field *field)
{
	struct value *value = &field->value;
	uint32_t len;

	*value = (struct value){ .missing = *from++ };
	if (!is_text(field->column->style)) {
		memcpy(&value->number, from, sizeof(value->number));
		return from + sizeof(value->number);
	}
	memcpy(&len, from, sizeof(len));
	from += sizeof(len);
	if (len || !value->missing)
		value->text = (struct taskdiag_bytes){ from, len };
	return from + len;
}

/* Returns the values that were read, packed in a buffer that the next call reuses. */
static struct taskdiag_bytes pack_all(struct held_rows *held)
{
	char *start, *end;
	size_t most = 0;

	for_each_table_field(field, held->table)
		most += 1 + sizeof(field->value.number) + field->value.text.len;
	start = scratch_room(&held->packed, most);
	end = start;
	for_each_table_field(field, held->table)
		end = pack(end, held->table, field);
	return (struct taskdiag_bytes){ start, end - start };
}

/* @groups are as for read_value(). */
static struct held_row *hold(struct held_rows *held, const void *source, uint64_t groups)
{
	size_t keys_size = held->nr_keys * sizeof(union key_value);
	struct taskdiag_bytes packed;
	struct held_row *row;

	table_read(held->table, source, groups);
	packed = pack_all(held);
	row = xreallocarray(NULL, 1, sizeof(*row) + keys_size + packed.len);
	*row = (struct held_row){ .position = held->nr_rows };
	for (size_t i = 0; i < held->nr_keys; i++)
		row->keys[i] = read_key(&held->keys[i], source, groups, &held->table->context);
	memcpy(row->keys + held->nr_keys, packed.data, packed.len);

	if (powerof2(held->nr_rows))
		held->rows = xreallocarray(held->rows, 2 * held->nr_rows, sizeof(*held->rows));
	held->rows[held->nr_rows++] = row;
	return row;
}

void held_add(struct held_rows *held, const struct taskdiag_task *task)
{
	struct held_row *row = hold(held, task, task->groups);

	row->pid = task->tgid;
	row->ppid = task->base->ppid;
	row->start_time = task->base->start_time;
}

void held_add_row(struct held_rows *held, const void *row)
{
	hold(held, row, 0);
}

static int compare_rows(const void *left, const void *right, void *arg)
{
	const struct held_row *a = *(struct held_row * const *)left;
	const struct held_row *b = *(struct held_row * const *)right;
	const struct held_rows *held = arg;
	int order = 0;

	for (size_t i = 0; i < held->nr_keys && !order; i++)
		order = compare_keys(&held->keys[i], a->keys[i], b->keys[i]);
	if (held->forest) {
		if (!held->nr_keys)
			order = compare_numbers(a->ppid, b->ppid);
		if (!order)
			order = compare_numbers(a->start_time / NSEC_PER_TICK,
						b->start_time / NSEC_PER_TICK);
	}
	return order ?: compare_numbers(a->position, b->position);
}

static void print_row(const struct held_rows *held, const struct held_row *row,
		      const struct branch *branch)
{
	const char *from = (const char *)(row->keys + held->nr_keys);

	for_each_table_field(field, held->table)
		from = unpack(from, field);
	table_print(held->table, branch);
}

static int match_pid(const void *pid, const void *row)
{
	return compare_numbers(*(const uint32_t *)pid, (*(struct held_row * const *)row)->pid);
}

/* The rows must still be in order of pid. */
static void find_parents(struct held_row **rows, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct held_row **parent;

		parent = bsearch(&rows[i]->ppid, rows, count, sizeof(*rows), match_pid);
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
static bool indents_children(const struct held_row *row, enum forest forest)
{
	return forest != FOREST_LINES || row->pid != INIT_PID;
}

/* Does not recurse, since a chain of processes can be as long as the list. */
static void print_tree(const struct held_rows *held, const struct held_row *row,
		       struct branch *branch)
{
	enum forest forest = held->forest;

	for (;;) {
		draw_level(branch, forest, " \\_ ");
		print_row(held, row, branch);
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

static void print_forest(const struct held_rows *held)
{
	struct branch branch = { .level_cells = held->forest == FOREST_LINES ? 4 : 2 };
	struct held_row **rows = held->rows;

	branch.text = xreallocarray(NULL, held->nr_rows, branch.level_cells);
	for (size_t i = held->nr_rows; i--;) {
		if (rows[i]->parent) {
			rows[i]->sibling = rows[i]->parent->child;
			rows[i]->parent->child = rows[i];
		}
	}
	/* procps takes the roots from last to first. */
	for (size_t i = held->nr_rows; i--;)
		if (!rows[i]->parent)
			print_tree(held, rows[i], &branch);
	free(branch.text);
}

void held_print(struct held_rows *held)
{
	if (!held->nr_rows)
		return;
	if (held->forest)
		find_parents(held->rows, held->nr_rows);
	qsort_r(held->rows, held->nr_rows, sizeof(*held->rows), compare_rows, held);

	if (held->forest)
		print_forest(held);
	else
		for (size_t i = 0; i < held->nr_rows; i++)
			print_row(held, held->rows[i], NULL);
}
