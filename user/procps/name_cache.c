// SPDX-License-Identifier: GPL-2.0
#include <grp.h>
#include <pwd.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "common/tty.h"
#include "name_cache.h"

/* libproc2 names only a terminal that has a node in this /dev. */
static const char *find_tty(dev_t device, char path[PATH_MAX])
{
	char *name = stpcpy(path, "/dev/");
	struct stat node;

	if (!device || !find_tty_name(major(device), minor(device), name))
		return "?";
	return !stat(path, &node) && node.st_rdev == device ? name : "?";
}

static void fill(struct known_name *known, enum name_kind kind)
{
	const char *name;
	char path[PATH_MAX];

	if (kind == NAME_OF_USER) {
		const struct passwd *user = getpwuid(known->id);

		name = user ? user->pw_name : NULL;
	} else if (kind == NAME_OF_GROUP) {
		const struct group *group = getgrgid(known->id);

		name = group ? group->gr_name : NULL;
	} else {
		name = find_tty(known->id, path);
	}
	if (name && strlen(name) <= PROCPS_NAME_MAX)
		strcpy(known->text, name);
	else
		sprintf(known->text, "%u", known->id);
}

static int compare_ids(const void *left, const void *right)
{
	const struct known_name *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static struct known_name *add(void **tree, enum name_kind kind, uint32_t id)
{
	struct known_name *known = malloc(sizeof(*known));

	if (!known)
		return NULL;
	known->id = id;
	fill(known, kind);
	if (tsearch(known, tree, compare_ids))
		return known;
	free(known);
	return NULL;
}

char *look_up_name(struct name_cache *cache, enum name_kind kind, uint32_t id)
{
	struct known_name key = { .id = id };
	struct known_name **found = tfind(&key, &cache->trees[kind], compare_ids);

	cache->last[kind] = found ? *found : add(&cache->trees[kind], kind, id);
	return cache->last[kind] ? cache->last[kind]->text : "?";
}

void name_cache_free(struct name_cache *cache)
{
	for (int kind = 0; kind < NR_NAME_KINDS; kind++)
		tdestroy(cache->trees[kind], free);
}
