/* SPDX-License-Identifier: GPL-2.0 */
/* Samples every task, and keeps what changed since the sample before. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include <stdbool.h>

#include "column.h"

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
	bool outlived;		/* a zombie leader, of a process that lives on */
	uint64_t figures[NR_FIGURES];
	uint8_t missing[NR_SOURCES];	/* enum missing */
	char *kthread_name;	/* the full one */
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
	struct session *session;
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

static inline struct taskdiag_bytes sampled_name(const struct task *task)
{
	if (unlikely(task->kthread_name))
		return (struct taskdiag_bytes){ task->kthread_name, strlen(task->kthread_name) };
	return short_name(&task->base);
}

/* sample.c */

void sample_take(struct sample *sample);

/* Forgets every task, as is needed when "threads" changes. */
void sample_reset(struct sample *sample);

/* Brings the costly @groups of @rows up to date: any of IO, MEM and CMDLINE. */
void sample_fetch(struct sample *sample, void *const *rows, size_t count, uint64_t groups);

/* sample_columns.c: those of top, whose rows are of struct task. */

enum sample_column {
	COL_PID,
	COL_USER,
	COL_NICE,
	COL_STATE,
	COL_CPU,
	COL_WAIT,
	COL_VOLUNTARY,
	COL_INVOLUNTARY,
	COL_MINOR,
	COL_MAJOR,
	COL_READ,
	COL_WRITE,
	COL_RSS,
	COL_COMMAND,
	NR_SHOWN_COLUMNS,
	/* This can take the place of the one before. The rest are for JSON alone. */
	COL_ARGS = NR_SHOWN_COLUMNS,
	COL_TGID,
	COL_START_TIME,
	COL_EUID,
	COL_POLICY,
	COL_NICE_NUMBER,
	NR_SAMPLE_COLUMNS
};

extern const struct column sample_columns[NR_SAMPLE_COLUMNS];

static inline bool is_figure(enum sample_column column)
{
	return column >= COL_CPU && column <= COL_RSS;
}

#endif /* SAMPLE_H */
