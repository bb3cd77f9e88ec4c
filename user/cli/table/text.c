// SPDX-License-Identifier: GPL-2.0
/*
 * Lays rows out as procps does. A value too wide for its field pushes the rest
 * of the row to the right, until padding has made up for it.
 */
#include <sys/param.h>

#include "cli/core/cli.h"
#include "cli/core/host.h"
#include "cli/core/text.h"
#include "cli/core/out.h"
#include "table.h"

#define SHORT_SIGNALS	9
#define LONG_SIGNALS	16
/* What a last field of long text counts for in the width of a row. */
#define LAST_TEXT_MIN	3
/* Gaps and cells up to this size are written with one move of a fixed size. */
#define SMALL		16

static void add_field(struct table *table, char *item)
{
	char *header = item, *width = strsep(&header, "="), *name = strsep(&width, ":");
	const struct column *row = find_column(name);
	struct field field = {
		.column = resolve_alias(row),
		.name = row->name,
		.header = header ?: row->header,
		.width = row->width,
	};

	if (row->width == PID_WIDTH)
		field.width = MAX(pid_digits(), strlen(row->header));
	if (header)
		field.width = MAX(field.width, (int)strlen(header));
	if (width)
		field.width = parse_number("a column's width", width, 1, LINE_MAX_CELLS - 1);

	table->fields = xreallocarray(table->fields, table->nr_fields + 1, sizeof(field));
	table->fields[table->nr_fields++] = field;
}

void table_add(struct table *table, char *list)
{
	for_each_item(item, "columns", list)
		add_field(table, item);
}

uint64_t table_groups(const struct table *table)
{
	uint64_t groups = 0;

	for (size_t i = 0; i < table->nr_fields; i++)
		groups |= table->fields[i].column->groups;
	return groups;
}

static const struct field *last_field(const struct table *table)
{
	return &table->fields[table->nr_fields - 1];
}

/*
 * Fields that do not fit the screen get as many more of its lines as they need.
 * Returns whether that leaves room for long sets of signals.
 */
static bool widen_for_fields(struct table *table)
{
	int64_t needed = -1, signal_fields = 0;
	int screen = table->width;

	for (const struct field *field = table->fields; field <= last_field(table); field++) {
		enum shape shape = field->column->style->shape;
		bool elastic = field == last_field(table) && shape >= SHAPE_PATH;

		needed += 1 + (elastic ? LAST_TEXT_MIN : field->width);
		signal_fields += shape == SHAPE_SIGNALS;
	}
	if (needed > INT32_MAX / 2)
		usage_error("the columns are too wide");
	while (table->width < needed && table->width < LINE_MAX_CELLS / 2)
		table->width += screen;
	return needed + signal_fields * (LONG_SIGNALS - SHORT_SIGNALS) <= table->width;
}

/* Pads a row that has reached @at for a cell of @len, and returns the number of spaces. */
static inline int format_gap(char *to, const struct field *field, int at, int len)
{
	int gap = field->start - at + MAX(field->align - len, 0);

	if (gap < 1)
		gap = field->start > 0;
	memset(to, ' ', SMALL);
	if (unlikely(gap > SMALL)) {
		gap = MIN(gap, GAP_MAX);
		memset(to, ' ', gap);
	}
	return gap;
}

static inline int put_gap(const struct field *field, int at, int len)
{
	char *to = out_room(GAP_MAX);
	int gap = format_gap(to, field, at, len);

	out_pos = to + gap;
	return at + gap;
}

static int put_string(const struct field *field, int at, const char *string)
{
	at = put_gap(field, at, strlen(string));
	out_str(string);
	return at + strlen(string);
}

static void print_headings(const struct table *table)
{
	bool any = false;
	int at = 0;

	for (size_t i = 0; i < table->nr_fields; i++)
		any |= *table->fields[i].header;
	if (!any)
		return;
	for (size_t i = 0; i < table->nr_fields; i++)
		at = put_string(&table->fields[i], at, table->fields[i].header);
	out_char('\n');
}

void table_start(struct table *table, bool headings)
{
	bool long_signals = widen_for_fields(table);
	int start = 0;

	for (struct field *field = table->fields; field <= last_field(table); field++) {
		field->print = field->column->style->print;
		field->shape = field->column->style->shape;
		field->start = start;
		field->cell.at = -1;
		start += field->width + 1;

		if (field->shape == SHAPE_RIGHT) {
			field->align = field->width;
		} else if (field->shape == SHAPE_SIGNALS && long_signals) {
			field->align = LONG_SIGNALS;
			start += LONG_SIGNALS - SHORT_SIGNALS;
		} else if (field->shape == SHAPE_SIGNALS) {
			field->align = SHORT_SIGNALS;
			field->print = print_short_signals;
		}
	}
	if (headings && !table->json)
		print_headings(table);
}

