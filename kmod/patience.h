/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_PATIENCE_H
#define TD_PATIENCE_H

#include <linux/types.h>

struct mm_struct;
struct rw_semaphore;
struct task_struct;

/* How long a dump will still wait for its targets' locks. */
struct td_patience {
	s64 task_ns;
	s64 dump_ns;
	bool endless;		/* TASK_DIAG_F_WAIT */
	bool not_now;		/* the caller holds a lock that others need */
};

void td_patience_init(struct td_patience *patience, bool endless);
void td_patience_renew(struct td_patience *patience);

/*
 * These fail with -EBUSY when patience has run out, -EAGAIN if they would have
 * to wait under ->not_now, and -EINTR on a fatal signal. They then hold nothing.
 */
int td_lock_mmap(struct td_patience *patience, struct mm_struct *mm);
int td_yield_mmap(struct td_patience *patience, struct mm_struct *mm);
int td_lock_shared(struct td_patience *patience, struct rw_semaphore *lock);
int td_hold_off_exec(struct td_patience *patience, struct task_struct *task, bool *held);
void td_allow_exec(struct task_struct *task, bool held);

#endif /* TD_PATIENCE_H */
