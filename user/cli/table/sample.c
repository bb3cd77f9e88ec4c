// SPDX-License-Identifier: GPL-2.0
/*
 * A sample is one cheap dump of every thread, which shows who has run. The
 * counters of the others cannot have moved, so they are not read again.
 */
#include <sys/param.h>

#include "cli/core/host.h"
#include "cli/core/ids.h"
#include "cli/core/text.h"
#include "sample.h"

#define SHARE_SCALE	1000.0
#define RATE_SCALE	(10.0 * NSEC_PER_SEC)
/* A task that is on a CPU has its run time updated at least this often, even without a tick. */
#define ACCOUNTING_LAG	NSEC_PER_SEC

static uint64_t growth(uint64_t before, uint64_t after)
{
	return after > before ? after - before : 0;
}

static uint64_t scaled(uint64_t amount, double scale, uint64_t interval)
{
	return amount && interval ? amount * scale / interval + 0.5 : 0;
}

static inline enum missing missing_unless(bool known, const struct taskdiag_task *record,
					  uint64_t group)
{
	return likely(known) ? NOT_MISSING : missing_reason(record, group);
}

static void free_task(struct task *task)
{
	free(task->kthread_name);
	free(task->cmdline);
	free(task);
}

/* A task that started after the last sample had counters of 0 at that time. */
static struct task *new_task(const struct taskdiag_task *record, uint64_t last_sample)
{
	struct task *task = xreallocarray(NULL, 1, sizeof(*task));
	uint64_t at = record->base->start_time >= last_sample ? last_sample : 0;

	*task = (struct task){
		.pid = record->pid,
		.tgid = record->tgid,
		.missing[FROM_MEM] = MISSING_UNSAMPLED,
		.missing[FROM_CRED] = MISSING_UNSAMPLED,
		.missing[FROM_CMDLINE] = MISSING_UNSAMPLED,
		.meters = { { .at = at }, { .at = at } },
	};
	if (!at && record->sched_wait)
		task->wait_time = record->sched_wait->wait_time;
	return task;
}

/*
 * The kernel adds up a wait when it ends, so a starving thread would show none.
 * Such a wait is counted as it passes, and taken off when the kernel reports it.
 */
static void update_wait(struct task *task, const struct task_diag_sched_wait *wait,
			bool starving, uint64_t interval)
{
	uint64_t waited = growth(task->wait_time, wait->wait_time);

	if (unlikely(starving)) {
		task->starved += interval;
		if (task->starved > ACCOUNTING_LAG)
			waited = interval;
		task->credited += waited;
	} else if (unlikely(task->starved)) {
		waited = growth(task->credited, waited);
		task->starved = 0;
		task->credited = 0;
	}
	task->waited = MIN(waited, interval);
	task->wait_time = wait->wait_time;
	task->timeslices = wait->timeslices;
}

static void update_memory(struct task *task, const struct taskdiag_task *record)
{
	/* Without an address space nothing is resident. */
	bool known = record->mem || record->status->absent & GROUP(MEM);

	task->figures[RESIDENT_BYTES] = record->mem ? record->mem->rss : 0;
	task->missing[FROM_MEM] = missing_unless(known, record, GROUP(MEM));
}

/* A worker's name says what it works on, which changes only when it runs. */
static void update_kthread_name(struct sample *sample, struct task *task,
				const struct taskdiag_task *record)
{
	struct taskdiag_bytes name = kthread_name(sample->session, record);

	task->kthread_name = xreallocarray(task->kthread_name, name.len + 1, 1);
	*(char *)mempcpy(task->kthread_name, name.data, name.len) = '\0';
}

