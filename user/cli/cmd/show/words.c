// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <sys/resource.h>

#include "cli/output/out.h"
#include "page.h"
#include "schema/schema.h"

const char *state_name(char letter)
{
	switch (letter) {
	case 'R':
		return "running, or waiting for a CPU";
	case 'S':
		return "sleeping";
	case 'D':
		return "sleeping uninterruptibly";
	case 'T':
		return "stopped by a signal";
	case 't':
		return "stopped by its tracer";
	case 'Z':
		return "exited, and not yet waited for";
	case 'P':
		return "parked";
	case 'I':
		return "idle";
	default:
		return "dead";
	}
}

const char *limit_name(unsigned int resource)
{
	static const char * const names[TASK_DIAG_NR_LIMITS] = {
		[RLIMIT_CPU] = "cpu",			[RLIMIT_FSIZE] = "fsize",
		[RLIMIT_DATA] = "data",			[RLIMIT_STACK] = "stack",
		[RLIMIT_CORE] = "core",			[RLIMIT_RSS] = "rss",
		[RLIMIT_NPROC] = "nproc",		[RLIMIT_NOFILE] = "nofile",
		[RLIMIT_MEMLOCK] = "memlock",		[RLIMIT_AS] = "as",
		[RLIMIT_LOCKS] = "locks",		[RLIMIT_SIGPENDING] = "sigpending",
		[RLIMIT_MSGQUEUE] = "msgqueue",		[RLIMIT_NICE] = "nice",
		[RLIMIT_RTPRIO] = "rtprio",		[RLIMIT_RTTIME] = "rttime",
	};

	return names[resource];
}

void put_policy(unsigned int policy)
{
	static const char * const names[] = {
		"SCHED_OTHER", "SCHED_FIFO", "SCHED_RR", "SCHED_BATCH", NULL, "SCHED_IDLE",
		"SCHED_DEADLINE", "SCHED_EXT",
	};

	put_name(names, ARRAY_SIZE(names), policy);
}

void put_namespace(unsigned int kind)
{
	put_name(taskdiag_schema_ns_kinds, TASK_DIAG_NS_KIND_MAX + 1, kind);
}

void put_capability(unsigned int bit)
{
	static const char * const names[] = {
		"chown", "dac_override", "dac_read_search", "fowner", "fsetid", "kill", "setgid",
		"setuid", "setpcap", "linux_immutable", "net_bind_service", "net_broadcast",
		"net_admin", "net_raw", "ipc_lock", "ipc_owner", "sys_module", "sys_rawio",
		"sys_chroot", "sys_ptrace", "sys_pacct", "sys_admin", "sys_boot", "sys_nice",
		"sys_resource", "sys_time", "sys_tty_config", "mknod", "lease", "audit_write",
		"audit_control", "setfcap", "mac_override", "mac_admin", "syslog", "wake_alarm",
		"block_suspend", "audit_read", "perfmon", "bpf", "checkpoint_restore",
	};

	put_name(names, ARRAY_SIZE(names), bit);
}

void put_signal_bit(unsigned int bit)
{
	put_signal(bit + 1);
}

void put_auxv_type(unsigned int type)
{
	static const char * const names[] = {
		[AT_EXECFD] = "execfd",		[AT_PHDR] = "phdr",	[AT_PHENT] = "phent",
		[AT_PHNUM] = "phnum",		[AT_PAGESZ] = "pagesz",	[AT_BASE] = "base",
		[AT_FLAGS] = "flags",		[AT_ENTRY] = "entry",	[AT_UID] = "uid",
		[AT_EUID] = "euid",		[AT_GID] = "gid",	[AT_EGID] = "egid",
		[AT_PLATFORM] = "platform",	[AT_HWCAP] = "hwcap",	[AT_CLKTCK] = "clktck",
		[AT_SECURE] = "secure",		[AT_RANDOM] = "random",	[AT_HWCAP2] = "hwcap2",
		[AT_EXECFN] = "execfn",		[AT_SYSINFO] = "sysinfo",
		[AT_SYSINFO_EHDR] = "vdso",	[AT_MINSIGSTKSZ] = "minsigstksz",
	};

	put_name(names, ARRAY_SIZE(names), type);
}
