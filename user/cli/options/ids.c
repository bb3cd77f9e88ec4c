// SPDX-License-Identifier: GPL-2.0
#include "cli/output/message.h"
#include "ids.h"

void ids_add(struct id_list *list, uint32_t id)
{
	if (list->count == list->capacity) {
		list->capacity = 2 * list->capacity ?: 16;
		list->ids = xreallocarray(list->ids, list->capacity, sizeof(id));
	}
	list->ids[list->count++] = id;
}

static int compare_ids(const void *a, const void *b)
{
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;

	return (left > right) - (left < right);
}

void ids_sort(struct id_list *list)
{
	if (list->count)
		qsort(list->ids, list->count, sizeof(*list->ids), compare_ids);
}

bool ids_have(const struct id_list *list, uint32_t id)
{
	return list->count && bsearch(&id, list->ids, list->count, sizeof(id), compare_ids);
}
