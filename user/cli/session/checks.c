// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "checks.h"

const char *check_name(unsigned int bit)
{
	static const char * const names[] = { "files", "hidepid", "covers", "labels" };

	return bit < ARRAY_SIZE(names) ? names[bit] : NULL;
}

const char *describe_checks(const struct taskdiag_info *info)
{
	static char line[400];
	char *end = stpcpy(line, "extra access checks:");

	if (!info->advice || !info->checks) {
		strcpy(end, info->advice ? " none" : " unknown");
		return line;
	}
	for (unsigned int bit = 0; check_name(bit); bit++)
		if (info->checks >> bit & 1)
			end += sprintf(end, " %s", check_name(bit));
	snprintf(end, line + sizeof(line) - end, ", because %s", info->advice);
	return line;
}
