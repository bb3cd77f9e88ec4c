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

/* A call would cost more than the copy of a value that is from one to two of these long. */
#define SMALL_PIECE	8
#define MEDIUM_PIECE	32

struct pack {
	uint32_t rows;			/* that are left */
	const uint32_t *pid;
	const uint32_t *tgid;
	struct columns small;
	struct columns medium;
	struct columns others;
};

/* Checks all of @attrs, which must stay in place. It has at least one row, or fails. */
int taskdiag_pack_open(struct pack *pack, struct record *record, struct span attrs);

static __always_inline void copy_row(struct columns *columns, size_t piece)
{
	const struct column *end = columns->end;

	for (struct column *column = columns->all; column < end; column++) {
		const char *from = column->next;
		size_t size = column->size;
		char *to = column->place;

		column->next += column->stride;
		memcpy(to, from, piece ?: size);
		memcpy(to + size - piece, from + size - piece, piece);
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
	copy_row(&pack->small, SMALL_PIECE);
	copy_row(&pack->medium, MEDIUM_PIECE);
	copy_row(&pack->others, 0);
	return true;
}

#endif /* TASKDIAG_PACK_H */
