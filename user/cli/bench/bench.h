/* SPDX-License-Identifier: GPL-2.0 */
/* A scenario races contenders over a crowd of idle processes. */
#ifndef BENCH_H
#define BENCH_H

#include "cli/cli.h"
#include "crowd.h"
#include "tally.h"

#define UNKNOWN_CALLS	UINT64_MAX

struct entry;

struct contender {
	const char *name;
	/* Reads every task into @tally. Returns the system calls that it made. */
	uint64_t (*read)(struct entry *entry, struct tally *tally);
	uint64_t lacks;			/* fields of the scenario that its source does not have */
	bool outside;			/* a peer that has to be installed */

	/* One of: a request, a file that must be readable, or a command. */
	bool task_diag;
	enum taskdiag_transport transport;
	uint64_t groups;
	const char *path;
	const char *command;
	const char *minus;		/* a command whose cost is taken off */
};

struct scenario {
	const char *name;
	const char *job;
	unsigned int processes;
	unsigned int threads;
	uint64_t fields;		/* what the contenders must agree on */
	bool per_thread;		/* a task is a thread, not a process */
	bool stopped_only;		/* the answer is the stopped processes alone */
	bool cold;			/* also time a run on empty procfs caches */
	bool each_group;		/* repeat the contender for every group */
	const struct contender *contenders;	/* the baseline first; ends with no name */
};

/* A contender in a race. Times are in nanoseconds, and NAN where unknown. */
struct entry {
	struct contender contender;
	const char *missing;		/* why it cannot take part, or NULL */
	struct taskdiag *td;
	struct tally answer;
	uint64_t syscalls;
	double cold;
	double *times;			/* ascending in the end */
	unsigned int rounds;		/* how many of them there are */
	double total;
	double median;
};

struct race {
	const struct scenario *scenario;
	const struct crowd *crowd;
	unsigned int rounds;
	bool no_peers;

	unsigned int tasks;		/* the crowd's and the machine's own */
	struct entry *entries;
	size_t nr_entries;
};

/* scenarios.c: NULL past the last. */
const struct scenario *scenario_at(unsigned int index);

/* race.c: fills in the results, or fails if the contenders disagree. */
void race_run(struct race *race);
void race_free(struct race *race);

/* report.c */
void report_table(const struct race *race);
void report_json(const struct race *race);

/* by_procfs.c */
uint64_t proc_ids(struct entry *entry, struct tally *tally);
uint64_t proc_stat(struct entry *entry, struct tally *tally);
uint64_t proc_stopped(struct entry *entry, struct tally *tally);
uint64_t proc_monitor(struct entry *entry, struct tally *tally);
uint64_t proc_maps(struct entry *entry, struct tally *tally);
uint64_t proc_smaps_flags(struct entry *entry, struct tally *tally);
uint64_t proc_smaps(struct entry *entry, struct tally *tally);
uint64_t proc_perf(struct entry *entry, struct tally *tally);

/* by_task_diag.c */
uint64_t diag_pids(struct entry *entry, struct tally *tally);
uint64_t diag_ids(struct entry *entry, struct tally *tally);
uint64_t diag_stat(struct entry *entry, struct tally *tally);
uint64_t diag_stopped(struct entry *entry, struct tally *tally);
uint64_t diag_monitor(struct entry *entry, struct tally *tally);
uint64_t diag_maps(struct entry *entry, struct tally *tally);
uint64_t diag_perf(struct entry *entry, struct tally *tally);

/* by_bpf.c */
uint64_t bpf_ids(struct entry *entry, struct tally *tally);
uint64_t bpf_maps(struct entry *entry, struct tally *tally);

/* by_command.c: the first is never timed, and the second runs to /dev/null. */
uint64_t command_read(struct entry *entry, struct tally *tally);
void command_run(const char *command);
bool command_is_procps(const char *command);

#endif /* BENCH_H */
