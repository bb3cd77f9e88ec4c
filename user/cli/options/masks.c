// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "args.h"
#include "cli/output/out.h"
#include "masks.h"
#include "schema/schema.h"

#define HELP_WIDTH	78

void parse_groups(struct group_choice *choice, char *list, name_fn *names)
{
	choice->given = true;
	for_each_item(item, "groups", list) {
		if (!strcasecmp(item, "all"))
			choice->all = true;
		else if (strcasecmp(item, "none"))
			choice->named |= TASK_DIAG_BIT(parse_name("group", item, names));
	}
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

static const char *fd_kind_name(unsigned int kind)
{
	return taskdiag_schema_fd_kinds[kind];
}

uint32_t parse_fd_kinds(char *list)
{
	uint32_t kinds = 0;

	for_each_item(item, "kinds", list)
		kinds |= 1U << parse_name("kind", item, fd_kind_name);
	return kinds;
}

void print_group_names(name_fn *names)
{
	size_t column = HELP_WIDTH;

	out_str("\nGroups:");
	for (unsigned int group = 0; names(group); group++) {
		const char *name = names(group);

		if (column + strlen(name) >= HELP_WIDTH) {
			out_str("\n ");
			column = 1;
		}
		out_printf(" %s", name);
		column += strlen(name) + 1;
	}
	out_char('\n');
}
