// SPDX-License-Identifier: GPL-2.0
/* Signals and job control: SIGNAL, TTY and EXIT. */
#include <linux/tty.h>
#include <linux/user_namespace.h>

#include "groups.h"

#define NR_SIGNALS	64

/*
 * Under RCU. A freed sighand_struct stays one for that long, so it is safe to
 * lock, but it may be another task's by then. NULL if this one has been reaped.
 */
static struct sighand_struct *lock_sighand(struct task_struct *task, unsigned long *flags)
{
	struct sighand_struct *sighand;

	while ((sighand = rcu_dereference(task->sighand))) {
		spin_lock_irqsave(&sighand->siglock, *flags);
		if (sighand == rcu_access_pointer(task->sighand))
			break;
		spin_unlock_irqrestore(&sighand->siglock, *flags);
	}
	return sighand;
}

int td_fill_signal(struct td_visit *v)
{
	struct task_diag_signal signal = {};
	struct task_struct *task = v->task;
	struct sighand_struct *sighand;
	unsigned long flags;
	unsigned int i;

	sighand = lock_sighand(task, &flags);
	if (!sighand)
		return -ESRCH;
	signal.pending = task->pending.signal.sig[0];
	signal.shared_pending = task->signal->shared_pending.signal.sig[0];
	signal.blocked = task->blocked.sig[0];
	for (i = 0; i < NR_SIGNALS; i++) {
		__sighandler_t handler = sighand->action[i].sa.sa_handler;

		if (handler == SIG_DFL)
			continue;
		if (handler == SIG_IGN)
			signal.ignored |= BIT_ULL(i);
		else
			signal.caught |= BIT_ULL(i);
	}
	spin_unlock_irqrestore(&sighand->siglock, flags);

	signal.queued = get_rlimit_value(__task_cred(task)->ucounts, UCOUNT_RLIMIT_SIGPENDING);
	return td_put_value(&v->buf, TASK_DIAG_SIGNAL, signal);
}

static const struct task_diag_tty detached = { .pgid = -1 };

/* siglock keeps signal->tty from being released. */
static noinline int put_tty(struct td_visit *v)
{
	struct task_diag_tty facts = detached;
	struct sighand_struct *sighand;
	struct tty_struct *tty;
	unsigned long flags;

	sighand = lock_sighand(v->task, &flags);
	if (!sighand)
		return -ESRCH;
	tty = v->task->signal->tty;
	if (tty) {
		struct pid *foreground = tty_get_pgrp(tty);
		dev_t dev = tty_devnum(tty);

		facts.dev_major = MAJOR(dev);
		facts.dev_minor = MINOR(dev);
		facts.pgid = td_pid_nr(foreground, v->view->pid_ns);
		put_pid(foreground);
	}
	spin_unlock_irqrestore(&sighand->siglock, flags);
	return td_put_value(&v->buf, TASK_DIAG_TTY, facts);
}

int td_fill_tty(struct td_visit *v)
{
	struct task_diag_tty facts = detached;

	if (IS_ENABLED(CONFIG_TTY) && READ_ONCE(v->task->signal->tty))
		return put_tty(v);
	return td_put_value(&v->buf, TASK_DIAG_TTY, facts);
}

int td_fill_exit(struct td_visit *v)
{
	struct signal_struct *signal = v->task->signal;
	struct task_diag_exit exit = { .code = v->task->exit_code };
	struct sighand_struct *sighand;
	unsigned long flags;

	rcu_read_lock();
	sighand = lock_sighand(v->task, &flags);
	if (sighand) {
		if (v->totals && (signal->flags & (SIGNAL_GROUP_EXIT | SIGNAL_STOP_STOPPED)))
			exit.code = signal->group_exit_code;
		spin_unlock_irqrestore(&sighand->siglock, flags);
	}
	rcu_read_unlock();
	return sighand ? td_put_value(&v->buf, TASK_DIAG_EXIT, exit) : -ESRCH;
}
