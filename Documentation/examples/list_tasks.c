// SPDX-License-Identifier: GPL-2.0
/* cc list_tasks.c -o list_tasks $(pkg-config --cflags --libs libtaskdiag) */
#include <err.h>
#include <stdio.h>
#include <taskdiag.h>

int main(void)
{
	struct taskdiag *td = taskdiag_open(TASKDIAG_FILE, NULL);
	const struct taskdiag_task *task;
	struct taskdiag_request *req;
	int ret;

	if (!td)
		err(1, "%s", TASKDIAG_PATH);
	req = taskdiag_request_new(TASK_DIAG_DUMP_ALL, 0, TASK_DIAG_BIT(TASK_DIAG_BASE));
	if (!req || taskdiag_start(td, req))
		errx(1, "%s", req ? taskdiag_error(td) : "out of memory");

	while ((ret = taskdiag_next(td, &task)) > 0) {
		if (!task->base)	/* task->status says why */
			continue;
		printf("%u %u %c ", task->pid, task->base->ppid, task->base->state);
		/* A task chooses its own name: keep escapes from the terminal. */
		for (const char *c = task->base->comm; *c; c++)
			putchar(*c >= ' ' && *c <= '~' ? *c : '?');
		putchar('\n');
	}
	if (ret < 0)
		errx(1, "%s", taskdiag_error(td));
	taskdiag_request_free(req);
	taskdiag_close(td);
	return 0;
}
