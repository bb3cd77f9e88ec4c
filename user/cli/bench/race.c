// SPDX-License-Identifier: GPL-2.0
/* Checks that the contenders of a scenario agree, then times them. */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/mount.h>
#include <math.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"

#define AGREEMENT_ATTEMPTS	3

/* Emulated, procps can take a minute a run. Past this, a command sits the rounds out. */
#define COMMAND_BUDGET_NS	(20 * NSEC_PER_SEC)

/* Before each run, for the kernel to finish what the one before left to RCU and workqueues. */
#define SETTLE_US		40000
/* The peers free a file for each task, or tear an iterator down, well after they return. */
#define PEER_SETTLE_US		400000

static const char *why_missing(const struct contender *contender)
{
	if (contender->path && access(contender->path, R_OK))
		return contender->outside ? "not loaded" : "not in this kernel";
	if (contender->command && contender->outside && !command_is_procps(contender->command))
		return "not installed";
	return NULL;
}

/* The next entry after @entry, or the first after NULL, that takes part. */
static struct entry *next_runner(const struct race *race, struct entry *entry)
{
	for (entry = entry ? entry + 1 : race->entries; entry < race->entries + race->nr_entries;
	     entry++)
		if (!entry->missing)
			return entry;
	return NULL;
}

static void enter(struct race *race, const struct contender *contender)
{
	if (contender->outside && race->no_peers)
		return;
	race->entries = xreallocarray(race->entries, race->nr_entries + 1, sizeof(struct entry));
	race->entries[race->nr_entries++] = (struct entry){
		.contender = *contender,
		.missing = why_missing(contender),
		.td = contender->task_diag ? query_open(contender->transport, NULL) : NULL,
		.cold = NAN,
		.median = NAN,
		.times = xreallocarray(NULL, race->rounds, sizeof(double)),
	};
}

static void enter_each_group(struct race *race)
{
	struct contender contender = race->entries->contender;
	const struct taskdiag_info *info = taskdiag_info(race->entries->td);

	if (!info)
		fail("%s", taskdiag_error(race->entries->td));
	for (unsigned int group = 0; taskdiag_group_name(group); group++) {
		contender.name = taskdiag_group_name(group);
		contender.groups = TASK_DIAG_BIT(group);
		if (info->groups & contender.groups)
			enter(race, &contender);
	}
}

static unsigned int count_tasks(bool threads)
{
	struct taskdiag *td = query_open(TASKDIAG_FILE, NULL);
	struct taskdiag_request *req;
	unsigned int tasks = 0;

	req = query_new(threads ? TASK_DIAG_DUMP_ALL_THREAD : TASK_DIAG_DUMP_ALL, 0, 0);
	query_start(td, req);
	while (query_next(td))
		tasks++;
	taskdiag_request_free(req);
	taskdiag_close(td);
	return tasks;
}

static void check_count(const struct race *race, const struct entry *entry)
{
	uint64_t expected = race->crowd->processes;

	if (race->scenario->per_thread)
		expected *= race->crowd->threads;
	if (race->scenario->stopped_only)
		expected = MIN(expected, CROWD_STOPPED);
	if (entry->answer.tasks != expected)
		fail("%s: '%s' found %" PRIu64 " of the benchmark's %" PRIu64 " tasks",
		     race->scenario->name, entry->contender.name, entry->answer.tasks, expected);
}

