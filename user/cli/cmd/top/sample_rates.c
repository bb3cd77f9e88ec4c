// SPDX-License-Identifier: GPL-2.0
/* Reads what the watch does not hold of some rows, and turns counters into rates. */
#include <sys/param.h>

#include "cli/output/text.h"
#include "sample.h"

/* Takes @values for the counters from @first to @last. */
static void read_meter(const struct sample *sample, struct task *task, enum source source,
		       enum figure first, enum figure last, const uint64_t *values)
{
	uint64_t now = since_boot(), since = task->read_at[source];

	/* They stood still for as long as it was idle. */
	since = since ? MAX(since, sample->previous) : 0;
	for (enum figure i = first; i <= last; i++, values++) {
		int64_t change = *values - task->counters[i];

		if (since && task->ran && (change > 0 || (change && i == RSS_GROWTH)))
			task_edit_figures(task)[i] = rate_of(i, change, now - since);
		task->counters[i] = *values;
	}
	task->missing[source] = since || !task->ran ? NOT_MISSING : MISSING_UNSAMPLED;
	task->read_at[source] = now;
	task->stale[source] = false;
}

/* A denial is taken to stand until the task runs again. */
static void lose_meter(struct task *task, enum source source, const struct taskdiag_task *record,
		       uint64_t group)
{
	task->missing[source] = missing_reason(record, group);
	task->read_at[source] = 0;
	task->stale[source] = record->status->busy & group;
}

static void update_memory(struct task *task, const struct taskdiag_task *record)
{
	/* Without an address space nothing is resident. */
	bool known = record->mem || record->status->absent & GROUP(MEM);

	task->rss = record->mem ? record->mem->rss : 0;
	task->missing[FROM_MEM] = missing_unless(known, record, GROUP(MEM));
}

/* What is the whole process's counts for its leader alone. */
static void update_stat(const struct sample *sample, struct task *task,
			const struct taskdiag_task *record)
{
	const struct task_diag_stat *stat = record->stat;
	bool leader = task->pid == task->tgid;

	if (record->cred)
		task->euid = record->cred->euid;
	task->missing[FROM_CRED] = missing_unless(record->cred, record, GROUP(CRED));
	if (stat)
		read_meter(sample, task, FROM_STAT, CPU_SHARE, RSS_GROWTH, (uint64_t[]){
				stat->utime + stat->stime, stat->voluntary_switches,
				stat->involuntary_switches, stat->minor_faults, stat->major_faults,
				leader ? stat->children_utime + stat->children_stime : 0,
				leader ? task->rss : 0,
			   });
	else
		lose_meter(task, FROM_STAT, record, GROUP(STAT));
}

static void update_io(const struct sample *sample, struct task *task,
		      const struct taskdiag_task *record)
{
	if (record->io)
		read_meter(sample, task, FROM_IO, READ_BYTES, WRITE_BYTES,
			   (uint64_t[]){ record->io->read_bytes, record->io->write_bytes });
	else
		lose_meter(task, FROM_IO, record, GROUP(IO));
}

static void update_cmdline(struct sample *sample, struct task *task,
			   const struct taskdiag_task *record)
{
	struct taskdiag_bytes text;
	bool whole = task_args(&sample->session->words, record, &text) && text.data;

	text = trim_cmdline(text);
	task->missing[FROM_CMDLINE] = missing_unless(whole, record, GROUP(CMDLINE));
	task->cmdline = xreallocarray(task->cmdline, text.len, 1);
	task->cmdline_len = text.len;
	if (text.len)
		memcpy(task->cmdline, text.data, text.len);
}

static __always_inline void update_row(struct sample *sample, struct task *task,
				       const struct taskdiag_task *record, uint64_t groups)
{
	if (groups & GROUP(MEM))
		update_memory(task, record);
	if (groups & GROUP(SCHED))
		task_take_sched(task, record);
	if (groups & GROUP(STAT))
		update_stat(sample, task, record);
	if (groups & GROUP(IO))
		update_io(sample, task, record);
	if (groups & GROUP(CGROUP))
		task->cgroup = record->cgroup ? record->cgroup->id : 0;
	if (groups & GROUP(CMDLINE))
		update_cmdline(sample, task, record);
}

static void read_reply(struct sample *sample, uint64_t groups)
{
	const struct task_list *tasks = &sample->tasks;
	const struct taskdiag_task *record;
	size_t place = 0;

	while ((record = query_next(sample->session->td))) {
		struct task *task;

		if (unlikely(place == tasks->count || tasks->items[place]->pid != record->pid))
			place = list_place(tasks, place, record->pid);
		if (unlikely(place == tasks->count || tasks->items[place]->pid != record->pid))
			continue;
		task = tasks->items[place++];
		if (likely(record->base && record->base->start_time == task->start_time))
			update_row(sample, task, record, groups);
	}
}

static struct taskdiag_request *new_request(const struct sample *sample, uint64_t groups)
{
	return session_request(sample->session,
			       sample->threads ? TASK_DIAG_DUMP_ALL_THREAD : TASK_DIAG_DUMP_ALL, 0,
			       GROUP(BASE) | groups,
			       sample->threads ? TASK_DIAG_F_MM_PER_THREAD : 0);
}

/* Reads @groups of the rows in @pids, and frees that list. */
static void read_rows(struct sample *sample, struct id_list *pids, uint64_t groups)
{
	struct taskdiag_request *req = pids->count ? new_request(sample, groups) : NULL;

	for (size_t done = 0; done < pids->count; done += TASK_DIAG_IDS_MAX) {
		struct id_list part = {
			.ids = pids->ids + done,
			.count = MIN(pids->count - done, TASK_DIAG_IDS_MAX),
		};

		query_start_for(sample->session->td, req, &part);
		read_reply(sample, groups);
	}
	taskdiag_request_free(req);
	free(pids->ids);
}

static void read_every_row(struct sample *sample, uint64_t groups)
{
	struct taskdiag_request *req = new_request(sample, groups);

	query_start(sample->session->td, req);
	read_reply(sample, groups);
	taskdiag_request_free(req);
}

void sample_read_rates(struct sample *sample)
{
	struct id_list pids = {};

	for (size_t i = 0; i < sample->active.count; i++) {
		struct task *task = sample->active.items[i];

		if (!is_row(sample, task))
			continue;
		ids_add(&pids, task->pid);
		if (task->figures[WAIT_SHARE])
			task_edit_figures(task)[WAIT_SHARE] =
				rate_of(WAIT_SHARE, task->figures[WAIT_SHARE], sample->interval);
	}
	read_rows(sample, &pids, GROUP(STAT) | GROUP(CRED) | GROUP(MEM));
}

void sample_fetch(struct sample *sample, void *const *rows, size_t count, uint64_t groups)
{
	size_t all_rows = sample->threads ? sample->tasks.count : sample->totals.processes;
	uint64_t others = groups & ~GROUP(IO);
	/* A list costs more for each task than a scan does. */
	bool scan = !sample->cgroup && count > all_rows / 2 && others;
	struct id_list stale = {}, listed = {};

	for (size_t i = 0; i < count; i++) {
		const struct task *task = rows[i];

		if (groups & GROUP(IO) && task->stale[FROM_IO])
			ids_add(&stale, task->pid);
		if (others && !scan && task->kind == ROW_TASK)
			ids_add(&listed, task->pid);
	}
	read_rows(sample, &stale, GROUP(IO));
	read_rows(sample, &listed, others);
	if (scan)
		read_every_row(sample, others);
}
