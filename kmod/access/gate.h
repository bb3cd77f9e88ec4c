/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_GATE_H
#define TD_GATE_H

#include <linux/sched/signal.h>

#include "proc_lookup.h"

/* Call as a user who may trace nobody, with the fdinfo of another process. */
int td_gate_init(struct inode *fdinfo);

/* False if the ptrace check is sure to fail. True decides nothing. Does not sleep. */
bool td_might_trace(struct task_struct *task);

/* PTRACE_MODE_READ_FSCREDS, security modules included, on the task that owns @fdinfo. */
int td_gate_ask(struct inode *fdinfo);

/* That check on the task in @dir. Fails as those of verdict.h do. */
int td_check_ptrace(struct td_dir *dir);

/*
 * The same, and success holds the lock that keeps it true: until td_gate_leave(),
 * the task cannot become a setuid program. Look nothing up in procfs until then. A
 * rename takes that lock, to look into map_files, while it holds a directory's.
 */
int td_gate_enter(struct td_dir *dir);
void td_gate_leave(struct td_dir *dir);

/* That lock. A caller who has been granted TD_PTRACE is inside the gate once it has it, shared. */
static inline struct rw_semaphore *td_gate_lock(struct task_struct *task)
{
	return &task->signal->exec_update_lock;
}

#endif /* TD_GATE_H */
