// SPDX-License-Identifier: GPL-2.0
/* Threads at the bottom of a deep tree of cgroups. The tree stays until the guest ends. */
#include <errno.h>
#include <sys/stat.h>

#include "../../lib/tasks.h"
#include "lateness.h"

#define TOP	CGROUP_ROOT "/task-diag-lateness"
#define DEPTH	(PATH_MAX / 2)

static void enter_directory(const char *path)
{
	MUST((!mkdir(path, 0755) || errno == EEXIST) && !chdir(path));
}

static void join_with_threads(void *unused)
{
	MUST(!write_file("cgroup.procs", "0"));
	for (int i = 0; i < BATCH; i++)
		add_sleeping_thread();
}

void set_up_cgroup(void)
{
	enter_directory(TOP);
	for (int i = 0; i < DEPTH; i++)
		enter_directory("a");
	subject = spawn(join_with_threads, NULL);
}

void provoke_cgroup_filter(void)
{
	struct stat top;

	MUST(!stat(TOP, &top));
	mnl_attr_put_u64(begin_request(TASK_DIAG_DUMP_ALL_THREAD, GROUP(BASE)),
			 TASK_DIAG_REQ_CGROUP, top.st_ino);
	finish_request();
}

void read_cgroup_members(void)
{
	MUST(*contents("cgroup.threads"));
}

void provoke_cgroup_path(void)
{
	begin_request(TASK_DIAG_DUMP_ONE, GROUP(CGROUP_PATH));
	finish_request();
}
