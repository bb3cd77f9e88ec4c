// SPDX-License-Identifier: GPL-2.0
/*
 * Which tasks ps shows. Its selectors add up, while the kernel's filters narrow
 * down, so one request serves for one selector only. Otherwise a cheap dump
 * picks the pids, and the columns' groups are asked of those alone.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "cli/core/cli.h"
#include "cli/core/ids.h"
#include "cli/core/names.h"
#include "table.h"

#define COMM_MAX	(TASK_DIAG_COMM_LEN - 1)

static struct id_list lists[NR_SELECTORS];
static const char **names;
static size_t nr_names;

static const struct scan *scan;
static unsigned int own_tty;
static uid_t own_uid;
static size_t visited;

void select_id(enum selector selector, uint32_t id)
{
	ids_add(&lists[selector], id);
}

void select_name(const char *name)
{
	names = xreallocarray(names, nr_names + 1, sizeof(*names));
	names[nr_names++] = name;
}

static unsigned int count_selectors(void)
{
	unsigned int count = nr_names > 0;

	for (int i = 0; i < NR_SELECTORS; i++)
		count += lists[i].count > 0;
	return count;
}

bool has_selectors(void)
{
	return count_selectors();
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char * const *)a, *(const char * const *)b);
}

/* A name that the kernel may have cut matches any that it is the start of. */
static int match_name(const void *key, const void *entry)
{
	const struct taskdiag_bytes *name = key;
	const char *wanted = *(const char * const *)entry;
	int order = strncmp(name->data, wanted, name->len);

	return order || name->len == COMM_MAX || !wanted[name->len] ? order : -1;
}

static bool is_named(const struct taskdiag_task *task)
{
	struct taskdiag_bytes name = task_name(task);

	return bsearch(&name, names, nr_names, sizeof(*names), match_name);
}

static bool is_in_scope(const struct taskdiag_task *task)
{
	bool own = task->cred && task->cred->euid == own_uid;
	dev_t tty;

	if (!task->tty)
		return false;
	tty = makedev(task->tty->dev_major, task->tty->dev_minor);
	switch (scan->scope) {
	case SCOPE_OWN_HERE:
		return own && tty == own_tty;
	case SCOPE_OWN_ON_TTY:
		return own && tty;
	case SCOPE_ON_TTY:
		return tty;
	case SCOPE_ON_TTY_NO_LEADERS:
		return tty && task->base->sid != task->tgid;
	default:
		return false;
	}
}

static inline bool is_selected(const struct taskdiag_task *task)
{
	/* hidepid=1 shows a pid and nothing more. procps skips it too. */
	if (!task->base)
		return false;
	return scan->scope == SCOPE_ALL || is_in_scope(task) ||
	       ids_have(&lists[BY_PID], task->tgid) ||
	       ids_have(&lists[BY_PPID], task->base->ppid) ||
	       ids_have(&lists[BY_SID], task->base->sid) ||
	       (task->cred && (ids_have(&lists[BY_EUID], task->cred->euid) ||
			       ids_have(&lists[BY_RUID], task->cred->uid))) ||
	       (nr_names && is_named(task));
}

static uint64_t selector_groups(void)
{
	uint64_t groups = GROUP(BASE);

	if (scan->scope == SCOPE_ALL)
		return groups;
	if (scan->scope != SCOPE_NONE)
		groups |= GROUP(TTY) | GROUP(CRED);
	if (lists[BY_EUID].count || lists[BY_RUID].count)
		groups |= GROUP(CRED);
	return groups;
}

static bool is_sole_selector(size_t count)
{
	return count && scan->scope == SCOPE_NONE && count_selectors() == 1;
}

static bool filter_ids(struct taskdiag_request *req, enum task_diag_req_attr attr,
		       enum selector selector)
{
	const struct id_list *list = &lists[selector];

	/* A list that is too long for the kernel is matched here instead. */
	return is_sole_selector(list->count) &&
	       !taskdiag_request_set_ids(req, attr, list->ids, list->count);
}

static bool filter_names(struct taskdiag_request *req)
{
	/* The kernel matches a worker's name without the queue that ps shows in it. */
	for (size_t i = 0; i < nr_names; i++)
		if (!strncmp(names[i], "kworker/", strlen("kworker/")))
			return false;
	return is_sole_selector(nr_names) && !taskdiag_request_set_comms(req, names, nr_names);
}

