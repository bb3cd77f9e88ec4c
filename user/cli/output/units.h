/* SPDX-License-Identifier: GPL-2.0 */
/* Sizes in at most five characters: 512, 4.0K, 123M. */
#ifndef UNITS_H
#define UNITS_H

#include <stdbool.h>
#include <stdint.h>

#include "out.h"

struct short_size {
	unsigned int number;
	bool in_tenths;
	char prefix;	/* binary; 0 for bytes */
};

static inline struct short_size shorten_size(uint64_t bytes)
{
	unsigned int power = (63 - __builtin_clzll(bytes | 1)) / 10, tenths;

	if (!power)
		return (struct short_size){ .number = bytes };
	tenths = ((bytes >> 10 * (power - 1)) * 10 + 512) / 1024;
	return (struct short_size){
		.number = tenths < 1000 ? tenths : (tenths + 5) / 10,
		.in_tenths = tenths < 1000,
		.prefix = "KMGTPE"[power - 1],
	};
}

/* Writes at @to, with no terminator, and returns the end. */
static inline char *format_size(char *to, uint64_t bytes)
{
	struct short_size size = shorten_size(bytes);

	to = format_u64(to, size.in_tenths ? size.number / 10 : size.number);
	if (size.in_tenths) {
		*to++ = '.';
		*to++ = '0' + size.number % 10;
	}
	if (size.prefix)
		*to++ = size.prefix;
	return to;
}

#endif /* UNITS_H */
