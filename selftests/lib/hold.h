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
pid_t lay_ambush(pid_t target);

#endif /* HOLD_H */
