/* SPDX-License-Identifier: GPL-2.0 */
/* The filters of a request, as a command line gives them. */
#ifndef FILTERS_H
#define FILTERS_H

#include <taskdiag.h>

#include "ids.h"

#define STATE_LETTERS	"RSDTtXZPI"
#define NR_REQ_ATTRS	(TASK_DIAG_REQ_ATTR_MAX + 1)

/* Gathered first, so that a repeated list adds to the earlier one. */
struct filters {
	uint64_t given;			/* a mask of request attributes */
	uint64_t numbers[NR_REQ_ATTRS];
	struct id_list lists[NR_REQ_ATTRS];
	const char *comms[TASK_DIAG_COMMS_MAX];
	size_t nr_comms;
	char states[sizeof(STATE_LETTERS)];
};

/* Takes the value of the attribute @attr from @text, which it keeps and cuts up. */
void filters_add(struct filters *filters, unsigned int attr, char *text);

/* An id, a directory, or a path as show or ps prints it. */
uint64_t parse_cgroup(const char *text);

/* Returns 0, or -1 with errno set. */
int filters_apply(const struct filters *filters, struct taskdiag_request *req);

#endif /* FILTERS_H */
