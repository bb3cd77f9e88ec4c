// SPDX-License-Identifier: GPL-2.0
/*
 * The strategies. Each walks the pid namespace's table in order of id and tests
 * what it finds: a number is then the whole cursor, and holds nothing alive.
 * The lists of children and threads have no such order, and the first is not
 * safe under RCU.
 */
#include <linux/hash.h>
#include <linux/radix-tree.h>
#include <linux/slab.h>

#include "access.h"
#include "select.h"
#include "task.h"

/* The pids that one RCU section looks at. */
#define BATCH_PIDS	1024

#define ANCESTOR_BITS	12
#define PID_BITS	22
static_assert(PID_MAX_LIMIT <= 1 << PID_BITS);

/* A task's identity, with bit 0 left free for a verdict. */
static u64 ancestor_key(const struct task_struct *task)
{
	return (task->start_time << PID_BITS | task->pid) << 1;
}

static u64 *ancestor_slot(struct td_select *sel, u64 key)
{
	return &sel->ancestors[hash_32(key >> 1 & (BIT(PID_BITS) - 1), ANCESTOR_BITS)];
}

/*
 * Climbs towards init. To keep a deep chain from costing its length squared,
 * the verdict is cached for the ancestors 1, 2, 4, 8... steps up, which serves
 * whether ids rise or fall along the chain. They are noted on the way, since a
 * second climb could take another route.
 */
static bool is_below_target(struct td_select *sel, struct task_struct *task)
{
	u64 keys[PID_BITS + 1];
	unsigned int steps, nr_keys = 0;
	bool below = false;

	for (steps = 1; steps <= PID_MAX_LIMIT; steps++) {
		u64 key, cached;

		task = rcu_dereference(task->real_parent);
		if (td_shared_pid(task, PIDTYPE_TGID) == sel->target) {
			below = true;
			break;
		}
		/* A hidden process must not give away its own parent. */
		if (is_idle_task(task) || (sel->view->hidepid && !td_might_trace(task)))
			break;

		key = ancestor_key(task);
		cached = *ancestor_slot(sel, key);
		if ((cached & ~1ULL) == key) {
			below = cached & 1;
			break;
		}
		if (is_power_of_2(steps))
			keys[nr_keys++] = key;
	}
	while (nr_keys--)
		*ancestor_slot(sel, keys[nr_keys]) = keys[nr_keys] | below;
	return below;
}

static bool fits_strategy(struct td_select *sel, struct pid *pid, struct task_struct *task)
{
	switch (sel->req->strategy) {
	case TASK_DIAG_DUMP_CHILDREN:
		return td_parent_pid(task) == sel->target;
	case TASK_DIAG_DUMP_THREAD:
		return td_shared_pid(task, PIDTYPE_TGID) == sel->target;
	case TASK_DIAG_DUMP_DESCENDANTS:
		return td_shared_pid(task, PIDTYPE_TGID) == sel->target ||
		       (sel->ancestors && is_below_target(sel, task));
	default:
		return pid == sel->target;
	}
}

static __always_inline bool pick(struct td_select *sel, struct pid *pid, u32 nr,
				 struct td_pick *out)
{
	const struct td_filter *filter = &sel->req->filter;
	struct task_struct *task = pid ? td_pid_task(pid, sel->type) : NULL;

	if (!task)
		return false;
	if (sel->picky && ((sel->target && !fits_strategy(sel, pid, task)) ||
			   (filter->tests && !td_filter_passes(filter, sel->view, task))))
		return false;
	*out = (struct td_pick){ task, pid, nr };
	return true;
}

/* idr_get_next() would start from the root for each pid. */
static unsigned int pick_from_table(struct td_select *sel, struct td_pick *picks, unsigned int max)
{
	struct td_pick *out = picks, *end = picks + max;
	unsigned int work = BATCH_PIDS;
	struct radix_tree_iter iter;
	u32 last = sel->last;
	void __rcu **slot;

	radix_tree_for_each_slot(slot, &sel->view->pid_ns->idr.idr_rt, &iter, sel->next) {
		struct pid *pid = radix_tree_deref_slot(slot);

		if (radix_tree_deref_retry(pid)) {
			slot = radix_tree_iter_retry(&iter);
			continue;
		}
		if (iter.index > last)
			break;
		out += pick(sel, pid, iter.index, out);
		if (out == end || !--work) {
			last = iter.index;
			break;
		}
	}
	sel->next = last + 1;
	return out - picks;
}

static unsigned int pick_from_list(struct td_select *sel, struct td_pick *picks, unsigned int max)
{
	const u32 *ids = sel->ids->items;
	unsigned int count = 0;

	while (count < max) {
		u32 nr = sel->index < sel->ids->count ? ids[sel->index++] : U32_MAX;

		if (nr > sel->last) {
			sel->next = sel->last + 1;
			break;
		}
		/* Below the range, or listed twice. */
		if (nr < sel->next)
			continue;
		sel->next = nr + 1;
		count += pick(sel, find_pid_ns(nr, sel->view->pid_ns), nr, &picks[count]);
	}
	return count;
}

unsigned int td_select_batch(struct td_select *sel, struct td_pick *picks, unsigned int max)
{
	return sel->ids ? pick_from_list(sel, picks, max) : pick_from_table(sel, picks, max);
}

void td_select_rewind(struct td_select *sel, u32 nr)
{
	sel->next = nr;
	while (sel->index && ((u32 *)sel->ids->items)[sel->index - 1] >= nr)
		sel->index--;
}

