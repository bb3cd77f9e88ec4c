// SPDX-License-Identifier: GPL-2.0
/* Compares rows by a column. */
#include <sys/param.h>

#include "cli/output/text.h"
#include "sort.h"

struct keyed_row {
	union key_value value;
	size_t position;
	void *row;
};

static char *read_text_key(const struct sort_key *key, const void *row, uint64_t groups,
			   struct context *context)
{
	const struct column *column = key->column;
	const struct style *style = column->style;
	size_t room = key->longest;
	struct value value = {};
	char cell[CELL_MAX];
	char *text;

	read_value(column, row, groups, &value, context);
	if (value.missing && !value.text.data) {
		value.text = bytes_of("-");
	} else if (!is_text(style)) {
		value.text.data = cell;
		value.text.len = style->print(cell, value.number, context) - cell;
	}
	value.text.len = MIN(value.text.len, room);
	text = xreallocarray(NULL, value.text.len + 1, 1);
	*fit_text(text, value.text, &room, style->shape == CELL_ARGS) = '\0';
	return text;
}

union key_value read_key(const struct sort_key *key, const void *row, uint64_t groups,
			 struct context *context)
{
	const struct column *column = key->column;
	struct value value;

	if (column->style->collate)
		return (union key_value){ .text = read_text_key(key, row, groups, context) };
	read_value(column, row, groups, &value, context);
	return (union key_value){ .number = value.number };
}

int compare_keys(const struct sort_key *key, union key_value a, union key_value b)
{
	const struct style *style = key->column->style;

	if (style->collate)
		return key->direction * style->collate(a.text, b.text);
	return key->direction * compare_numbers(a.number, b.number);
}

static int compare_keyed_rows(const void *left, const void *right, void *key)
{
	const struct keyed_row *a = left, *b = right;

	return compare_keys(key, a->value, b->value) ?: compare_numbers(a->position, b->position);
}

/* Most tasks are idle, so rows with the number 0 are set aside, and only the rest are sorted. */
void sort_rows(void **rows, size_t count, const struct sort_key *key, struct context *context)
{
	struct keyed_row *keyed = xreallocarray(NULL, count, sizeof(*keyed));
	const struct column *column = key->column;
	bool by_text = column->style->collate;
	size_t nr_keyed = 0, zeros = 0, ahead = 0;

	for (size_t i = 0; i < count; i++) {
		union key_value value;
		struct value plain;

		if (by_text) {
			value.text = read_text_key(key, rows[i], 0, context);
		} else {
			/* This runs for every task of every frame, so it skips read_key(). */
			column->get(rows[i], &plain, context);
			value.number = plain.number;
			if (!value.number) {
				rows[zeros++] = rows[i];
				continue;
			}
		}
		keyed[nr_keyed++] = (struct keyed_row){ value, i, rows[i] };
		ahead += !by_text && compare_keys(key, value, (union key_value){}) < 0;
	}
	qsort_r(keyed, nr_keyed, sizeof(*keyed), compare_keyed_rows, (void *)key);

	memmove(rows + ahead, rows, zeros * sizeof(*rows));
	for (size_t i = 0; i < nr_keyed; i++) {
		rows[i < ahead ? i : i + zeros] = keyed[i].row;
		if (by_text)
			free(keyed[i].value.text);
	}
	free(keyed);
}
