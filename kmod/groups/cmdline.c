// SPDX-License-Identifier: GPL-2.0
/* CMDLINE: a program's arguments, or a kernel thread's full name. */
#include "access/proc_open.h"
#include "groups.h"
#include "peek.h"

/* The longest arguments that are copied under RCU. */
#define QUICK_MAX	4096
static_assert(TD_QUICK_ROOM + NLA_HDRLEN + QUICK_MAX <= TASK_DIAG_MESSAGE_MAX);

static bool read_memory(struct mm_struct *mm, unsigned long addr, void *to, size_t len)
{
	bool done;

	rcu_read_lock();
	done = td_peek(mm, addr, to, len);
	rcu_read_unlock();
	return done;
}

/*
 * The arguments end in a NUL unless the program has written a title over them.
 * That is at most a page, and may run on into an adjacent environment, which is
 * otherwise not for everyone to read. If the last byte is not in memory there is
 * no telling, and only the first string is sure to be shown by procfs too.
 */
static void find_bounds(struct mm_struct *mm, struct td_resume *resume)
{
	unsigned long limit;
	char last;

	spin_lock(&mm->arg_lock);
	resume->pos = mm->arg_start;
	/* Until exec has set env_end, the other bounds are not yet good. */
	resume->end = mm->env_end ? max(mm->arg_end, mm->arg_start) : mm->arg_start;
	limit = mm->env_start == resume->end ? max(mm->env_end, resume->end) : resume->end;
	spin_unlock(&mm->arg_lock);
	if (resume->pos == resume->end)
		return;

	resume->cut = !read_memory(mm, resume->end - 1, &last, 1);
	resume->one_string = resume->cut || last;
	if (resume->one_string)
		resume->end = min(resume->cut ? resume->end : limit, resume->pos + PAGE_SIZE);
}

static int put_pieces(struct td_buf *buf, struct mm_struct *mm, struct td_resume *resume)
{
	if (resume->pos == resume->end)
		return td_put(buf, TASK_DIAG_CMDLINE, "", 0);

	while (resume->pos < resume->end) {
		size_t len = PAGE_SIZE - offset_in_page(resume->pos);
		void *start = buf->pos;
		char *copy;

		len = min3(len, (size_t)(resume->end - resume->pos), td_payload_room(buf));
		if (!len)
			return -EMSGSIZE;
		copy = td_append(buf, TASK_DIAG_CMDLINE, len);
		if (!read_memory(mm, resume->pos, copy, len)) {
			buf->pos = start;
			return -ESTALE;
		}

		/* The target can change its bytes at any time, so search the copy. */
		if (resume->one_string && strnlen(copy, len) < len) {
			len = strlen(copy) + 1;
			resume->end = resume->pos + len;
			td_trim(buf, copy, len);
		}
		resume->pos += len;
	}
	return resume->cut ? -ESTALE : 0;
}

int td_fill_cmdline(struct td_fill_ctx *ctx)
{
	int err = td_lock_mmap(ctx->budget, ctx->mm);

	if (err)
		return err;
	if (!ctx->resume.end)
		find_bounds(ctx->mm, &ctx->resume);
	err = put_pieces(&ctx->buf, ctx->mm, &ctx->resume);
	mmap_read_unlock(ctx->mm);
	return err;
}

/* The usual case: short arguments that end in a NUL, and are in memory. */
static int put_plain(struct td_buf *buf, struct mm_struct *mm)
{
	unsigned long start, end;
	char *copy;
	size_t len;

	spin_lock(&mm->arg_lock);
	start = mm->arg_start;
	end = mm->env_end ? mm->arg_end : start;
	spin_unlock(&mm->arg_lock);

	if (end <= start || end - start > QUICK_MAX)
		return -EAGAIN;
	len = end - start;
	if (!td_fits(buf, len))
		return -EMSGSIZE;
	copy = td_append(buf, TASK_DIAG_CMDLINE, len);
	return td_peek(mm, start, copy, len) && !copy[len - 1] ? 0 : -EAGAIN;
}

int td_try_cmdline(struct td_fill_ctx *ctx, struct mm_struct *mm)
{
	int err;

	if (!mmap_read_trylock(mm))
		return -EAGAIN;
	err = put_plain(&ctx->buf, mm);
	mmap_read_unlock(mm);
	return err;
}

int td_fill_kthread_name(struct td_fill_ctx *ctx)
{
	struct td_comm comm = td_task_comm(ctx->task);
	const char *name = (const char *)&comm;
	ssize_t len = strnlen(name, sizeof(comm));
	int err;

	/* Only procfs can get at a name that was cut, or at a worker's queue. */
	if (len == sizeof(comm) - 1 || (ctx->task->flags & PF_WQ_WORKER)) {
		len = td_dir_read(ctx->dir, TD_FILE_COMM, ctx->scratch, TD_SCRATCH_SIZE);
		if (len < 0)
			return len;
		name = ctx->scratch;
		len = strcspn(name, "\n");
	}
	if (td_room(&ctx->buf) < nla_total_size(0) + nla_total_size(len))
		return -EMSGSIZE;
	err = td_put(&ctx->buf, TASK_DIAG_CMDLINE, "", 0);
	return err ?: td_put(&ctx->buf, TASK_DIAG_CMDLINE_KTHREAD, name, len);
}
