// SPDX-License-Identifier: GPL-2.0
/* top on a terminal. */
#include <curses.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/core/host.h"
#include "cli/core/text.h"
#include "view.h"

#define NSEC_PER_MSEC	1000000
/* The first frame does not wait for a whole delay. */
#define FIRST_DELAY	(NSEC_PER_SEC / 4)
#define ESCAPE_WAIT_MS	50
#define KEY_ESCAPE	0x1b
#define KEY_RUBOUT	0x7f
#define KEY_KILL_LINE	0x15

/* Shares of time, in tenths of a percent, at which a wait is coloured. */
#define WAIT_NOTABLE	50
#define WAIT_SEVERE	250

enum { STATUS_LINE = SUMMARY_LINES, HEADING_LINE, FIRST_ROW_LINE };
enum { HELP_FIRST_LINE = 2, HELP_COLUMNS_X = 38 };
enum { PAIR_NOTABLE = 1, PAIR_SEVERE, PAIR_HEADING };

struct screen {
	struct view *view;
	size_t top_row;
	bool help, typing, quit;
	bool color;
	bool rearrange;
};

static const char * const key_help[] = {
	"Up Down j k    scroll a row",
	"PgUp PgDn      scroll a page",
	"Home End g G   first, last row",
	"Left Right < > sort column",
	"P W M N        cpu, wait, rss, pid",
	"R              reverse the order",
	"/              filter; Esc clears",
	"H              threads or processes",
	"c              command line or name",
	"Space          sample now",
	"h ?            this help",
	"q              quit",
};

static size_t page_rows(void)
{
	return MAX(LINES - FIRST_ROW_LINE, 0);
}

/* Draws from the cursor up to the edge, beyond which curses would wrap. */
static void draw_text(struct taskdiag_bytes text, int x)
{
	size_t room = MAX(COLS - x, 0);
	char *line;

	text.len = MIN(text.len, room * MB_LEN_MAX);
	line = xreallocarray(NULL, text.len + 1, 1);
	*fit_text(line, text, &room, true) = '\0';
	addstr(line);
	free(line);
}

static void draw_at(int y, int x, const char *start, const char *end)
{
	if (move(y, x) == OK)
		draw_text((struct taskdiag_bytes){ start, end - start }, x);
}

static void draw_help(void)
{
	int y = HELP_FIRST_LINE;
	char line[ROW_MAX];

	draw_at(0, 0, line, stpcpy(line, "taskdiag top: press any key to go back"));
	mvchgat(0, 0, -1, A_BOLD, 0, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(key_help); i++)
		draw_at(HELP_FIRST_LINE + i, 0, line, stpcpy(line, key_help[i]));
	for (int id = COL_CPU; id < COL_COMMAND; id++) {
		const struct column *column = &sample_columns[id];
		int len = sprintf(line, "%-6s %s", column->header, column->help);

		draw_at(y++, HELP_COLUMNS_X, line, line + len);
	}
	draw_at(y + 1, HELP_COLUMNS_X, line, stpcpy(line, "-      denied, absent or not sampled"));
}

static void draw_status(const struct screen *screen)
{
	const struct view *view = screen->view;
	size_t last = MIN(screen->top_row + page_rows(), view->nr_rows);
	char line[ROW_MAX], *to = line;

	if (screen->typing) {
		to += sprintf(to, "filter by name, user or pid: %s", view->filter);
	} else {
		to += sprintf(to, "%s %zu-%zu of %zu, by %s%s",
			      view->sample.threads ? "threads" : "processes",
			      MIN(screen->top_row + 1, last), last, view->nr_rows,
			      sample_columns[view->sort].header, view->reverse ? " reversed" : "");
		if (*view->filter)
			to += sprintf(to, ", matching '%s'", view->filter);
		to = stpcpy(to, "  (h for help)");
	}
	draw_at(STATUS_LINE, 0, line, to);
}

static void mark_column(const struct view *view, int y, enum sample_column column, attr_t style,
			short pair)
{
	mvchgat(y, view_offset(view, column), sample_columns[column].width, style, pair, NULL);
}

