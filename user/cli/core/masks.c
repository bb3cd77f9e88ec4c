// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "cli.h"
#include "masks.h"
#include "out.h"
#include "schema/schema.h"
#include "session.h"

#define HELP_WIDTH	78

uint64_t parse_groups(char *list)
{
	uint64_t groups = 0;

	for_each_item(item, "groups", list) {
		if (!strcasecmp(item, "all"))
			groups = ALL_GROUPS;
		else if (strcasecmp(item, "none"))
			groups |= TASK_DIAG_BIT(parse_name("group", item, taskdiag_group_name));
	}
	return groups;
}

static const char *vm_flag_name(unsigned int bit)
{
	return taskdiag_schema_vm_flags[bit];
}

uint64_t parse_vm_flags(char *list)
{
	uint64_t flags = 0;

	for_each_item(item, "mapping flags", list)
		flags |= TASK_DIAG_BIT(parse_name("mapping flag", item, vm_flag_name));
	return flags;
}

void print_group_names(void)
{
	size_t column = HELP_WIDTH;

	out_str("\nGroups:");
	for (unsigned int group = 0; taskdiag_group_name(group); group++) {
		const char *name = taskdiag_group_name(group);

		if (column + strlen(name) >= HELP_WIDTH) {
			out_str("\n ");
			column = 1;
		}
		out_printf(" %s", name);
		column += strlen(name) + 1;
	}
	out_char('\n');
}
