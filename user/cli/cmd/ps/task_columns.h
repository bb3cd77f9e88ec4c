/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of ps, whose rows are records. */
#ifndef TASK_COLUMNS_H
#define TASK_COLUMNS_H

#include "cli/table/column.h"

/* The column of that name, which may be an alias; refuses an unknown one. */
const struct column *find_task_column(const char *name);
void list_task_columns(void);

enum variation { WITHOUT_ARGUMENTS, WITH_ENVIRONMENT, WITH_CHILDREN };

/* @column itself if it does not vary in that way. */
const struct column *vary_task_column(const struct column *column, enum variation variation);

#endif /* TASK_COLUMNS_H */
