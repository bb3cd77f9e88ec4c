/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the parts of a watch share. */
#ifndef TASKDIAG_WATCH_H
#define TASKDIAG_WATCH_H

#include <stdlib.h>

#include "record.h"

#define SELECTING_FLAGS	(TASK_DIAG_F_THREADS | TASK_DIAG_F_USER | TASK_DIAG_F_KERNEL)

/* A task that has this in place of a digest is read in each sample. */
#define NO_DIGEST	0

/* The attributes of a record as they came, which take half the room of a decoded one. */
struct kept {
	uint32_t tgid;
	uint32_t len;
	char attrs[];
};

/* A task of the table. */
struct entry {
	uint32_t pid;
	uint32_t due;			/* the sample that reads it again in any case */
	uint64_t start_time;		/* 0 if its record does not say */
	uint64_t mark;
	uint64_t digest;		/* see taskdiag_watch_digest() */
	struct kept *record;
};

/* Entries by ascending pid. */
struct living {
	struct entry *items;
	size_t count, room;
};

/* A final record that has yet to be handed out. */
struct final {
	uint32_t pid;
	uint32_t ppid;
	uint64_t start_time;
	uint64_t order;			/* of arrival */
	struct kept *record;		/* NULL once it has been taken */
	enum { UNJUDGED, INSIDE, OUTSIDE } place;	/* as to the target of the strategy */
};

struct change {
	uint32_t pid;
	enum taskdiag_reason reason;
	uint64_t start_time;
	struct kept *before;		/* its own, or NULL */
	struct kept *record;		/* the table's; after an exit its own, or else "before" */
};

/* The task that the strategy names. */
struct target {
	struct taskdiag_request *request;	/* for that task alone; NULL if there is none */
	uint32_t pid;
	uint32_t tgid;
	uint64_t start_time;
	uint64_t heir_since;			/* when a stranger is known to have had the pid */
	bool gone;
};

struct taskdiag_watch {
	struct taskdiag *td;
	struct taskdiag_request *census;	/* the selection, with the groups of each sample */
	struct taskdiag_request *details;	/* and with the caller's groups */
	struct taskdiag_request *exits;		/* NULL without a subscription */
	uint32_t period;
	uint32_t samples;			/* that have succeeded */
	uint64_t sampled_at;			/* when the last of those began */
	uint64_t groups;			/* the caller's */
	uint64_t polled;			/* those of them that the census reads */
	bool rolls;				/* some of them wait for the period */
	bool filters;				/* a living task can pass in and out */
	struct target target;

	struct living table;
	struct {
		struct change *items;
		size_t count, room;
	} changes;
	size_t next_change;
	struct {
		struct final *items;
		size_t count, room;
	} finals;
	uint64_t finals_seen;
	size_t finals_sifted;			/* how many the last sifting left */
	uint64_t finals_of_target;		/* those from here on came after it had gone */

	struct record current;			/* what was handed out last */
	struct record before;
};

/* Makes room for @wanted items in one of those arrays. Gives 0 or -1. */
#define reserve(array, wanted)							\
	(likely((wanted) <= (array)->room) ? 0 :				\
	 taskdiag_grow(&(array)->items, &(array)->room, wanted, sizeof(*(array)->items)))

/* 0 if the record does not say. */
static inline uint64_t start_time_of(const struct taskdiag_task *task)
{
	return task->base ? task->base->start_time : 0;
}

static inline enum taskdiag_event event_of(const struct change *change)
{
	if (change->reason >= TASKDIAG_ENDED)
		return TASKDIAG_EXITED;
	return change->reason >= TASKDIAG_RAN ? TASKDIAG_CHANGED : TASKDIAG_STARTED;
}

static inline uint32_t strategy_of(const struct taskdiag_watch *watch)
{
	return taskdiag_request_get(watch->census, TASK_DIAG_REQ_STRATEGY);
}

static inline bool is_of_threads(const struct taskdiag_watch *watch)
{
	return strategy_of(watch) == TASK_DIAG_DUMP_ALL_THREAD ||
	       strategy_of(watch) == TASK_DIAG_DUMP_THREAD ||
	       taskdiag_request_get(watch->census, TASK_DIAG_REQ_FLAGS) & TASK_DIAG_F_THREADS;
}

/* watch.c */
int taskdiag_grow(void *items, size_t *room, size_t wanted, size_t size);
struct kept *taskdiag_keep(const struct taskdiag_watch *watch, const struct taskdiag_task *task,
			   struct span attrs);
const struct entry *taskdiag_find_entry(const struct living *living, uint32_t pid);
void taskdiag_watch_drop_changes(struct taskdiag_watch *watch);

/* watch_groups.c */

/* Turns "census" and "details", which are copies of the caller's request, into what they are. */
int taskdiag_watch_plan(struct taskdiag_watch *watch);

/* The module's digest of @task, together with the values of the polled groups. */
uint64_t taskdiag_watch_digest(const struct taskdiag_watch *watch,
			       const struct taskdiag_task *task);

/* watch_target.c */

/* Takes whichever task has the pid now. It fails with ESRCH if none has. */
int taskdiag_watch_choose_target(struct taskdiag_watch *watch);

/* Sets target.gone if the pid no longer names that task. */
int taskdiag_watch_check_target(struct taskdiag_watch *watch);

/* watch_finals.c */

/* Frees those of the first @early finals ever seen that the strategy does not select. */
void taskdiag_watch_drop_strangers(struct taskdiag_watch *watch, const struct living *living,
				   uint64_t early);

/*
 * Gives each exit among the changes its final record, and adds those of the tasks that
 * the table never held. Only the first @early finals ever seen are older than the sample.
 * The changes must have room for one more for each final.
 */
void taskdiag_watch_add_finals(struct taskdiag_watch *watch, uint64_t early);

#endif /* TASKDIAG_WATCH_H */
