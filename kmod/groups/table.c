// SPDX-License-Identifier: GPL-2.0
#include "groups.h"

#define GATED_MM	(TD_SLEEPS | TD_PTRACE | TD_MM)
#define GATED_TASK	(TD_SLEEPS | TD_PTRACE | TD_IN_GATE)
#define GATED		(TD_SLEEPS | TD_PTRACE)

const struct td_group td_groups[TD_NR_GROUPS] = {
	[TASK_DIAG_BASE]	= { td_fill_base, 0, TD_FILE(STAT) | TD_FILE(STATUS) },
	[TASK_DIAG_CRED]	= { td_fill_cred, 0, TD_FILE(STATUS) },
	[TASK_DIAG_STAT]	= { td_fill_stat, 0, TD_FILE(STAT) | TD_FILE(STATUS) },
	[TASK_DIAG_VMA]		= { td_fill_vma, GATED_MM, TD_FILE(MAPS) | TD_FILE(SMAPS) },
	/* It travels inside TASK_DIAG_VMA, and shares its fate. */
	[TASK_DIAG_VMA_STAT]	= { NULL, GATED_MM, TD_FILE(SMAPS) },
	[TASK_DIAG_MEM]		= { td_fill_mem, TD_MM, TD_FILE(STATUS) | TD_FILE(STATM) },
	[TASK_DIAG_CMDLINE]	= { td_fill_cmdline, TD_SLEEPS | TD_MM, TD_FILE(CMDLINE),
				    td_fill_kthread_name },
	[TASK_DIAG_SCHED]	= { td_fill_sched, 0,
				    TD_FILE(STAT) | TD_FILE(SCHED) | TD_FILE(SCHEDSTAT) },
	[TASK_DIAG_TTY]		= { td_fill_tty, 0, TD_FILE(STAT) },
	[TASK_DIAG_AFFINITY]	= { td_fill_affinity, 0, TD_FILE(STATUS) },
	[TASK_DIAG_GROUPS]	= { td_fill_gids, TD_SLEEPS, TD_FILE(STATUS) },
	[TASK_DIAG_SIGNAL]	= { td_fill_signal, 0, TD_FILE(STATUS) },
	[TASK_DIAG_NSPID]	= { td_fill_nspid, 0, TD_FILE(STATUS) },
	[TASK_DIAG_CGROUP]	= { td_fill_cgroup, 0, TD_FILE(CGROUP) },
	[TASK_DIAG_CGROUP_PATH]	= { td_fill_cgroup_path, TD_SLEEPS, TD_FILE(CGROUP) },
	[TASK_DIAG_SECCOMP]	= { td_fill_seccomp, 0, TD_FILE(STATUS) },
	[TASK_DIAG_LIMITS]	= { td_fill_limits, 0, TD_FILE(LIMITS) },
	[TASK_DIAG_OOM]		= { td_fill_oom, 0, TD_FILE(OOM_SCORE_ADJ) },
	[TASK_DIAG_UMASK]	= { td_fill_umask, 0, TD_FILE(STATUS) },
	[TASK_DIAG_DELAY]	= { td_fill_delay, 0, TD_FILE(STAT) },
	[TASK_DIAG_WCHAN]	= { td_fill_wchan, TD_CAN_UNWIND ? GATED_TASK : GATED,
				    TD_FILE(WCHAN) },
	[TASK_DIAG_NS]		= { td_fill_ns, GATED_TASK, TD_FILE(NS) },
	[TASK_DIAG_EXE]		= { td_fill_exe, GATED_MM, TD_FILE(EXE) },
	[TASK_DIAG_FS]		= { td_fill_fs, GATED_TASK, TD_FILE(CWD) | TD_FILE(ROOT) },
	[TASK_DIAG_LAYOUT]	= { td_fill_layout, GATED_MM, TD_FILE(STAT) },
	[TASK_DIAG_EXIT]	= { td_fill_exit, GATED_TASK, TD_FILE(STAT) },
	[TASK_DIAG_MEM_STAT]	= { td_fill_mem_stat, GATED_MM, TD_FILE(SMAPS_ROLLUP) },
	[TASK_DIAG_IO]		= { td_fill_io, GATED_TASK | TD_OWNER, TD_FILE(IO) },
	[TASK_DIAG_SYSCALL]	= { td_fill_syscall, GATED | TD_OWNER, TD_FILE(SYSCALL) },
};

u64 td_groups_needing(unsigned int needs)
{
	unsigned int group;
	u64 groups = 0;

	for (group = 0; group < TD_NR_GROUPS; group++)
		if (td_groups[group].needs & needs)
			groups |= BIT_ULL(group);
	return groups;
}