/* Draws the line that a table has just printed. */
static void draw_printed(int y)
{
	const char *line;
	size_t len = out_take(&line);

	draw_at(y, 0, line, line + len - strlen("\n"));
}

static void draw_row(const struct screen *screen, struct table *table, int y,
		     const struct task *task)
{
	struct taskdiag_bytes *command = &table->end[-1].value.text;
	uint64_t wait = task->figures[WAIT_SHARE];

	table_read(table, task, 0);
	/* A line that filled the output buffer would be written to the terminal. */
	command->len = MIN(command->len, OUT_SIZE / 2);
	table_print(table, NULL);
	draw_printed(y);
	if (wait >= WAIT_NOTABLE)
		mark_column(screen->view, y, COL_WAIT, A_BOLD,
			    !screen->color ? 0 : wait >= WAIT_SEVERE ? PAIR_SEVERE : PAIR_NOTABLE);
}

static void draw_table(const struct screen *screen)
{
	const struct view *view = screen->view;
	char line[ROW_MAX];
	struct table table;

	for (int y = 0; y < SUMMARY_LINES; y++)
		draw_at(y, 0, line, format_summary(line, &view->sample, y));
	view_table(view, &table);
	table_print_headings(&table);
	draw_printed(HEADING_LINE);
	mvchgat(HEADING_LINE, 0, -1, A_REVERSE, 0, NULL);
	mark_column(view, HEADING_LINE, view->sort, A_REVERSE | A_BOLD,
		    screen->color ? PAIR_HEADING : 0);
	for (size_t i = 0; i < page_rows() && screen->top_row + i < view->nr_rows; i++)
		draw_row(screen, &table, FIRST_ROW_LINE + i, view->rows[screen->top_row + i]);
	table_free(&table);
	/* Last, so that the cursor stays behind a filter that is being typed. */
	draw_status(screen);
}

static void update(struct screen *screen)
{
	struct view *view = screen->view;

	if (screen->rearrange)
		view_arrange(view);
	screen->rearrange = false;
	screen->top_row = MIN(screen->top_row, view->nr_rows - MIN(page_rows(), view->nr_rows));
	view_fetch(view, screen->top_row, page_rows());
	/* One sample alone has no rates to show. */
	if (!view->sample.interval)
		return;

	view_fit(view, COLS);
	erase();
	if (screen->help)
		draw_help();
	else
		draw_table(screen);
	curs_set(screen->typing);
	refresh();
}

static void take_sample(struct screen *screen)
{
	sample_take(&screen->view->sample);
	screen->rearrange = true;
}

static void start_over(struct screen *screen)
{
	screen->top_row = 0;
	screen->rearrange = true;
}

static void edit_filter(struct screen *screen, int key)
{
	char *filter = screen->view->filter;
	size_t len = strlen(filter);

	if (key == '\n' || key == KEY_ENTER || key == KEY_ESCAPE)
		screen->typing = false;
	if (key == KEY_ESCAPE || key == KEY_KILL_LINE)
		len = 0;
	else if (key == KEY_BACKSPACE || key == KEY_RUBOUT || key == '\b')
		len = len ? escape_prefix(filter, len, len - 1) : 0;
	else if (key >= ' ' && key <= UCHAR_MAX && len < FILTER_MAX - 1)
		filter[len++] = key;
	filter[len] = '\0';
	start_over(screen);
}

static void sort_on(struct screen *screen, int column)
{
	screen->view->sort = (column + NR_SHOWN_COLUMNS) % NR_SHOWN_COLUMNS;
	start_over(screen);
}

static void scroll_up(struct screen *screen, size_t rows)
{
	screen->top_row -= MIN(rows, screen->top_row);
}

