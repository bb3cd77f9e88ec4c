/* SPDX-License-Identifier: GPL-2.0 */
/* A growing list of pids or user ids. */
#ifndef IDS_H
#define IDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct id_list {
	uint32_t *ids;
	size_t count;
	size_t capacity;
};

void ids_add(struct id_list *list, uint32_t id);
void ids_sort(struct id_list *list);

/* @list must be sorted. */
bool ids_have(const struct id_list *list, uint32_t id);

#endif /* IDS_H */
