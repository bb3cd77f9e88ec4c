// SPDX-License-Identifier: GPL-2.0
/* A dump: selects tasks and writes their records until a buffer is full. */
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/slab.h>

#include "access/handle.h"
#include "batch.h"
#include "dump.h"
#include "exits.h"
#include "labelled.h"
#include "record.h"

/* The pids that one RCU section looks at. */
#define BATCH_PIDS	64

/*
 * fput() frees a file only on the way back to user space, so each call opens few. It
 * may open one more for each label, since the next call would have to learn them anew.
 */
#define OPENS_PER_CALL	32

#define RETRY_US	20

struct td_dump {
	struct td_request req;
	struct td_view view;
	struct td_wait_budget budget;
	struct td_select sel;
	struct td_writer writer;
	struct td_pick picks[BATCH_PIDS];
	/* The picks that the slow path has yet to write. Only their numbers are still good. */
	struct td_pick *queue, *queue_end;
	size_t record_size;	/* the mean of the last batch, or 0 */
	struct td_exit_reply exits;	/* stands in for the selection and the writer */
};

static int bind_view(struct td_dump *dump, struct file *file, struct td_refusal *refusal)
{
	bool has_fd = td_request_has(&dump->req, VIEW_FD);
	int err;

	if (file && has_fd)
		return td_refuse(refusal, -EINVAL, "TASK_DIAG_REQ_VIEW_FD is for netlink only");
	if (file)
		get_file(file);
	else if (has_fd)
		file = td_view_file_at(dump->req.view_fd, refusal);
	else
		file = td_view_file_open(&dump->budget, refusal);
	if (IS_ERR(file))
		return PTR_ERR(file);

	td_view_init(&dump->view, file);
	fput(file);
	err = td_view_refresh(&dump->view);
	return err ? td_refuse(refusal, err, "this procfs is mounted with subset=pid") : 0;
}

static int take_request(struct td_dump *dump, const struct nlmsghdr *nlh, struct file *file,
			bool batched, struct td_refusal *refusal)
{
	int err = td_request_parse(&dump->req, nlh, refusal);

	if (err)
		return err;
	td_budget_init(&dump->budget, dump->req.flags & TASK_DIAG_F_WAIT, batched);
	return bind_view(dump, file, refusal);
}

struct td_dump *td_dump_start(const struct nlmsghdr *nlh, struct file *file, bool batched,
			      const struct td_address *to, struct td_refusal *refusal)
{
	struct td_dump *dump = kzalloc(sizeof(*dump), GFP_KERNEL_ACCOUNT);
	int err;

	if (!dump)
		return ERR_PTR(-ENOMEM);

	err = take_request(dump, nlh, file, batched, refusal);
	if (err)
		goto err_free;
	err = td_select_init(&dump->sel, &dump->req, &dump->view, &dump->budget, refusal);
	if (err)
		goto err_free;
	err = td_writer_init(&dump->writer, &dump->sel, &dump->view, &dump->budget, to);
	if (err)
		goto err_free;
	return dump;

err_free:
	if (err == -ETIMEDOUT)
		td_refuse(refusal, err, "another task keeps /proc locked");
	td_dump_free(dump);
	return ERR_PTR(err);
}

struct td_dump *td_dump_exits(const struct nlmsghdr *nlh, struct file *file,
			      struct td_subscriber *subscriber, const struct td_address *to,
			      struct td_refusal *refusal)
{
	struct td_dump *dump = kzalloc(sizeof(*dump), GFP_KERNEL_ACCOUNT);
	int err;

	if (!dump)
		return ERR_PTR(-ENOMEM);

	dump->exits = (struct td_exit_reply){ subscriber, &dump->req, &dump->view, *to };
	err = take_request(dump, nlh, file, false, refusal);
	if (!err)
		err = td_exit_reply_start(&dump->exits, refusal);
	if (!err)
		return dump;
	td_dump_free(dump);
	return ERR_PTR(err);
}

void td_dump_free(struct td_dump *dump)
{
	if (!dump)
		return;
	td_close_record(&dump->writer);
	td_writer_release(&dump->writer);
	td_select_release(&dump->sel);
	td_view_release(&dump->view);
	td_request_release(&dump->req);
	kfree(dump);
}

size_t td_dump_min_room(const struct td_dump *dump)
{
	return td_part_room(&dump->writer);
}

int td_dump_enter(struct td_dump *dump, enum td_call call)
{
	td_budget_for_call(&dump->budget, call);
	return td_view_refresh(&dump->view);
}

bool td_dump_is_unbounded(const struct td_dump *dump)
{
	return dump->budget.unbounded;
}

