/* SPDX-License-Identifier: GPL-2.0 */
/* Masks of groups, of mapping flags and of kinds of descriptor, as lists of names. */
#ifndef MASKS_H
#define MASKS_H

#include "args.h"
#include "cli/output/message.h"

/* What the -g options of a command add up to. */
struct group_choice {
	bool given;
	bool all;
	uint64_t named;
};

/* Takes "all" and "none" too. */
void parse_groups(struct group_choice *choice, char *list, name_fn *names);
uint64_t parse_vm_flags(char *list);
uint32_t parse_fd_kinds(char *list);

/* Lists the groups, for --help. */
void print_group_names(name_fn *names);

#endif /* MASKS_H */
