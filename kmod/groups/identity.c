// SPDX-License-Identifier: GPL-2.0
/* Who a task is: BASE and NSPID. */
#include "groups.h"
#include "values.h"

/* Member by member, since the array in it would keep a local copy on the stack. */
int td_fill_base(struct td_fill_ctx *ctx)
{
	struct { struct task_diag_base base; } __packed __aligned(4) *to;
	struct pid_namespace *ns = ctx->view->pid_ns;
	struct task_struct *task = ctx->task;
	struct pid *parent, *group, *session;

	to = td_reserve(ctx, TASK_DIAG_BASE, sizeof(*to));
	if (unlikely(!to))
		return -EMSGSIZE;

	parent = td_parent_pid(task);
	group = td_shared_pid(task, PIDTYPE_PGID);
	session = td_shared_pid(task, PIDTYPE_SID);
	if (unlikely(!parent || !group || !session))
		return -ESRCH;

	to->base.start_time = td_racy(task->start_boottime) + ctx->view->boot_offset;
	to->base.ppid = td_pid_nr(parent, ns);
	to->base.tracer = td_tracer_of(task, ns);
	to->base.pgid = td_pid_nr(group, ns);
	to->base.sid = td_pid_nr(session, ns);
	to->base.state = TD_STATE_LETTERS[td_state_index(task)];
	to->base.flags = td_is_kthread(task) ? TASK_DIAG_BASE_KTHREAD : 0;
	to->base.reserved1 = 0;
	to->base.reserved2 = 0;
	td_store(to->base.comm, td_task_comm(task));
	return 0;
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