/* The cells left for @field in a row that has reached @at. */
static inline size_t room_at(const struct table *table, const struct field *field, int at)
{
	size_t room;

	if (field->shape == SHAPE_LIST)
		return LINE_MAX_CELLS - 1;
	if (field != last_field(table))
		return field->width;
	/* As in procps, a row that is already past the edge is not cut. */
	room = table->width - MAX(field->start, at + (field->start > 0));
	return MIN(room, LINE_MAX_CELLS - 1);
}

size_t table_room(const struct table *table, const struct field *field)
{
	return room_at(table, field, 0);
}

/* Writes a name in at most @room cells, and adds those that it fills to @at. */
static char *format_name(char *to, const struct field *field, int64_t id, size_t room, int *at)
{
	char text[CELL_MAX];
	struct taskdiag_bytes name = { text, field->print(text, id) - text };
	size_t left = CELL_MAX;
	char *end = fit_text(to, name, &left, false);

	if (likely(CELL_MAX - left <= room)) {
		*at += CELL_MAX - left;
		return end;
	}
	if (!room)
		return format_u64(to, id);
	left = room - 1;
	end = fit_text(to, name, &left, false);
	*end = '+';
	*at += room - left;
	return end + 1;
}

static inline void copy_cell(char *to, const char *from, size_t len)
{
	memcpy(to, from, SMALL);
	if (unlikely(len > SMALL))
		memcpy(to, from, len);
}

static inline void make_cell(const struct table *table, struct field *field, int at, int64_t number)
{
	struct cell *cell = &field->cell;
	char text[CELL_MAX], *to = cell->text;
	int len, gap;

	cell->number = number;
	cell->at = at;
	if (field->shape == SHAPE_NAME) {
		gap = format_gap(to, field, at, 0);
		cell->next_at = at + gap;
		cell->len = format_name(to + gap, field, number, room_at(table, field, at),
					&cell->next_at) - to;
		return;
	}

	/* The length of a plain number is known beforehand, so it is written in place. */
	if (field->print == format_s64 && number >= 0) {
		len = count_digits(number);
		gap = format_gap(to, field, at, len);
		format_digits(to + gap, number, len);
	} else {
		len = field->print(text, number) - text;
		gap = format_gap(to, field, at, len);
		copy_cell(to + gap, text, len);
	}
	cell->len = gap + len;
	cell->next_at = at + gap + len;
}

/* Neighbouring tasks tend to share most values, so a cell is made only if it has changed. */
static inline int put_number(const struct table *table, struct field *field, int at, int64_t number)
{
	const struct cell *cell = &field->cell;
	char *to = out_room(sizeof(cell->text));

	if (cell->number != number || cell->at != at)
		make_cell(table, field, at, number);
	copy_cell(to, cell->text, cell->len);
	out_pos = to + cell->len;
	return cell->next_at;
}

static size_t put_branch(const struct branch *branch, size_t room)
{
	size_t len = MIN(branch->levels, room / branch->level_cells) * branch->level_cells;

	out_bytes(branch->text, len);
	return len;
}

static int put_other(const struct table *table, const struct field *field, int at,
		     const struct value *value, const struct branch *branch)
{
	size_t room, drawn = 0;

	if (value->lack && !value->text.data)
		return put_string(field, at, value->lack == LACK_BUSY ? "busy" : "-");

	room = room_at(table, field, at);
	at = put_gap(field, at, 0);
	if (unlikely(branch) && field->shape >= SHAPE_COMM)
		drawn = put_branch(branch, room);
	return at + drawn + out_text(value->text, room - drawn, field->shape == SHAPE_ARGS);
}

void table_print(const struct table *table, const struct value *values,
		 const struct branch *branch)
{
	struct field *field = table->fields, *end = field + table->nr_fields;
	int at = 0;

	if (table->json) {
		json_print(table, values);
		return;
	}
	for (; field < end; field++, values++) {
		if (field->shape <= SHAPE_NAME && likely(!values->lack))
			at = put_number(table, field, at, values->number);
		else
			at = put_other(table, field, at, values, branch);
	}
	out_char('\n');
}
