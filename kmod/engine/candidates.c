// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the tasks of a small selection by the kernel's own lists, so that it
 * costs by its size and not by the machine's.
 *
 * The lists of children and of a cgroup's members are guarded by locks that are
 * not exported, and are not safe under RCU. So each link is only a hint, which
 * counts once the pid table has vouched for it. Any doubt ends in a scan of that
 * table instead, and select.c tests the candidates as it does any other task.
 */
#include <linux/cgroup.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "candidates.h"
#include "task.h"

/* The steps that a walk may take. It starts with few, to spare most walks a large array. */
#define FEW_STEPS	128
#define MOST_STEPS	TASK_DIAG_IDS_MAX

#define TRIES		3

/*
 * A walk of a list is one RCU section. Its functions fail with -EAGAIN on doubt, with
 * -E2BIG if it is too long, and with -EOPNOTSUPP if no further try would help.
 */
struct walk {
	const struct td_view *view;
	struct pid_namespace *ns;
	unsigned int steps;
	unsigned int max_steps;
	u32 *ids;		/* twice as many as that, since a check lists some again */
	unsigned int count;
};

static int add_id(struct walk *walk, const struct pid *pid)
{
	if (walk->count == 2 * walk->max_steps)
		return -E2BIG;
	walk->ids[walk->count++] = td_pid_nr(pid, walk->ns);
	return 0;
}

/* A long walk gives way to a task that needs the CPU, and is then tried again. */
static int take_step(struct walk *walk)
{
	if (++walk->steps <= FEW_STEPS)
		return 0;
	if (walk->steps > walk->max_steps)
		return -E2BIG;
	return need_resched() ? -EAGAIN : 0;
}

/* Takes back the ids from @start on, and says whether they repeat those that end at @end. */
static bool drop_repeated(struct walk *walk, unsigned int start, unsigned int end)
{
	unsigned int count = walk->count - start;

	walk->count = start;
	return count <= end &&
	       !memcmp(walk->ids + end - count, walk->ids + start, count * sizeof(u32));
}

static struct task_struct *find_process(const struct walk *walk, u32 nr)
{
	struct pid *pid = find_pid_ns(nr, walk->ns);

	return pid ? td_pid_task(pid, PIDTYPE_TGID) : NULL;
}

/* The pid of the task at @hint, which may point anywhere, or NULL if there is no live one. */
static struct pid *vouch_for(const struct task_struct *hint)
{
	struct pid *pid;
	pid_t nr;

	if (copy_from_kernel_nofault(&nr, &hint->pid, sizeof(nr)))
		return NULL;
	pid = find_pid_ns(nr, &init_pid_ns);
	return pid && td_pid_task(pid, PIDTYPE_PID) == hint ? pid : NULL;
}

/* The list of threads is safe under RCU. One that starts later is missed, as it may be anyway. */
static int add_threads(struct walk *walk, struct task_struct *process)
{
	struct task_struct *thread;

	for_each_thread(process, thread) {
		int err = take_step(walk) ?: add_id(walk, READ_ONCE(thread->thread_pid));

		if (err)
			return err;
	}
	return 0;
}

/*
 * Children keep their order, and one that leaves the list points to itself. So a
 * walk that meets only children of @parent, and comes back to the head, has
 * passed over none that stayed.
 */
static int add_children_of_thread(struct walk *walk, struct task_struct *parent)
{
	struct list_head *link = &parent->children, *next;

	while ((next = READ_ONCE(link->next)) != &parent->children) {
		struct task_struct *child = list_entry(next, struct task_struct, sibling);
		int err;

		if (next == link || !vouch_for(child) ||
		    rcu_access_pointer(child->real_parent) != parent)
			return -EAGAIN;
		err = take_step(walk) ?: add_id(walk, td_shared_pid(child, PIDTYPE_TGID));
		if (err)
			return err;
		link = next;
	}
	return 0;
}

static bool has_exiting_thread(struct task_struct *process)
{
	struct task_struct *thread;

	for_each_thread(process, thread)
		if (READ_ONCE(thread->flags) & PF_EXITING)
			return true;
	return false;
}

/*
 * A thread that exits hands its children to a sibling, which may have been passed
 * already. It is marked before that, and leaves its process under stats_lock. The last
 * one hands them to another process, and could be seen to lose them before that gains them.
 */
