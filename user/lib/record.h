/* SPDX-License-Identifier: GPL-2.0 */
/* The storage behind a struct taskdiag_task. */
#ifndef TASKDIAG_RECORD_H
#define TASKDIAG_RECORD_H

#include "private.h"

#define NR_ATTRS	(TASK_DIAG_SYSCALL_ARGS + 1)
#define NR_VMA_ATTRS	(TASK_DIAG_VMA_KSM + 1)

/* More levels of pid namespace, and kinds of namespace, than a kernel has. */
#define LIST_MAX	64

/* The decoded form of one attribute, behind the length that it had on the wire. */
struct cell {
	size_t len;
	union {
		struct task_diag_limits largest;
		struct taskdiag_path path;
	} value;
};

struct list {
	const void *items[LIST_MAX];
	struct cell cells[LIST_MAX];
};

struct record {
	struct taskdiag_task task;	/* first, so that it leads back here */
	/* The types that the last parse set, which the next one clears. */
	uint8_t seen[NR_ATTRS];
	unsigned int nr_seen;
	struct cell cells[NR_ATTRS];
	struct list nspid, ns;
	struct buffer cmdline, gids;

	struct span unread_vmas;
	struct taskdiag_vma vma;
	struct cell vma_cells[NR_VMA_ATTRS];
};

/* Makes @record describe @attrs, which must stay in place while it is used. */
int taskdiag_record_parse(struct record *record, struct span attrs);
void taskdiag_record_release(struct record *record);

#endif /* TASKDIAG_RECORD_H */
