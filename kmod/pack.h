/* SPDX-License-Identifier: GPL-2.0 */
/* A TASK_DIAG_CMD_PACK: a table with a row for each task and a column for each attribute. */
#ifndef TD_PACK_H
#define TD_PACK_H

#include "message.h"

#define TD_NR_PACKED_TYPES	(TASK_DIAG_SECCOMP_FILTERS + 1)

struct td_pack {
	struct td_headers headers;
	u32 columns;			/* a bit for each in pack.c's table; 0 if none is packed */
	unsigned int row_size;

	/* The open message. */
	void *message;
	unsigned int rows;
	unsigned int max_rows;
	unsigned int reserved;		/* bytes of the row being written */
	u16 offsets[TD_NR_PACKED_TYPES];	/* of each type's array, or 0 */
};

/* Leaves a zeroed @pack as it is, never to be opened, if one of @groups cannot be packed. */
void td_pack_init(struct td_pack *pack, const struct td_address *to, u64 groups, bool threads);

/* Begins a message at the end of @buf, for as many of @tasks as fit, if that is worth it. */
bool td_pack_open(struct td_pack *pack, const struct td_buf *buf, unsigned int tasks);

/* Adds the rows that were ended to @buf. */
void td_pack_close(struct td_pack *pack, struct td_buf *buf);

/* The element of @type in the row being written, or NULL if there is no such column. */
static __always_inline void *td_pack_reserve(struct td_pack *pack, u16 type, size_t size)
{
	BUILD_BUG_ON(type >= TD_NR_PACKED_TYPES);

	if (unlikely(!pack->offsets[type]))
		return NULL;
	pack->reserved += size;
	return pack->message + pack->offsets[type] + pack->rows * size;
}

/* Fails if an element is missing, which would otherwise be sent unwritten. */
static __always_inline bool td_pack_end_row(struct td_pack *pack)
{
	if (unlikely(pack->reserved != pack->row_size))
		return false;
	pack->reserved = 0;
	pack->rows++;
	return true;
}

#endif /* TD_PACK_H */
