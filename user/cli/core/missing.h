/* SPDX-License-Identifier: GPL-2.0 */
/* Why a value is not known. */
#ifndef DISPLAY_LACK_H
#define DISPLAY_LACK_H

#include <taskdiag.h>

enum lack {
	LACK_NONE,
	LACK_ABSENT,
	LACK_DENIED,
	LACK_BUSY,
	LACK_CUT,
	LACK_UNSAMPLED,	/* a rate needs two readings */
};

/* For @groups, of which @task is known to lack a part. */
static inline enum lack lack_of(const struct taskdiag_task *task, uint64_t groups)
{
	if (task->status->denied & groups)
		return LACK_DENIED;
	if (task->status->busy & groups)
		return LACK_BUSY;
	return task->status->cut & groups ? LACK_CUT : LACK_ABSENT;
}

static inline const char *lack_name(enum lack lack)
{
	static const char * const names[] = {
		[LACK_ABSENT] = "absent",
		[LACK_DENIED] = "denied",
		[LACK_BUSY] = "busy",
		[LACK_CUT] = "cut",
		[LACK_UNSAMPLED] = "unsampled",
	};

	return names[lack];
}

#endif /* DISPLAY_LACK_H */
