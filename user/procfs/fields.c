// SPDX-License-Identifier: GPL-2.0
#include "fields.h"

const char *const vm_flag_names[] = {
	"rd", "wr", "ex", "sh", "mr", "mw", "me", "ms", "gd", "um", "pf", "gu", "uw", "lo",
	"io", "sr", "rr", "dc", "de", "lf", "ac", "nr", "ht", "sf", "ar", "wf", "dd", "sd",
	"mm", "hg", "nh", "mg", "mt", "ss", "dp", "ui", "sl", "ur", NULL
};

const char *const path_flag_names[] = { "deleted", "too_long", "file", NULL };

static const char *const base_flag_names[] = { "kthread", NULL };
static const char *const smaps_flag_names[] = { "shmem_swapped", NULL };
const char *const ns_kind_names[] = {
	"cgroup", "ipc", "mnt", "net", "pid", "pid_for_children", "time", "time_for_children",
	"user", "uts", NULL
};

#define FIELD(type, member, ...)						\
	{ .name = #member, .offset = offsetof(struct task_diag_##type, member),	\
	  .size = sizeof(((struct task_diag_##type *)0)->member), __VA_ARGS__ }

/* Numbered from 1, as in proc(5). The reader skips the pid and the name. */
#define STAT(number)		.source = SOURCE_STAT, .column = (number) - 3
#define COLUMN(file, index)	.source = SOURCE_##file, .column = (index)
#define LINE(file, start)	.source = SOURCE_##file, .key = (start)
#define STATUS(start, index)	LINE(STATUS, start), .column = (index)

#define SIGNED		.format = FORMAT_SIGNED
#define ADDRESS		.format = FORMAT_HEX
#define MASK		.format = FORMAT_HEX, .unit = UNIT_HEX
#define FLAGS(list)	.format = FORMAT_FLAGS, .names = (list)
#define KB		.unit = UNIT_KB
#define COUNTER		.motion = MOVES_UP
#define TIME_SPENT	.unit = UNIT_TICKS, COUNTER

static const struct field base_fields[] = {
	FIELD(base, start_time, STAT(22), .unit = UNIT_TICKS),
	FIELD(base, ppid, STAT(4)),
	FIELD(base, tracer, STATUS("TracerPid", 0)),
	FIELD(base, pgid, STAT(5)),
	FIELD(base, sid, STAT(6)),
	FIELD(base, comm, .format = FORMAT_TEXT),
	FIELD(base, state, .format = FORMAT_TEXT),
	FIELD(base, flags, FLAGS(base_flag_names)),
	{}
};

static const struct field cred_fields[] = {
	FIELD(cred, uid, STATUS("Uid", 0)),
	FIELD(cred, euid, STATUS("Uid", 1)),
	FIELD(cred, suid, STATUS("Uid", 2)),
	FIELD(cred, fsuid, STATUS("Uid", 3)),
	FIELD(cred, gid, STATUS("Gid", 0)),
	FIELD(cred, egid, STATUS("Gid", 1)),
	FIELD(cred, sgid, STATUS("Gid", 2)),
	FIELD(cred, fsgid, STATUS("Gid", 3)),
	FIELD(cred, cap_inheritable, STATUS("CapInh", 0), MASK),
	FIELD(cred, cap_permitted, STATUS("CapPrm", 0), MASK),
	FIELD(cred, cap_effective, STATUS("CapEff", 0), MASK),
	FIELD(cred, cap_bounding, STATUS("CapBnd", 0), MASK),
	FIELD(cred, cap_ambient, STATUS("CapAmb", 0), MASK),
	{}
};

static const struct field stat_fields[] = {
	FIELD(stat, utime, STAT(14), TIME_SPENT),
	FIELD(stat, stime, STAT(15), TIME_SPENT),
	FIELD(stat, guest_time, STAT(43), TIME_SPENT),
	FIELD(stat, minor_faults, STAT(10), COUNTER),
	FIELD(stat, major_faults, STAT(12), COUNTER),
	FIELD(stat, voluntary_switches, STATUS("voluntary_ctxt_switches", 0),
	      .motion = MOVES_UP_LIVE_SUM),
	FIELD(stat, involuntary_switches, STATUS("nonvoluntary_ctxt_switches", 0),
	      .motion = MOVES_UP_LIVE_SUM),
	FIELD(stat, children_utime, STAT(16), TIME_SPENT),
	FIELD(stat, children_stime, STAT(17), TIME_SPENT),
	FIELD(stat, children_guest_time, STAT(44), TIME_SPENT),
	FIELD(stat, children_minor_faults, STAT(11), COUNTER),
	FIELD(stat, children_major_faults, STAT(13), COUNTER),
	FIELD(stat, threads, STAT(20)),
	FIELD(stat, exit_signal, STAT(38), SIGNED),
	FIELD(stat, kernel_flags, STAT(9), .format = FORMAT_HEX),
	{}
};

static const struct field vma_fields[] = {
	FIELD(vma, start, ADDRESS),
	FIELD(vma, end, ADDRESS),
	FIELD(vma, vm_flags, FLAGS(vm_flag_names)),
	FIELD(vma, offset),
	FIELD(vma, inode),
	FIELD(vma, dev_major),
	FIELD(vma, dev_minor),
	FIELD(vma, path_flags, FLAGS(path_flag_names)),
	FIELD(vma, page_shift),
	{}
};

/* For a mapping, its entry in smaps takes the place of smaps_rollup. */
static const struct field smaps_fields[] = {
	FIELD(smaps, rss, LINE(ROLLUP, "Rss"), KB),
	FIELD(smaps, pss, LINE(ROLLUP, "Pss"), KB),
	FIELD(smaps, pss_dirty, LINE(ROLLUP, "Pss_Dirty"), KB),
	FIELD(smaps, pss_anon, LINE(ROLLUP, "Pss_Anon"), KB),
	FIELD(smaps, pss_file, LINE(ROLLUP, "Pss_File"), KB),
	FIELD(smaps, pss_shmem, LINE(ROLLUP, "Pss_Shmem"), KB),
	FIELD(smaps, shared_clean, LINE(ROLLUP, "Shared_Clean"), KB),
	FIELD(smaps, shared_dirty, LINE(ROLLUP, "Shared_Dirty"), KB),
	FIELD(smaps, private_clean, LINE(ROLLUP, "Private_Clean"), KB),
	FIELD(smaps, private_dirty, LINE(ROLLUP, "Private_Dirty"), KB),
	FIELD(smaps, referenced, LINE(ROLLUP, "Referenced"), KB),
	FIELD(smaps, anonymous, LINE(ROLLUP, "Anonymous"), KB),
	FIELD(smaps, lazy_free, LINE(ROLLUP, "LazyFree"), KB),
	FIELD(smaps, anon_huge_pages, LINE(ROLLUP, "AnonHugePages"), KB),
	FIELD(smaps, shmem_pmd_mapped, LINE(ROLLUP, "ShmemPmdMapped"), KB),
	FIELD(smaps, file_pmd_mapped, LINE(ROLLUP, "FilePmdMapped"), KB),
	FIELD(smaps, shared_hugetlb, LINE(ROLLUP, "Shared_Hugetlb"), KB),
	FIELD(smaps, private_hugetlb, LINE(ROLLUP, "Private_Hugetlb"), KB),
	FIELD(smaps, swap, LINE(ROLLUP, "Swap"), KB),
	FIELD(smaps, locked, LINE(ROLLUP, "Locked"), KB),
	FIELD(smaps, flags, FLAGS(smaps_flag_names)),
	{}
};

static const struct field mem_fields[] = {
	FIELD(mem, size_peak, STATUS("VmPeak", 0), KB),
	FIELD(mem, size, STATUS("VmSize", 0), KB),
	FIELD(mem, locked, STATUS("VmLck", 0), KB),
	FIELD(mem, pinned, STATUS("VmPin", 0), KB),
	FIELD(mem, rss_peak, STATUS("VmHWM", 0), KB),
	FIELD(mem, rss, STATUS("VmRSS", 0), KB),
	FIELD(mem, rss_anon, STATUS("RssAnon", 0), KB),
	FIELD(mem, rss_file, STATUS("RssFile", 0), KB),
	FIELD(mem, rss_shmem, STATUS("RssShmem", 0), KB),
	FIELD(mem, data, STATUS("VmData", 0), KB),
	FIELD(mem, stack, STATUS("VmStk", 0), KB),
	FIELD(mem, exe, STATUS("VmExe", 0), KB),
	FIELD(mem, lib, STATUS("VmLib", 0), KB),
	FIELD(mem, page_tables, STATUS("VmPTE", 0), KB),
	FIELD(mem, swap, STATUS("VmSwap", 0), KB),
	FIELD(mem, text, COLUMN(STATM, 3), .unit = UNIT_PAGES),
	{}
};

static const struct field sched_fields[] = {
	FIELD(sched, runtime, LINE(SCHED, "se.sum_exec_runtime"), .unit = UNIT_MILLISECONDS,
	      COUNTER),
	FIELD(sched, vruntime, LINE(SCHED, "se.vruntime"), .unit = UNIT_MILLISECONDS, SIGNED),
	FIELD(sched, migrations, LINE(SCHED, "se.nr_migrations"), COUNTER),
	FIELD(sched, policy, STAT(41)),
	FIELD(sched, priority, STAT(18), SIGNED),
	FIELD(sched, nice, STAT(19), SIGNED),
	FIELD(sched, rt_priority, STAT(40)),
	FIELD(sched, weight, LINE(SCHED, "se.load.weight"), .unit = UNIT_LOAD),
	FIELD(sched, cpu, STAT(39)),
	{}
};

static const struct field sched_wait_fields[] = {
	FIELD(sched_wait, wait_time, COLUMN(SCHEDSTAT, 1), COUNTER),
	FIELD(sched_wait, timeslices, COLUMN(SCHEDSTAT, 2), COUNTER),
	{}
};

static const struct field tty_fields[] = {
	FIELD(tty, dev_major),
	FIELD(tty, dev_minor),
	FIELD(tty, pgid, STAT(8), SIGNED),
	{}
};

static const struct field signal_fields[] = {
	FIELD(signal, pending, STATUS("SigPnd", 0), MASK),
	FIELD(signal, shared_pending, STATUS("ShdPnd", 0), MASK),
	FIELD(signal, blocked, STATUS("SigBlk", 0), MASK),
	FIELD(signal, ignored, STATUS("SigIgn", 0), MASK),
	FIELD(signal, caught, STATUS("SigCgt", 0), MASK),
	FIELD(signal, queued, STATUS("SigQ", 0)),
	{}
};

/* The column is the level. */
static const struct field nspid_fields[] = {
	FIELD(nspid, tgid, STATUS("NStgid", 0)),
	FIELD(nspid, pid, STATUS("NSpid", 0)),
	FIELD(nspid, pgid, STATUS("NSpgid", 0)),
	FIELD(nspid, sid, STATUS("NSsid", 0)),
	{}
};

#define LIMITS(member)								\
	{ .name = #member, .offset = offsetof(struct task_diag_limits, member),	\
	  .size = sizeof(__u64), .elements = TASK_DIAG_NR_LIMITS, .format = FORMAT_LIMIT }

static const struct field limits_fields[] = { LIMITS(soft), LIMITS(hard), {} };

static const struct field ns_fields[] = {
	FIELD(ns, kind, .format = FORMAT_ENUM, .names = ns_kind_names),
	FIELD(ns, inode),
	FIELD(ns, dev_major),
	FIELD(ns, dev_minor),
	{}
};

static const struct field layout_fields[] = {
	FIELD(layout, start_code, STAT(26), ADDRESS),
	FIELD(layout, end_code, STAT(27), ADDRESS),
	FIELD(layout, start_data, STAT(45), ADDRESS),
	FIELD(layout, end_data, STAT(46), ADDRESS),
	FIELD(layout, start_brk, STAT(47), ADDRESS),
	FIELD(layout, start_stack, STAT(28), ADDRESS),
	FIELD(layout, arg_start, STAT(48), ADDRESS),
	FIELD(layout, arg_end, STAT(49), ADDRESS),
	FIELD(layout, env_start, STAT(50), ADDRESS),
	FIELD(layout, env_end, STAT(51), ADDRESS),
	{}
};

static const struct field io_fields[] = {
	FIELD(io, rchar, LINE(IO, "rchar"), COUNTER),
	FIELD(io, wchar, LINE(IO, "wchar"), COUNTER),
	FIELD(io, syscr, LINE(IO, "syscr"), COUNTER),
	FIELD(io, syscw, LINE(IO, "syscw"), COUNTER),
	FIELD(io, read_bytes, LINE(IO, "read_bytes"), COUNTER),
	FIELD(io, write_bytes, LINE(IO, "write_bytes"), COUNTER),
	FIELD(io, cancelled_write_bytes, LINE(IO, "cancelled_write_bytes"), COUNTER),
	{}
};

static const struct field syscall_fields[] = {
	FIELD(syscall, nr, COLUMN(SYSCALL, 0), SIGNED),
	FIELD(syscall, arch, .format = FORMAT_HEX),
	FIELD(syscall, sp, ADDRESS),
	FIELD(syscall, pc, ADDRESS),
	{}
};

/* These take OWNER, the struct whose members are being listed. */
#define POINTEE(member)		(*((OWNER *)0)->member)
#define MEMBER(member, in, kind)						\
	.name = #member, .group = TASK_DIAG_##in, .shape = SHAPE_##kind,	\
	.offset = offsetof(OWNER, member)
#define STRUCT(member, in, list)						\
	MEMBER(member, in, STRUCT), .size = sizeof(POINTEE(member)), .fields = (list)
#define STRUCT_OF_ONE(member, in, ...)						\
	STRUCT(member, in, ((const struct field[]){ FIELD(member, __VA_ARGS__), {} }))
#define NUMBERS(member, in, count, ...)						\
	MEMBER(member, in, NUMBER), .size = sizeof(POINTEE(member)) * ((count) ?: 1),	\
	.fields = (const struct field[]){					\
		{ .size = sizeof(POINTEE(member)), .elements = (count), __VA_ARGS__ }, {} }
#define NUMBER(member, in, ...)	NUMBERS(member, in, 0, __VA_ARGS__)
#define LIST(member, in, kind)							\
	MEMBER(member, in, kind), .count_offset = offsetof(OWNER, nr_##member)
#define STRUCTS(member, in, list)						\
	LIST(member, in, STRUCTS), .size = sizeof(*POINTEE(member)), .fields = (list)
#define BYTES(member, in)							\
	MEMBER(member, in, BYTES), .count_offset = offsetof(OWNER, member.len)

#define OWNER struct taskdiag_task
const struct member task_members[] = {
	{ STRUCT(base, BASE, base_fields) },
	{ STRUCT(cred, CRED, cred_fields) },
	{ STRUCT(stat, STAT, stat_fields) },
	{ STRUCT(mem, MEM, mem_fields) },
	{ NUMBER(mem_hugetlb, MEM, STATUS("HugetlbPages", 0), KB) },
	{ BYTES(cmdline, CMDLINE) },
	{ BYTES(kthread_name, CMDLINE) },
	{ STRUCT(sched, SCHED, sched_fields) },
	{ STRUCT(sched_wait, SCHED, sched_wait_fields), .optional_file = true },
	{ NUMBER(sched_slice, SCHED, LINE(SCHED, "se.slice")), .optional_file = true },
	{ STRUCT(tty, TTY, tty_fields) },
	{ LIST(affinity, AFFINITY, CPUS) },
	{ LIST(gids, GROUPS, IDS) },
	{ STRUCT(signal, SIGNAL, signal_fields) },
	{ STRUCTS(nspid, NSPID, nspid_fields) },
	{ STRUCT_OF_ONE(cgroup, CGROUP, id) },
	{ MEMBER(cgroup_path, CGROUP_PATH, PATH) },
	{ STRUCT_OF_ONE(seccomp, SECCOMP, no_new_privs, STATUS("NoNewPrivs", 0)) },
	{ NUMBER(seccomp_mode, SECCOMP, STATUS("Seccomp", 0)) },
	{ NUMBER(seccomp_filters, SECCOMP, STATUS("Seccomp_filters", 0)) },
	{ STRUCT(limits, LIMITS, limits_fields) },
	{ STRUCT_OF_ONE(oom, OOM, score_adj, COLUMN(OOM, 0), SIGNED) },
	{ STRUCT_OF_ONE(umask, UMASK, umask, STATUS("Umask", 0), .unit = UNIT_OCTAL) },
	{ STRUCT_OF_ONE(delay, DELAY, block_io, STAT(42), TIME_SPENT) },
	{ BYTES(wchan, WCHAN) },
	{ STRUCTS(ns, NS, ns_fields) },
	{ MEMBER(exe, EXE, PATH) },
	{ MEMBER(cwd, FS, PATH) },
	{ MEMBER(root, FS, PATH) },
	{ STRUCT(layout, LAYOUT, layout_fields) },
	{ STRUCT_OF_ONE(exit, EXIT, code, STAT(52), SIGNED) },
	{ STRUCT(mem_stat, MEM_STAT, smaps_fields) },
	{ NUMBER(mem_stat_ksm, MEM_STAT, LINE(ROLLUP, "KSM"), KB) },
	{ STRUCT(io, IO, io_fields) },
	{ STRUCT(syscall, SYSCALL, syscall_fields) },
	{ NUMBERS(syscall_args, SYSCALL, 6, MASK) },
	{}
};

#undef OWNER
#define OWNER struct taskdiag_vma
const struct member vma_members[] = {
	{ STRUCT(info, VMA, vma_fields) },
	{ BYTES(name, VMA) },
	{ NUMBER(mnt_id, VMA), .optional_attr = true },
	{ STRUCT(stat, VMA_STAT, smaps_fields) },
	{ NUMBER(pkey, VMA_STAT, LINE(ROLLUP, "ProtectionKey")) },
	{ NUMBER(ksm, VMA_STAT, LINE(ROLLUP, "KSM"), KB) },
	{}
};
