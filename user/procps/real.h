/* SPDX-License-Identifier: GPL-2.0 */
/* The libproc2 that the program was linked with. */
#ifndef REAL_H
#define REAL_H

#include <stdbool.h>

#include <libproc2/misc.h>
#include <libproc2/pids.h>

#define NR_ITEMS	(PIDS_WCHAN_NAME + 1)

/* Only the versions that the tests run against are served. libproc2 answers for the others. */
enum procps_version { PROCPS_OTHER, PROCPS_4_0_2, PROCPS_4_0_4 };

struct real_library {
	typeof(procps_pids_new) *new;
	typeof(procps_pids_ref) *ref;
	typeof(procps_pids_unref) *unref;
	typeof(procps_pids_reset) *reset;
	typeof(procps_pids_get) *get;
	typeof(procps_pids_reap) *reap;
	typeof(procps_pids_select) *select;
	typeof(fatal_proc_unmounted) *look_up_self;
	typeof(procps_uptime) *uptime;
	enum procps_version version;
};

const struct real_library *real_library(void);

#endif /* REAL_H */
