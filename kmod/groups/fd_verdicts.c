// SPDX-License-Identifier: GPL-2.0
/*
 * Gives each descriptor of FD the verdict on its own entries in procfs. Those cannot be looked
 * up inside the gate, so the descriptors are judged after they have been written. A verdict is
 * about a number, and so holds whichever file has that number by then.
 */
#include "fd_verdicts.h"

/* TASK_DIAG_FD_INFO is the first attribute in the nest. */
static u32 number_in(const struct nlattr *nest)
{
	const void *info = nla_data(nla_data(nest));

	return *(const u32 *)(info + offsetof(struct task_diag_fd, fd));
}

static int drop_refused(struct td_fill_ctx *ctx, void *start)
{
	void *from, *to = start;
	size_t len;

	for (from = start; from < ctx->buf.pos; from += len) {
		int err = td_check_descriptor(ctx->dir, number_in(from));

		len = ((struct nlattr *)from)->nla_len;
		if (!err) {
			if (to != from)
				memmove(to, from, len);
			to += len;
			continue;
		}
		/* One that has been closed since is left out in silence. */
		if (err == -EACCES || err == -EBUSY)
			ctx->resume.withheld = err;
		else if (err != -EBADF)
			return err;
		ctx->resume.pos--;
	}
	ctx->buf.pos = to;
	return 0;
}

int td_judge_descriptors(struct td_fill_ctx *ctx, void *start, const struct td_resume *before,
			 int result)
{
	int err = td_judges_descriptors(ctx->view) ? drop_refused(ctx, start) : 0;

	if (err) {
		ctx->buf.pos = start;
		ctx->resume = *before;
		return err;
	}
	if (result)
		return result;
	return ctx->resume.withheld ?: (ctx->resume.pos || ctx->fd->active ? 0 : -ENODATA);
}
