// SPDX-License-Identifier: GPL-2.0
#include <grp.h>
#include <pwd.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "name_cache.h"

const char *look_up_user(uint64_t uid, char room[NAME_LEN + 1])
{
	const struct passwd *user = getpwuid(uid);

	return user ? user->pw_name : NULL;
}

const char *look_up_group(uint64_t gid, char room[NAME_LEN + 1])
{
	const struct group *group = getgrgid(gid);

	return group ? group->gr_name : NULL;
}

static int compare_ids(const void *left, const void *right)
{
	const struct known_name *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static const struct known_name *add(struct name_cache *cache, uint64_t id, look_up_fn *look_up,
				    size_t max_len)
{
	char room[NAME_LEN + 1];
	const char *name = look_up(id, room);
	struct known_name *known;

	if (!name || strlen(name) > max_len) {
		sprintf(room, "%u", (uint32_t)id);
		name = room;
	}
	known = malloc(sizeof(*known) + strlen(name) + 1);
	if (!known)
		return NULL;
	*known = (struct known_name){ id, strlen(name), strcpy((char *)(known + 1), name) };
	if (tsearch(known, &cache->tree, compare_ids))
		return known;
	free(known);
	return NULL;
}

const struct known_name *find_name(struct name_cache *cache, uint64_t id, look_up_fn *look_up,
				   size_t max_len)
{
	static const struct known_name unknown = { .len = 1, .text = "?" };
	const struct known_name key = { .id = id }, *known;
	struct known_name **found = tfind(&key, &cache->tree, compare_ids);

	known = found ? *found : add(cache, id, look_up, max_len);
	cache->recent[id % RECENT_NAMES] = known;
	return known ?: &unknown;
}

void name_cache_free(struct name_cache *cache)
{
	tdestroy(cache->tree, free);
}
