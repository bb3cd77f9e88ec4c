/* SPDX-License-Identifier: GPL-2.0 */
/* The few processes that a small question is about, beside the crowd that it must pass over. */
#ifndef SUBJECTS_H
#define SUBJECTS_H

#include "crowd.h"

#define SUBJECTS_MAX	256

/* There is always one process, the target. The rest are below it. */
struct subjects_plan {
	unsigned int children;
	bool grandchild;		/* the first child has a child */
	bool cgroup;			/* the children have a cgroup to themselves */
	bool hidepid;			/* they and the reader are one user, under hidepid=2 */
};

struct subjects {
	pid_t target;
	int proc;			/* the reader's procfs, open */
	const char *view;		/* its task-diag file, or NULL for the usual one */
	int cgroup;			/* its directory, open */
	uint64_t cgroup_id;
};

/*
 * One set at a time, which is added to the members of @crowd. It also goes when
 * this process does, by any means. Returns NULL, or why it cannot be had here.
 */
const char *subjects_start(struct subjects *subjects, const struct subjects_plan *plan,
			   const struct crowd *crowd);
void subjects_stop(void);

/* Gives up root for good, for the ids of no account. */
bool become_subject_user(void);

#endif /* SUBJECTS_H */
