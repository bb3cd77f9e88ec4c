/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a mapping as procfs does. */
#ifndef MAPS_FORMAT_H
#define MAPS_FORMAT_H

#include <stdbool.h>

#include <taskdiag.h>

enum maps_detail {
	MAPS_LINE,	/* as in maps */
	MAPS_FLAGS,	/* and then the VmFlags line of smaps */
	MAPS_SMAPS,
};

/* Names pass as they are, like procfs's, unless they go to a @terminal. */
void print_mapping(const struct taskdiag_vma *vma, enum maps_detail detail, bool terminal);

#endif /* MAPS_FORMAT_H */
