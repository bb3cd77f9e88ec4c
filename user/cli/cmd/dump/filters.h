/* SPDX-License-Identifier: GPL-2.0 */
/* The filters of a request, as taskdiag dump takes them on its command line. */
#ifndef FILTERS_H
#define FILTERS_H

#include "cli/core/ids.h"

#define STATE_LETTERS	"RSDTtXZPI"
#define NR_REQ_ATTRS	(TASK_DIAG_REQ_ATTR_MAX + 1)

/* Gathered first, so that a repeated list adds to the earlier one. */
struct filters {
	uint64_t given;			/* a mask of request attributes */
	uint64_t numbers[NR_REQ_ATTRS];
	struct id_list lists[TASK_DIAG_REQ_SIDS - TASK_DIAG_REQ_PIDS + 1];
	const char *comms[TASK_DIAG_COMMS_MAX];
	size_t nr_comms;
	char states[sizeof(STATE_LETTERS)];
};

/* Takes the value of the attribute @attr from @text, which it keeps and cuts up. */
void filters_add(struct filters *filters, unsigned int attr, char *text);

/* Returns 0, or -1 with errno set. */
int filters_apply(const struct filters *filters, struct taskdiag_request *req);

#endif /* FILTERS_H */
