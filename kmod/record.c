// SPDX-License-Identifier: GPL-2.0
/* Turns one selected task into the messages of its record. */
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "groups/names.h"
#include "record.h"

#define STATUS_SIZE	(NLA_HDRLEN + sizeof(struct task_diag_status))

/* Threads that may exit under our hands before their address space is called busy. */
#define HOLDER_TRIES	8

#define for_each_group(group, left, groups)				\
	for ((left) = (groups); (left) && ((group) = __ffs64(left), true); (left) &= (left) - 1)

int td_writer_init(struct td_writer *w, struct td_select *sel, struct td_view *view,
		   struct td_patience *patience, const struct td_address *to)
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

	w->visit.req = req;
	w->visit.view = view;
	w->visit.patience = patience;
	w->visit.totals = one ? !(req->flags & TASK_DIAG_F_THREADS) : sel->type == PIDTYPE_TGID;
	if (!w->sleeping)
		return 0;
	w->visit.scratch = kmalloc(TD_SCRATCH_SIZE, GFP_KERNEL_ACCOUNT);
	if (!w->visit.scratch)
		return -ENOMEM;
	if (!(w->groups & TD_GROUP(VMA)))
		return 0;
	w->visit.names = td_name_cache_alloc();
	return w->visit.names ? 0 : -ENOMEM;
}

static void end_group(struct td_writer *w)
{
	if (w->visit.resume.gids)
		put_group_info(w->visit.resume.gids);
	w->visit.resume = (struct td_resume){};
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
	kfree(w->visit.scratch);
	kvfree(w->visit.names);
}

/* Adds @groups to @mask, which is one of those in w->status. */
static void note(struct td_writer *w, u64 *mask, u64 groups)
{
	if (groups & TD_GROUP(VMA))
		groups |= w->visit.req->groups & TD_GROUP(VMA_STAT);
	*mask |= groups;
	w->has_status |= !!groups;
}

/* Puts in the status what a fill function's @err says of @group, or passes it on. */
static int note_failure(struct td_writer *w, unsigned int group, int err)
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

/* Ends the message at @head, or takes it back if @err. */
static __always_inline int end_message(struct td_writer *w, struct td_record_head *head, int err)
{
	struct td_buf *buf = &w->visit.buf;

	if (unlikely(w->has_status)) {
		err = err ?: td_put_value(buf, TASK_DIAG_STATUS, w->status);
		w->status = (struct task_diag_status){};
		w->has_status = false;
	}
	if (unlikely(err))
		buf->pos = head;
	else
		head->headers.nlh.nlmsg_len = buf->pos - (void *)head;
	return err;
}

static __always_inline int fill_if(struct td_writer *w, u64 groups, unsigned int group,
				   int (*fill)(struct td_visit *v))
{
	int err = groups & BIT_ULL(group) ? fill(&w->visit) : 0;

	return unlikely(err) ? note_failure(w, group, err) : 0;
}

/* The groups of /proc/PID/stat are the most asked for, and are spared an indirect call. */
static __always_inline int fill_beyond_base(struct td_writer *w, u64 groups)
{
	const u64 direct = TD_GROUP(BASE) | TD_GROUP(STAT) | TD_GROUP(MEM) | TD_GROUP(SCHED) |
			   TD_GROUP(TTY);
	unsigned int group;
	u64 left;
	int err;

	err = fill_if(w, groups, TASK_DIAG_STAT, td_fill_stat) ?:
	      fill_if(w, groups, TASK_DIAG_MEM, td_fill_mem) ?:
	      fill_if(w, groups, TASK_DIAG_SCHED, td_fill_sched) ?:
	      fill_if(w, groups, TASK_DIAG_TTY, td_fill_tty);
	for_each_group(group, left, groups & ~direct)
		err = err ?: fill_if(w, groups, group, td_groups[group].fill);
	return err;
}

