// SPDX-License-Identifier: GPL-2.0
/* The contenders that read task_diag, through the library's public calls. */
#include <limits.h>
#include <sys/sysmacros.h>

#include "bench.h"

#define DELETED		" (deleted)"

typedef void consume_fn(struct tally *tally, const struct taskdiag_task *task);

/* Frees @req. Inlined, so that no task costs an indirect call. */
static __always_inline uint64_t dump(struct entry *entry, struct taskdiag_request *req,
				     struct tally *tally, consume_fn *consume)
{
	struct taskdiag *td = entry->td;
	uint64_t before = taskdiag_syscalls(td);
	const struct taskdiag_task *task;

	query_start(td, req);
	while ((task = query_next(td))) {
		tally_task(tally, task->tgid, task->pid);
		consume(tally, task);
	}
	taskdiag_request_free(req);
	return taskdiag_syscalls(td) - before;
}

static struct taskdiag_request *all_processes(const struct entry *entry)
{
	return query_new(TASK_DIAG_DUMP_ALL, 0, entry->contender.groups);
}

static void consume_nothing(struct tally *tally, const struct taskdiag_task *task)
{
}

static inline void consume_ids(struct tally *tally, const struct taskdiag_task *task)
{
	const struct task_diag_base *base = task->base;

	if (!base)
		return;
	tally_add(tally, FIELD_PPID, base->ppid);
	tally_add(tally, FIELD_PGID, base->pgid);
	tally_add(tally, FIELD_SID, base->sid);
	tally_comm(tally, base->comm);
}

static void consume_usage(struct tally *tally, const struct taskdiag_task *task)
{
	consume_ids(tally, task);
	if (!task->base || !task->stat || !task->sched)
		return;
	tally_add(tally, FIELD_STATE, task->base->state);
	tally_add(tally, FIELD_START_TIME, to_ticks(task->base->start_time));
	tally_add(tally, FIELD_MINOR_FAULTS, task->stat->minor_faults);
	tally_add(tally, FIELD_MAJOR_FAULTS, task->stat->major_faults);
	tally_add(tally, FIELD_UTIME, to_ticks(task->stat->utime));
	tally_add(tally, FIELD_STIME, to_ticks(task->stat->stime));
	tally_add(tally, FIELD_THREADS, task->stat->threads);
	tally_add(tally, FIELD_PRIORITY, task->sched->priority);
	tally_add(tally, FIELD_NICE, task->sched->nice);
	tally_add(tally, FIELD_CPU, task->sched->cpu);
	if (task->mem) {
		tally_add(tally, FIELD_SIZE, task->mem->size);
		tally_add(tally, FIELD_RSS, task->mem->rss);
	}
}

static void consume_stat(struct tally *tally, const struct taskdiag_task *task)
{
	consume_usage(tally, task);
	if (task->tty)
		tally_add(tally, FIELD_TTY,
			  makedev(task->tty->dev_major, task->tty->dev_minor) + task->tty->pgid);
}

static void consume_sample(struct tally *tally, const struct taskdiag_task *task)
{
	consume_usage(tally, task);
	if (task->stat)
		tally_add(tally, FIELD_SWITCHES, task->stat->voluntary_switches);
	if (task->mem)
		tally_add(tally, FIELD_SWAP, task->mem->swap);
	if (task->sched && task->sched_wait) {
		tally_add(tally, FIELD_RUNTIME, task->sched->runtime);
		tally_add(tally, FIELD_WAIT_TIME, task->sched_wait->wait_time);
	}
	tally_add(tally, FIELD_CMDLINE, hash_bytes(task->cmdline.data, task->cmdline.len));
}

/* As maps would print it. Only files count, since BPF has no names such as "[heap]". */
static inline uint64_t hash_path(const struct taskdiag_vma *vma)
{
	static char path[PATH_MAX + sizeof(DELETED)];
	char *end;

	if (!vma->info->inode)
		return 0;
	if (likely(!(vma->info->path_flags & TASK_DIAG_PATH_DELETED)))
		return hash_bytes(vma->name.data, vma->name.len);
	end = stpcpy(mempcpy(path, vma->name.data, MIN(vma->name.len, PATH_MAX)), DELETED);
	return hash_bytes(path, end - path);
}

static void consume_mappings(struct tally *tally, const struct taskdiag_task *task)
{
	const struct taskdiag_vma *vma;

	while (taskdiag_next_vma(task, &vma) > 0) {
		const struct task_diag_smaps *stat = vma->stat;

		tally_mapping(tally, vma->info, hash_path(vma));
		tally_add(tally, FIELD_VM_FLAGS, vma->info->vm_flags);
		if (!stat)
			continue;
		tally_add(tally, FIELD_RSS, stat->rss);
		tally_add(tally, FIELD_PSS, stat->pss);
		tally_add(tally, FIELD_DIRTY, stat->shared_dirty + stat->private_dirty);
		tally_add(tally, FIELD_ANONYMOUS, stat->anonymous);
		tally_add(tally, FIELD_SWAP, stat->swap);
	}
}

static void consume_thread(struct tally *tally, const struct taskdiag_task *task)
{
	if (task->base) {
		tally_add(tally, FIELD_PPID, task->base->ppid);
		tally_comm(tally, task->base->comm);
	}
	if (task->nr_vmas)
		consume_mappings(tally, task);
}

uint64_t diag_pids(struct entry *entry, struct tally *tally)
{
	return dump(entry, all_processes(entry), tally, consume_nothing);
}

uint64_t diag_ids(struct entry *entry, struct tally *tally)
{
	return dump(entry, all_processes(entry), tally, consume_ids);
}

uint64_t diag_stat(struct entry *entry, struct tally *tally)
{
	return dump(entry, all_processes(entry), tally, consume_stat);
}

uint64_t diag_monitor(struct entry *entry, struct tally *tally)
{
	return dump(entry, all_processes(entry), tally, consume_sample);
}

uint64_t diag_maps(struct entry *entry, struct tally *tally)
{
	return dump(entry, all_processes(entry), tally, consume_mappings);
}

uint64_t diag_stopped(struct entry *entry, struct tally *tally)
{
	struct taskdiag_request *req = all_processes(entry);

	if (taskdiag_request_set_states(req, "T"))
		fail("cannot build the request: %m");
	return dump(entry, req, tally, consume_ids);
}

uint64_t diag_perf(struct entry *entry, struct tally *tally)
{
	struct taskdiag_request *req;

	req = query_new(TASK_DIAG_DUMP_ALL_THREAD, 0, entry->contender.groups);
	if (taskdiag_request_set(req, TASK_DIAG_REQ_VMA_SET, TASK_DIAG_VM_EXEC))
		fail("cannot build the request: %m");
	return dump(entry, req, tally, consume_thread);
}
