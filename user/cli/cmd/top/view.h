/* SPDX-License-Identifier: GPL-2.0 */
/* What top shows of a sample: its columns, and which rows in what order. */
#ifndef TOP_VIEW_H
#define TOP_VIEW_H

#include "cli/core/ids.h"
#include "cli/table/sample.h"

#define FILTER_MAX	64
/* Room for a row up to its command, or for a line of the summary. */
#define ROW_MAX		512
#define SUMMARY_LINES	2

enum top_column_id {
	COL_PID,
	COL_USER,
	COL_NICE,
	COL_STATE,
	COL_CPU,
	COL_WAIT,
	COL_VOLUNTARY,
	COL_INVOLUNTARY,
	COL_MINOR,
	COL_MAJOR,
	COL_READ,
	COL_WRITE,
	COL_RSS,
	COL_COMMAND,
	NR_COLUMNS
};

enum unit {
	UNIT_NONE,	/* the column is not a figure */
	UNIT_PERCENT,
	UNIT_EVENT_RATE,
	UNIT_BYTE_RATE,
	UNIT_BYTES,
};

struct top_column {
	const char *name;
	const char *header;
	unsigned int width;
	enum source source;
	enum unit unit;
	enum figure figure;
	const char *json_key;
	const char *help;
};

extern const struct top_column top_columns[NR_COLUMNS];

struct view {
	struct sample sample;
	enum top_column_id sort;
	bool reverse;
	bool cmdline;		/* show it in place of the name */
	char filter[FILTER_MAX];
	struct id_list pids;
	unsigned int hidden;	/* a mask of columns */

	struct task **rows;
	size_t nr_rows;
};

/* view.c */

/* Filters and sorts the sample into "rows". */
void view_arrange(struct view *view);

/* Reads the costly groups of the rows that are about to be shown. */
void view_fetch(struct view *view, size_t first, size_t count);

/* Hides the columns that leave a line of @width too little for the command. */
void view_fit(struct view *view, unsigned int width);

/* The cell in which @column starts. */
unsigned int view_offset(const struct view *view, enum top_column_id column);

/* format.c: each writes at most ROW_MAX bytes, with no terminator, and returns the end. */
char *format_summary(char *to, const struct view *view, int line);
char *format_headings(char *to, const struct view *view);
char *format_figures(char *to, const struct view *view, const struct task *task);

/* The text of the last column, to be passed through fit_text() as words. */
struct taskdiag_bytes command_of(const struct view *view, const struct task *task);

/* batch.c and screen.c: each shows @frames frames, or with 0 goes on for good. */
void run_batch(struct view *view, uint64_t delay, uint64_t frames, size_t max_rows, bool json);
void run_screen(struct view *view, uint64_t delay, uint64_t frames);

#endif /* TOP_VIEW_H */
