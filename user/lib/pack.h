/* SPDX-License-Identifier: GPL-2.0 */
/* A TASK_DIAG_CMD_PACK, whose tasks are handed out one by one as ordinary records. */
#ifndef TASKDIAG_PACK_H
#define TASKDIAG_PACK_H

#include "record.h"

/* More than there are attributes of fixed size, none of which may come twice. */
#define COLUMNS_MAX	32

/* A value is copied out, since taskdiag_length() finds its header just before it. */
struct column {
	const char *next;
	void *place;
	size_t stride;
	size_t size;
};

struct pack {
	uint32_t rows;			/* that are left */
	const uint32_t *pid;
	const uint32_t *tgid;
	struct column *columns_end;
	struct column columns[COLUMNS_MAX];
};

/* Checks all of @attrs, which must stay in place. It has at least one row, or fails. */
int taskdiag_pack_open(struct pack *pack, struct record *record, struct span attrs);

/* Half of the columns are so short that the call would cost more than the copy. */
static __always_inline void copy_value(char *to, const char *from, size_t size)
{
	const size_t word = sizeof(uint64_t);

	if (size < word || size > 2 * word) {
		memcpy(to, from, size);
	} else {
		memcpy(to, from, word);
		memcpy(to + size - word, from + size - word, word);
	}
}

/* Makes @record describe the next row, if there is one. */
static __always_inline bool taskdiag_pack_next(struct pack *pack, struct record *record)
{
	const struct column *end = pack->columns_end;

	if (!pack->rows)
		return false;
	pack->rows--;
	record->task.pid = *pack->pid++;
	record->task.tgid = *pack->tgid++;
	for (struct column *column = pack->columns; column < end; column++) {
		const char *value = column->next;

		column->next = value + column->stride;
		copy_value(column->place, value, column->size);
	}
	return true;
}

#endif /* TASKDIAG_PACK_H */
