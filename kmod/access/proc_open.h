/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_PROC_OPEN_H
#define TD_PROC_OPEN_H

#include "proc_lookup.h"

/*
 * Reads @file as a string, and returns its length. With no @text, it only asks
 * whether the caller may open it. Fails as a lookup does, or as a wait does.
 */
ssize_t td_dir_read(struct td_dir *dir, enum td_file file, char *text, size_t size);

static inline int td_dir_check_open(struct td_dir *dir, enum td_file file)
{
	return td_dir_read(dir, file, NULL, 0);
}

#endif /* TD_PROC_OPEN_H */