static void update_thread(struct sample *sample, struct task *task,
			  const struct taskdiag_task *record)
{
	const struct task_diag_sched_wait *wait = record->sched_wait;
	const struct task_diag_sched *sched = record->sched;
	bool runnable = record->base->state == 'R';
	bool progressed = !sched || sched->runtime != task->runtime ||
			  (wait && wait->timeslices != task->timeslices);

	task->ran = progressed || runnable || !task->threads;
	task->threads_before = task->threads;
	task->threads = 1;
	task->base = *record->base;
	if (unlikely(task->ran) && task->base.flags & TASK_DIAG_BASE_KTHREAD)
		update_kthread_name(sample, task, record);
	if (likely(sched)) {
		task->runtime = sched->runtime;
		task->nice = sched->nice;
		task->policy = sched->policy;
	}
	task->missing[FROM_SCHED] = missing_unless(sched, record, GROUP(SCHED));
	task->missing[FROM_SCHED_WAIT] = missing_unless(wait, record, GROUP(SCHED));
	if (likely(wait))
		update_wait(task, wait, task->was_runnable && runnable && !progressed,
			    sample->interval);
	task->was_runnable = runnable;
	if (sample->all_memory && is_row(sample, task))
		update_memory(task, record);
	if (unlikely(task->cmdline)) {
		free(task->cmdline);
		task->cmdline = NULL;
		task->cmdline_len = 0;
		task->missing[FROM_CMDLINE] = MISSING_UNSAMPLED;
	}

	sample->totals.processes += task->pid == task->tgid;
	sample->totals.running += runnable;
	sample->totals.blocked += task->base.state == 'D';
	sample->totals.zombies += task->base.state == 'Z';
}

static struct taskdiag_request *new_request(const struct sample *sample, bool threads,
					    uint64_t groups)
{
	enum task_diag_strategy strategy = threads ? TASK_DIAG_DUMP_ALL_THREAD : TASK_DIAG_DUMP_ALL;

	return session_request(sample->session, strategy, 0, GROUP(BASE) | groups,
			       sample->threads ? TASK_DIAG_F_MM_PER_THREAD : 0);
}

static bool is_same(const struct task *task, const struct taskdiag_task *record)
{
	return task->pid == record->pid && task->base.start_time == record->base->start_time;
}

/* Merges a dump of all threads into the last one. Both ascend by id. */
static void take_census(struct sample *sample, uint64_t last_sample)
{
	uint64_t groups = GROUP(SCHED) | (sample->all_memory ? GROUP(MEM) : 0);
	struct taskdiag_request *req = new_request(sample, true, groups);
	size_t nr_old = sample->nr_tasks, seen = 0, count = 0, capacity = 0;
	struct task **old = sample->tasks, **tasks = NULL;
	const struct taskdiag_task *record;

	query_start(sample->session->td, req);
	while ((record = query_next(sample->session->td))) {
		struct task *task = NULL;

		if (unlikely(!record->base))
			continue;
		for (; !task && seen < nr_old && old[seen]->pid <= record->pid; seen++) {
			if (likely(is_same(old[seen], record)))
				task = old[seen];
			else
				free_task(old[seen]);
		}
		if (!task)
			task = new_task(record, last_sample);
		update_thread(sample, task, record);

		if (unlikely(count == capacity)) {
			capacity = 2 * MAX(count, nr_old) + 1;
			tasks = xreallocarray(tasks, capacity, sizeof(*tasks));
		}
		tasks[count++] = task;
	}
	while (seen < nr_old)
		free_task(old[seen++]);
	free(old);
	taskdiag_request_free(req);
	sample->tasks = tasks;
	sample->nr_tasks = count;
}

static int match_pid(const void *key, const void *entry)
{
	uint32_t pid = *(const uint32_t *)key, other = (*(struct task * const *)entry)->pid;

	return (pid > other) - (pid < other);
}

static struct task *find_task(const struct sample *sample, uint32_t pid)
{
	struct task **found = bsearch(&pid, sample->tasks, sample->nr_tasks, sizeof(*found),
				      match_pid);

	return found ? *found : NULL;
}

