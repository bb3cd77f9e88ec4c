/* SPDX-License-Identifier: GPL-2.0 */
/* Version 2 cgroups that last for one case of a VALUES_FIXTURE(). */
#ifndef CGROUP_H
#define CGROUP_H

#include "crowd.h"

/* The case's own subtree, as /proc/PID/cgroup names it. */
#define CGROUP_TOP	"/task_diag_values"

/* Each provides a feature for this case, or returns the reason to skip it. */
const char *need_cgroups(void);
const char *need_controller(const char *name);

/* Makes @name below CGROUP_TOP, and returns its directory. */
const char *make_cgroup(const char *name);
void join_cgroup(pid_t pid, const char *directory);

#endif /* CGROUP_H */
