/* SPDX-License-Identifier: GPL-2.0 */
/* Going from a process to its threads. */
#ifndef DISPLAY_THREADS_H
#define DISPLAY_THREADS_H

#include <taskdiag.h>

/* The kernel keeps these for threads only. */
struct sched_totals {
	uint64_t wait_time;
	uint64_t timeslices;
	uint64_t migrations;
};

/*
 * For a leader, sums the live threads of its process; other threads count alone.
 * @task needs SCHED and STAT. Without SCHED_WAIT only "migrations" is known.
 */
struct sched_totals sched_totals(const struct taskdiag_task *task);

#endif /* DISPLAY_THREADS_H */
