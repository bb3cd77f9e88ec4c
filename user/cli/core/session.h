/* SPDX-License-Identifier: GPL-2.0 */
/* A command's dealings with the module, and the facts that take more than one record. */
#ifndef SESSION_H
#define SESSION_H

#include <string.h>

#include "query.h"

/* Asks for every group that both the module and this program know. */
#define ALL_GROUPS	UINT64_MAX

/* A dump of kernel threads that runs alongside the command's own. */
struct kthread_dump {
	struct taskdiag *td;
	const struct taskdiag_task *ahead;
	uint32_t first, last;
};

/* The last arguments that were asked of procfs. */
struct swapped_args {
	uint32_t pid;
	char *text;
	size_t len;			/* 0 if they could not be had */
	unsigned int stuck_helpers;
};

struct session {
	struct taskdiag *td;
	enum taskdiag_transport transport;
	const char *view;
	uint64_t groups;		/* that both the module and this program know */

	struct kthread_dump kthreads;
	struct taskdiag *threads;	/* for sched_totals() */
	struct swapped_args swapped;
};

/* session.c */

/* @view is a task-diag file, or NULL. */
void session_open(struct session *session, enum taskdiag_transport transport, const char *view);
void session_close(struct session *session);

/* Drops what was read ahead or kept, for a command that is about to go over the tasks again. */
void session_forget(struct session *session);

/* One more handle, for a dump that runs while "td" is in use. */
struct taskdiag *session_handle(const struct session *session);

/* Leaves out the groups that an older module lacks, which then read as absent. */
struct taskdiag_request *session_request(const struct session *session,
					 enum task_diag_strategy strategy, uint32_t pid,
					 uint64_t groups, uint32_t flags);

/* For groups that the user chose: resolves ALL_GROUPS, and refuses one that the module lacks. */
uint64_t session_groups(const struct session *session, uint64_t chosen);

/* kthread.c: the result lasts until the next call. */

struct taskdiag_bytes kthread_name(struct session *session, const struct taskdiag_task *task);

static inline struct taskdiag_bytes short_name(const struct task_diag_base *base)
{
	return (struct taskdiag_bytes){ base->comm, strnlen(base->comm, sizeof(base->comm)) };
}

/* The name in /proc/PID/stat, which for a kernel thread can be longer than BASE's. */
static inline struct taskdiag_bytes task_name(struct session *session,
					      const struct taskdiag_task *task)
{
	if (unlikely(task->base->flags & TASK_DIAG_BASE_KTHREAD))
		return kthread_name(session, task);
	return short_name(task->base);
}

/* swapped.c */

/* The arguments of @pid from procfs, until the next call. Empty if they cannot be had. */
struct taskdiag_bytes swapped_args(struct session *session, uint32_t pid);

/* Sets @args to those of @task, even if they are in swap. Returns false if they stay cut. */
static inline bool task_args(struct session *session, const struct taskdiag_task *task,
			     struct taskdiag_bytes *args)
{
	struct taskdiag_bytes more;

	*args = task->cmdline;
	if (likely(!(task->status->cut & GROUP(CMDLINE))))
		return true;
	more = swapped_args(session, task->pid);
	if (more.len <= args->len)
		return false;
	*args = more;
	/* procfs stops in silence at a page that it cannot read either. */
	return !more.data[more.len - 1];
}

/* threads.c */

/* The kernel keeps these for threads only. */
struct sched_totals {
	uint64_t wait_time;
	uint64_t timeslices;
	uint64_t migrations;
};

/*
 * For a leader, sums the live threads of its process; other threads count alone.
 * @task needs SCHED and STAT. Without SCHED_WAIT only "migrations" is known.
 */
struct sched_totals sched_totals(struct session *session, const struct taskdiag_task *task);

#endif /* SESSION_H */
