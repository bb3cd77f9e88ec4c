// SPDX-License-Identifier: GPL-2.0
/* The slow path: turns one selected task into the messages of its record. */
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "groups/names.h"
#include "record.h"
#include "writer.h"

#define STATUS_SIZE	(NLA_HDRLEN + sizeof(struct task_diag_status))

/* Threads that may exit under our hands before their address space is called busy. */
#define HOLDER_TRIES	8

int td_writer_init(struct td_writer *w, struct td_select *sel, struct td_view *view,
		   struct td_wait_budget *budget, const struct td_address *to)
{
	const struct td_request *req = sel->req;
	bool one = req->strategy == TASK_DIAG_DUMP_ONE;

	w->sel = sel;
	w->head = (struct td_record_head){
		.headers = td_headers(to, TASK_DIAG_CMD_GET, true),
		.pid_attr = { NLA_HDRLEN + sizeof(u32), TASK_DIAG_PID },
		.tgid_attr = { NLA_HDRLEN + sizeof(u32), TASK_DIAG_TGID },
	};
	w->groups = req->groups & ~TD_GROUP(VMA_STAT);
	w->thread_groups = w->groups;
	if (!one && !(req->flags & TASK_DIAG_F_MM_PER_THREAD))
		w->thread_groups &= ~td_groups_needing(TD_MM);
	w->sleeping = w->groups & td_groups_needing(TD_SLEEPS);

	w->ctx.req = req;
	w->ctx.view = view;
	w->ctx.budget = budget;
	w->ctx.totals = one ? !(req->flags & TASK_DIAG_F_THREADS) : sel->type == PIDTYPE_TGID;
	td_plan_prefetch(&w->prefetch, w->groups, sel->type == PIDTYPE_PID);
	/* The tasks of a pack all have the same groups. */
	if ((req->flags & TASK_DIAG_F_PACKED) &&
	    (sel->type == PIDTYPE_TGID || w->thread_groups == w->groups))
		td_pack_init(&w->pack, to, w->groups, sel->type == PIDTYPE_PID);
	if (!w->sleeping)
		return 0;
	w->ctx.scratch = kmalloc(TD_SCRATCH_SIZE, GFP_KERNEL_ACCOUNT);
	if (!w->ctx.scratch)
		return -ENOMEM;
	if (!(w->groups & TD_GROUP(VMA)))
		return 0;
	w->ctx.names = td_name_cache_alloc();
	return w->ctx.names ? 0 : -ENOMEM;
}

static void end_group(struct td_writer *w)
{
	if (w->ctx.resume.gids)
		put_group_info(w->ctx.resume.gids);
	w->ctx.resume = (struct td_resume){};
}

static void close_record(struct td_writer *w)
{
	end_group(w);
	put_pid(w->pid);
	w->pid = NULL;
}

void td_writer_release(struct td_writer *w)
{
	close_record(w);
	kfree(w->ctx.scratch);
	kvfree(w->ctx.names);
}

/* Adds @groups to @mask, which is one of those in w->status. */
static void note(struct td_writer *w, u64 *mask, u64 groups)
{
	if (groups & TD_GROUP(VMA))
		groups |= w->ctx.req->groups & TD_GROUP(VMA_STAT);
	*mask |= groups;
	w->has_status |= !!groups;
}

int td_note_failure(struct td_writer *w, unsigned int group, int err)
{
	switch (err) {
	case -EACCES:
		note(w, &w->status.denied, BIT_ULL(group));
		return 0;
	case -EBUSY:
		note(w, &w->status.busy, BIT_ULL(group));
		return 0;
	case -ENODATA:
		note(w, &w->status.absent, BIT_ULL(group));
		return 0;
	case -ESTALE:
		note(w, &w->status.cut, BIT_ULL(group));
		return 0;
	default:
		return err;
	}
}

void td_open_record(struct td_writer *w, const struct td_pick *pick)
{
	w->pid = get_pid(pick->pid);
	w->head.pid = pick->nr;
	w->head.tgid = td_tgid_of(w, pick);
	w->pending = w->head.pid == w->head.tgid ? w->groups : w->thread_groups;
	w->started = false;
	w->mm_seen = NULL;
	w->exec_seen = READ_ONCE(pick->task->self_exec_id);
	td_budget_for_record(w->ctx.budget);
}