static int add_children(struct walk *walk, struct task_struct *process)
{
	seqlock_t *lock = &process->signal->stats_lock;
	unsigned int seq = read_seqbegin(lock), threads = 0;
	struct task_struct *thread;

	if (!td_may_list_children(walk->view, process))
		return -EOPNOTSUPP;
	for_each_thread(process, thread) {
		int err = take_step(walk) ?: add_children_of_thread(walk, thread);

		if (err)
			return err;
		threads++;
	}
	smp_rmb();	/* look for an exit only after the lists were read */
	if ((threads > 1 || td_racy(get_nr_threads(process)) > 1 || !TD_STORES_IN_ORDER) &&
	    has_exiting_thread(process))
		return -EAGAIN;
	return read_seqretry(lock, seq) ? -EAGAIN : 0;
}

static int add_children_by_id(struct walk *walk, u32 nr)
{
	struct task_struct *process = find_process(walk, nr);

	return process ? add_children(walk, process) : -EAGAIN;
}

/*
 * A process that exits hands its children to an ancestor, which the way down has
 * passed already. They only ever move upwards, so they cannot escape a second
 * look that goes from the bottom up.
 */
static int check_descendants(struct walk *walk)
{
	unsigned int i, count = walk->count, unchecked = count;

	walk->steps = 0;
	for (i = count; i--;) {
		int err = add_children_by_id(walk, walk->ids[i]);
		unsigned int found = walk->count - count;

		if (err)
			return err;
		if (!drop_repeated(walk, count, unchecked))
			return -EAGAIN;
		unchecked -= found;
	}
	return 0;
}

/* The ids, which begin with the target's, are also the queue of processes to visit. */
static int add_descendants(struct walk *walk, bool threads)
{
	unsigned int i, processes;
	int err = 0;

	for (i = 0; !err && i < walk->count; i++)
		err = add_children_by_id(walk, walk->ids[i]);
	if (!err)
		err = check_descendants(walk);

	walk->steps = 0;
	for (i = 0, processes = walk->count; !err && threads && i < processes; i++) {
		struct task_struct *process = find_process(walk, walk->ids[i]);

		if (process)
			err = add_threads(walk, process);
	}
	return err;
}

static int add_relatives(struct walk *walk, const struct td_request *req,
			 struct task_struct *target)
{
	int err;

	if (req->strategy == TASK_DIAG_DUMP_CHILDREN)
		return add_children(walk, target);

	/* The leader's id could pass between two threads behind the walk's back. */
	err = add_id(walk, td_shared_pid(target, PIDTYPE_TGID));
	if (err)
		return err;
	if (req->strategy == TASK_DIAG_DUMP_THREAD)
		return add_threads(walk, target);
	return add_descendants(walk, req->flags & TASK_DIAG_F_THREADS);
}

static int add_listed(struct walk *walk, const struct td_list *tgids)
{
	const u32 *ids = tgids->items;
	unsigned int i;
	int err = 0;

	for (i = 0; !err && i < tgids->count; i++) {
		struct task_struct *process;

		rcu_read_lock();
		process = find_process(walk, min_t(u32, ids[i], INT_MAX));
		if (process)
			err = add_id(walk, td_shared_pid(process, PIDTYPE_TGID)) ?:
			      add_threads(walk, process);
		rcu_read_unlock();
		cond_resched();
	}
	return err;
}

#ifdef CONFIG_CGROUPS
/* @cset is only a hint until a live task is seen to use it. Sets *@last to one that does. */
static int add_users(struct walk *walk, struct css_set *cset, struct task_struct **last)
{
	struct list_head *link;

	*last = NULL;
	walk->steps = 0;
	if (copy_from_kernel_nofault(&link, &cset->tasks.next, sizeof(link)))
		return -EAGAIN;
	for (; link != &cset->tasks; link = READ_ONCE(link->next)) {
		struct task_struct *task = list_entry(link, struct task_struct, cg_list);
		struct pid *pid = task != *last ? vouch_for(task) : NULL;
		int err;

		if (!pid || task_css_set(task) != cset)
			return -EAGAIN;
		err = take_step(walk) ?: add_id(walk, pid);
		if (err)
			return err;
		*last = task;
	}
	return *last ? 0 : -EAGAIN;
}

/*
 * Every task holds a reference to its css_set, even a zombie, which is on no list.
 * So does a cgroup namespace that was made there, such as that of @user.
 */
