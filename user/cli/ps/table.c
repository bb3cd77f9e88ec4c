// SPDX-License-Identifier: GPL-2.0
/*
 * Lays rows out as procps does. A value too wide for its field pushes the rest
 * of the row to the right, until padding has made up for it.
 */
#include <endian.h>
#include <sys/param.h>

#include "cli/cli.h"
#include "cli/display/host.h"
#include "cli/display/text.h"
#include "cli/out.h"
#include "ps.h"

/* procps pads by no more than this, however wide a field is. */
#define GAP_MAX		144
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

/* Pads a row that has reached @at for a cell of @len, and leaves room for CELL_MAX. */
static inline int put_gap(const struct field *field, int at, int len)
{
	int gap = field->start - at + MAX(field->align - len, 0);
	char *to = out_room(GAP_MAX + CELL_MAX);

	if (gap < 1)
		gap = field->start > 0;
	memset(to, ' ', SMALL);
	if (unlikely(gap > SMALL)) {
		gap = MIN(gap, GAP_MAX);
		memset(to, ' ', gap);
	}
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

static int put_name(const struct table *table, const struct field *field, int at, int64_t id)
{
	size_t room = room_at(table, field, at), left = CELL_MAX;
	char cell[CELL_MAX];
	struct taskdiag_bytes name = { cell, field->print(cell, id) - cell };
	char *end;

	at = put_gap(field, at, 0);
	end = fit_text(out_pos, name, &left, false);
	if (likely(CELL_MAX - left <= room)) {
		out_pos = end;
		return at + CELL_MAX - left;
	}
	if (!room) {
		out_u64(id);
		return at;
	}
	at += out_text(name, room - 1, false);
	out_char('+');
	return at + 1;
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
	if (field->shape == SHAPE_NAME)
		return put_name(table, field, at, value->number);

	room = room_at(table, field, at);
	at = put_gap(field, at, 0);
	if (unlikely(branch) && field->shape >= SHAPE_COMM)
		drawn = put_branch(branch, room);
	return at + drawn + out_text(value->text, room - drawn, field->shape == SHAPE_ARGS);
}

/*
 * Most cells are small whole numbers. This splits one below 10^8 into halves,
 * quarters and digits, each step on all the parts of one word at once.
 */
static inline int put_small_number(const struct field *field, int at, uint32_t number)
{
	uint64_t word = number / 10000 | (uint64_t)(number % 10000) << 32, high;
	int zeros;

	high = (word * 10486 >> 20) & 0x0000007f0000007f;	/* each divided by 100 */
	word = high | (word - high * 100) << 16;
	high = (word * 103 >> 10) & 0x000f000f000f000f;		/* each divided by 10 */
	word = high | (word - high * 10) << 8;

	zeros = __builtin_ctzll(word | 1ULL << 56) / 8;
	word = htole64((word | 0x3030303030303030) >> 8 * zeros);
	at = put_gap(field, at, 8 - zeros);
	memcpy(out_pos, &word, sizeof(word));
	out_pos += 8 - zeros;
	return at + 8 - zeros;
}

void table_print(const struct table *table, const struct value *values,
		 const struct branch *branch)
{
	const struct field *field = table->fields, *end = field + table->nr_fields;
	char cell[CELL_MAX];
	int at = 0, len;

	if (table->json) {
		json_print(table, values);
		return;
	}
	for (; field < end; field++, values++) {
		if (field->shape >= SHAPE_NAME || values->lack) {
			at = put_other(table, field, at, values, branch);
			continue;
		}
		if (field->print == format_s64 && (uint64_t)values->number < 100000000) {
			at = put_small_number(field, at, values->number);
			continue;
		}
		len = field->print(cell, values->number) - cell;
		at = put_gap(field, at, len) + len;
		memcpy(out_pos, cell, SMALL);
		if (unlikely(len > SMALL))
			memcpy(out_pos, cell, CELL_MAX);
		out_pos += len;
	}
	out_char('\n');
}
