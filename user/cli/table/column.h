/* SPDX-License-Identifier: GPL-2.0 */
/* A column reads a value from a row, and its style turns that into text. */
#ifndef COLUMN_H
#define COLUMN_H

#include <time.h>

#include "cli/output/names.h"
#include "cli/output/scratch.h"
#include "cli/session/session.h"
#include "common/clock.h"
#include "common/missing.h"

/* The unit of a share: this is 100%. */
#define WHOLE		1000000
/* The most that a style prints for a number. */
#define CELL_MAX	(NAME_LEN + 1)
#define DATE_MAX	32

/* Neighbouring tasks tend to have started together, and a conversion costs more than a row. */
struct last_date {
	time_t moment;
	size_t len;
	char text[DATE_MAX];
};

struct value {
	int64_t number;
	struct taskdiag_bytes text;	/* in a column of text; if it is missing, this stands in */
	enum missing missing;
};

/* What the columns of one table share. */
struct context {
	struct session *session;
	bool json;			/* the table prints JSON, and not text */
	struct scratch text;		/* for a column that makes its text up; lasts for the row */
	void *own;			/* whatever else the command's getters need */

	/* What the styles remember. */
	time_t now, boot;
	uint64_t memory_kib;		/* 0 until it is needed */
	struct last_date long_date, short_date;
};

enum cell_shape {
	/* The value is a number. */
	CELL_RIGHT,
	CELL_LEFT,
	CELL_SIGNALS,	/* 16 digits if the line has room, or else 8 */
	CELL_NAME,	/* of a user or group; ends in '+' if it is cut */
	/* The value is text. */
	CELL_ESCAPED,	/* never cut, and with \xNN for what is unsafe */
	CELL_LIST,	/* never cut */
	CELL_WORD,	/* cut to its width, or at the end of the line */
	CELL_PATH,	/* the same, and takes what is left of a narrow line */
	CELL_COMM,	/* the same, and a tree is drawn here */
	CELL_ARGS,	/* the same, with NULs between words */
};

/* Writes at @to, with no terminator, and returns the end. */
typedef char *print_fn(char *to, int64_t number, struct context *context);

struct style {
	enum cell_shape shape;
	print_fn *print;
	print_fn *json;		/* NULL for a string of what "print" gives */
	int (*collate)(const char *a, const char *b);	/* NULL to sort by number */
};

static inline bool is_text(const struct style *style)
{
	return style->shape >= CELL_ESCAPED;
}

/* The letters that follow the state in STAT. The lowest bit is the first. */
#define STAT_MARKS	"<NLsl+"

/* styles.c */
extern const struct style as_number, as_id, as_user, as_group, as_letter, as_stat, as_tty,
	as_percent, as_whole_percent, as_memory_share, as_time, as_bsd_time, as_elapsed,
	as_seconds, as_nanoseconds, as_start, as_long_start, as_short_start, as_bsd_start,
	as_class, as_left_class, as_signals, as_syscall, as_seccomp, as_kib, as_escaped, as_list,
	as_word, as_path, as_comm, as_args;

print_fn print_number, print_tenths, print_user, print_group, print_short_signals;

typedef void get_fn(const void *row, struct value *value, struct context *context);

/* Defines get_NAME() for a number, in a file that defines ROW as its type of row, here "t". */
#define NUMBER(name, expression)							\
static void get_##name(const void *row, struct value *value, struct context *context)	\
{											\
	const ROW *t = row;								\
											\
	value->number = (expression);							\
}

/* In place of a width: that of the largest pid. */
#define PID_WIDTH	0

/* A column without "get" is another name for the one above it. */
struct column {
	const char *name;
	const char *header;
	unsigned int width;
	uint64_t groups;	/* with any, a row is a struct taskdiag_task that needs them */
	uint32_t flags;		/* and these TASK_DIAG_F_* in the request */
	get_fn *get;
	const struct style *style;
	const char *help;
	const struct column *sorts_as;	/* if not as itself */
	const char *json_key;	/* if not its name */
};

#define SORTS_AS(getter, needs)							\
	.sorts_as = &(const struct column)COLUMN("", "", 0, needs, getter, number, NULL)
#define ALIAS(called, headed, cells)	{ .name = called, .header = headed, .width = cells }
#define COLUMN(called, headed, cells, needs, getter, shown, ...)		\
	{ .name = called, .header = headed, .width = cells, .groups = needs,	\
	  .get = get_##getter, .style = &as_##shown, .help = __VA_ARGS__ }

/* column.c */

/* Prints a line for each, for --list-columns. */
void print_column_list(const struct column *columns, size_t count);

/* @session may be opened later. */
void context_init(struct context *context, struct session *session);
void context_free(struct context *context);

const struct column *resolve_alias(const struct column *column);

static inline void set_missing(struct value *value, enum missing missing)
{
	*value = (struct value){ .missing = missing };
}

/* Returns true if @task's lack of some of @groups leaves no value to get, and says why. */
bool lacks_groups(const struct taskdiag_task *task, uint64_t groups, struct value *value);

/* @groups are those that @row has, if it is a record. */
static inline void read_value(const struct column *column, const void *row, uint64_t groups,
			      struct value *value, struct context *context)
{
	value->missing = NOT_MISSING;
	if (likely(!(column->groups & ~groups)) || !lacks_groups(row, column->groups, value))
		column->get(row, value, context);
}

#endif /* COLUMN_H */
