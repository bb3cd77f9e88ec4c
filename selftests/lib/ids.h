/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks a dump selects, as lists that a test can compare. Nothing here is ever freed. */
#ifndef IDS_H
#define IDS_H

#include "fixture.h"

struct ids {
	uint32_t *id;
	size_t count;
	int error;		/* the errno that the dump was refused or ended with */
};

/* Its arguments, in ascending order. */
#define IDS(...)	sorted_ids((uint32_t []){ __VA_ARGS__ },			\
				   sizeof((uint32_t []){ __VA_ARGS__ }) / sizeof(uint32_t))
#define NO_IDS		((struct ids){})
#define REFUSED(with)	((struct ids){ .error = (with) })

/* Checks the order, the repeats and the error as well as the members. */
#define EXPECT_IDS(want, got)	EXPECT_TRUE(same_ids(want, got))

struct ids sorted_ids(const uint32_t *id, size_t count);
void add_id(struct ids *ids, uint32_t id);
/* @ids must ascend. */
bool has_id(struct ids ids, uint32_t id);
/* Those of @ids that are among @others, in the same order. */
struct ids common_ids(struct ids ids, struct ids others);
bool ids_ascend(struct ids ids);
/* Prints both lists if they differ. */
bool same_ids(struct ids want, struct ids got);

/* What /proc lists: processes; the threads of @pid; all the threads that can be listed. */
struct ids proc_processes(void);
struct ids proc_threads(pid_t pid);
struct ids proc_all_threads(void);

/* The rest of the dump in progress. */
struct ids read_ids(struct taskdiag *td);
/* A whole dump, with @req or with a request for no groups. */
struct ids request_ids(struct taskdiag *td, const struct taskdiag_request *req);
struct ids dump_ids(struct taskdiag *td, enum task_diag_strategy strategy, pid_t pid,
		    uint32_t flags);

/*
 * Whether TASK_DIAG_DUMP_ALL or TASK_DIAG_DUMP_ALL_THREAD lists what /proc does.
 * Tasks that start or end meanwhile may be on either side.
 */
bool lists_as_proc(struct taskdiag *td, enum task_diag_strategy strategy, uint64_t groups);

#endif /* IDS_H */