static __always_inline int fill_under_rcu(struct td_writer *w, u64 groups)
{
	int err = fill_if(w, groups, TASK_DIAG_BASE, td_fill_base);

	if (!err && (groups & ~TD_GROUP(BASE)))
		err = fill_beyond_base(w, groups);
	if (unlikely(err))
		return err;

	/* A task that was reaped meanwhile has lost its ids, which would read as 0. */
	smp_rmb();
	return likely(pid_alive(w->visit.task)) ? 0 : -ESRCH;
}

static __always_inline u32 tgid_of(const struct td_writer *w, const struct td_pick *pick)
{
	if (w->sel->type == PIDTYPE_TGID)
		return pick->nr;
	return td_pid_nr(td_shared_pid(pick->task, PIDTYPE_TGID), w->visit.view->pid_ns);
}

bool td_writer_is_quick(const struct td_writer *w)
{
	const struct td_visit *v = &w->visit;

	return !w->pid && !w->sleeping && !v->view->hidepid && !v->view->strict &&
	       !td_filter_needs_gate(&v->req->filter);
}

unsigned int td_write_quick(struct td_writer *w, const struct td_pick *picks, unsigned int count,
			    int *err)
{
	const struct td_pick *pick;
	int ret = 0;

	for (pick = picks; pick < picks + count; pick++) {
		struct td_record_head *head = td_take(&w->visit.buf, sizeof(*head));
		u32 tgid = tgid_of(w, pick);

		if (unlikely(!head)) {
			ret = -EMSGSIZE;
			break;
		}
		*head = w->head;
		head->pid = pick->nr;
		head->tgid = tgid;
		w->visit.task = pick->task;
		ret = fill_under_rcu(w, pick->nr == tgid ? w->groups : w->thread_groups);
		ret = end_message(w, head, ret);
		if (unlikely(ret))
			break;
	}
	/* The id of a task that has gone may live on in a thread that exec'd. */
	*err = ret == -ESRCH ? 0 : ret;
	return pick - picks;
}

void td_open_record(struct td_writer *w, const struct td_pick *pick)
{
	w->pid = get_pid(pick->pid);
	w->head.pid = pick->nr;
	w->head.tgid = tgid_of(w, pick);
	w->pending = w->head.pid == w->head.tgid ? w->groups : w->thread_groups;
	w->started = false;
	w->mm_seen = NULL;
	w->exec_seen = READ_ONCE(pick->task->self_exec_id);
	td_patience_for_record(w->visit.patience);
}

size_t td_part_room(const struct td_writer *w)
{
	return w->sleeping ? TASK_DIAG_MESSAGE_MAX : TD_QUICK_ROOM;
}

static struct td_dir dir_of(const struct td_writer *w, struct task_struct *task)
{
	const struct td_visit *v = &w->visit;

