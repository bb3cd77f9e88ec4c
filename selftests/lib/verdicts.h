/* SPDX-License-Identifier: GPL-2.0 */
/* What procfs refuses the caller, as the oracle for what the module must deny. */
#ifndef VERDICTS_H
#define VERDICTS_H

#include "values.h"

/* A file that a mount covers counts as refused. */
bool refuses_file(pid_t pid, const char *name);

/* Those of @groups whose files of @pid procfs refuses. The task must have descriptor 1. */
uint64_t refused_groups(pid_t pid, uint64_t groups);

/* Whether @task has each of @groups but the @refused, which are denied. Says so if not. */
bool has_verdict(const struct taskdiag_task *task, uint64_t groups, uint64_t refused);

/* Whether @pid gets procfs's verdict on @groups: alone, in a dump, and for each group. */
bool gets_verdict_of_procfs(pid_t pid, uint64_t groups);

/* What the module says of the checks that the case's handle gets. */
const struct taskdiag_info *own_checks(void);

/* The text with which a new handle is refused exit records, or NULL if it gets them. */
const char *exits_refusal(void);

#endif /* VERDICTS_H */
