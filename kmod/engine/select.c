// SPDX-License-Identifier: GPL-2.0
/*
 * The strategies. Each goes through ids in ascending order and tests what it
 * finds: a number is then the whole cursor, and holds nothing alive. The ids are
 * those of the pid namespace's table, unless candidates.c can name fewer.
 */
#include <linux/hash.h>
#include <linux/radix-tree.h>
#include <linux/slab.h>

#include "access/verdict.h"
#include "candidates.h"
#include "prefetch.h"
#include "select.h"
#include "task.h"

#define MAX_ANCESTOR_BITS	12
#define PID_BITS		22
static_assert(PID_MAX_LIMIT <= 1 << PID_BITS);

/* A task's identity, with bit 0 left free for a verdict. */
static u64 ancestor_key(const struct task_struct *task)
{
	return td_racy(task->start_time << PID_BITS | task->pid) << 1;
}

static u64 *ancestor_slot(struct td_select *sel, u64 key)
{
	return &sel->ancestors[hash_32(key >> 1 & (BIT(PID_BITS) - 1), sel->ancestor_bits)];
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
		if (td_racy(is_idle_task(task)) || !td_may_descend_through(sel->view, task))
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
		       is_below_target(sel, task);
	default:
		return pid == sel->target;
	}
}

static __always_inline bool is_wanted(struct td_select *sel, const struct td_pick *pick)
{
	const struct td_filter *filter = &sel->req->filter;

	if (sel->target && !fits_strategy(sel, pick->pid, pick->task))
		return false;
	if (filter->tests && !td_filter_passes(filter, sel->view, pick->task))
		return false;
	return !td_view_omits_hidden(sel->view) || !td_is_surely_hidden(pick->task, sel->type);
}

static bool wants_every_task(const struct td_select *sel)
{
	return !sel->target && !sel->req->filter.tests && !td_view_omits_hidden(sel->view);
}

/* The lines of a task_struct that is_wanted() reads. */
static u64 lines_to_test(const struct td_select *sel)
{
	u64 lines = td_filter_lines(&sel->req->filter);

	if (sel->target)
		lines |= TD_TASK_LINE(signal) | TD_TASK_LINE(real_parent);
	if (td_view_omits_hidden(sel->view))
		lines |= TD_TASK_LINE(signal) | TD_TASK_LINE(real_cred);
	return lines;
}

static __always_inline struct td_pick *add_pid(struct td_pick *out, struct pid *pid, u32 nr)
{
	if (unlikely(!pid))
		return out;
	prefetch(pid->tasks);
	out->pid = pid;
	out->nr = nr;
	return out + 1;
}

/* Takes a leaf of the tree at a time. idr_get_next() would start from the root for each pid. */
static struct td_pick *pids_from_table(struct td_select *sel, struct td_pick *out,
				       struct td_pick *end)
{
	struct radix_tree_iter iter;
	u32 nr = sel->next, stop;
	void __rcu **slot;

	while (out < end && nr <= sel->last) {
		radix_tree_iter_init(&iter, nr);
		slot = radix_tree_next_chunk(&sel->view->pid_ns->idr.idr_rt, &iter, 0);
		if (!slot) {
			nr = sel->last + 1;
			break;
		}
		stop = min_t(unsigned long, iter.next_index, sel->last + 1);
		for (nr = iter.index; out < end && nr < stop; nr++) {
			struct pid *pid = radix_tree_deref_slot(slot++);

			/* The tree has shrunk, and this id must be sought anew. */
			if (radix_tree_deref_retry(pid))
				break;
			out = add_pid(out, pid, nr);
		}
	}
	sel->next = nr;
	return out;
}

static struct td_pick *pids_from_list(struct td_select *sel, struct td_pick *out,
				      struct td_pick *end)
{
	const u32 *ids = sel->ids->items;

	while (out < end) {
		u32 nr = sel->index < sel->ids->count ? ids[sel->index++] : U32_MAX;

		if (nr > sel->last) {
			sel->next = sel->last + 1;
			break;
		}
		/* Below the range, or listed twice. */
		if (nr < sel->next)
			continue;
		sel->next = nr + 1;
		out = add_pid(out, find_pid_ns(nr, sel->view->pid_ns), nr);
	}
	return out;
}

/* Drops the pids that have no task, and asks for @lines of the tasks of the rest. */
static __always_inline struct td_pick *find_tasks(struct td_pick *picks, struct td_pick *end,
						  enum pid_type type, u64 lines)
{
	struct td_pick *pick, *out = picks;

	for (pick = picks; pick < end; pick++) {
		struct task_struct *task = td_pid_task(pick->pid, type);

		if (!task)
			continue;
		td_prefetch_lines(task, lines);
		*out++ = (struct td_pick){ task, pick->pid, pick->nr };
	}
	return out;
}

/*
 * Moves the wanted picks to the front, and returns their number. A test that @climbs
 * takes as long as a user's chain of processes is deep, so the batch may end after any.
 */
static __always_inline unsigned int keep_wanted(struct td_select *sel, struct td_pick *picks,
						struct td_pick *end, bool climbs)
{
	struct td_pick *pick, *out = picks;

