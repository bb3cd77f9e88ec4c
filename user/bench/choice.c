// SPDX-License-Identifier: GPL-2.0
/* The contenders that the user has chosen. Their names have spaces in them. */
#include <ctype.h>
#include <stdio.h>

#include "bench.h"
#include "cli/options/args.h"

#define WORD_BREAKS	" \t_-"

static const char **names;
static size_t nr_names;
static bool no_peers;

bool same_name(const char *name, const char *typed)
{
	for (;; name++, typed++) {
		name += strspn(name, WORD_BREAKS);
		typed += strspn(typed, WORD_BREAKS);
		if (tolower(*name) != tolower((unsigned char)*typed))
			return false;
		if (!*name)
			return true;
	}
}

void choose_contenders(char *list)
{
	size_t before = nr_names;

	for (char *item; (item = strsep(&list, ",;\n"));) {
		item = trim(item);
		if (!*item)
			continue;
		names = xreallocarray(names, nr_names + 1, sizeof(*names));
		names[nr_names++] = item;
	}
	if (nr_names == before)
		usage_error("the list of contenders is empty");
}

void choose_no_peers(void)
{
	no_peers = true;
}

bool is_chosen(const struct contender *contender)
{
	if (contender->outside && no_peers)
		return false;
	for (size_t i = 0; i < nr_names; i++)
		if (same_name(contender->name, names[i]))
			return true;
	return !nr_names;
}

static void check_name(const char *name, uint64_t scenarios)
{
	const struct scenario *first = scenario_at(__builtin_ctzll(scenarios));
	struct contender contender;
	char known[512] = "";

	for (unsigned int i = 0; scenario_at(i); i++) {
		for (unsigned int j = 0; contender_at(scenario_at(i), j, &contender); j++) {
			if (!(scenarios >> i & 1) || !same_name(contender.name, name))
				continue;
			if (!is_chosen(&contender))
				usage_error("--no-peers leaves out '%s'", contender.name);
			return;
		}
	}
	for (unsigned int i = 0; contender_at(first, i, &contender); i++)
		snprintf(known + strlen(known), sizeof(known) - strlen(known), "%s%s",
			 i ? ", " : "", contender.name);
	usage_error("unknown contender '%s'; %s has %s", name, first->name, known);
}

void check_choice(uint64_t scenarios)
{
	for (size_t i = 0; i < nr_names; i++)
		check_name(names[i], scenarios);
}
