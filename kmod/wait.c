// SPDX-License-Identifier: GPL-2.0
/* Takes a target's sleeping locks without letting a stuck target stall the dump. */
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/ktime.h>

#include "compat/task.h"
#include "wait.h"

#define TASK_BUDGET_NS	(10 * NSEC_PER_MSEC)
#define DUMP_BUDGET_NS	NSEC_PER_SEC
#define YIELD_BUDGET_NS	(250 * NSEC_PER_MSEC)
#define MIN_TRIES		5
#define NAP_US			100
#define DIRECTORY_NAP_US	1000
#define DIRECTORY_NAPS		1000

void td_budget_init(struct td_wait_budget *budget, bool unbounded, bool batched)
{
	*budget = (struct td_wait_budget){
		.dump_ns = DUMP_BUDGET_NS,
		.unbounded = unbounded,
		.batched = batched,
		.call = TD_CALL_NOWAIT,
	};
}

void td_budget_for_call(struct td_wait_budget *budget, enum td_call call)
{
	budget->call = call;
	budget->steps = 0;
	/* The hurried call is the one that started the dump. */
	if (call != TD_CALL_NOWAIT)
		budget->dir_naps = 0;
}

void td_budget_for_record(struct td_wait_budget *budget)
{
	budget->yield_ns = YIELD_BUDGET_NS;
}

void td_budget_for_message(struct td_wait_budget *budget)
{
	budget->task_ns = TASK_BUDGET_NS;
}

static bool may_block(const struct td_wait_budget *budget)
{
	return budget->unbounded && budget->call == TD_CALL_BLOCK;
}

/* Sleeps before another try, or says why there will be none. */
static int nap(struct td_wait_budget *budget)
{
	u64 start = ktime_get_ns();
	s64 slept;

	if (budget->call == TD_CALL_NOWAIT ||
	    (budget->call == TD_CALL_BRIEF && budget->unbounded && budget->task_ns <= 0))
		return -EAGAIN;
	if (fatal_signal_pending(current))
		return -EINTR;
	if (!budget->unbounded && (budget->task_ns <= 0 || budget->dump_ns <= 0))
		return -EBUSY;

	usleep_range(NAP_US, 2 * NAP_US);
	slept = ktime_get_ns() - start;
	budget->dump_ns -= slept;
	/* On a loaded machine one nap can overrun it all, through no fault of the target. */
	budget->task_ns -= min_t(s64, slept, TASK_BUDGET_NS / MIN_TRIES);
	return 0;
}

int td_lock_mmap(struct td_wait_budget *budget, struct mm_struct *mm)
{
	int err = 0;

	if (may_block(budget))
		return mmap_read_lock_killable(mm);
	while (!err && !mmap_read_trylock(mm))
		err = nap(budget);
	return err;
}

/* Lets a waiting writer in. The wait that follows is our own doing, and has its own budget. */
int td_yield_mmap(struct td_wait_budget *budget, struct mm_struct *mm)
{
	int err;

	mmap_read_unlock(mm);
	if (budget->call == TD_CALL_NOWAIT && td_call_is_long(budget))
		return -EAGAIN;
	cond_resched();
	if (fatal_signal_pending(current))
		return -EINTR;

	td_budget_for_message(budget);
	swap(budget->dump_ns, budget->yield_ns);
	err = td_lock_mmap(budget, mm);
	swap(budget->dump_ns, budget->yield_ns);
	return err;
}

int td_lock_shared(struct td_wait_budget *budget, struct rw_semaphore *lock)
{
	int err = 0;

	if (may_block(budget))
		return down_read_killable(lock);
	while (!err && !down_read_trylock(lock))
		err = nap(budget);
	return err;
}

/*
 * A rename of /proc/PID/map_files/X holds the locks of two directories while it
 * waits for that task. The VFS's own lookups would wait with it, unkillably. No
 * record can say "busy" or "continues" before its task is known to be visible,
 * so even a hurried call waits here, and failure is final.
 */
int td_lock_directory(struct td_wait_budget *budget, struct inode *dir)
{
	if (may_block(budget))
		return down_read_killable(&dir->i_rwsem);
	/* A call that holds nobody else up has the whole allowance for each lock. */
	if (budget->call == TD_CALL_BLOCK)
		budget->dir_naps = 0;

	while (!inode_trylock_shared(dir)) {
		if (fatal_signal_pending(current))
			return -EINTR;
		if (budget->batched || ++budget->dir_naps > DIRECTORY_NAPS)
			return -ETIMEDOUT;
		usleep_range(DIRECTORY_NAP_US, 2 * DIRECTORY_NAP_US);
	}
	return 0;
}

/*
 * Waits out a task that was preempted on its way to sleep. For its system call
 * procfs would wait too, but unkillably, and for as long as the task starves.
 */
int td_await_settled(struct td_wait_budget *budget, struct task_struct *task)
{
	int err = 0;

	while (!err && !task_is_running(task) && td_is_queued(task))
		err = nap(budget);
	return err;
}

static bool try_hold_off_exec(struct signal_struct *signal)
{
	if (!mutex_trylock(&signal->cred_guard_mutex))
		return false;
	if (down_read_trylock(&signal->exec_update_lock)) {
		/* Lockdep cannot know that no writer will come between us and procfs. */
		rwsem_release(&signal->exec_update_lock.dep_map, _THIS_IP_);
		return true;
	}
	mutex_unlock(&signal->cred_guard_mutex);
	return false;
}

/*
 * Makes sure that procfs, called next, will not wait for exec_update_lock, by
 * holding it already. That would deadlock if a writer queued between the two
 * readers. But exec takes cred_guard_mutex first, and Landlock only tries.
 */
int td_hold_off_exec(struct td_wait_budget *budget, struct task_struct *task, bool *held)
{
	int err = 0;

	*held = false;
	if (may_block(budget))
		return 0;
	while (!err && !try_hold_off_exec(task->signal))
		err = nap(budget);
	*held = !err;
	return err;
}

void td_allow_exec(struct task_struct *task, bool held)
{
	if (!held)
		return;
	up_read_non_owner(&task->signal->exec_update_lock);
	mutex_unlock(&task->signal->cred_guard_mutex);
}