bool td_dump_wants_break(const struct td_dump *dump)
{
	return dump->view.opens >= OPENS_PER_CALL + dump->view.labels.count ||
	       dump->budget.postponed || td_call_is_long(&dump->budget);
}

static bool is_between_batches(const struct td_dump *dump)
{
	return dump->queue == dump->queue_end;
}

/* The quick path: a batch of tasks in one RCU section, with no reference on any. */
static int step_quickly(struct td_dump *dump)
{
	struct td_buf *buf = &dump->writer.ctx.buf;
	size_t room = td_room(buf), fit = room / (dump->record_size ?: 1);
	unsigned int count, written;
	int err;

	/* What does not fit would be selected twice. */
	rcu_read_lock();
	count = td_select_batch(&dump->sel, dump->picks, min_t(size_t, fit + 1, BATCH_PIDS));
	dump->writer.first = dump->picks[0].task;
	if (dump->view.rules == TD_RULES_BY_LABEL)
		written = td_write_labelled(&dump->writer, dump->picks, count, &err);
	else
		written = td_write_batch(&dump->writer, dump->picks, count, &err);
	rcu_read_unlock();

	dump->record_size = written ? (room - td_room(buf)) / written : 0;
	/* The rest of the batch goes with a task that needs the slow path. */
	if (err == -EAGAIN) {
		dump->queue = dump->picks + written;
		dump->queue_end = dump->picks + count;
		return 0;
	}
	/*
	 * One with a new label goes alone, since what it learns is likely to serve the rest.
	 * So does a first task that has lost its id, as it could in every batch that it heads.
	 */
	if (err == -ENOKEY || (err == -ESRCH && !written)) {
		dump->queue = dump->picks + written;
		dump->queue_end = dump->queue + 1;
		td_select_rewind(&dump->sel, dump->queue->nr + 1);
		return 0;
	}
	if (written < count)
		td_select_rewind(&dump->sel, dump->picks[written].nr);
	return err == -ESRCH ? 0 : err;
}

/* The slow path has batches too, so that their cache misses overlap. */
static void fill_queue(struct td_dump *dump)
{
	unsigned int count;

	rcu_read_lock();
	count = td_select_batch(&dump->sel, dump->picks, BATCH_PIDS);
	td_prefetch_batch(&dump->writer.prefetch, dump->picks, count);
	rcu_read_unlock();
	dump->queue = dump->picks;
	dump->queue_end = dump->picks + count;
}

/* Opens the record of the first task in the queue that is still wanted, if there is one. */
static void open_next_record(struct td_dump *dump)
{
	rcu_read_lock();
	while (!is_between_batches(dump) && !td_select_again(&dump->sel, dump->queue))
		dump->queue++;
	if (!is_between_batches(dump))
		td_open_record(&dump->writer, dump->queue);
	rcu_read_unlock();
}

/*
 * A task that is halfway through getting or losing its ids is tried again, since
 * its id may live on in a thread that exec'd. On PREEMPT_RT we may have preempted
 * whoever must finish that.
 */
static int pause_for_retry(void)
{
	usleep_range(RETRY_US, 2 * RETRY_US);
	return 0;
}

/* One message of one task, where a group or a check may sleep. */
static int step_slowly(struct td_dump *dump)
{
	struct td_writer *w = &dump->writer;
	int err;

	if (td_room(&w->ctx.buf) < td_part_room(w))
		return -EMSGSIZE;
	if (is_between_batches(dump))
		fill_queue(dump);
	if (!w->pid)
		open_next_record(dump);
	if (!w->pid)
		return 0;

	err = td_write_part(w);
	if (err == -ESRCH)
		return pause_for_retry();
	if (!w->pid)
		dump->queue++;
	return err;
}

static int step(struct td_dump *dump)
{
	bool quick = is_between_batches(dump) && td_can_write_batches(&dump->writer);
	int err = quick ? step_quickly(dump) : step_slowly(dump);

	cond_resched();
	return err;
}

int td_dump_fill(struct td_dump *dump, struct td_buf *buf)
{
	struct td_writer *w = &dump->writer;
	int err = 0;

	if (dump->exits.subscriber)
		return td_exit_reply_fill(&dump->exits, buf);

	w->ctx.buf = *buf;
	while (!err && !(is_between_batches(dump) && td_select_done(&dump->sel))) {
		if (fatal_signal_pending(current))
			err = -EINTR;
		else if (td_dump_wants_break(dump) && w->ctx.buf.pos != buf->pos)
			err = -EAGAIN;
		else
			err = step(dump);
	}

	/* An empty buffer would read as the end of the reply. */
	if ((err == -EMSGSIZE || err == -EAGAIN) && w->ctx.buf.pos != buf->pos)
		err = 1;
	buf->pos = w->ctx.buf.pos;
	return err;
}