/* A process is no zombie while any of its threads lives. */
static void find_outlived_leaders(struct sample *sample)
{
	for (size_t i = 0; i < sample->nr_tasks; i++)
		sample->tasks[i]->outlived = false;

	for (size_t i = 0; i < sample->nr_tasks; i++) {
		const struct task *thread = sample->tasks[i];
		struct task *leader;

		if (thread->pid == thread->tgid || thread->base.state == 'Z')
			continue;
		leader = find_task(sample, thread->tgid);
		if (!leader || leader->base.state != 'Z' || leader->outlived)
			continue;
		leader->outlived = true;
		sample->totals.zombies--;
		if (!sample->threads)
			leader->base.state = thread->base.state;
	}
}

static void add_threads_to_leaders(struct sample *sample)
{
	struct task *leader = NULL;

	for (size_t i = 0; i < sample->nr_tasks; i++) {
		const struct task *thread = sample->tasks[i];

		if (thread->pid == thread->tgid)
			continue;
		if (!leader || leader->pid != thread->tgid)
			leader = find_task(sample, thread->tgid);
		if (!leader)
			continue;
		leader->threads++;
		leader->ran |= thread->ran;
		leader->waited += thread->waited;
		if (thread->base.state == 'R' ||
		    (thread->base.state == 'D' && leader->base.state != 'R'))
			leader->base.state = thread->base.state;
	}
}

static inline void age_meter(struct task *task, enum source source, uint64_t now)
{
	struct meter *meter = &task->meters[source];

	/* It ran and was not read, so a rate would span more than one interval. */
	if (meter->stale)
		meter->at = 0;
	meter->stale |= task->ran;
	if (meter->stale) {
		task->missing[source] = MISSING_UNSAMPLED;
	} else if (meter->at) {
		task->missing[source] = NOT_MISSING;
		meter->at = now;
	}
}

/* Takes @values for the counters from @first to @last. */
static void read_meter(struct task *task, enum source source, enum figure first,
		       enum figure last, const uint64_t *values, uint64_t now)
{
	struct meter *meter = &task->meters[source];

	for (enum figure i = first; i <= last; i++, values++) {
		if (meter->at)
			task->figures[i] = scaled(growth(task->counters[i], *values),
						  i == CPU_SHARE ? SHARE_SCALE : RATE_SCALE,
						  now - meter->at);
		task->counters[i] = *values;
	}
	task->missing[source] = meter->at || !task->ran ? NOT_MISSING : MISSING_UNSAMPLED;
	*meter = (struct meter){ .at = now };
}

/* A denial is taken to stand until the task runs again. */
static void lose_meter(struct task *task, enum source source, const struct taskdiag_task *record,
		       uint64_t group)
{
	task->missing[source] = missing_reason(record, group);
	task->meters[source] = (struct meter){ .stale = record->status->busy & group };
}

static void update_stat(struct task *task, const struct taskdiag_task *record, uint64_t now)
{
	const struct task_diag_stat *stat = record->stat;

	if (record->cred)
		task->euid = record->cred->euid;
	task->missing[FROM_CRED] = missing_unless(record->cred, record, GROUP(CRED));
	if (stat)
		read_meter(task, FROM_STAT, CPU_SHARE, MAJOR_FAULTS, (uint64_t[]){
				stat->utime + stat->stime, stat->voluntary_switches,
				stat->involuntary_switches, stat->minor_faults, stat->major_faults,
			   }, now);
	else
		lose_meter(task, FROM_STAT, record, GROUP(STAT));
}

static void update_io(struct task *task, const struct taskdiag_task *record, uint64_t now)
{
	if (record->io)
		read_meter(task, FROM_IO, READ_BYTES, WRITE_BYTES,
			   (uint64_t[]){ record->io->read_bytes, record->io->write_bytes }, now);
	else
		lose_meter(task, FROM_IO, record, GROUP(IO));
}

