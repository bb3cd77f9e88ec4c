// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * One sample of a watch. A census of stamps and digests finds the tasks that are worth reading,
 * further requests read them, and only then does the table change, so that a failure leaves it
 * whole.
 */
#include <time.h>

#include "watch.h"

/* A task is given its start time early in a fork, and may not be listed until this much later. */
#define FORK_LAG_NS	NSEC_PER_SEC

/* A task whose entry may have to change. */
struct suspect {
	uint32_t pid;
	bool listed;		/* in the census, and so worth reading */
	bool known;		/* the table has its pid */
	bool ran;
	bool lives;		/* it has no record, but only since it is no longer selected */
	size_t index;		/* of that entry, or else of the one that would follow it */
	uint64_t mark;
	uint64_t digest;
	uint64_t start_time;
	struct kept *record;	/* NULL if it has gone */
};

struct sample {
	struct taskdiag_watch *watch;
	uint64_t began;
	struct {
		struct suspect *items;
		size_t count, room;
	} suspects;
};

static int add_suspect(struct sample *sample, struct suspect suspect)
{
	if (reserve(&sample->suspects, sample->suspects.count + 1))
		return -1;
	sample->suspects.items[sample->suspects.count++] = suspect;
	return 0;
}

/* Adds the entries from *@index on that are below @pid, and so were not listed. */
static int add_missing(struct sample *sample, size_t *index, uint64_t pid)
{
	const struct entry *entries = sample->watch->table.items;

	for (; *index < sample->watch->table.count && entries[*index].pid < pid; ++*index) {
		struct suspect gone = { entries[*index].pid, .known = true, .index = *index };

		if (add_suspect(sample, gone))
			return -1;
	}
	return 0;
}

static __always_inline bool has_run(const struct entry *entry, const struct task_diag_stamp *stamp)
{
	return stamp->mark != entry->mark || stamp->mark == TASK_DIAG_STAMP_RUNNABLE ||
	       stamp->start_time != entry->start_time;
}

static __always_inline bool is_current(const struct entry *entry, uint64_t digest, uint32_t now)
{
	return digest == entry->digest && digest != NO_DIGEST && entry->due != now;
}

/* Without a stamp or a digest there is no telling, so such a task is read every time. */
static noinline int add_listed(struct sample *sample, size_t *index,
			       const struct taskdiag_task *task)
{
	struct suspect suspect = { .pid = task->pid, .listed = true };
	const struct taskdiag_watch *watch = sample->watch;

	if (add_missing(sample, index, task->pid))
		return -1;
	suspect.index = *index;
	suspect.mark = task->stamp ? task->stamp->mark : TASK_DIAG_STAMP_RUNNABLE;
	suspect.digest = taskdiag_watch_digest(watch, task);
	suspect.known = *index < watch->table.count && watch->table.items[*index].pid == task->pid;
	if (suspect.known) {
		const struct entry *entry = &watch->table.items[(*index)++];

		suspect.ran = task->stamp && has_run(entry, task->stamp);
		if (task->stamp && !suspect.ran &&
		    is_current(entry, suspect.digest, watch->samples))
			return 0;
	}
	return add_suspect(sample, suspect);
}

/* Returns 1, or 0 if the target has gone, which leaves nothing to select for good. */
static int started(struct taskdiag_watch *watch, int ret)
{
	if (!ret)
		return 1;
	if (errno != ESRCH || !watch->samples)
		return -1;
	watch->target.gone = true;
	return 0;
}

/* Both the dump and the table ascend. */
static int take_census(struct sample *sample)
{
	struct taskdiag_watch *watch = sample->watch;
	const struct entry *entries = watch->table.items;
	/* Polled groups have to be hashed, which is left to add_listed(). */
	const size_t count = watch->polled ? 0 : watch->table.count;
	const uint32_t now = watch->samples;
	const struct taskdiag_task *task;
	size_t index = 0;
	int ret;

	ret = watch->target.gone ? 0 : started(watch, taskdiag_start(watch->td, watch->census));
	while (ret > 0 && (ret = taskdiag_next(watch->td, &task)) > 0) {
		if (likely(index < count && entries[index].pid == task->pid && task->stamp &&
			   task->digest && !has_run(&entries[index], task->stamp) &&
			   is_current(&entries[index], task->digest->value, now)))
			index++;
		else if (add_listed(sample, &index, task))
			return -1;
	}
	return ret ?: add_missing(sample, &index, UINT64_MAX);
}

/* A request that is sent for some of the suspects, and the reader of its reply. */
struct question {
	struct taskdiag_request *request;
	bool (*concerns)(const struct suspect *suspect);
	int (*ask)(struct taskdiag_watch *watch, const struct taskdiag_request *request,
		   struct suspect *first, const struct suspect *end);
};

