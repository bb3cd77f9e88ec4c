// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds the arrays of a packed message. */
#include "pack.h"

static struct columns *columns_for(struct pack *pack, size_t size)
{
	if (size >= SMALL_PIECE && size <= 2 * SMALL_PIECE)
		return &pack->small;
	return size >= MEDIUM_PIECE && size <= 2 * MEDIUM_PIECE ? &pack->medium : &pack->others;
}

static int add_column(struct pack *pack, struct record *record, const struct attr *attr,
		      size_t stride)
{
	struct columns *columns;
	size_t size = stride;
	void *place;
	int ret = taskdiag_record_reserve(record, attr->type, &size, &place);

	if (ret <= 0)
		return ret;
	columns = columns_for(pack, size);
	if (columns->end == columns->all + COLUMNS_MAX)
		return -1;
	*columns->end++ = (struct column){ attr->data, place, stride, size };
	return 0;
}

int taskdiag_pack_open(struct pack *pack, struct record *record, struct span attrs)
{
	struct attr ids, attr;
	size_t rows;
	int ret;

	if (take_attr(&attrs, &ids) <= 0 || ids.type != TASK_DIAG_PID || !ids.len ||
	    ids.len % sizeof(uint32_t))
		return -1;
	rows = ids.len / sizeof(uint32_t);
	pack->pid = (const uint32_t *)ids.data;
	pack->tgid = pack->pid;
	pack->small.end = pack->small.all;
	pack->medium.end = pack->medium.all;
	pack->others.end = pack->others.all;
	taskdiag_record_clear(record);

	while ((ret = take_attr(&attrs, &attr)) > 0) {
		if (attr.type == TASK_DIAG_TGID && attr.len == ids.len)
			pack->tgid = (const uint32_t *)attr.data;
		else if (attr.type == TASK_DIAG_PID || attr.type == TASK_DIAG_TGID ||
			 attr.len % rows || add_column(pack, record, &attr, attr.len / rows))
			return -1;
	}
	if (!ret)
		pack->rows = rows;
	return ret;
}
