/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of taskdiag ps: which tasks, in what order, and laid out how. */
#ifndef PS_H
#define PS_H

#include "column.h"

/* The longest line, and so the longest text, that procps prints. */
#define LINE_MAX_CELLS	(128 * 1024)

/* select.c */

enum selector {
	BY_PID,
	BY_PPID,
	BY_SID,
	BY_EUID,
	BY_RUID,
	NR_SELECTORS
};

/* The tasks that are selected beside those in the lists. */
enum scope {
	SCOPE_NONE,
	SCOPE_ALL,
	SCOPE_OWN_HERE,		/* the caller's, on the caller's terminal */
	SCOPE_OWN_ON_TTY,	/* the caller's, on any terminal */
	SCOPE_ON_TTY,
	SCOPE_ON_TTY_NO_LEADERS,
};

void select_id(enum selector selector, uint32_t id);
void select_name(const char *name);
bool has_selectors(void);

struct scan {
	enum scope scope;
	uint64_t groups;
	uint32_t flags;
	bool threads;
	void (*visit)(const struct taskdiag_task *task);
};

/* Visits what is selected, by pid and with a process's threads together. Returns how many. */
size_t scan_tasks(struct taskdiag *td, const struct scan *scan);

/* table.c */

/* procps pads by no more than this, however wide a field is. */
#define GAP_MAX		144

/* The text of a number, with the gap before it, in a row that had reached "at". */
struct cell {
	int64_t number;
	int at;
	int next_at;
	size_t len;
	char text[GAP_MAX + CELL_MAX];
};

struct field {
	const struct column *column;
	const char *name;
	const char *header;
	int width;
	/* Set by table_start(). */
	print_fn *print;
	enum shape shape;
	int start;	/* where it begins if nothing before it overflows */
	int align;	/* the width to right-align in, or 0 */
	struct cell cell;	/* the last that was printed */
};

struct table {
	struct field *fields;
	size_t nr_fields;
	int width;
	bool json;
};

/* Appends the fields of a list of NAME[:WIDTH][=HEADER], which it keeps and cuts up. */
void table_add(struct table *table, char *list);
uint64_t table_groups(const struct table *table);

/* Lays the fields out, and prints the headings if @headings and there are any. */
void table_start(struct table *table, bool headings);

/* The most cells of text that @field can show. */
size_t table_room(const struct table *table, const struct field *field);

/* What --forest draws before a command. */
struct branch {
	char *text;
	size_t levels;
	size_t level_cells;
};

/* Prints one value for each field. @branch may be NULL. */
void table_print(const struct table *table, const struct value *values,
		 const struct branch *branch);

/* json.c */
void json_print(const struct table *table, const struct value *values);

/* Keeps the first of the fields that share a name, and so a key. */
void json_drop_repeats(struct table *table);

/* sort.c */

enum forest {
	FOREST_NONE,
	FOREST_LINES,
	FOREST_INDENT,
};

/* Appends the keys of a list of [+|-]NAME. */
void sort_by(char *list);
bool has_sort_keys(void);
uint64_t sort_groups(void);

void sort_keep(const struct table *table, const struct taskdiag_task *task,
	       const struct value *values);
void sort_print(const struct table *table, enum forest forest);

#endif /* PS_H */
