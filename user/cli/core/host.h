/* SPDX-License-Identifier: GPL-2.0 */
/* Facts about the machine rather than about a task. */
#ifndef DISPLAY_HOST_H
#define DISPLAY_HOST_H

#include <stdint.h>
#include <time.h>

/* Nanoseconds on the clock of task_diag_base.start_time. */
uint64_t since_boot(void);

/* In seconds, from the files that procps reads, which a container may replace. */
double seconds_up(void);
time_t boot_time(void);

/* In bytes. */
uint64_t memory_total(void);
uint64_t memory_available(void);

/* The digits of kernel.pid_max. */
unsigned int pid_digits(void);

#endif /* DISPLAY_HOST_H */
