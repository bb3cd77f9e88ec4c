// SPDX-License-Identifier: GPL-2.0
#include "groups.h"

#define GATED_MM	(TD_SLEEPS | TD_PTRACE | TD_MM)
#define GATED_TASK	(TD_SLEEPS | TD_PTRACE | TD_IN_GATE)
#define GATED		(TD_SLEEPS | TD_PTRACE)

#define TD_ROW(name, ...)	\
	[TASK_DIAG_##name] = { __VA_ARGS__ }

const struct td_group td_groups[TD_NR_GROUPS] = {
#include "list.h"
	/* It travels inside TASK_DIAG_VMA, and shares its fate. */
	TD_ROW(VMA_STAT, NULL, GATED_MM, TD_FILE(SMAPS)),
};

u64 td_groups_needing(unsigned int needs)
{
	unsigned int group;
	u64 groups = 0;

	for (group = 0; group < TD_NR_GROUPS; group++)
		if (td_groups[group].needs & needs)
			groups |= BIT_ULL(group);
	return groups;
}
