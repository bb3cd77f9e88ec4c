/* SPDX-License-Identifier: LGPL-2.1-or-later */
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

struct columns {
	struct column *end;
	struct column all[COLUMNS_MAX];
};

/* Values of one to two words are common, and a call would cost more than their copy. */
#define WORD		sizeof(uint64_t)

struct pack {
	uint32_t rows;			/* that are left */
	const uint32_t *pid;
	const uint32_t *tgid;
	struct columns small;
	struct columns others;
};

/* Checks all of @attrs, which must stay in place. It has at least one row, or fails. */
int taskdiag_pack_open(struct pack *pack, struct record *record, struct span attrs);

static __always_inline void copy_row(struct columns *columns, bool small)
{
	const struct column *end = columns->end;

	for (struct column *column = columns->all; column < end; column++) {
		const char *from = column->next;
		size_t size = column->size;
		char *to = column->place;

		column->next += column->stride;
		memcpy(to, from, small ? WORD : size);
		if (small)
			memcpy(to + size - WORD, from + size - WORD, WORD);
	}
}

/* Makes @record describe the next row, if there is one. */
static __always_inline bool taskdiag_pack_next(struct pack *pack, struct record *record)
{
	if (!pack->rows)
		return false;
	pack->rows--;
	record->head.task.pid = *pack->pid++;
	record->head.task.tgid = *pack->tgid++;
	copy_row(&pack->small, true);
	copy_row(&pack->others, false);
	return true;
}

#endif /* TASKDIAG_PACK_H */
