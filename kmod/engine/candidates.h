/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_CANDIDATES_H
#define TD_CANDIDATES_H

#include "request.h"

struct td_view;

/*
 * Lists, in ascending order, ids among which is every task that stays selected
 * by @req from now on. It leaves @ids without items if that is not sure, or if
 * they are many. The caller holds @target, if @req has one, and frees the items.
 */
int td_find_candidates(struct td_list *ids, const struct td_request *req,
		       const struct td_view *view, struct task_struct *target);

#endif /* TD_CANDIDATES_H */
