// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The final records of a watch. One comes before its task has left the table, where it
 * may stay as a zombie. It is held until then, so that each task exits exactly once.
 */
#include "watch.h"

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_finals(const void *left, const void *right)
{
	const struct final *a = left, *b = right;

	return compare(a->pid, b->pid) ?: compare(a->start_time, b->start_time) ?:
	       compare(a->order, b->order);
}

/* The last final of the task that had @pid at @moment, or of an earlier one. */
static struct final *final_of(const struct taskdiag_watch *watch, uint32_t pid, uint64_t moment)
{
	const struct final key = { .pid = pid, .start_time = moment, .order = UINT64_MAX };
	size_t low = 0, high = watch->finals.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_finals(&watch->finals.items[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || watch->finals.items[low - 1].pid != pid)
		return NULL;
	return &watch->finals.items[low - 1];
}

/* The target may have been named by one of its threads. */
static bool is_target(const struct taskdiag_watch *watch, uint32_t tgid)
{
	return tgid == (watch->target.tgid ?: watch->target.pid);
}

static bool has_parent_in(const struct living *living, const struct final *final)
{
	const struct entry *parent = taskdiag_find_entry(living, final->ppid);

	return parent && parent->start_time <= final->start_time;
}

/* Climbs through the parents that have ended too, and notes the verdict on each. */
static bool is_descendant(struct taskdiag_watch *watch, const struct living *living,
			  struct final *final)
{
	struct final *at = final;
	size_t steps = 0;
	bool inside;

	/* Two tasks can have one start time, so the count is what bounds the climb. */
	for (; at && !at->place && steps < watch->finals.count; steps++) {
		if (is_target(watch, at->record->tgid) || is_target(watch, at->ppid) ||
		    has_parent_in(living, at))
			at->place = INSIDE;
		else
			at = final_of(watch, at->ppid, at->start_time);
	}
	inside = at && at->place == INSIDE;
	for (at = final; at && !at->place; at = final_of(watch, at->ppid, at->start_time))
		at->place = inside ? INSIDE : OUTSIDE;
	return inside;
}

static bool fits_strategy(struct taskdiag_watch *watch, const struct living *living,
			  struct final *final)
{
	if (final->order >= watch->finals_of_target ||
	    final->start_time >= watch->target.heir_since)
		return false;
	switch (strategy_of(watch)) {
	case TASK_DIAG_DUMP_CHILDREN:
		return is_target(watch, final->ppid);
	case TASK_DIAG_DUMP_THREAD:
		return is_target(watch, final->record->tgid);
	case TASK_DIAG_DUMP_ONE:
		return false;
	case TASK_DIAG_DUMP_DESCENDANTS:
		return is_descendant(watch, living, final);
	default:
		return true;
	}
}

static void give_finals_to_exits(struct taskdiag_watch *watch)
{
	for (size_t i = 0; i < watch->changes.count; i++) {
		struct change *change = &watch->changes.items[i];
		struct final *final;

		if (event_of(change) != TASKDIAG_EXITED)
			continue;
		final = final_of(watch, change->pid, change->start_time);
		if (!final || final->start_time != change->start_time)
			continue;
		change->reason = TASKDIAG_ENDED;
		change->record = final->record;
		final->record = NULL;
		final->place = INSIDE;
	}
}

static bool is_in_table(const struct taskdiag_watch *watch, const struct final *final)
{
	const struct entry *entry = taskdiag_find_entry(&watch->table, final->pid);

	return entry && entry->start_time == final->start_time;
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return compare(a->pid, b->pid) ?: compare(a->start_time, b->start_time) ?:
	       compare(b->reason, a->reason);
}

/*
 * Whether @final is of a task that the watch selects and the table lacks. A stranger's is freed.
 * One that is not among the first @early must wait: its parent or its zombie may yet be found.
 */
static bool judge(struct taskdiag_watch *watch, const struct living *living, struct final *final,
		  uint64_t early)
{
	if (!final->record || final->order >= early || is_in_table(watch, final))
		return false;
	final->place = fits_strategy(watch, living, final) ? INSIDE : OUTSIDE;
	if (final->place == INSIDE)
		return true;
	free(final->record);
	final->record = NULL;
	return false;
}

static void close_gaps(struct taskdiag_watch *watch)
{
	size_t held = 0;

	for (size_t i = 0; i < watch->finals.count; i++)
		if (watch->finals.items[i].record)
			watch->finals.items[held++] = watch->finals.items[i];
	watch->finals.count = held;
	watch->finals_sifted = held;
}

void taskdiag_watch_drop_strangers(struct taskdiag_watch *watch, const struct living *living,
				   uint64_t early)
{
	qsort(watch->finals.items, watch->finals.count, sizeof(struct final), compare_finals);
	for (size_t i = 0; i < watch->finals.count; i++)
		judge(watch, living, &watch->finals.items[i], early);
	close_gaps(watch);
}

void taskdiag_watch_add_finals(struct taskdiag_watch *watch, uint64_t early)
{
	struct final *finals = watch->finals.items;
	size_t sorted = watch->changes.count;

	if (!watch->finals.count)
		return;
	qsort(finals, watch->finals.count, sizeof(*finals), compare_finals);
	give_finals_to_exits(watch);

	for (struct final *final = finals; final < finals + watch->finals.count; final++) {
		if (!judge(watch, &watch->table, final, early))
			continue;
		watch->changes.items[watch->changes.count++] = (struct change){
			final->pid, TASKDIAG_ENDED, final->start_time, NULL, final->record,
		};
		final->record = NULL;
	}
	close_gaps(watch);
	if (watch->changes.count > sorted)
		qsort(watch->changes.items, watch->changes.count, sizeof(struct change),
		      compare_changes);
}