/* These two return whether they have left the selection to the kernel. */
static bool filter_processes(struct taskdiag_request *req)
{
	return filter_ids(req, TASK_DIAG_REQ_PIDS, BY_PID) ||
	       filter_ids(req, TASK_DIAG_REQ_PPIDS, BY_PPID) ||
	       filter_ids(req, TASK_DIAG_REQ_SIDS, BY_SID);
}

/* The threads of one process can differ in user and name. */
static bool filter_threads(struct taskdiag_request *req)
{
	return filter_ids(req, TASK_DIAG_REQ_UIDS, BY_EUID) || filter_names(req);
}

static struct taskdiag_request *new_request(enum task_diag_strategy strategy, uint32_t pid)
{
	struct taskdiag_request *req = query_new(strategy, pid, scan->groups | selector_groups());
	uint32_t flags = strategy == TASK_DIAG_DUMP_THREAD ? TASK_DIAG_F_MM_PER_THREAD : 0;

	taskdiag_request_set(req, TASK_DIAG_REQ_FLAGS, scan->flags | flags);
	return req;
}

static void visit_reply(struct taskdiag *td, uint32_t skipped_pid)
{
	const struct taskdiag_task *task;

	while ((task = query_next(td))) {
		if (task->pid != skipped_pid && is_selected(task)) {
			visited++;
			scan->visit(task);
		}
	}
}

static void visit_other_threads(struct taskdiag *td, uint32_t pid)
{
	struct taskdiag_request *req = new_request(TASK_DIAG_DUMP_THREAD, pid);

	filter_threads(req);
	if (start_unless_gone(td, req))
		visit_reply(td, pid);
	taskdiag_request_free(req);
}

static void visit_batch(struct taskdiag *td, struct id_list *batch)
{
	struct taskdiag_request *req;

	if (!batch->count)
		return;
	req = new_request(TASK_DIAG_DUMP_ALL, 0);
	ids_start_dump(td, req, batch);
	visit_reply(td, 0);
	taskdiag_request_free(req);
	batch->count = 0;
}

/*
 * A dump of all threads comes in order of thread id, which mixes processes. So
 * threads are found through their processes too. As in procps, the leader's row
 * is that of its process, with the totals.
 */
static void scan_in_two_steps(struct taskdiag *td)
{
	uint64_t groups = selector_groups() | (scan->threads ? GROUP(STAT) : 0);
	struct taskdiag_request *req = query_new(TASK_DIAG_DUMP_ALL, 0, groups);
	struct taskdiag *picker = query_open(TASKDIAG_FILE, NULL);
	const struct taskdiag_task *task;
	struct id_list batch = {};

	filter_processes(req);
	query_start(picker, req);
	while ((task = query_next(picker))) {
		bool more_threads = scan->threads && task->stat && task->stat->threads > 1;

		if (is_selected(task))
			ids_add(&batch, task->pid);
		if (more_threads || batch.count == TASK_DIAG_IDS_MAX)
			visit_batch(td, &batch);
		if (more_threads)
			visit_other_threads(td, task->pid);
	}
	visit_batch(td, &batch);
	free(batch.ids);
	taskdiag_request_free(req);
	taskdiag_close(picker);
}

static void find_own_tty(void)
{
	int fd = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0) {
		ioctl(fd, TIOCGDEV, &own_tty);
		close(fd);
	}
}

size_t scan_tasks(struct taskdiag *td, const struct scan *wanted)
{
	struct taskdiag_request *req;

	scan = wanted;
	own_uid = geteuid();
	if (scan->scope == SCOPE_OWN_HERE)
		find_own_tty();
	for (int i = 0; i < NR_SELECTORS; i++)
		ids_sort(&lists[i]);
	if (nr_names)
		qsort(names, nr_names, sizeof(*names), compare_names);

	req = new_request(TASK_DIAG_DUMP_ALL, 0);
	if (!scan->threads &&
	    (scan->scope == SCOPE_ALL || filter_processes(req) || filter_threads(req))) {
		query_start(td, req);
		visit_reply(td, 0);
	} else {
		scan_in_two_steps(td);
	}
	taskdiag_request_free(req);
	return visited;
}
