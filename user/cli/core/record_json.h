/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a record as one line of JSON, while its parts arrive. */
#ifndef RECORD_JSON_H
#define RECORD_JSON_H

#include <stdbool.h>

#include <taskdiag.h>

/* Takes each result of taskdiag_next_part(). @groups are those of the one request. */
void print_record_json(const struct taskdiag_task *part, uint64_t groups);

/* The statuses of a record's parts, together. */
static inline void add_status(struct task_diag_status *sum, const struct taskdiag_task *part)
{
	sum->denied |= part->status->denied;
	sum->busy |= part->status->busy;
	sum->absent |= part->status->absent;
	sum->cut |= part->status->cut;
}

static inline bool is_last_part(const struct taskdiag_task *part)
{
	return !(part->status->flags & TASK_DIAG_STATUS_CONTINUES);
}

#endif /* RECORD_JSON_H */
