/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_FD_SHARING_H
#define TD_FD_SHARING_H

#include <linux/types.h>

#define TD_HOLDER_BITS	4

struct task_struct;

/* Names a thread without keeping it alive. */
struct td_holder {
	pid_t pid;
	u32 start_time;		/* the low bits, which tell it from a later one with that pid */
};

/* The oldest threads that a dump has found to have tables of descriptors. It starts zeroed. */
struct td_holders {
	struct td_holder of_table[1 << TD_HOLDER_BITS];		/* with a given table */
	struct td_holder of_process[1 << TD_HOLDER_BITS];	/* with any */
};

/* Whether a dump of threads gives the descriptors of @task, which is no leader, with another. */
bool td_shares_table(struct td_holders *holders, struct task_struct *task);

#endif /* TD_FD_SHARING_H */
