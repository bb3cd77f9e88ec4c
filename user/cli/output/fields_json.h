/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fields of one struct as JSON. What is the same for every task is worked
 * out once, in a plan. Each format_*() writes at @to and returns the end.
 */
#ifndef FIELDS_JSON_H
#define FIELDS_JSON_H

#include <string.h>

#include "schema/schema.h"

#define KEY_MAX	32

/* The text before a value, such as ',"pid":', which is copied with a move of a fixed size. */
struct key {
	char text[KEY_MAX];
	size_t len;
};

#define KEY(literal)	{ literal, sizeof(literal) - 1 }

/* What the parts of a record have brought of a member that comes in pieces. */
struct pieces {
	char *data;
	size_t len, room;
	bool begun;
};

struct member_plan {
	const struct member *member;
	struct key key;
	struct field_plan *fields, *fields_end;
	size_t room;		/* that the key and one struct need */
	struct pieces pieces;
};

/* Plans the @members that are in @groups, group by group. The last plan has no member. */
struct member_plan *plan_members(struct members members, uint64_t groups);
void free_plans(struct member_plan *plans);

#define for_each_plan(pos, plans) for (struct member_plan *pos = (plans); pos->member; pos++)

static inline char *format_key(char *to, const struct key *key)
{
	memcpy(to, key->text, KEY_MAX);
	return to + key->len;
}

/* Writes each field that the module sent, with its key if it has a name. */
char *format_fields(char *to, const struct member_plan *plan, const void *facts);

/* One of those values, without its key. */
char *format_value(char *to, const struct field *field, const void *facts);
size_t value_room(const struct field *field);

/* The names of the bits, in an array. */
char *format_flags(char *to, uint64_t flags, const char *const *names);
size_t flags_room(const char *const *names);

/* Puts brackets around items that each start with a comma. */
static inline char *enclose(char *start, char *end, const char brackets[2])
{
	*start = brackets[0];
	end += end == start;
	*end = brackets[1];
	return end + 1;
}

#endif /* FIELDS_JSON_H */
