/* SPDX-License-Identifier: GPL-2.0 */
/* Samples every task, and keeps what changed since the sample before. */
#ifndef TOP_SAMPLE_H
#define TOP_SAMPLE_H

#include <stdbool.h>

#include "cli/core/missing.h"

/* Shares are in tenths of a percent, and the other rates in tenths per second. */
enum figure {
	CPU_SHARE,
	VOLUNTARY_SWITCHES,
	INVOLUNTARY_SWITCHES,
	MINOR_FAULTS,
	MAJOR_FAULTS,
	READ_BYTES,
	WRITE_BYTES,
	NR_COUNTERS,
	WAIT_SHARE = NR_COUNTERS,
	RESIDENT_BYTES,
	NR_FIGURES
};

/* Where figures come from. Each source is known or lacking as a whole. */
enum source {
	FROM_STAT,
	FROM_IO,
	NR_METERS,
	FROM_BASE = NR_METERS,
	FROM_SCHED,
	FROM_SCHED_WAIT,
	FROM_MEM,
	FROM_CRED,
	FROM_CMDLINE,
	NR_SOURCES
};

/* The state of counters that only move when their task runs. */
struct meter {
	uint64_t at;	/* when "counters" last held; 0 if they never did, or not lately */
	bool stale;	/* the task has run since they were read */
};

/* A thread. Unless rows are threads, a leader also carries the figures of its process. */
struct task {
	uint32_t pid, tgid;
	struct task_diag_base base;
	int32_t nice;
	uint32_t policy;
	uint32_t euid;
	uint32_t threads, threads_before;
	bool ran;
	uint64_t figures[NR_FIGURES];
	uint8_t lacks[NR_SOURCES];	/* enum lack */
	char *cmdline;
	size_t cmdline_len;

	uint64_t counters[NR_COUNTERS];
	struct meter meters[NR_METERS];

	/* The thread's own. */
	bool was_runnable;
	uint64_t runtime, wait_time, timeslices;
	uint64_t waited;	/* during the last interval */
	uint64_t starved;	/* how long it has been runnable without running */
	uint64_t credited;	/* the part of that which was shown as wait */
};

struct totals {
	size_t processes, running, blocked, zombies;
	uint64_t cpu_share, wait_share;
	bool wait_known;
};

struct sample {
	struct taskdiag *td;
	bool threads;		/* rows are threads */
	bool all_memory;	/* read the RSS of every row, not only those fetched */

	struct task **tasks;	/* every thread, by id */
	size_t nr_tasks;
	uint64_t at, interval;
	struct totals totals;
};

static inline bool is_row(const struct sample *sample, const struct task *task)
{
	return sample->threads || task->pid == task->tgid;
}

void sample_take(struct sample *sample);

/* Forgets every task, as is needed when "threads" changes. */
void sample_reset(struct sample *sample);

/* Brings the costly @groups of @rows up to date: any of IO, MEM and CMDLINE. */
void sample_fetch(struct sample *sample, struct task *const *rows, size_t count, uint64_t groups);

#endif /* TOP_SAMPLE_H */
