/* SPDX-License-Identifier: GPL-2.0 */
/* The storage behind a struct taskdiag_task. */
#ifndef TASKDIAG_RECORD_H
#define TASKDIAG_RECORD_H

#include <string.h>

#include "private.h"

#define NR_ATTRS	(TASK_DIAG_ATTR_MAX + 1)
#define NR_VMA_ATTRS	(TASK_DIAG_VMA_ATTR_MAX + 1)

/* More levels of pid namespace, and kinds of namespace, than a kernel has. */
#define LIST_MAX	64

/* An aligned copy of an attribute, behind its header as on the wire. */
struct cell {
	uint32_t padding;
	struct nlattr header;
	union {
		struct task_diag_limits largest;
		struct taskdiag_path path;
	} value;
};

struct list {
	const void *items[LIST_MAX];
	struct cell cells[LIST_MAX];
};

/* One attribute of the last message, which the next will most likely have too. */
struct repeat {
	uint32_t header;
	uint32_t offset;		/* of the payload, from the first attribute */
	const void **member;
};

struct record {
	struct taskdiag_task task;	/* first, so that it leads back here */
	/* The types that the last parse set, which the next one clears. */
	uint8_t seen[NR_ATTRS];
	unsigned int nr_seen;
	/* Whether "repeats" has the whole of the last message: only structs and numbers. */
	bool repeatable;
	bool stays_aligned;		/* and in a run of such, none needs a copy */
	struct repeat *repeats_end;
	struct buffer cmdline, gids;
	struct span unread_vmas;
	struct taskdiag_vma vma;

	/* From here on each byte is written before it is read, so none needs zeroing. */
	struct repeat repeats[NR_ATTRS];
	char twin[NLA_ALIGNTO + TASK_DIAG_MESSAGE_MAX] __attribute__((__aligned__(8)));
	struct cell cells[NR_ATTRS];
	struct list nspid, ns;
	struct cell vma_cells[NR_VMA_ATTRS];
};

static inline bool is_aligned(const void *data)
{
	return (uintptr_t)data % sizeof(uint64_t) == 0;
}

/* A payload that happens to be aligned is used where it lies. */
static inline const void *aligned_payload(const char *attr, size_t size, struct cell *cell)
{
	if (is_aligned(attr + NLA_HDRLEN))
		return attr + NLA_HDRLEN;
	memcpy((char *)cell + offsetof(struct cell, header), attr, size);
	return &cell->value;
}

/*
 * The quick way through a message as long as the last: if its attributes have the
 * same types and lengths, all that was checked then holds again. With
 * @in_place it copies nothing, and so calls nothing.
 */
static __always_inline bool
taskdiag_record_repeat(struct record *record, const char *attrs, size_t len, bool in_place)
{
	const struct repeat *end = record->repeats_end;
	char *twin = record->twin + (is_aligned(attrs) ? NLA_ALIGNTO : 0);

	for (const struct repeat *r = record->repeats; r < end; r++) {
		const char *payload = attrs + r->offset;

		if (unlikely(memcmp(payload - NLA_HDRLEN, &r->header, NLA_HDRLEN)))
			return false;
		if (in_place && unlikely(!is_aligned(payload)))
			return false;
		*r->member = in_place || is_aligned(payload) ? payload : twin + r->offset;
	}
	/* One copy of them all, four bytes out of step, aligns each that is not. */
	if (!in_place)
		memcpy(twin, attrs, len);
	return true;
}

/* Makes @record describe a task of which nothing is known. */
void taskdiag_record_clear(struct record *record);

/*
 * Adds an attribute of @type whose value of *@size bytes is yet to come. Returns 1 and
 * the place for it, with *@size cut to fit; 0 for an unknown type; or -1.
 */
int taskdiag_record_reserve(struct record *record, unsigned int type, size_t *size, void **place);

/* Makes @record describe @attrs, which must stay in place while it is used. */
int taskdiag_record_parse(struct record *record, struct span attrs);
void taskdiag_record_release(struct record *record);

#endif /* TASKDIAG_RECORD_H */
