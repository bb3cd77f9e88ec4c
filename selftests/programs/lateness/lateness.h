/* SPDX-License-Identifier: GPL-2.0 */
/* The set-ups of lateness.c, whose struct row says what each function does. */
#ifndef LATENESS_H
#define LATENESS_H

#include "../../lib/raw.h"

/* As many tasks as the module takes in one batch. */
#define BATCH	64

/* ask.c. The process that a set-up has made to be looked at. */
extern pid_t subject;

/* Begins a request, aimed at the subject if @strategy takes a target. */
struct nlmsghdr *begin_request(uint32_t strategy, uint64_t groups);
/* Sends that request, and reads the whole reply. */
void finish_request(void);
/* Each takes a path below the subject's directory in procfs. */
const char *subject_path(const char *name);
void read_subject_link(const char *name);
void read_stat(void);

/* files.c */
void set_up_mounts(void);
void provoke_descriptors(void);
void read_descriptor(void);
void provoke_mappings(void);
void read_mapping(void);
void provoke_directories(void);
void read_directory(void);

void set_up_huge_table(void);
void provoke_huge_table(void);
void read_huge_table(void);

/* tasks.c */
void set_up_threads(void);
void provoke_threads(void);

void set_up_zombies(void);
void provoke_zombies(void);

void set_up_children(void);
void provoke_children(void);
void read_children(void);

void set_up_chains(void);
void provoke_chains(void);

/* pollers.c */
void set_up_pollers(void);
void provoke_pollers(void);

/* cgroups.c */
void set_up_cgroup(void);
void provoke_cgroup_filter(void);
void read_cgroup_members(void);
void provoke_cgroup_path(void);

#endif /* LATENESS_H */
