/* SPDX-License-Identifier: GPL-2.0 */
/* Names of users, groups and terminals, which stay in place until the cache is freed. */
#ifndef NAME_CACHE_H
#define NAME_CACHE_H

#include <stdint.h>

#include "cli/output/names.h"

enum name_kind { NAME_OF_USER, NAME_OF_GROUP, NAME_OF_TTY, NR_NAME_KINDS };

struct known_name {
	uint32_t id;
	char text[PROCPS_NAME_MAX + 1];
};

struct name_cache {
	void *trees[NR_NAME_KINDS];
	struct known_name *last[NR_NAME_KINDS];
};

char *look_up_name(struct name_cache *cache, enum name_kind kind, uint32_t id);

/* Without memory it is "?". */
static inline char *name_of(struct name_cache *cache, enum name_kind kind, uint32_t id)
{
	struct known_name *last = cache->last[kind];

	return last && last->id == id ? last->text : look_up_name(cache, kind, id);
}

void name_cache_free(struct name_cache *cache);

#endif /* NAME_CACHE_H */
