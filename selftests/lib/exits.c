// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "exits.h"
#include "sandbox.h"

struct finals read_finals(struct taskdiag *td, const struct taskdiag_request *req)
{
	const struct taskdiag_task *task;
	struct finals finals = {};
	int ret = taskdiag_start_exits(td, req) ?: 1;

	while (ret > 0 && (ret = taskdiag_next(td, &task)) > 0) {
		finals.all = reallocarray(finals.all, finals.count + 1, sizeof(*finals.all));
		MUST(finals.all);
		finals.all[finals.count++] = taskdiag_task_dup(task);
	}
	finals.error = ret ? errno : 0;
	return finals;
}

struct finals finals_of(struct taskdiag *td, enum task_diag_strategy strategy, uint64_t groups)
{
	return read_finals(td, taskdiag_request_new(strategy, 0, groups));
}

const char *need_exits(void)
{
	int error = finals_of(handle(), TASK_DIAG_DUMP_ALL, 0).error;

	if (error == EOPNOTSUPP && !exists("/sys/kernel/tracing"))
		return "the kernel has no tracepoints";
	if (error == EACCES && *contents(STRICT_PARAMETER) == '1')
		return "the module is strict";
	errno = error;
	MUST(!error);
	return NULL;
}

pid_t live_and_exit(void (*life)(void *arg), void *arg)
{
	pid_t pid = fork();
	int status;

	MUST(pid >= 0);
	if (!pid) {
		if (life)
			life(arg);
		_exit(EXIT_SUCCESS);
	}
	MUST(waitpid(pid, &status, 0) == pid && !status);
	return pid;
}

const struct taskdiag_task *final_of(struct finals finals, pid_t pid)
{
	const struct taskdiag_task *found = NULL;

	for (size_t i = 0; i < finals.count; i++) {
		if (finals.all[i]->pid != (uint32_t)pid)
			continue;
		if (found)
			return NULL;
		found = finals.all[i];
	}
	return found;
}

uint64_t time_in_usage(const struct rusage *usage)
{
	return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * NSEC_PER_SEC +
	       (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000;
}

uint64_t time_in_record(const struct taskdiag_task *task)
{
	return task->stat->utime + task->stat->stime;
}

void spin_for(uint64_t nanoseconds)
{
	uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start < nanoseconds)
		;
}
