// SPDX-License-Identifier: GPL-2.0
/* Who a task is: BASE and NSPID. */
#include "identity.h"

int td_fill_base(struct td_fill_ctx *ctx)
{
	return td_put_base(ctx);
}

int td_fill_nspid(struct td_fill_ctx *ctx)
{
	struct task_struct *task = ctx->task;
	struct pid *pid = READ_ONCE(task->thread_pid);
	struct pid *process = td_shared_pid(task, PIDTYPE_TGID);
	struct pid *group = td_shared_pid(task, PIDTYPE_PGID);
	struct pid *session = td_shared_pid(task, PIDTYPE_SID);
	unsigned int level;
	int err = 0;

	if (!IS_ENABLED(CONFIG_PID_NS))
		return -ENODATA;
	if (!pid || !process || !group || !session)
		return -ESRCH;

	for (level = ctx->view->pid_ns->level; !err && level <= pid->level; level++) {
		struct pid_namespace *ns = pid->numbers[level].ns;
		struct task_diag_nspid ids = {
			.tgid = td_pid_nr(process, ns),
			.pid = pid->numbers[level].nr,
			.pgid = td_pid_nr(group, ns),
			.sid = td_pid_nr(session, ns),
		};

		err = td_put_value(&ctx->buf, TASK_DIAG_NSPID, ids);
	}
	return err;
}