static bool has_just(struct css_set *cset, struct task_struct *user, unsigned int tasks)
{
	bool is_root, just;

	task_lock(user);
	is_root = user->nsproxy && user->nsproxy->cgroup_ns->root_cset == cset;
	just = refcount_read(&cset->refcount) == tasks + is_root &&
	       READ_ONCE(cset->nr_tasks) == tasks;
	task_unlock(user);
	return just;
}

/* The tasks that are listed both before and after they are counted must be all there are. */
static int add_all_users(struct walk *walk, struct cgroup *cgroup, struct css_set *cset)
{
	struct task_struct *user;
	unsigned int count;
	int err;

	err = add_users(walk, cset, &user);
	if (err)
		return err;
	count = walk->count;

	smp_rmb();	/* count them after the first walk */
	if (cset->dfl_cgrp != cgroup || !has_just(cset, user, count))
		return -EAGAIN;
	smp_rmb();	/* and before the second */

	err = add_users(walk, cset, &user);
	if (err)
		return err;
	return walk->count == 2 * count && drop_repeated(walk, count, count) ? 0 : -EAGAIN;
}

/*
 * Whether @cgroup has no other below it, and no css_set but that of @link, which
 * may be the head. Between two lists a task could move against the walk unseen.
 */
static bool has_only(struct cgroup *cgroup, const struct list_head *link)
{
	smp_rmb();	/* this vouches for what was read before */
	return READ_ONCE(cgroup->cset_links.next) == link &&
	       READ_ONCE(cgroup->cset_links.prev) == link && list_empty(&cgroup->self.children);
}

static int add_members(struct walk *walk, struct cgroup *cgroup)
{
	struct list_head *link = READ_ONCE(cgroup->cset_links.next);
	int err = 0;

	if (link != &cgroup->cset_links) {
		struct css_set *cset = td_css_set_hint(link);

		/* RCU keeps a css_set, but the link may have been freed before it was read. */
		if (!has_only(cgroup, link))
			return -EOPNOTSUPP;
		err = add_all_users(walk, cgroup, cset);
	}
	return has_only(cgroup, link) ? err : -EOPNOTSUPP;
}

static int add_members_by_id(struct walk *walk, u64 id)
{
	struct cgroup *cgroup = cgroup_get_from_id(id);
	int err = -EOPNOTSUPP;

	/* One that was removed can still have zombies. */
	if (IS_ERR_OR_NULL(cgroup))
		return err;
	if (cgroup_parent(cgroup)) {
		rcu_read_lock();
		err = add_members(walk, cgroup);
		rcu_read_unlock();
	}
	cgroup_put(cgroup);
	return err;
}
#else
static int add_members_by_id(struct walk *walk, u64 id)
{
	return -EOPNOTSUPP;
}
#endif

static int try_walk(struct walk *walk, const struct td_request *req, struct task_struct *target)
{
	int err;

	walk->count = 0;
	walk->steps = 0;
	if (!target && td_request_has(req, TGIDS))
		return add_listed(walk, &req->filter.tgids);
	if (!target)
		return add_members_by_id(walk, req->filter.cgroup);

	/* The reference keeps the target's signal_struct, and so the head of its threads. */
	rcu_read_lock();
	err = add_relatives(walk, req, target);
	rcu_read_unlock();
	return err;
}

static int find_within(unsigned int max_steps, struct td_list *ids, const struct td_request *req,
		       const struct td_view *view, struct task_struct *target)
{
	struct walk walk = { .view = view, .ns = view->pid_ns, .max_steps = max_steps };
	unsigned int tries = TRIES;
	int err;

	walk.ids = kvmalloc_array(2 * max_steps, sizeof(u32), GFP_KERNEL_ACCOUNT);
	if (!walk.ids)
		return -ENOMEM;
	do {
		err = try_walk(&walk, req, target);
		cond_resched();
	} while (err == -EAGAIN && --tries);
	if (err) {
		kvfree(walk.ids);
		return err;
	}
	*ids = (struct td_list){ walk.ids, walk.count };
	td_sort_ids(ids);
	return 0;
}

int td_find_candidates(struct td_list *ids, const struct td_request *req,
		       const struct td_view *view, struct task_struct *target)
{
	int err;

	if (!target && !td_request_has(req, TGIDS) && !td_request_has(req, CGROUP))
		return 0;
	err = find_within(FEW_STEPS, ids, req, view, target);
	if (err == -E2BIG)
		err = find_within(MOST_STEPS, ids, req, view, target);
	return err == -ENOMEM ? err : 0;
}