static void run_key(struct screen *screen, int key)
{
	struct view *view = screen->view;

	switch (key) {
	case KEY_UP:
	case 'k':
		scroll_up(screen, 1);
		break;
	case KEY_DOWN:
	case 'j':
		screen->top_row++;
		break;
	case KEY_PPAGE:
		scroll_up(screen, page_rows());
		break;
	case KEY_NPAGE:
		screen->top_row += page_rows();
		break;
	case KEY_HOME:
	case 'g':
		screen->top_row = 0;
		break;
	case KEY_END:
	case 'G':
		screen->top_row = view->nr_rows;
		break;
	case KEY_LEFT:
	case '<':
		sort_on(screen, view->sort + NR_SHOWN_COLUMNS - 1);
		break;
	case KEY_RIGHT:
	case '>':
		sort_on(screen, view->sort + 1);
		break;
	case 'P':
		sort_on(screen, COL_CPU);
		break;
	case 'W':
		sort_on(screen, COL_WAIT);
		break;
	case 'M':
		sort_on(screen, COL_RSS);
		break;
	case 'N':
		sort_on(screen, COL_PID);
		break;
	case 'R':
		view->reverse = !view->reverse;
		start_over(screen);
		break;
	case '/':
		screen->typing = true;
		break;
	case KEY_ESCAPE:
		edit_filter(screen, key);
		break;
	case 'H':
		view->sample.threads = !view->sample.threads;
		sample_reset(&view->sample);
		take_sample(screen);
		start_over(screen);
		break;
	case 'c':
		view->cmdline = !view->cmdline;
		break;
	case ' ':
		take_sample(screen);
		break;
	case 'h':
	case '?':
	case KEY_F(1):
		screen->help = true;
		break;
	case 'q':
		screen->quit = true;
		break;
	}
}

/* Waits for a key until @deadline, and returns whether one came. */
static bool handle_key(struct screen *screen, uint64_t deadline)
{
	uint64_t left = deadline - MIN(since_boot(), deadline);
	int key;

	timeout(howmany(left, NSEC_PER_MSEC));
	key = getch();
	if (key == ERR) {
		if (!isatty(STDIN_FILENO))
			fail("the terminal has gone");
		return false;
	}
	if (key == KEY_RESIZE)
		return true;
	if (screen->help)
		screen->help = false;
	else if (screen->typing)
		edit_filter(screen, key);
	else
		run_key(screen, key);
	return true;
}

static void close_terminal(void)
{
	endwin();
}

static void close_and_die(int number)
{
	endwin();
	raise(number);
}

/* curses restores the terminal only for SIGINT and SIGTERM. */
static void catch_fatal_signals(void)
{
	static const int fatal[] = {
		SIGQUIT, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGABRT, SIGSEGV, SIGBUS,
	};
	const struct sigaction once = { .sa_handler = close_and_die, .sa_flags = SA_RESETHAND };
	struct sigaction old;

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (!sigaction(fatal[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(fatal[i], &once, NULL);
}

static void open_terminal(struct screen *screen)
{
	need_locale();
	if (!newterm(NULL, stdout, stdin))
		fail("cannot draw on a terminal of type '%s'; try -b", getenv("TERM") ?: "");
	/* Holds a fatal message back until the screen that would hide it is gone. */
	setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
	atexit(close_terminal);
	catch_fatal_signals();

	cbreak();
	noecho();
	keypad(stdscr, true);
	set_escdelay(ESCAPE_WAIT_MS);
	screen->color = out_wants_color() && has_colors();
	if (screen->color) {
		start_color();
		use_default_colors();
		init_pair(PAIR_NOTABLE, COLOR_YELLOW, -1);
		init_pair(PAIR_SEVERE, COLOR_RED, -1);
		init_pair(PAIR_HEADING, COLOR_CYAN, -1);
	}
}

void run_screen(struct view *view, uint64_t delay, uint64_t frames)
{
	struct screen screen = { .view = view };
	const struct sample *sample = &view->sample;
	uint64_t shown = 0;

	open_terminal(&screen);
	take_sample(&screen);
	while (!screen.quit) {
		uint64_t due = sample->at + (sample->interval ? delay : MIN(delay, FIRST_DELAY));

		update(&screen);
		/* Keys go first, or they would queue up behind samples that take too long. */
		if (handle_key(&screen, due) || since_boot() < due)
			continue;
		if (frames && shown++ == frames)
			break;
		take_sample(&screen);
	}
}
