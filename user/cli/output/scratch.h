/* SPDX-License-Identifier: GPL-2.0 */
/* A buffer that is used over and over. */
#ifndef SCRATCH_H
#define SCRATCH_H

#include "message.h"

struct scratch {
	char *data;
	size_t size;
};

/* It moves only to grow, so text that is written a second time stays where it was. */
static inline char *scratch_room(struct scratch *scratch, size_t size)
{
	if (unlikely(size > scratch->size || !scratch->data)) {
		scratch->data = xreallocarray(scratch->data, size, 1);
		scratch->size = size;
	}
	return scratch->data;
}

#endif /* SCRATCH_H */
