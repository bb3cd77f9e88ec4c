// SPDX-License-Identifier: GPL-2.0
#include "private.h"

static const char * const groups[] = {
	[TASK_DIAG_BASE] = "base",
	[TASK_DIAG_CRED] = "cred",
	[TASK_DIAG_STAT] = "stat",
	[TASK_DIAG_VMA] = "vma",
	[TASK_DIAG_VMA_STAT] = "vma_stat",
	[TASK_DIAG_MEM] = "mem",
	[TASK_DIAG_CMDLINE] = "cmdline",
	[TASK_DIAG_SCHED] = "sched",
	[TASK_DIAG_TTY] = "tty",
	[TASK_DIAG_AFFINITY] = "affinity",
	[TASK_DIAG_GROUPS] = "groups",
	[TASK_DIAG_SIGNAL] = "signal",
	[TASK_DIAG_NSPID] = "nspid",
	[TASK_DIAG_CGROUP] = "cgroup",
	[TASK_DIAG_CGROUP_PATH] = "cgroup_path",
	[TASK_DIAG_SECCOMP] = "seccomp",
	[TASK_DIAG_LIMITS] = "limits",
	[TASK_DIAG_OOM] = "oom",
	[TASK_DIAG_UMASK] = "umask",
	[TASK_DIAG_DELAY] = "delay",
	[TASK_DIAG_WCHAN] = "wchan",
	[TASK_DIAG_NS] = "ns",
	[TASK_DIAG_EXE] = "exe",
	[TASK_DIAG_FS] = "fs",
	[TASK_DIAG_LAYOUT] = "layout",
	[TASK_DIAG_EXIT] = "exit",
	[TASK_DIAG_MEM_STAT] = "mem_stat",
	[TASK_DIAG_IO] = "io",
	[TASK_DIAG_SYSCALL] = "syscall",
};

static const char * const strategies[] = {
	[TASK_DIAG_DUMP_ALL] = "all",
	[TASK_DIAG_DUMP_ALL_THREAD] = "all_thread",
	[TASK_DIAG_DUMP_CHILDREN] = "children",
	[TASK_DIAG_DUMP_THREAD] = "thread",
	[TASK_DIAG_DUMP_ONE] = "one",
	[TASK_DIAG_DUMP_DESCENDANTS] = "descendants",
};

const char *taskdiag_group_name(unsigned int group)
{
	return group < ARRAY_SIZE(groups) ? groups[group] : NULL;
}

const char *taskdiag_strategy_name(unsigned int strategy)
{
	return strategy < ARRAY_SIZE(strategies) ? strategies[strategy] : NULL;
}