	return (struct td_dir){
		.view = v->view,
		.patience = v->patience,
		.task = task,
		/* A path rule can tell a thread's files from its process's. */
		.as_thread = v->view->strict && (!v->totals || !thread_group_leader(task)),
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

static int fill_from_task(struct td_visit *v, const struct td_group *group)
{
	int err = check_group(v->dir, group);

	if (err)
		return err;
	if (group->needs & TD_IN_GATE)
		err = group->fill(v);
	if (group->needs & TD_PTRACE)
		td_gate_leave(v->dir);
	return group->needs & TD_IN_GATE ? err : group->fill(v);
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
	w->visit.mm = mm;
	return 0;
}

static int take_mm_of_sibling(struct td_writer *w, const struct td_group *group)
{
	struct task_struct *task = w->visit.task, *holder;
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
	struct td_visit *v = &w->visit;
	int err = -ESRCH, tries = HOLDER_TRIES;

	if (td_is_kthread(v->task)) {
		if (!group->fill_kthread)
			return -ENODATA;
		return td_check_files(v->dir, group->files) ?: group->fill_kthread(v);
	}

	if (READ_ONCE(v->task->mm))
		err = take_mm(w, v->dir, group);
	while (err == -ESRCH && tries--)
		err = take_mm_of_sibling(w, group);
	if (err)
		return err == -ESRCH ? -EBUSY : err;

	err = group->fill(v);
	/* If the task has exited since, its teardown is not for this caller to wait on. */
	mmput_async(v->mm);
	return err;
}

/* Goes on until the record is complete or the message is full. */
static int fill_sleeping(struct td_writer *w)
{
	struct td_visit *v = &w->visit;
	unsigned int nr;
	u64 left;

	for_each_group(nr, left, w->pending) {
		const struct td_group *group = &td_groups[nr];
		int err = group->needs & TD_MM ? fill_from_mm(w, group) : fill_from_task(v, group);

		if (err == -ENODATA && v->resume.pos)
			err = -ESTALE;
		if (err && note_failure(w, nr, err))
			return err;
		if (err && v->resume.pos)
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
	struct td_visit *v = &w->visit;
	unsigned int nr;
	int err;

	w->pending &= w->sleeping;
	for_each_group(nr, left, v->view->strict ? groups : 0) {
		err = td_check_files(v->dir, td_groups[nr].files);
		if (err && note_failure(w, nr, err))
			return err;
		if (err)
			groups &= ~BIT_ULL(nr);
	}

	rcu_read_lock();
	/* Our reference keeps the task, but not what a reaped one points to. */
	err = pid_alive(v->task) ? fill_under_rcu(w, groups) : -ESRCH;
	rcu_read_unlock();
	return err;
}

/* hidepid=1 lists a process's id. Anything that chose it by more would tell more. */
static bool is_listed_when_hidden(const struct td_writer *w)
{
	const struct td_visit *v = &w->visit;

	return td_view_lists_hidden(v->view) && w->head.pid == w->head.tgid &&
	       !v->req->filter.tests && !td_select_by_parent(w->sel);
}

/* The bare record tells what selected the task, and whose thread it is. */
static int check_selection(struct td_writer *w)
{
	unsigned long files = (td_select_by_parent(w->sel) ? TD_FILE(STAT) : 0) |
			      (w->head.pid != w->head.tgid ? TD_FILE(STATUS) : 0);

	return td_filter_check_access(&w->visit.req->filter, w->visit.dir) ?:
	       td_check_files(w->visit.dir, files);
}

/* Returns -EACCES if the caller may not know of this task at all. */
static int fill_message(struct td_writer *w)
{
	struct td_visit *v = &w->visit;
	int err = td_check_visible(v->view, v->patience, v->task);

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

static int visit_task(struct td_writer *w)
{
	struct task_struct *task = get_pid_task(w->pid, w->sel->type);
	struct td_visit *v = &w->visit;
	void *end = v->buf.end;
	struct td_dir dir;
	int err;

	if (!task)
		return -ESRCH;
	dir = dir_of(w, task);
	v->task = task;
	v->dir = &dir;
	td_patience_for_message(v->patience);

	v->buf.end = v->buf.pos + td_part_room(w) - sizeof(w->head) - STATUS_SIZE;
	err = fill_message(w);
	v->buf.end = end;

	td_dir_release(&dir);
	put_task_struct(task);
	return err;
}

int td_write_part(struct td_writer *w)
{
	struct td_record_head *head = td_take(&w->visit.buf, sizeof(*head));
	int err;

	*head = w->head;
	err = visit_task(w);

	if (err == -EMSGSIZE || err == -EAGAIN) {
		w->status.flags = TASK_DIAG_STATUS_CONTINUES;
		w->has_status = true;
		w->started = true;
		end_message(w, head, 0);
		return err == -EAGAIN ? err : 0;
	}

	if (err == -ESRCH && w->started) {
		note(w, &w->status.cut, w->pending);
		err = 0;
	}
	/* The id of a task that has gone may live on in a thread that exec'd. */
	if (err == -ESRCH)
		td_select_rewind(w->sel, w->head.pid);
	end_message(w, head, err);
	close_record(w);
	return err == -ESRCH || err == -EACCES ? 0 : err;
}
