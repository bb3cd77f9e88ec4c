/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_WAIT_H
#define TD_WAIT_H

#include <linux/mm.h>
#include <linux/sched/signal.h>

/* Steps of a walk: the fewest for each hold of the lock, and those of a long call. */
#define TD_STEPS_PER_HOLD	16
#define TD_LONG_CALL_STEPS	1024

/* How long the system call that fills a buffer may be kept waiting. */
enum td_call {
	TD_CALL_BLOCK,
	TD_CALL_BRIEF,		/* briefly: it holds a mutex that others take uninterruptibly */
	TD_CALL_NOWAIT,		/* not at all: it holds a lock that the whole machine shares */
};

/* How long a dump will still wait for its targets' locks. */
struct td_wait_budget {
	s64 task_ns;
	s64 dump_ns;
	s64 yield_ns;		/* for taking back, in one record, a lock that it gave up */
	bool unbounded;		/* TASK_DIAG_F_WAIT */
	bool batched;		/* its sendmsg() has had its share of the global lock */
	enum td_call call;
	unsigned int dir_naps;	/* taken for the locks of directories, in this call */
	unsigned int steps;	/* through mappings and page tables, in this call */
};

void td_budget_init(struct td_wait_budget *budget, bool unbounded, bool batched);
void td_budget_for_call(struct td_wait_budget *budget, enum td_call call);
void td_budget_for_record(struct td_wait_budget *budget);
void td_budget_for_message(struct td_wait_budget *budget);

/* Whether this call holds others up, and has walked enough. It begins no further record. */
static inline bool td_call_is_long(const struct td_wait_budget *budget)
{
	return budget->call != TD_CALL_BLOCK && budget->steps >= TD_LONG_CALL_STEPS;
}

/* Call after each step of a walk under the mmap lock. If true, td_yield_mmap(). */
static inline bool td_should_yield(struct td_wait_budget *budget, struct mm_struct *mm)
{
	if (likely(++budget->steps % TD_STEPS_PER_HOLD))
		return false;
	return mmap_lock_is_contended(mm) || need_resched() || fatal_signal_pending(current) ||
	       (budget->call == TD_CALL_NOWAIT && td_call_is_long(budget));
}

/*
 * These fail with -EBUSY when the budget has run out, -EAGAIN if the wait must go
 * on in a later call, and -EINTR on a fatal signal. They then hold nothing.
 */
int td_lock_mmap(struct td_wait_budget *budget, struct mm_struct *mm);
int td_yield_mmap(struct td_wait_budget *budget, struct mm_struct *mm);
int td_lock_shared(struct td_wait_budget *budget, struct rw_semaphore *lock);
int td_await_settled(struct td_wait_budget *budget, struct task_struct *task);
int td_hold_off_exec(struct td_wait_budget *budget, struct task_struct *task, bool *held);
void td_allow_exec(struct task_struct *task, bool held);

/* Takes @dir's lock, shared. Fails with -ETIMEDOUT, which ends the dump, or -EINTR. */
int td_lock_directory(struct td_wait_budget *budget, struct inode *dir);

#endif /* TD_WAIT_H */
