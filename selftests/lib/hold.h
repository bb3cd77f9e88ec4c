/* SPDX-License-Identifier: GPL-2.0 */
/* The user's side of selftests/module/hold_lock.c. */
#ifndef HOLD_H
#define HOLD_H

#include <sys/types.h>

/*
 * Returns once a new child holds @target's @lock: "mmap", "exec" or "guard".
 * reap() the child to release it. Call load_module("hold_lock") first.
 */
pid_t hold_lock(const char *lock, pid_t target);

/* The same for "exec", but the child waits until somebody else has taken "guard". */
pid_t hold_exec_after_guard(pid_t target);

/* A child that takes the mmap lock again and again, for a tenth of a second each time. */
pid_t take_turns(pid_t target);
/* The same for 20 ms. */
pid_t take_brief_turns(pid_t target);

/* A child that computes under the mmap lock for a second, and has begun to. */
pid_t work_under_lock(pid_t target);

#endif /* HOLD_H */