size_t td_part_room(const struct td_writer *w)
{
	return w->sleeping ? TASK_DIAG_MESSAGE_MAX : TD_QUICK_ROOM;
}

static struct td_dir dir_of(const struct td_writer *w, struct task_struct *task)
{
	const struct td_fill_ctx *ctx = &w->ctx;

	return (struct td_dir){
		.view = ctx->view,
		.budget = ctx->budget,
		.task = task,
		/* A path rule can tell a thread's files from its process's. */
		.as_thread = ctx->view->strict && (!ctx->totals || !thread_group_leader(task)),
	};
}

/* With TD_PTRACE, success leaves the gate entered. */
static int check_group(struct td_dir *dir, const struct td_group *group)
{
	int err;

	if (group->needs & TD_OWNER)
		err = td_check_owner(dir, group->files);
	else
		err = td_check_files(dir, group->files);
	return err ?: group->needs & TD_PTRACE ? td_gate_enter(dir) : 0;
}

static int fill_from_task(struct td_fill_ctx *ctx, const struct td_group *group)
{
	int err = check_group(ctx->dir, group);

	if (err)
		return err;
	if (group->needs & TD_IN_GATE)
		err = group->fill(ctx);
	if (group->needs & TD_PTRACE)
		td_gate_leave(ctx->dir);
	return group->needs & TD_IN_GATE ? err : group->fill(ctx);
}

/* Takes the address space of the thread in @dir, which is the thread checked. */
static int take_mm(struct td_writer *w, struct td_dir *dir, const struct td_group *group)
{
	int err = check_group(dir, group);
	struct mm_struct *mm;
	u64 exec_id;

	if (err)
		return err;
	mm = get_task_mm(dir->task);
	exec_id = READ_ONCE(dir->task->self_exec_id);
	if (group->needs & TD_PTRACE)
		td_gate_leave(dir);
	if (!mm)
		return -ESRCH;

	/* All of a record describes one program. */
	if (w->exec_seen != exec_id || (w->mm_seen && w->mm_seen != mm)) {
		mmput_async(mm);
		return -ESTALE;
	}
	w->mm_seen = mm;
	w->ctx.mm = mm;
	return 0;
}

static int take_mm_of_sibling(struct td_writer *w, const struct td_group *group)
{
	struct task_struct *task = w->ctx.task, *holder;
	struct td_dir dir;
	int err;

	rcu_read_lock();
	holder = td_mm_holder(task);
	if (holder)
		get_task_struct(holder);
	rcu_read_unlock();
	if (!holder)
		return w->mm_seen ? -ESTALE : -ENODATA;

	dir = dir_of(w, holder);
	err = take_mm(w, &dir, group);
	td_dir_release(&dir);
	put_task_struct(holder);
	return err;
}

static int fill_from_mm(struct td_writer *w, const struct td_group *group)
{
	struct td_fill_ctx *ctx = &w->ctx;
	int err = -ESRCH, tries = HOLDER_TRIES;

	if (td_is_kthread(ctx->task)) {
		if (!group->fill_kthread)
			return -ENODATA;
		return td_check_files(ctx->dir, group->files) ?: group->fill_kthread(ctx);
	}

	if (READ_ONCE(ctx->task->mm))
		err = take_mm(w, ctx->dir, group);
	while (err == -ESRCH && tries--)
		err = take_mm_of_sibling(w, group);
	if (err)
		return err == -ESRCH ? -EBUSY : err;

	err = group->fill(ctx);
	/* If the task has exited since, its teardown is not for this caller to wait on. */
	mmput_async(ctx->mm);
	return err;
}

/* Goes on until the record is complete or the message is full. */
static int fill_sleeping(struct td_writer *w)
{
	struct td_fill_ctx *ctx = &w->ctx;
	unsigned int nr;
	u64 left;

	for_each_group(nr, left, w->pending) {
		const struct td_group *group = &td_groups[nr];
		int err;

		err = group->needs & TD_MM ? fill_from_mm(w, group) : fill_from_task(ctx, group);
		if (err == -ENODATA && ctx->resume.pos)
			err = -ESTALE;
		if (err && td_note_failure(w, nr, err))
			return err;
		if (err && ctx->resume.pos)
			note(w, &w->status.cut, BIT_ULL(nr));
		w->pending &= ~BIT_ULL(nr);
		end_group(w);
	}
	return 0;
}

