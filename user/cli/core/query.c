// SPDX-License-Identifier: GPL-2.0
/* The library's calls, with their failures turned into messages. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "missing.h"

struct taskdiag *query_open(enum taskdiag_transport transport, const char *path)
{
	struct taskdiag *td = taskdiag_open(transport, path);
	int err = errno;

	if (td)
		return td;
	if (err == ENODEV && path)
		usage_error("%s is not the %s file of a procfs mount", path, TASK_DIAG_PROC_NAME);
	if (err == ENOENT && access("/sys/module/task_diag", F_OK))
		fail("the task_diag module is not loaded; as root, run %s",
		     "'modprobe task_diag' or 'insmod task_diag.ko'");
	fail("cannot open %s: %s", path ?: TASKDIAG_PATH, strerror(err));
}

struct taskdiag_request *query_new(enum task_diag_strategy strategy, uint32_t pid,
				   uint64_t groups)
{
	struct taskdiag_request *req = taskdiag_request_new(strategy, pid, groups);

	if (!req)
		fail("out of memory");
	return req;
}

void query_start(struct taskdiag *td, const struct taskdiag_request *req)
{
	if (taskdiag_start(td, req))
		fail("%s", taskdiag_error(td));
}

bool start_unless_gone(struct taskdiag *td, const struct taskdiag_request *req)
{
	if (!taskdiag_start(td, req))
		return true;
	/* hidepid=1 gives EPERM for a process that has just become another user's. */
	if (errno != ESRCH && errno != EPERM)
		fail("%s", taskdiag_error(td));
	return false;
}

const struct taskdiag_task *query_next_part(struct taskdiag *td)
{
	const struct taskdiag_task *part;
	int ret = taskdiag_next_part(td, &part);

	if (ret < 0)
		fail("%s", taskdiag_error(td));
	return ret ? part : NULL;
}

const struct taskdiag_vma *query_next_vma(const struct taskdiag_task *task)
{
	const struct taskdiag_vma *vma;
	int ret = taskdiag_next_vma(task, &vma);

	if (ret < 0)
		fail("a mapping of task %u: %s", task->pid, strerror(errno));
	return ret ? vma : NULL;
}

const char *query_status(const struct taskdiag_task *task, unsigned int group)
{
	const struct task_diag_status *status = task->status;
	uint64_t bit = TASK_DIAG_BIT(group);

	if (!((status->denied | status->busy | status->absent | status->cut) & bit))
		return NULL;
	return lack_name(lack_of(task, bit));
}
