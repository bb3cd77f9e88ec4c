// SPDX-License-Identifier: GPL-2.0
/* A row as one line of JSON. */
#include "cli/output/json.h"
#include "table.h"

static void put_value(const struct style *style, const struct value *value, struct context *context)
{
	char cell[CELL_MAX];

	if (value->missing) {
		json_null();
	} else if (is_text(style)) {
		json_words(value->text);
	} else if (style->json) {
		json_value();
		out_pos = style->json(out_room(CELL_MAX), value->number, context);
	} else {
		json_bytes(cell, style->print(cell, value->number, context) - cell);
	}
}

void table_put_json(struct table *table)
{
	bool any_missing = false;

	for_each_table_field(field, table) {
		json_key(field->key);
		put_value(field->column->style, &field->value, &table->context);
		any_missing |= field->value.missing;
	}
	if (!any_missing)
		return;

	json_key("status");
	json_open('{');
	for_each_table_field(field, table) {
		if (field->value.missing) {
			json_key(field->key);
			json_name(missing_name(field->value.missing));
		}
	}
	json_close('}');
}

void table_print_json(struct table *table)
{
	json_open('{');
	table_put_json(table);
	json_end_line();
}

void table_drop_repeats(struct table *table)
{
	struct table_field *kept = table->fields;

	for_each_table_field(field, table) {
		const struct table_field *same = table->fields;

		while (same < kept && strcmp(same->key, field->key))
			same++;
		if (same == kept)
			*kept++ = *field;
	}
	table->end = kept;
}
