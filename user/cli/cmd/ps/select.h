/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks become rows. */
#ifndef SELECT_H
#define SELECT_H

#include "cli/options/filters.h"
#include "cli/session/session.h"

enum selector {
	BY_PID,
	BY_PPID,
	BY_SID,
	BY_EUID,
	BY_RUID,
	NR_SELECTORS
};

/* The tasks that are selected beside those in the lists. */
enum scope {
	SCOPE_NONE,
	SCOPE_ALL,
	SCOPE_OWN_HERE,		/* the caller's, on the caller's terminal */
	SCOPE_OWN_ON_TTY,	/* the caller's, on any terminal */
	SCOPE_ON_TTY,
	SCOPE_ON_TTY_NO_LEADERS,
	SCOPE_NO_LEADERS,
	SCOPE_ON_TTY_OR_NO_LEADERS,
};

struct scan {
	enum scope scope;
	struct id_list lists[NR_SELECTORS];
	const char **names;
	size_t nr_names;
	bool negated;			/* of all the above */
	const struct filters *filters;	/* these narrow down what is selected; may be NULL */
	bool threads;
	bool whole_processes;		/* a thread is selected if its process is */

	struct session *session;
	uint64_t groups;
	uint32_t flags;
	void (*visit)(void *arg, const struct taskdiag_task *task);
	void *arg;

	/* Set by scan_tasks(). */
	unsigned int own_tty;
	uid_t own_uid;
	size_t visited;
};

void select_name(struct scan *scan, const char *name);

/* How many of the lists are not empty, that of names included. */
unsigned int count_selectors(const struct scan *scan);

/* Visits what is selected, by pid and with a process's threads together. Returns how many. */
size_t scan_tasks(struct scan *scan);

/* Reads a task that was visited once more. NULL if it has gone. */
const struct taskdiag_task *scan_one(const struct scan *scan, uint32_t pid, bool thread);

#endif /* SELECT_H */
