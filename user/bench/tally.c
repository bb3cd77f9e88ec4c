// SPDX-License-Identifier: GPL-2.0
#include "tally.h"

const char *field_name(enum tally_field field)
{
	static const char * const names[NR_FIELDS] = {
		[FIELD_PID]		= "pid",
		[FIELD_PPID]		= "ppid",
		[FIELD_PGID]		= "pgid",
		[FIELD_SID]		= "sid",
		[FIELD_COMM]		= "comm",
		[FIELD_STATE]		= "state",
		[FIELD_START_TIME]	= "start_time",
		[FIELD_UTIME]		= "utime",
		[FIELD_STIME]		= "stime",
		[FIELD_MINOR_FAULTS]	= "minor_faults",
		[FIELD_MAJOR_FAULTS]	= "major_faults",
		[FIELD_THREADS]		= "threads",
		[FIELD_SWITCHES]	= "voluntary_switches",
		[FIELD_PRIORITY]	= "priority",
		[FIELD_NICE]		= "nice",
		[FIELD_CPU]		= "cpu",
		[FIELD_RUNTIME]		= "runtime",
		[FIELD_WAIT_TIME]	= "wait_time",
		[FIELD_TTY]		= "tty",
		[FIELD_CMDLINE]		= "cmdline",
		[FIELD_SIZE]		= "size",
		[FIELD_RSS]		= "rss",
		[FIELD_SWAP]		= "swap",
		[FIELD_RANGE]		= "range",
		[FIELD_PERMISSIONS]	= "permissions",
		[FIELD_VM_FLAGS]	= "vm_flags",
		[FIELD_OFFSET]		= "offset",
		[FIELD_DEVICE]		= "device",
		[FIELD_INODE]		= "inode",
		[FIELD_PATH]		= "path",
		[FIELD_PSS]		= "pss",
		[FIELD_DIRTY]		= "dirty",
		[FIELD_ANONYMOUS]	= "anonymous",
		[FIELD_FD]		= "fd",
		[FIELD_OPEN_FLAGS]	= "open_flags",
	};

	return names[field];
}

uint64_t tally_differences(const struct tally *a, const struct tally *b)
{
	uint64_t fields = 0;

	for (int field = 0; field < NR_FIELDS; field++)
		if (a->sums[field] != b->sums[field])
			fields |= 1ULL << field;
	return fields;
}
