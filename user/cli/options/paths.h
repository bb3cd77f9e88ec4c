/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PATHS_H
#define PATHS_H

#include "ids.h"

/* Adds a descriptor for @path to @fds, for TASK_DIAG_REQ_FD_FILES. It is never closed. */
void open_for_filter(struct id_list *fds, const char *path);

#endif /* PATHS_H */
