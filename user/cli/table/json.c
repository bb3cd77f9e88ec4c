// SPDX-License-Identifier: GPL-2.0
/* A row as one line of JSON. */
#include "cli/core/text.h"
#include "cli/core/out.h"
#include "table.h"

static void put_key(char before, const char *name)
{
	out_char(before);
	out_char('"');
	out_str(name);
	out_str("\":");
}

static void put_value(const struct style *style, const struct value *value)
{
	char cell[CELL_MAX];

	if (value->lack)
		out_str("null");
	else if (is_text(style))
		out_json_words(value->text);
	else if (style->json)
		out_pos = style->json(out_room(CELL_MAX), value->number);
	else
		out_json_string(cell, style->print(cell, value->number) - cell);
}

void json_print(const struct table *table, const struct value *values)
{
	bool lacking = false;

	for (size_t i = 0; i < table->nr_fields; i++) {
		put_key(i ? ',' : '{', table->fields[i].name);
		put_value(table->fields[i].column->style, &values[i]);
	}
	for (size_t i = 0; i < table->nr_fields; i++) {
		if (!values[i].lack)
			continue;
		if (!lacking)
			put_key(',', "status");
		put_key(lacking ? ',' : '{', table->fields[i].name);
		out_char('"');
		out_str(lack_name(values[i].lack));
		out_char('"');
		lacking = true;
	}
	out_str(lacking ? "}}\n" : "}\n");
}

void json_drop_repeats(struct table *table)
{
	size_t kept = 0;

	for (size_t i = 0; i < table->nr_fields; i++) {
		size_t same = 0;

		while (same < kept && table->fields[same].name != table->fields[i].name)
			same++;
		if (same == kept)
			table->fields[kept++] = table->fields[i];
	}
	table->nr_fields = kept;
}
