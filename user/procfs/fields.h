/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every fact of a record: where it lies, how to show it and where procfs has
 * it. One table drives the procfs reader, the comparison and "taskdiag dump".
 */
#ifndef FIELDS_H
#define FIELDS_H

#include <stdbool.h>

#include <taskdiag.h>

enum field_format {
	FORMAT_UNSIGNED,
	FORMAT_SIGNED,
	FORMAT_HEX,		/* an address or a mask */
	FORMAT_LIMIT,		/* a number or TASK_DIAG_UNLIMITED */
	FORMAT_TEXT,		/* bytes, padded with NULs */
	FORMAT_ENUM,		/* an index into "names" */
	FORMAT_FLAGS,		/* bits that index "names" */
};

/* Files in /proc/PID. A field with SOURCE_NONE is left to its group's parser. */
enum field_source {
	SOURCE_NONE,
	SOURCE_STAT,
	SOURCE_STATM,
	SOURCE_STATUS,
	SOURCE_SCHED,
	SOURCE_SCHEDSTAT,
	SOURCE_IO,
	SOURCE_OOM,
	SOURCE_ROLLUP,
	SOURCE_SMAPS,
	SOURCE_MAPS,
	SOURCE_CMDLINE,
	SOURCE_CGROUP,
	SOURCE_LIMITS,
	SOURCE_WCHAN,
	SOURCE_SYSCALL,
	NR_SOURCES
};

/* How procfs writes a number. */
enum field_unit {
	UNIT_DECIMAL,
	UNIT_HEX,
	UNIT_OCTAL,
	UNIT_TICKS,
	UNIT_KB,
	UNIT_PAGES,
	UNIT_MILLISECONDS,	/* with six decimals */
	UNIT_LOAD,		/* a weight, times 1024 */
};

enum field_motion {
	MOVES_FREELY,
	MOVES_UP,
	MOVES_UP_LIVE_SUM,	/* for a process, procfs counts only live threads */
};

/* One member of a struct. */
struct field {
	const char *name;
	size_t offset;
	size_t size;
	unsigned int elements;		/* 0 unless it is an array */
	enum field_format format;
	const char *const *names;	/* ends with NULL */

	enum field_source source;
	const char *key;		/* how its line starts; NULL for the first line */
	unsigned int column;		/* the words to skip after that */
	enum field_unit unit;
	enum field_motion motion;
};

enum member_shape {
	SHAPE_STRUCT,
	SHAPE_NUMBER,		/* one field, which has no name */
	SHAPE_STRUCTS,		/* pointers to structs, and their count */
	SHAPE_BYTES,
	SHAPE_PATH,
	SHAPE_IDS,		/* uint32_t, and their count */
	SHAPE_CPUS,		/* the same, as a bitmap */
};

/* One member of struct taskdiag_task or struct taskdiag_vma. */
struct member {
	const char *name;
	unsigned int group;
	enum member_shape shape;
	size_t offset;
	size_t count_offset;
	size_t size;			/* of one struct or number */
	const struct field *fields;	/* ends with one of size 0 */
	bool optional_file;		/* a kernel can have the fact but not its file */
	bool optional_attr;		/* procfs can have it where the module cannot */
};

/* Each ends with a member without a name. A group's first member is its main one. */
extern const struct member task_members[];
extern const struct member vma_members[];

extern const char *const vm_flag_names[];
extern const char *const path_flag_names[];
extern const char *const ns_kind_names[];

#define for_each_member(pos, table) for (const struct member *pos = (table); pos->name; pos++)
#define for_each_field(pos, of) for (const struct field *pos = (of)->fields; pos->size; pos++)

/* What @member of @record points at, or NULL. */
static inline const void *member_data(const struct member *member, const void *record)
{
	return *(const void *const *)(record + member->offset);
}

static inline size_t member_count(const struct member *member, const void *record)
{
	return *(const size_t *)(record + member->count_offset);
}

/* How many bytes of @facts, which @member points at, the module sent. */
static inline size_t member_length(const struct member *member, const void *facts)
{
	return member->shape == SHAPE_NUMBER ? member->size : taskdiag_length(facts);
}

static inline size_t field_end(const struct field *field)
{
	return field->offset + field->size * (field->elements ?: 1);
}

/* False if a module sent @facts, and is older than @field. */
static inline bool field_sent(const struct member *member, const struct field *field,
			      const void *facts)
{
	return field_end(field) <= member_length(member, facts);
}

static inline uint64_t field_value(const struct field *field, const void *facts,
				   unsigned int element)
{
	const void *value = facts + field->offset + element * field->size;

	if (field->size == sizeof(uint64_t))
		return *(const uint64_t *)value;
	if (field->size == sizeof(uint8_t))
		return *(const uint8_t *)value;
	if (field->format == FORMAT_SIGNED)
		return *(const int32_t *)value;
	return *(const uint32_t *)value;
}

#endif /* FIELDS_H */
