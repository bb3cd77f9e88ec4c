/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_SELECT_H
#define TD_SELECT_H

#include "pick.h"
#include "request.h"

/* The tasks that a request names, and how far through them the dump is. */
struct td_select {
	const struct td_request *req;
	const struct td_view *view;
	enum pid_type type;		/* PIDTYPE_TGID for processes, else PIDTYPE_PID */
	struct pid *target;
	unsigned long tested;		/* the procfs files that show what it goes by */

	u32 next;			/* the cursor: the lowest id not yet looked at */
	u32 last;
	const struct td_list *ids;	/* if set, the only ids worth looking at */
	unsigned int index;		/* the cursor's place among them */
	struct td_list candidates;
	u64 *ancestors;			/* verdicts that DESCENDANTS has reached */
	unsigned int ancestor_bits;
};

/* Release a zeroed @sel even if this fails. */
int td_select_init(struct td_select *sel, const struct td_request *req, struct td_view *view,
		   struct td_wait_budget *budget, struct td_refusal *refusal);
void td_select_release(struct td_select *sel);

/* Under RCU: looks at up to @max pids, which may yield no task at all. */
unsigned int td_select_batch(struct td_select *sel, struct td_pick *picks, unsigned int max);

/* Under RCU: renews a pick of an earlier section by its number. False if it is no longer one. */
bool td_select_again(struct td_select *sel, struct td_pick *pick);

/* Makes the next batch start again at @nr. */
void td_select_rewind(struct td_select *sel, u32 nr);

static inline bool td_select_done(const struct td_select *sel)
{
	return sel->next > sel->last;
}

#endif /* TD_SELECT_H */
