// SPDX-License-Identifier: LGPL-2.1-or-later
/* What this build of the library knows. */
#include "schema/schema.h"

uint32_t taskdiag_version(void)
{
	return TASKDIAG_VERSION;
}

const char *taskdiag_group_name(unsigned int group)
{
	return group < NR_GROUPS ? taskdiag_schema_groups[group].name : NULL;
}

const char *taskdiag_strategy_name(unsigned int strategy)
{
	return strategy < NR_STRATEGIES ? taskdiag_schema_strategies[strategy] : NULL;
}

size_t taskdiag_task_size(void)
{
	return sizeof(struct taskdiag_task);
}

size_t taskdiag_vma_size(void)
{
	return sizeof(struct taskdiag_vma);
}

size_t taskdiag_fd_size(void)
{
	return sizeof(struct taskdiag_fd);
}

size_t taskdiag_info_size(void)
{
	return sizeof(struct taskdiag_info);
}
