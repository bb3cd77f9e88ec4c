// SPDX-License-Identifier: GPL-2.0
/* The fields of a table. */
#include <limits.h>
#include <sys/param.h>

#include "cli/options/args.h"
#include "cli/session/host.h"
#include "table.h"

void table_init(struct table *table, struct session *session)
{
	*table = (struct table){
		.width = INT_MAX, .longest_text = SIZE_MAX,
	};
	context_init(&table->context, session);
}

void table_free(struct table *table)
{
	context_free(&table->context);
	free(table->fields);
}

struct table_field *table_add(struct table *table, const struct column *column)
{
	const struct column *real = resolve_alias(column);
	size_t count = table->end - table->fields;

	table->fields = xreallocarray(table->fields, count + 1, sizeof(*table->fields));
	table->end = table->fields + count + 1;
	table->groups |= real->groups;
	table->fields[count] = (struct table_field){
		.column = real,
		.get = real->get,
		.key = column->json_key ?: column->name,
		.header = column->header,
		.width = column->width,
	};
	return &table->fields[count];
}

void table_add_list(struct table *table, char *list)
{
	unsigned int digits = 0;

	for_each_item(item, "columns", list) {
		char *header = item, *width = strsep(&header, "="), *name = strsep(&width, ":");
		struct table_field *field = table_add(table, table->find_column(name));

		if (field->width == PID_WIDTH) {
			digits = digits ?: pid_digits();
			field->width = MAX(digits, strlen(field->header));
		}
		if (header) {
			field->header = header;
			field->width = MAX(field->width, (int)strlen(header));
		}
		if (width)
			field->width = parse_number("a column's width", width, 1,
						    LINE_MAX_CELLS - 1);
	}
}

void table_read_lacking(struct table *table, const void *row, uint64_t groups)
{
	for_each_table_field(field, table)
		read_value(field->column, row, groups, &field->value, &table->context);
}

void table_start(struct table *table)
{
	if (table->context.json)
		table_drop_repeats(table);
	table_lay_out(table);
}