static void update_cmdline(struct sample *sample, struct task *task,
			   const struct taskdiag_task *record)
{
	struct taskdiag_bytes text;
	bool whole = task_args(sample->session, record, &text) && text.data;

	text = trim_cmdline(text);
	task->missing[FROM_CMDLINE] = missing_unless(whole, record, GROUP(CMDLINE));
	task->cmdline = xreallocarray(task->cmdline, text.len, 1);
	task->cmdline_len = text.len;
	if (text.len)
		memcpy(task->cmdline, text.data, text.len);
}

/* Reads @groups of the rows in @pids, and frees that list. */
static void read_rows(struct sample *sample, struct id_list *pids, uint64_t groups)
{
	struct taskdiag_request *req = new_request(sample, sample->threads, groups);

	for (size_t done = 0; done < pids->count; done += TASK_DIAG_IDS_MAX) {
		struct id_list part = {
			.ids = pids->ids + done,
			.count = MIN(pids->count - done, TASK_DIAG_IDS_MAX),
		};
		const struct taskdiag_task *record;

		ids_start_dump(sample->session->td, req, &part);
		while ((record = query_next(sample->session->td))) {
			struct task *task = find_task(sample, record->pid);

			if (!task || !record->base || !is_same(task, record))
				continue;
			if (groups & GROUP(STAT)) {
				update_stat(task, record, since_boot());
				sample->totals.cpu_share += task->figures[CPU_SHARE];
			}
			if (groups & GROUP(IO))
				update_io(task, record, since_boot());
			if (groups & GROUP(MEM))
				update_memory(task, record);
			if (groups & GROUP(CMDLINE))
				update_cmdline(sample, task, record);
		}
	}
	taskdiag_request_free(req);
	free(pids->ids);
}

void sample_take(struct sample *sample)
{
	uint64_t last_sample = sample->at, now = since_boot();
	struct id_list stale = {};

	sample->at = now;
	sample->interval = last_sample ? now - last_sample : 0;
	sample->totals = (struct totals){};
	session_forget(sample->session);
	take_census(sample, last_sample);
	if (sample->totals.zombies)
		find_outlived_leaders(sample);
	if (!sample->threads && sample->nr_tasks > sample->totals.processes)
		add_threads_to_leaders(sample);

	for (size_t i = 0; i < sample->nr_tasks; i++) {
		struct task *task = sample->tasks[i];

		if (!is_row(sample, task))
			continue;
		/* A thread that has exited ran in order to do so. */
		task->ran |= task->threads != task->threads_before;
		memset(task->figures, 0, NR_COUNTERS * sizeof(*task->figures));
		task->figures[WAIT_SHARE] = scaled(task->waited, SHARE_SCALE, sample->interval);
		sample->totals.wait_share += task->figures[WAIT_SHARE];
		sample->totals.wait_known |= !task->missing[FROM_SCHED_WAIT];
		age_meter(task, FROM_STAT, now);
		age_meter(task, FROM_IO, now);
		if (task->meters[FROM_STAT].stale)
			ids_add(&stale, task->pid);
	}
	read_rows(sample, &stale, GROUP(STAT) | GROUP(CRED));
}

void sample_reset(struct sample *sample)
{
	while (sample->nr_tasks)
		free_task(sample->tasks[--sample->nr_tasks]);
	sample->at = 0;
}

void sample_fetch(struct sample *sample, void *const *rows, size_t count, uint64_t groups)
{
	struct id_list stale = {}, all = {};

	for (size_t i = 0; i < count; i++) {
		const struct task *task = rows[i];

		if (groups & GROUP(IO) && task->meters[FROM_IO].stale)
			ids_add(&stale, task->pid);
		if (groups & ~GROUP(IO))
			ids_add(&all, task->pid);
	}
	read_rows(sample, &stale, GROUP(IO));
	read_rows(sample, &all, groups & ~GROUP(IO));
}
