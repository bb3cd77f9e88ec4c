/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Facts that a module could only have by opening a procfs file for every task. The
 * client reads those files itself, and numbers the facts as groups after the module's.
 */
#ifndef EXTRAS_H
#define EXTRAS_H

#include "common/missing.h"
#include "common/proc_file.h"
#include "schema/schema.h"

enum extra {
	EXTRA_LABEL = NR_GROUPS,
	EXTRA_OOM_SCORE,
	EXTRA_PERSONALITY,
	EXTRA_AUTOGROUP,
	EXTRA_CGROUP_V1,
	EXTRAS_END
};

/* The name of a group or of an extra; NULL past the last. */
const char *group_or_extra_name(unsigned int index);

/* Leaves the fact in @file as procfs words it, without a last newline; or says why not. */
enum missing read_extra(struct proc_file *file, uint32_t pid, enum extra extra);

/* Adds each of @extras to the object that is open, or else to @status. */
void put_extras_json(struct proc_file *file, uint32_t pid, uint64_t extras,
		     struct task_diag_status *status);
void list_extra_keys(void);

#endif /* EXTRAS_H */
