/* SPDX-License-Identifier: GPL-2.0 */
/* The idle processes that the contenders read, and the room that they need. */
#ifndef CROWD_H
#define CROWD_H

#include <limits.h>

#include "cli/core/query.h"

#define PID_LIMIT	(4U * 1024 * 1024)	/* the kernel's PID_MAX_LIMIT */
#define CROWD_STOPPED	10U			/* so many are stopped; the rest sleep */

struct crowd {
	unsigned int processes;
	unsigned int threads;		/* in each process */
	bool shared;			/* they have one address space */
	bool *members;			/* indexed by pid; NULL until it is started */
	pid_t keeper;			/* their parent */
};

/* crowd.c: one crowd at a time. It also goes when this process does, by any means. */
void crowd_start(struct crowd *crowd);
void crowd_stop(struct crowd *crowd);

/* In place of crowd_start(): takes the children of another benchmark's @crowd->keeper. */
void crowd_join(struct crowd *crowd);

/* room.c: fails, naming the limit, unless @crowd fits once room_make() has run. */
void room_check(const struct crowd *crowd);

/* Where this process's v2 cgroup should be, or "". */
void own_cgroup(char dir[PATH_MAX]);

/* These raise and restore sysctls, and are async-signal-safe. They return 0 or -1. */
int room_make(void);
int room_restore(void);

/* progress.c: a line on standard error, which a terminal overwrites with the next. */
void progress(const char *format, ...) __printf(1, 2);
void progress_clear(void);
void progress_silence(void);

#endif /* CROWD_H */
