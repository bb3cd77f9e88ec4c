// SPDX-License-Identifier: GPL-2.0
/* Preloaded, stops a program's clocks at UPTIME seconds after the date BTIME. */
#include <stdlib.h>
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *now)
{
	*now = (struct timespec){ .tv_sec = atol(getenv("UPTIME")) };
	if (clock == CLOCK_REALTIME)
		now->tv_sec += atol(getenv("BTIME"));
	return 0;
}
