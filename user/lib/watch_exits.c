// SPDX-License-Identifier: LGPL-2.1-or-later
/* The subscription of a watch, and the reading of its final records. */
#include "watch.h"

/* Fewer final records than this are not worth the requests that a sifting can take. */
#define SIFT_MIN	1024

/* The kernel keeps no family of an ended task, so a target is applied here. */
static struct taskdiag_request *new_request(const struct taskdiag_watch *watch, uint64_t more)
{
	uint64_t groups = watch->groups | more;
	uint32_t flags = taskdiag_request_get(watch->census, TASK_DIAG_REQ_FLAGS) & SELECTING_FLAGS;
	struct taskdiag_request *req = taskdiag_request_copy(watch->census);

	if (!req)
		return NULL;
	taskdiag_request_unset(req, TASK_DIAG_REQ_PID);
	if (!taskdiag_request_set(req, TASK_DIAG_REQ_GROUPS, groups) &&
	    !taskdiag_request_set(req, TASK_DIAG_REQ_FLAGS, flags & ~TASK_DIAG_F_THREADS) &&
	    !taskdiag_request_set(req, TASK_DIAG_REQ_STRATEGY, is_of_threads(watch) ?
				  TASK_DIAG_DUMP_ALL_THREAD : TASK_DIAG_DUMP_ALL))
		return req;
	taskdiag_request_free(req);
	return NULL;
}

static int read_finals(struct taskdiag_watch *watch)
{
	const struct taskdiag_task *task;
	struct span attrs;
	int ret;

	if (taskdiag_start_exits(watch->td, watch->exits))
		return -1;
	while ((ret = taskdiag_next_encoded(watch->td, &task, &attrs)) > 0) {
		struct final final = { .pid = task->pid, .order = watch->finals_seen };

		if (!task->base)
			return fail_with(EBADMSG);
		if (reserve(&watch->finals, watch->finals.count + 1))
			return -1;
		final.ppid = task->base->ppid;
		final.start_time = task->base->start_time;
		final.record = taskdiag_keep(watch, task, attrs);
		if (!final.record)
			return -1;
		watch->finals.items[watch->finals.count++] = final;
		watch->finals_seen++;
		if (watch->samples && final.pid == watch->target.pid &&
		    final.start_time > watch->target.start_time)
			watch->target.heir_since = MIN(watch->target.heir_since, final.start_time);
	}
	return ret;
}

/* The records that come after the target's own can only be those of a stranger's family. */
static int read_finals_of_target(struct taskdiag_watch *watch)
{
	uint64_t seen = watch->finals_seen;

	if (!watch->target.gone) {
		if (read_finals(watch))
			return -1;
		if (watch->samples && watch->finals_seen > seen &&
		    taskdiag_watch_check_target(watch))
			return -1;
	}
	if (!watch->target.gone)
		return 0;
	if (read_finals(watch))
		return -1;
	watch->finals_of_target = MIN(watch->finals_of_target, watch->finals_seen);
	return 0;
}

static int list_descendants(struct taskdiag_watch *watch, const struct taskdiag_request *req,
			    struct living *living)
{
	const struct taskdiag_task *task;
	int ret;

	if (taskdiag_start(watch->td, req))
		return errno == ESRCH ? 0 : -1;
	while ((ret = taskdiag_next(watch->td, &task)) > 0) {
		if (reserve(living, living->count + 1))
			return -1;
		living->items[living->count++] =
			(struct entry){ .pid = task->pid, .start_time = start_time_of(task) };
	}
	return ret;
}

/*
 * A final record is a descendant's if its parent is one. The table may be too old to tell, so
 * the living are listed afresh. A parent that has gone by then is in the next reading of exits.
 */
static int find_parents(struct taskdiag_watch *watch, struct living *living)
{
	struct taskdiag_request *req;
	int ret;

	if (strategy_of(watch) != TASK_DIAG_DUMP_DESCENDANTS || watch->target.gone)
		return 0;
	req = taskdiag_request_new(TASK_DIAG_DUMP_DESCENDANTS, watch->target.pid, GROUP(BASE));
	ret = req ? list_descendants(watch, req, living) ?: read_finals_of_target(watch) : -1;
	taskdiag_request_free(req);
	return ret;
}

/* A subscription gets the exits of the whole view, which must not pile up between samples. */
static int sift_if_due(struct taskdiag_watch *watch)
{
	uint64_t early = watch->finals_seen;
	struct living living = {};
	int ret;

	if (!watch->target.pid || watch->finals.count < 2 * watch->finals_sifted + SIFT_MIN)
		return 0;
	ret = find_parents(watch, &living);
	if (!ret)
		taskdiag_watch_drop_strangers(watch, &living, early);
	free(living.items);
	return ret;
}

static void unsubscribe(struct taskdiag_watch *watch)
{
	taskdiag_request_free(watch->exits);
	watch->exits = NULL;
}

int taskdiag_watch_collect(struct taskdiag_watch *watch)
{
	if (!watch->exits)
		return 0;
	if (!read_finals_of_target(watch) && !sift_if_due(watch))
		return 0;
	if (errno == EACCES || errno == EOPNOTSUPP)
		unsubscribe(watch);
	return -1;
}

int taskdiag_watch_subscribe(struct taskdiag_watch *watch, uint64_t more_groups)
{
	unsubscribe(watch);
	watch->exits = new_request(watch, more_groups);
	if (watch->exits && !taskdiag_watch_collect(watch))
		return 0;
	unsubscribe(watch);
	return -1;
}

int taskdiag_watch_filter_exits(struct taskdiag_watch *watch, enum task_diag_req_attr attr,
				const uint32_t *ids, size_t count)
{
	if (!watch->exits)
		return fail_with(ENOTCONN);
	return taskdiag_request_set_ids(watch->exits, attr, ids, count);
}
