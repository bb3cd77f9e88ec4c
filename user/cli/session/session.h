/* SPDX-License-Identifier: GPL-2.0 */
/* A command's dealings with the module, and the facts that take more than one record. */
#ifndef SESSION_H
#define SESSION_H

#include <string.h>

#include "query.h"
#include "words.h"

/* A dump of kernel threads that runs alongside the command's own. */
struct kthread_dump {
	struct taskdiag *td;
	const struct taskdiag_task *ahead;
	uint32_t first, last;
};

struct session {
	struct taskdiag *td;
	enum taskdiag_transport transport;
	const char *view;
	uint64_t groups;		/* that both the module and this program know */
	uint32_t flags;			/* that the module knows */

	struct kthread_dump kthreads;
	struct swapped_texts words;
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

/* For groups that the user named: refuses one that the module lacks. */
void session_require(const struct session *session, uint64_t groups);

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

#endif /* SESSION_H */
