/* SPDX-License-Identifier: GPL-2.0 */
/* The getters of those columns of ps that are text. */
#ifndef TASK_TEXTS_H
#define TASK_TEXTS_H

#include "task_context.h"

/* procps sees no address space in a zombie leader, even while its threads use one. */
static inline bool is_zombie(const struct taskdiag_task *t)
{
	return t->base->state == 'Z';
}

get_fn get_comm, get_fname, get_args, get_environ, get_comm_environ, get_args_environ, get_exe,
	get_cwd, get_cgroup, get_cgname, get_wchan, get_affinity, get_supgid, get_supgrp, get_label;

#endif /* TASK_TEXTS_H */