/* Puts as many of the suspects from @first on in the request as fit. Returns their end. */
static struct suspect *name_suspects(struct sample *sample, const struct question *question,
				     struct suspect *first, size_t *named)
{
	struct suspect *end, *last = sample->suspects.items + sample->suspects.count;
	uint32_t pids[TASK_DIAG_IDS_MAX];

	/* The caller's own lists may leave little room. */
	for (size_t most = TASK_DIAG_IDS_MAX; most; most /= 2) {
		*named = 0;
		for (end = first; end < last && *named < most; end++)
			if (question->concerns(end))
				pids[(*named)++] = end->pid;
		if (!taskdiag_request_set_ids(question->request, TASK_DIAG_REQ_PIDS, pids, *named))
			return end;
		if (errno != E2BIG)
			break;
	}
	return NULL;
}

static int ask_suspects(struct sample *sample, const struct question *question)
{
	for (size_t done = 0, named; done < sample->suspects.count;) {
		struct suspect *first = sample->suspects.items + done;
		struct suspect *end = name_suspects(sample, question, first, &named);

		if (!end || (named && question->ask(sample->watch, question->request, first, end)))
			return -1;
		done += end - first;
	}
	return 0;
}

/* Moves *@suspect on to that of @task. A reply has no task that was not asked for. */
static int advance_to(struct suspect **suspect, const struct suspect *end,
		      const struct taskdiag_task *task)
{
	while (*suspect < end && (*suspect)->pid < task->pid)
		++*suspect;
	return *suspect < end && (*suspect)->pid == task->pid ? 0 : fail_with(EBADMSG);
}

static bool is_listed(const struct suspect *suspect)
{
	return suspect->listed;
}

static int read_records(struct taskdiag_watch *watch, const struct taskdiag_request *request,
			struct suspect *suspect, const struct suspect *end)
{
	int ret = started(watch, taskdiag_start_encoded(watch->td, request));
	const struct taskdiag_task *task;
	struct span attrs;

	while (ret > 0 && (ret = taskdiag_next_encoded(watch->td, &task, &attrs)) > 0) {
		if (advance_to(&suspect, end, task))
			return -1;
		/* A value that has changed since the census may change back before the next. */
		if (taskdiag_watch_digest(watch, task) != suspect->digest)
			suspect->digest = NO_DIGEST;
		suspect->start_time = start_time_of(task);
		suspect->ran |= task->base && task->base->state == 'R';
		suspect->record = taskdiag_keep(watch, task, attrs);
		if (!suspect++->record)
			return -1;
	}
	return ret;
}

/* A record is read after its stamp, so whatever comes between shows in the next sample too. */
static int read_details(struct sample *sample)
{
	const struct question question = { sample->watch->details, is_listed, read_records };

	return ask_suspects(sample, &question);
}

static void drop_suspects(struct sample *sample)
{
	while (sample->suspects.count)
		free(sample->suspects.items[--sample->suspects.count].record);
}

/* What has been read may be a stranger's if the target has gone, so nothing is selected then. */
static int confirm_target(struct sample *sample)
{
	size_t index = 0;

	if (taskdiag_watch_check_target(sample->watch))
		return -1;
	if (!sample->watch->target.gone)
		return 0;
	drop_suspects(sample);
	return add_missing(sample, &index, UINT64_MAX);
}

static bool is_leaving(const struct suspect *suspect)
{
	return suspect->known && !suspect->record;
}

/* A process lives on in its other threads when its leader is a zombie. */
static bool has_ended(const struct taskdiag_watch *watch, const struct taskdiag_task *task)
{
	if (task->base->state != 'Z' && task->base->state != 'X')
		return false;
	return is_of_threads(watch) || !task->stat || task->stat->threads <= 1;
}

static int find_living(struct taskdiag_watch *watch, const struct taskdiag_request *request,
		       struct suspect *suspect, const struct suspect *end)
{
	const struct taskdiag_task *task;
	const struct entry *entry;
	int ret;

	if (taskdiag_start(watch->td, request))
		return -1;
	while ((ret = taskdiag_next(watch->td, &task)) > 0) {
		if (advance_to(&suspect, end, task))
			return -1;
		entry = &watch->table.items[suspect->index];
		suspect->lives = task->base && task->base->start_time == entry->start_time &&
				 !has_ended(watch, task);
	}
	return ret;
}

/* Asks, without the strategy and the filters, for the tasks that are about to leave the table. */
static int tell_left_from_ended(struct sample *sample)
{
	struct question question = { .concerns = is_leaving, .ask = find_living };
	int ret;

	if (!sample->watch->filters && !sample->watch->target.pid)
		return 0;
	question.request = taskdiag_request_new(TASK_DIAG_DUMP_ALL_THREAD, 0,
						GROUP(BASE) | GROUP(STAT));
	ret = question.request ? ask_suspects(sample, &question) : -1;
	taskdiag_request_free(question.request);
	return ret;
}

