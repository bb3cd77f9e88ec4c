/* SPDX-License-Identifier: GPL-2.0 */
/* The steps that both paths take to write a record. Inline, for the quick one's sake. */
#ifndef TD_WRITER_H
#define TD_WRITER_H

#include "record.h"

/* Puts in the status what a fill function's @err says of @group, or passes it on. */
int td_note_failure(struct td_writer *w, unsigned int group, int err);

static inline void td_clear_status(struct td_writer *w)
{
	w->status = (struct task_diag_status){};
	w->has_status = false;
}

/* Ends the message at @head, or takes it back if @err. */
static __always_inline int td_end_message(struct td_writer *w, struct td_record_head *head, int err)
{
	struct td_buf *buf = &w->ctx.buf;

	if (unlikely(w->has_status)) {
		err = err ?: td_put_value(buf, TASK_DIAG_STATUS, w->status);
		td_clear_status(w);
	}
	if (unlikely(err))
		buf->pos = head;
	else
		head->headers.nlh.nlmsg_len = buf->pos - (void *)head;
	return err;
}

static __always_inline int td_fill_if(struct td_writer *w, u64 groups, unsigned int group,
				      int (*fill)(struct td_fill_ctx *ctx))
{
	int err = groups & BIT_ULL(group) ? fill(&w->ctx) : 0;

	return unlikely(err) ? td_note_failure(w, group, err) : 0;
}

/* The groups of /proc/PID/stat are the most asked for, and are spared an indirect call. */
static __always_inline int td_fill_beyond_base(struct td_writer *w, u64 groups)
{
	const u64 direct = TD_GROUP(BASE) | TD_GROUP(STAT) | TD_GROUP(MEM) | TD_GROUP(SCHED) |
			   TD_GROUP(TTY);
	unsigned int group;
	u64 left;
	int err;

	err = td_fill_if(w, groups, TASK_DIAG_STAT, td_fill_stat) ?:
	      td_fill_if(w, groups, TASK_DIAG_MEM, td_fill_mem) ?:
	      td_fill_if(w, groups, TASK_DIAG_SCHED, td_fill_sched) ?:
	      td_fill_if(w, groups, TASK_DIAG_TTY, td_fill_tty);
	for_each_group(group, left, groups & ~direct)
		err = err ?: td_fill_if(w, groups, group, td_groups[group].fill);
	return err;
}

/*
 * Fills @groups, none of which may sleep. A task that is reaped meanwhile loses its
 * ids, which would read as 0: the caller must check for that, after smp_rmb().
 */
static __always_inline int td_fill_under_rcu(struct td_writer *w, u64 groups)
{
	int err = td_fill_if(w, groups, TASK_DIAG_BASE, td_fill_base);

	if (!err && (groups & ~TD_GROUP(BASE)))
		err = td_fill_beyond_base(w, groups);
	return err;
}

static __always_inline u32 td_tgid_of(const struct td_writer *w, const struct td_pick *pick)
{
	if (w->sel->type == PIDTYPE_TGID)
		return pick->nr;
	return td_pid_nr(td_shared_pid(pick->task, PIDTYPE_TGID), w->ctx.view->pid_ns);
}

#endif /* TD_WRITER_H */
