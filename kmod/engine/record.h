/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_RECORD_H
#define TD_RECORD_H

#include "groups/groups.h"
#include "prefetch.h"
#include "select.h"

/* How every message of a record begins. */
struct td_record_head {
	struct td_headers headers;
	struct nlattr pid_attr;
	u32 pid;
	struct nlattr tgid_attr;
	u32 tgid;
};

/* Writes the records of one dump, one at a time. */
struct td_writer {
	struct td_fill_ctx ctx;
	struct td_select *sel;
	struct td_record_head head;
	struct task_diag_status status;	/* of the message being written */
	bool has_status;
	u64 groups;			/* those to fill for a process or a leader */
	u64 thread_groups;		/* and for any other thread */
	u64 sleeping;			/* those of them with TD_SLEEPS */
	struct td_prefetch prefetch;
	struct td_pack pack;

	/* The open record. It holds a pid, which keeps no task alive. */
	struct pid *pid;
	u64 pending;
	bool started;			/* a message of it has been written */
	const void *mm_seen;		/* only ever compared */
	u64 exec_seen;
};

int td_writer_init(struct td_writer *w, struct td_select *sel, struct td_view *view,
		   struct td_wait_budget *budget, const struct td_address *to);
void td_writer_release(struct td_writer *w);

/* Under RCU: opens a record for td_write_part(), which closes it in the end. */
void td_open_record(struct td_writer *w, const struct td_pick *pick);

/* The room that td_write_part() needs. */
size_t td_part_room(const struct td_writer *w);

/*
 * Writes at most one message. -EAGAIN: the rest must wait until the caller can.
 * -ESRCH: the task went before a word of it was written.
 */
int td_write_part(struct td_writer *w);

#endif /* TD_RECORD_H */