static void read_tasks(const struct race *race, struct entry *entry)
{
	entry->answer = (struct tally){ .members = race->crowd->members };
	entry->syscalls = entry->contender.read(entry, &entry->answer);
	check_count(race, entry);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static double start_timing(void)
{
	usleep(SETTLE_US);
	return now();
}

static double time_command(const char *command)
{
	double start = start_timing();

	command_run(command);
	return now() - start;
}

static double time_entry(const struct race *race, struct entry *entry)
{
	const struct contender *contender = &entry->contender;
	double start;

	if (contender->command)
		return time_command(contender->command) -
		       (contender->minus ? time_command(contender->minus) : 0);
	start = start_timing();
	read_tasks(race, entry);
	return now() - start;
}

/* Reconfiguring a mount, even with no change, frees its dentries. It takes root. */
static bool empty_procfs_caches(void)
{
	int fd = syscall(SYS_fspick, AT_FDCWD, "/proc", FSPICK_CLOEXEC);
	bool done;

	if (fd < 0)
		return false;
	done = !syscall(SYS_fsconfig, fd, FSCONFIG_CMD_RECONFIGURE, NULL, NULL, 0);
	close(fd);
	return done;
}

static void run_cold(struct race *race)
{
	progress("%s: cold runs", race->scenario->name);
	for (struct entry *entry = NULL; (entry = next_runner(race, entry));) {
		if (!empty_procfs_caches())
			return;
		entry->cold = time_entry(race, entry);
	}
}

static bool agree(const struct race *race, const struct entry *a, const struct entry *b, bool must)
{
	uint64_t fields = race->scenario->fields & ~a->contender.lacks & ~b->contender.lacks &
			  tally_differences(&a->answer, &b->answer);

	if (fields && must)
		fail("%s: '%s' and '%s' disagree on %s", race->scenario->name, a->contender.name,
		     b->contender.name, field_name(__builtin_ctzll(fields)));
	return !fields;
}

/* A member may still be on its way to sleep, so one disagreement is not final. */
static void reach_agreement(struct race *race)
{
	bool agreed = false;

	for (int attempt = 1; !agreed; attempt++) {
		progress("%s: comparing answers", race->scenario->name);
		usleep(SETTLE_US);
		for (struct entry *entry = NULL; (entry = next_runner(race, entry));)
			read_tasks(race, entry);
		agreed = true;
		for (struct entry *a = NULL; (a = next_runner(race, a));)
			for (struct entry *b = a; (b = next_runner(race, b));)
				agreed &= agree(race, a, b, attempt == AGREEMENT_ATTEMPTS);
	}
}

/* Every other round runs backwards, so that none always inherits the same CPU caches. */
static void run_round(struct race *race, unsigned int round)
{
	progress("%s: round %u of %u", race->scenario->name, round + 1, race->rounds);
	for (size_t i = 0; i < race->nr_entries; i++) {
		struct entry *entry = &race->entries[round % 2 ? race->nr_entries - 1 - i : i];

		if (entry->missing ||
		    (entry->contender.command && entry->total > COMMAND_BUDGET_NS))
			continue;
		entry->times[entry->rounds++] = time_entry(race, entry);
		entry->total += entry->times[round];
		if (entry->contender.outside)
			usleep(PEER_SETTLE_US);
	}
}

static int compare_times(const void *a, const void *b)
{
	const double *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

void race_run(struct race *race)
{
	for (const struct contender *next = race->scenario->contenders; next->name; next++)
		enter(race, next);
	if (race->scenario->each_group)
		enter_each_group(race);
	race->tasks = count_tasks(race->scenario->per_thread);

	if (race->scenario->cold)
		run_cold(race);
	reach_agreement(race);
	for (unsigned int round = 0; round < race->rounds; round++)
		run_round(race, round);

	for (struct entry *entry = NULL; (entry = next_runner(race, entry));) {
		unsigned int rounds = entry->rounds;

		qsort(entry->times, rounds, sizeof(*entry->times), compare_times);
		entry->median = (entry->times[(rounds - 1) / 2] + entry->times[rounds / 2]) / 2;
	}
	progress_clear();
}

void race_free(struct race *race)
{
	for (size_t i = 0; i < race->nr_entries; i++) {
		if (race->entries[i].td)
			taskdiag_close(race->entries[i].td);
		free(race->entries[i].times);
	}
	free(race->entries);
}