static void add_change(struct taskdiag_watch *watch, const struct entry *entry,
		       enum taskdiag_reason reason, struct kept *before)
{
	watch->changes.items[watch->changes.count++] = (struct change){
		entry->pid, reason, entry->start_time, before, entry->record,
	};
}

static enum taskdiag_reason reason_to_start(const struct taskdiag_watch *watch,
					    const struct entry *entry)
{
	uint64_t lag = watch->filters ? 0 : FORK_LAG_NS;

	if (!watch->samples)
		return TASKDIAG_FOUND;
	if (entry->start_time && entry->start_time + lag < watch->sampled_at)
		return TASKDIAG_ENTERED;
	return TASKDIAG_BORN;
}

static bool is_same_record(const struct kept *a, const struct kept *b)
{
	return a->len == b->len && !memcmp(a, b, sizeof(*a) + a->len);
}

/* Notes what became of @suspect, and of @old if it had an entry. Returns its new one. */
static struct entry settle(struct taskdiag_watch *watch, const struct suspect *suspect,
			   const struct entry *old)
{
	/* Each sample has its share of the pids, so that none reads them all. */
	uint32_t wait = (suspect->pid - watch->samples - 1) % watch->period;
	struct entry entry = {
		suspect->pid, watch->samples + (watch->rolls ? 1 + wait : 0), suspect->start_time,
		suspect->mark, suspect->digest, suspect->record,
	};

	if (old && (!entry.record || old->start_time != entry.start_time)) {
		add_change(watch, old, suspect->lives ? TASKDIAG_LEFT : TASKDIAG_ENDED,
			   old->record);
		old = NULL;
	}
	if (!entry.record)
		return entry;
	if (!old)
		add_change(watch, &entry, reason_to_start(watch, &entry), NULL);
	else if (suspect->ran || !is_same_record(old->record, entry.record))
		add_change(watch, &entry, suspect->ran ? TASKDIAG_RAN : TASKDIAG_ALTERED,
			   old->record);
	else
		free(old->record);
	return entry;
}

/* Entries only ever move down, so @shift of them are first moved up to make room. */
static void update_table(const struct sample *sample, size_t shift)
{
	struct taskdiag_watch *watch = sample->watch;
	struct entry *to = watch->table.items, *old = to + shift;
	size_t from = 0, count = watch->table.count;

	if (shift)
		memmove(old, to, count * sizeof(*to));
	for (size_t i = 0; i <= sample->suspects.count; i++) {
		const struct suspect *suspect = i < sample->suspects.count ?
						&sample->suspects.items[i] : NULL;
		size_t run = (suspect ? suspect->index : count) - from;
		struct entry entry;

		if (run && to != old + from)
			memmove(to, old + from, run * sizeof(*to));
		to += run;
		from += run;
		if (!suspect)
			break;
		entry = settle(watch, suspect, suspect->known ? &old[from++] : NULL);
		if (entry.record)
			*to++ = entry;
	}
	watch->table.count = to - watch->table.items;
}

static int commit(const struct sample *sample, uint64_t early_finals)
{
	struct taskdiag_watch *watch = sample->watch;
	size_t newcomers = 0, changes = watch->finals.count;

	for (size_t i = 0; i < sample->suspects.count; i++) {
		const struct suspect *suspect = &sample->suspects.items[i];

		newcomers += !suspect->known && suspect->record;
		changes += suspect->known + !!suspect->record;
	}
	if (reserve(&watch->table, watch->table.count + newcomers + 1) ||
	    reserve(&watch->changes, changes))
		return -1;
	update_table(sample, newcomers);
	taskdiag_watch_add_finals(watch, early_finals);
	watch->samples++;
	watch->sampled_at = sample->began;
	return 0;
}

/* The clock of task_diag_base.start_time. */
static uint64_t since_boot(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

int taskdiag_watch_sample(struct taskdiag_watch *watch)
{
	struct sample sample = { .watch = watch, .began = since_boot() };
	uint64_t early_finals;
	int ret;

	taskdiag_watch_drop_changes(watch);
	if ((!watch->samples && taskdiag_watch_choose_target(watch)) ||
	    taskdiag_watch_collect(watch))
		return -1;
	early_finals = watch->finals_seen;

	/* A task leaves its final record before it goes, so the second collection has it. */
	ret = take_census(&sample) || read_details(&sample) || confirm_target(&sample) ||
	      tell_left_from_ended(&sample) || taskdiag_watch_collect(watch) ||
	      commit(&sample, early_finals) ? -1 : 0;
	if (ret)
		drop_suspects(&sample);
	free(sample.suspects.items);
	return ret;
}
