/* SPDX-License-Identifier: GPL-2.0 */
/* A column reads a value from a record, and its style turns that into text. */
#ifndef PS_COLUMNS_H
#define PS_COLUMNS_H

#include <stdbool.h>
#include <stdint.h>

#include <taskdiag.h>

#include "cli/core/missing.h"
#include "util.h"

/* Times are counted in the ticks of /proc/PID/stat, so that they round as in procps. */
#define TICKS_PER_SEC	100
#define NSEC_PER_TICK	(NSEC_PER_SEC / TICKS_PER_SEC)
/* The unit of a share: this is 100%. */
#define WHOLE		1000000
/* The most that a style prints for a number. */
#define CELL_MAX	64

struct value {
	int64_t number;
	struct taskdiag_bytes text;	/* in a column of text; with a lack, it stands in */
	enum lack lack;
};

enum shape {
	/* The value is a number. */
	SHAPE_RIGHT,
	SHAPE_LEFT,
	SHAPE_SIGNALS,	/* 16 digits if the line has room, or else 8 */
	SHAPE_NAME,	/* of a user or group; ends in '+' if it is cut */
	/* The value is text. */
	SHAPE_LIST,	/* never cut */
	SHAPE_WORD,	/* cut to its width, or at the end of the line */
	SHAPE_PATH,	/* the same, and takes what is left of a narrow line */
	SHAPE_COMM,	/* the same, and --forest draws here */
	SHAPE_ARGS,	/* the same, with NULs between words */
};

/* Writes at @to, with no terminator, and returns the end. */
typedef char *print_fn(char *to, int64_t number);

struct style {
	enum shape shape;
	print_fn *print;
	print_fn *json;		/* NULL for a string of what "print" gives */
	int (*collate)(const char *a, const char *b);	/* NULL to sort by number */
};

/* The letters that follow the state in STAT. The lowest bit is the first. */
#define STAT_MARKS	"<NLsl+"

/* styles.c */
extern const struct style as_number, as_id, as_user, as_group, as_letter, as_stat, as_tty,
	as_percent, as_whole_percent, as_memory_share, as_time, as_bsd_time, as_elapsed,
	as_seconds, as_nanoseconds, as_start, as_long_start, as_short_start, as_bsd_start,
	as_class, as_left_class, as_signals, as_syscall, as_seccomp, as_list, as_word, as_path,
	as_comm, as_args;

char *print_short_signals(char *to, int64_t set);

static inline bool is_text(const struct style *style)
{
	return style->shape >= SHAPE_LIST;
}

/* In place of a width: that of the largest pid. */
#define PID_WIDTH	0

/* A row without "get" is another name for the column above it. */
struct column {
	const char *name;
	const char *header;
	unsigned int width;
	uint64_t groups;
	void (*get)(const struct taskdiag_task *task, struct value *value);
	const struct style *style;
	const char *help;
	const char *sorts_as;	/* the column that --sort uses instead, if any */
};

/* columns.c */

/* Fixes the moment that ages are counted to. */
void columns_init(void);
void list_columns(void);

/* The row of that name, which may be an alias; refuses an unknown one. */
const struct column *find_column(const char *name);
const struct column *resolve_alias(const struct column *column);

void read_lacking(const struct column *column, const struct taskdiag_task *task,
		  struct value *value);

static inline void read_value(const struct column *column, const struct taskdiag_task *task,
			      struct value *value)
{
	value->lack = LACK_NONE;
	if (likely(!(column->groups & ~task->groups)))
		column->get(task, value);
	else
		read_lacking(column, task, value);
}

#endif /* PS_COLUMNS_H */