static void narrow(struct td_select *sel, u32 nr)
{
	sel->next = max(sel->next, nr);
	sel->last = min(sel->last, nr);
}

/*
 * Spares a small process the scan of every pid. A thread that starts later is
 * missed, as it may be anyway.
 */
static int list_threads(struct td_select *sel, struct task_struct *task, u32 tgid)
{
	unsigned int max = get_nr_threads(task) * 2 + 1, count = 0;
	struct task_struct *thread;
	u32 *ids;

	if (sel->ids || max > TASK_DIAG_IDS_MAX * 2 + 1)
		return 0;
	ids = kmalloc_array(max, sizeof(*ids), GFP_KERNEL_ACCOUNT);
	if (!ids)
		return -ENOMEM;

	/* The leader's id could pass between two threads behind the walk's back. */
	ids[count++] = tgid;
	rcu_read_lock();
	for_each_thread(task, thread) {
		if (count == max)
			break;
		ids[count++] = td_pid_nr(READ_ONCE(thread->thread_pid), sel->view->pid_ns);
	}
	rcu_read_unlock();

	sel->threads = (struct td_list){ ids, count };
	if (count < max) {
		td_sort_ids(&sel->threads);
		sel->ids = &sel->threads;
	}
	return 0;
}

/* Children move between threads without notice, so only a lone thread can tell. */
static bool is_childless(struct task_struct *task)
{
	if (get_nr_threads(task) != 1)
		return false;
	smp_rmb();	/* a sibling hands its children over before it is uncounted */
	if (!list_empty(&task->children))
		return false;
	smp_rmb();	/* and is counted before it can be handed any */
	return get_nr_threads(task) == 1 && pid_alive(task);
}

/* Cuts the walk down to the ids that the target leaves possible. */
static int plan_walk(struct td_select *sel, struct task_struct *task, u32 nr)
{
	switch (sel->req->strategy) {
	case TASK_DIAG_DUMP_CHILDREN:
		if (is_childless(task))
			sel->last = 0;
		return 0;
	case TASK_DIAG_DUMP_THREAD:
		return list_threads(sel, task, nr);
	case TASK_DIAG_DUMP_DESCENDANTS:
		if (is_childless(task))
			break;
		sel->ancestors = kvcalloc(BIT(ANCESTOR_BITS), sizeof(u64), GFP_KERNEL_ACCOUNT);
		return sel->ancestors ? 0 : -ENOMEM;
	}
	narrow(sel, nr);
	return 0;
}

/* hidepid=1 admits that a process exists, and nothing more. */
static int check_target(struct td_select *sel, struct td_view *view, struct td_patience *patience,
			struct task_struct *task)
{
	int err = td_check_visible(view, patience, task);

	if (err != -EACCES)
		return err;
	if (!td_view_lists_hidden(view))
		return -ESRCH;
	if (sel->req->strategy == TASK_DIAG_DUMP_ONE && pid_has_task(sel->target, PIDTYPE_TGID))
		return 0;
	return -EPERM;
}

static int pin_target(struct td_select *sel, struct td_view *view, struct td_patience *patience)
{
	struct task_struct *task;
	struct pid *pid;
	int err;

	rcu_read_lock();
	pid = find_pid_ns(min_t(u32, sel->req->pid, INT_MAX), view->pid_ns);
	task = get_pid_task(pid, PIDTYPE_PID);
	if (task && sel->req->strategy != TASK_DIAG_DUMP_ONE)
		pid = td_shared_pid(task, PIDTYPE_TGID);
	sel->target = task ? get_pid(pid) : NULL;
	rcu_read_unlock();
	if (!task)
		return -ESRCH;

	err = sel->target ? check_target(sel, view, patience, task) : -ESRCH;
	/* The leader lost its id to a thread's exec. Each record is checked again anyway. */
	if (err == -ESRCH && sel->target && pid_has_task(sel->target, PIDTYPE_TGID))
		err = check_target(sel, view, patience, task);
	if (!err)
		err = plan_walk(sel, task, td_pid_nr(sel->target, view->pid_ns));
	put_task_struct(task);
	return err;
}

int td_select_init(struct td_select *sel, const struct td_request *req, struct td_view *view,
		   struct td_patience *patience, struct td_refusal *refusal)
{
	bool processes = req->strategy == TASK_DIAG_DUMP_ALL ||
			 req->strategy == TASK_DIAG_DUMP_CHILDREN ||
			 (req->strategy == TASK_DIAG_DUMP_DESCENDANTS &&
			  !(req->flags & TASK_DIAG_F_THREADS));
	int err = 0;

	sel->req = req;
	sel->view = view;
	sel->type = processes ? PIDTYPE_TGID : PIDTYPE_PID;
	sel->next = max(req->filter.pid_min, 1U);
	sel->last = min_t(u32, req->filter.pid_max, PID_MAX_LIMIT);
	sel->ids = req->filter.pids.items ? &req->filter.pids : NULL;

	if (req->strategy >= TASK_DIAG_DUMP_CHILDREN)
		err = pin_target(sel, view, patience);
	sel->picky = sel->target || req->filter.tests;

	if (err == -ESRCH)
		return td_refuse(refusal, err, "no task has pid %u", req->pid);
	if (err == -EPERM)
		return td_refuse(refusal, err, "hidepid closes pid %u to the caller", req->pid);
	return err;
}

void td_select_release(struct td_select *sel)
{
	put_pid(sel->target);
	kfree(sel->threads.items);
	kvfree(sel->ancestors);
}
