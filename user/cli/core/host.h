/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Facts about the machine rather than about a task. In a container or a chroot its
 * files can be missing, empty or untrue, so none of these depends on one.
 */
#ifndef HOST_H
#define HOST_H

#include <stdint.h>
#include <time.h>

/* Nanoseconds on the clock of task_diag_base.start_time. */
uint64_t since_boot(void);

/* The date at which that clock read 0. */
time_t boot_time(void);

/* In bytes. The first is never 0, and the second is never more than the first. */
uint64_t memory_total(void);
uint64_t memory_used(void);

/* The digits of kernel.pid_max. */
unsigned int pid_digits(void);

#endif /* HOST_H */