	for (pick = picks; pick < end; pick++) {
		if (is_wanted(sel, pick))
			*out++ = *pick;
		if (climbs && need_resched()) {
			td_select_rewind(sel, pick->nr + 1);
			break;
		}
	}
	return out - picks;
}

/* Each step takes the whole batch, so that its cache misses overlap. */
unsigned int td_select_batch(struct td_select *sel, struct td_pick *picks, unsigned int max)
{
	struct td_pick *end = picks + max;

	end = sel->ids ? pids_from_list(sel, picks, end) : pids_from_table(sel, picks, end);
	if (wants_every_task(sel))
		return find_tasks(picks, end, sel->type, 0) - picks;

	end = find_tasks(picks, end, sel->type, lines_to_test(sel));
	if (sel->ancestors)
		return keep_wanted(sel, picks, end, true);
	return keep_wanted(sel, picks, end, false);
}

bool td_select_again(struct td_select *sel, struct td_pick *pick)
{
	pick->pid = find_pid_ns(pick->nr, sel->view->pid_ns);
	pick->task = pick->pid ? td_pid_task(pick->pid, sel->type) : NULL;
	return pick->task && is_wanted(sel, pick);
}

void td_select_rewind(struct td_select *sel, u32 nr)
{
	sel->next = nr;
	while (sel->index && ((u32 *)sel->ids->items)[sel->index - 1] >= nr)
		sel->index--;
}

/* Spares a small answer the scan of every pid. */
static int plan_walk(struct td_select *sel, struct task_struct *task)
{
	int err = 0;

	if (sel->req->strategy == TASK_DIAG_DUMP_ONE) {
		sel->next = max(sel->next, sel->req->pid);
		sel->last = min(sel->last, sel->req->pid);
	} else if (!sel->ids) {
		err = td_find_candidates(&sel->candidates, sel->req, sel->view->pid_ns, task);
		if (sel->candidates.items)
			sel->ids = &sel->candidates;
	}
	if (err || sel->req->strategy != TASK_DIAG_DUMP_DESCENDANTS)
		return err;

	sel->ancestor_bits = MAX_ANCESTOR_BITS;
	if (sel->ids == &sel->candidates)
		sel->ancestor_bits = min(fls(sel->ids->count) + 1, MAX_ANCESTOR_BITS);
	sel->ancestors = kvcalloc(BIT(sel->ancestor_bits), sizeof(u64), GFP_KERNEL_ACCOUNT);
	return sel->ancestors ? 0 : -ENOMEM;
}

static int check_target(struct td_select *sel, struct td_view *view, struct td_wait_budget *budget,
			struct task_struct *task)
{
	bool process_alone = sel->req->strategy == TASK_DIAG_DUMP_ONE &&
			     pid_has_task(sel->target, PIDTYPE_TGID);

	return td_check_target(view, budget, task, process_alone);
}

static int pin_target(struct td_select *sel, struct td_view *view, struct td_wait_budget *budget)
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

	err = sel->target ? check_target(sel, view, budget, task) : -ESRCH;
	/* The leader lost its id to a thread's exec. Each record is checked again anyway. */
	if (err == -ESRCH && sel->target && pid_has_task(sel->target, PIDTYPE_TGID))
		err = check_target(sel, view, budget, task);
	if (!err)
		err = plan_walk(sel, task);
	put_task_struct(task);
	return err;
}

int td_select_init(struct td_select *sel, const struct td_request *req, struct td_view *view,
		   struct td_wait_budget *budget, struct td_refusal *refusal)
{
	bool processes = req->strategy == TASK_DIAG_DUMP_ALL ||
			 req->strategy == TASK_DIAG_DUMP_CHILDREN ||
			 (req->strategy == TASK_DIAG_DUMP_DESCENDANTS &&
			  !(req->flags & TASK_DIAG_F_THREADS));
	int err;

	sel->req = req;
	sel->view = view;
	sel->type = processes ? PIDTYPE_TGID : PIDTYPE_PID;
	sel->tested = req->filter.files;
	if (req->strategy == TASK_DIAG_DUMP_CHILDREN || req->strategy == TASK_DIAG_DUMP_DESCENDANTS)
		sel->tested |= TD_FILE(STAT);
	sel->next = max(req->filter.pid_min, 1U);
	sel->last = min_t(u32, req->filter.pid_max, PID_MAX_LIMIT);
	if (req->filter.pids.items)
		sel->ids = &req->filter.pids;
	else if (req->filter.tgids.items && processes)
		sel->ids = &req->filter.tgids;

	if (req->strategy >= TASK_DIAG_DUMP_CHILDREN)
		err = pin_target(sel, view, budget);
	else
		err = plan_walk(sel, NULL);

	if (err == -ESRCH)
		return td_refuse(refusal, err, "no task has pid %u", req->pid);
	if (err == -EPERM)
		return td_refuse(refusal, err, "hidepid closes pid %u to the caller", req->pid);
	return err;
}

void td_select_release(struct td_select *sel)
{
	put_pid(sel->target);
	kvfree(sel->candidates.items);
	kvfree(sel->ancestors);
}
