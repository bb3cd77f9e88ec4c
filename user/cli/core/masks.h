/* SPDX-License-Identifier: GPL-2.0 */
/* Masks of groups and of mapping flags, as lists of names. */
#ifndef MASKS_H
#define MASKS_H

#include <stdint.h>

/* Takes "none" too, and "all", which gives ALL_GROUPS. */
uint64_t parse_groups(char *list);
uint64_t parse_vm_flags(char *list);

/* Lists the groups, for --help. */
void print_group_names(void);

#endif /* MASKS_H */
