/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_PATIENCE_H
#define TD_PATIENCE_H

#include <linux/mm.h>
#include <linux/sched/signal.h>

/* Steps of a walk: the fewest for each hold of the lock, and those of a long call. */
#define TD_STEPS_PER_HOLD	16
#define TD_LONG_CALL_STEPS	1024

/* How long the system call that fills a buffer may be kept waiting. */
enum td_call {
	TD_MAY_BLOCK,
	TD_MAY_POLL,		/* briefly: it holds a mutex that others take uninterruptibly */
	TD_MUST_HURRY,		/* not at all: it holds a lock that the whole machine shares */
};

/* How long a dump will still wait for its targets' locks. */
struct td_patience {
	s64 task_ns;
	s64 dump_ns;
	s64 yield_ns;		/* for taking back, in one record, a lock that it gave up */
	bool endless;		/* TASK_DIAG_F_WAIT */
	bool batched;		/* its sendmsg() has had its share of the global lock */
	enum td_call call;
	unsigned int dir_naps;	/* taken for the locks of directories, in this call */
	unsigned int steps;	/* through mappings and page tables, in this call */
};

void td_patience_init(struct td_patience *patience, bool endless, bool batched);
void td_patience_for_call(struct td_patience *patience, enum td_call call);
void td_patience_for_record(struct td_patience *patience);
void td_patience_for_message(struct td_patience *patience);

/* Whether this call holds others up, and has walked enough. It begins no further record. */
static inline bool td_call_is_long(const struct td_patience *patience)
{
	return patience->call != TD_MAY_BLOCK && patience->steps >= TD_LONG_CALL_STEPS;
}

/* Call after each step of a walk under the mmap lock. If true, td_yield_mmap(). */
static inline bool td_should_yield(struct td_patience *patience, struct mm_struct *mm)
{
	if (likely(++patience->steps % TD_STEPS_PER_HOLD))
		return false;
	return mmap_lock_is_contended(mm) || need_resched() || fatal_signal_pending(current) ||
	       (patience->call == TD_MUST_HURRY && td_call_is_long(patience));
}

/*
 * These fail with -EBUSY when patience has run out, -EAGAIN if the wait must go
 * on in a later call, and -EINTR on a fatal signal. They then hold nothing.
 */
int td_lock_mmap(struct td_patience *patience, struct mm_struct *mm);
int td_yield_mmap(struct td_patience *patience, struct mm_struct *mm);
int td_lock_shared(struct td_patience *patience, struct rw_semaphore *lock);
int td_await_settled(struct td_patience *patience, struct task_struct *task);
int td_hold_off_exec(struct td_patience *patience, struct task_struct *task, bool *held);
void td_allow_exec(struct task_struct *task, bool held);

/* Takes @dir's lock, shared. Fails with -ETIMEDOUT, which ends the dump, or -EINTR. */
int td_lock_directory(struct td_patience *patience, struct inode *dir);

#endif /* TD_PATIENCE_H */