/* All of these go into the first message. */
static int fill_quick_groups(struct td_writer *w)
{
	u64 left, groups = w->pending & ~w->sleeping;
	struct td_fill_ctx *ctx = &w->ctx;
	unsigned int nr;
	int err;

	w->pending &= w->sleeping;
	for_each_group(nr, left, ctx->view->strict ? groups : 0) {
		err = td_check_files(ctx->dir, td_groups[nr].files);
		if (err && td_note_failure(w, nr, err))
			return err;
		if (err)
			groups &= ~BIT_ULL(nr);
	}

	rcu_read_lock();
	/* Our reference keeps the task, but not what a reaped one points to. */
	err = pid_alive(ctx->task) ? td_fill_under_rcu(w, groups) : -ESRCH;
	rcu_read_unlock();
	smp_rmb();	/* see td_fill_under_rcu() */
	if (!err && !pid_alive(ctx->task))
		return -ESRCH;
	return err;
}

/* hidepid=1 lists a process's id. Anything that chose it by more would tell more. */
static bool is_listed_when_hidden(const struct td_writer *w)
{
	const struct td_fill_ctx *ctx = &w->ctx;

	return td_view_lists_hidden(ctx->view) && w->head.pid == w->head.tgid &&
	       !ctx->req->filter.tests && !td_select_by_parent(w->sel);
}

/* The bare record tells what selected the task, and whose thread it is. */
static int check_selection(struct td_writer *w)
{
	unsigned long files = (td_select_by_parent(w->sel) ? TD_FILE(STAT) : 0) |
			      (w->head.pid != w->head.tgid ? TD_FILE(STATUS) : 0);

	return td_filter_check_access(&w->ctx.req->filter, w->ctx.dir) ?:
	       td_check_files(w->ctx.dir, files);
}

/* Returns -EACCES if the caller may not know of this task at all. */
static int fill_message(struct td_writer *w)
{
	struct td_fill_ctx *ctx = &w->ctx;
	int err = td_check_visible(ctx->view, ctx->budget, ctx->task);

	if (err == -EACCES && (w->started || is_listed_when_hidden(w))) {
		note(w, &w->status.denied, w->pending);
		note(w, &w->status.cut, w->started ? w->pending : 0);
		w->pending = 0;
		return 0;
	}
	if (!err && !w->started)
		err = check_selection(w) ?: fill_quick_groups(w);
	return err ?: fill_sleeping(w);
}

static int fill_task(struct td_writer *w)
{
	struct task_struct *task = get_pid_task(w->pid, w->sel->type);
	struct td_fill_ctx *ctx = &w->ctx;
	void *end = ctx->buf.end;
	struct td_dir dir;
	int err;

	if (!task)
		return -ESRCH;
	dir = dir_of(w, task);
	ctx->task = task;
	ctx->dir = &dir;
	td_budget_for_message(ctx->budget);

	ctx->buf.end = ctx->buf.pos + td_part_room(w) - sizeof(w->head) - STATUS_SIZE;
	err = fill_message(w);
	ctx->buf.end = end;

	td_dir_release(&dir);
	put_task_struct(task);
	return err;
}

int td_write_part(struct td_writer *w)
{
	struct td_record_head *head = td_take(&w->ctx.buf, sizeof(*head));
	int err;

	*head = w->head;
	err = fill_task(w);

	if (err == -EMSGSIZE || err == -EAGAIN) {
		w->status.flags = TASK_DIAG_STATUS_CONTINUES;
		w->has_status = true;
		w->started = true;
		td_end_message(w, head, 0);
		return err == -EAGAIN ? err : 0;
	}

	if (err == -ESRCH && w->started) {
		note(w, &w->status.cut, w->pending);
		err = 0;
	}
	td_end_message(w, head, err);
	close_record(w);
	return err == -EACCES ? 0 : err;
}
