// SPDX-License-Identifier: GPL-2.0
/* taskdiag ps: the command line of procps, with its dashed and its BSD options. */
#include <ctype.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/core/out.h"
#include "cli/table/select.h"
#include "cli/table/sort.h"
#include "commands.h"

#define DEFAULT_WIDTH	80
#define WIDE_WIDTH	132
#define DEFAULT_LIST_MAX	128

static const char help[] =
"usage: taskdiag ps [OPTION]... [PID]...\n"
"\n"
"Lists processes as ps does. Selectors add up; without any, it lists yours on\n"
"this terminal. A LIST is split by commas or spaces.\n"
"\n"
"Selection:\n"
"  -e, -A, ax           every process\n"
"  a                    those with a terminal\n"
"  -a                   the same, without session leaders\n"
"  x                    all of yours\n"
"  -p, p, --pid LIST    by process id\n"
"  --ppid LIST          by parent\n"
"  -s, --sid LIST       by session\n"
"  -u, U, --user LIST   by effective user\n"
"  -U, --User LIST      by real user\n"
"  -C LIST              by name\n"
"\n"
"Output:\n"
"  -f                   full format\n"
"  u                    user format, as in 'aux'\n"
"  -o, o, --format LIST these columns, each NAME[:WIDTH][=HEADER]\n"
"  -L, -T, H            a row for each thread\n"
"  k, --sort LIST       sort by these columns, each [+|-]NAME\n"
"  f, --forest          draw the process tree\n"
"  -H                   indent the process tree\n"
"  h, --no-headers      print no headings\n"
"  -w, w                use 132 cells of a line; twice, all that it takes\n"
"  --width N            use N cells of a line\n"
"  --json               print a JSON object for each row\n"
"  --wait               wait for a task's locks instead of printing 'busy'\n"
"  --list-columns       list the columns\n"
"  --help               print this text\n"
"\n"
"The exit status is 0, 1 if nothing matched or on failure, or 2 for bad usage.\n";

/* Options that have no dashed letter. */
enum {
	OPT_PPID = 256,
	OPT_SORT,
	OPT_FOREST,
	OPT_NO_HEADERS,
	OPT_WIDTH,
	OPT_JSON,
	OPT_WAIT,
	OPT_LIST_COLUMNS,
	OPT_HELP,
	OPT_BSD_A,
	OPT_BSD_X,
	OPT_BSD_U,
	OPT_BSD_H,
};

static const struct option long_options[] = {
	{ "pid", required_argument, NULL, 'p' },
	{ "ppid", required_argument, NULL, OPT_PPID },
	{ "sid", required_argument, NULL, 's' },
	{ "user", required_argument, NULL, 'u' },
	{ "User", required_argument, NULL, 'U' },
	{ "format", required_argument, NULL, 'o' },
	{ "sort", required_argument, NULL, OPT_SORT },
	{ "forest", no_argument, NULL, OPT_FOREST },
	{ "no-headers", no_argument, NULL, OPT_NO_HEADERS },
	{ "no-headings", no_argument, NULL, OPT_NO_HEADERS },
	{ "noheaders", no_argument, NULL, OPT_NO_HEADERS },
	{ "noheadings", no_argument, NULL, OPT_NO_HEADERS },
	{ "width", required_argument, NULL, OPT_WIDTH },
	{ "cols", required_argument, NULL, OPT_WIDTH },
	{ "columns", required_argument, NULL, OPT_WIDTH },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "wait", no_argument, NULL, OPT_WAIT },
	{ "list-columns", no_argument, NULL, OPT_LIST_COLUMNS },
	{ "help", no_argument, NULL, OPT_HELP },
	{}
};

static const struct bsd_option {
	char letter;
	int option;
	bool takes_value;
} bsd_options[] = {
	{ 'a', OPT_BSD_A, false },
	{ 'x', OPT_BSD_X, false },
	{ 'u', OPT_BSD_U, false },
	{ 'H', OPT_BSD_H, false },
	{ 'f', OPT_FOREST, false },
	{ 'h', OPT_NO_HEADERS, false },
	{ 'w', 'w', false },
	{ 'o', 'o', true },
	{ 'p', 'p', true },
	{ 'U', 'u', true },
	{ 'k', OPT_SORT, true },
};

struct ps {
	bool bsd;		/* any word without a dash changes the defaults */
	bool all, on_tty, own, no_leaders;
	bool full_format, user_format;
	bool lwp, spid;
	bool no_headers;
	int width;
	unsigned int widenings;
	char default_list[DEFAULT_LIST_MAX];

	struct scan scan;
	struct table table;
	struct held_rows held;
};

static void select_list(struct ps *ps, int option, char *list)
{
	enum selector by_id = option == 'p' ? BY_PID : option == 's' ? BY_SID : BY_PPID;
	bool by_user = option == 'u' || option == 'U';
	struct id_list *lists = ps->scan.lists;

	for_each_item(item, option == 'C' ? "names" : by_user ? "users" : "ids", list) {
		if (option == 'C')
			select_name(&ps->scan, item);
		else if (by_user)
			ids_add(&lists[option == 'u' ? BY_EUID : BY_RUID], parse_user(item));
		else
			ids_add(&lists[by_id], parse_number("a process id", item, 0, INT32_MAX));
	}
}

static void apply_option(struct ps *ps, int option, char *value)
{
	switch (option) {
	case 'e':
	case 'A':
		ps->all = true;
		break;
	case 'a':
		ps->no_leaders = true;
		break;
	case OPT_BSD_A:
		ps->on_tty = true;
		break;
	case OPT_BSD_X:
		ps->own = true;
		break;
	case 'f':
		ps->full_format = true;
		break;
	case OPT_BSD_U:
		ps->user_format = true;
		break;
	case 'o':
		table_add_list(&ps->table, value);
		break;
	case 'L':
	case 'T':
	case OPT_BSD_H:
		ps->lwp |= option == 'L';
		ps->spid |= option == 'T';
		ps->scan.threads = true;
		break;
	case OPT_SORT:
		held_sort_by(&ps->held, value);
		break;
	case 'H':
	case OPT_FOREST:
		ps->held.forest = option == 'H' ? FOREST_INDENT : FOREST_LINES;
		break;
	case OPT_NO_HEADERS:
		ps->no_headers = true;
		break;
	case 'w':
		ps->widenings++;
		break;
	case OPT_WIDTH:
		ps->width = parse_number("the width", value, 1, INT32_MAX);
		break;
	case OPT_JSON:
		ps->table.context.json = true;
		break;
	case OPT_WAIT:
		ps->scan.flags |= TASK_DIAG_F_WAIT;
		break;
	case OPT_LIST_COLUMNS:
	case OPT_HELP:
		if (option == OPT_HELP)
			out_str(help);
		else
			list_task_columns();
		out_flush();
		exit(EXIT_SUCCESS);
	default:
		select_list(ps, option, value);
	}
}

/* Takes one word of BSD letters, and the next if the last letter needs it. */
static void parse_bsd_word(struct ps *ps, char *word, int argc, char **argv)
{
	ps->bsd = true;
	for (; *word; word++) {
		const struct bsd_option *known = bsd_options;

		if (isdigit((unsigned char)*word)) {
			apply_option(ps, 'p', word);
			return;
		}
		while (known->letter != *word)
			if (++known == bsd_options + ARRAY_SIZE(bsd_options))
				usage_error("unknown option '%c' in '%s'", *word, argv[optind - 1]);
		if (known->takes_value) {
			if (!word[1] && optind == argc)
				usage_error("option '%c' needs a value", *word);
			apply_option(ps, known->option, word[1] ? word + 1 : argv[optind++]);
			return;
		}
		apply_option(ps, known->option, NULL);
	}
}

/* "-aux" and "-axo" have no dashed meaning, and procps reads them as BSD words. */
static bool is_dashed_bsd_word(const char *word)
{
	size_t flags = strspn(word + 1, "auxwfhH");
	char next = word[1 + flags];

	return memchr(word + 1, 'x', flags) && (!next || next == 'o' || next == 'k');
}

static void parse_options(struct ps *ps, int argc, char **argv)
{
	while (optind < argc) {
		char *word = argv[optind];
		int option;

		if (*word != '-' || is_dashed_bsd_word(word)) {
			optind++;
			parse_bsd_word(ps, word + (*word == '-'), argc, argv);
			continue;
		}
		option = next_option(argc, argv, "+:eAafLTHwo:p:s:u:U:C:", long_options);
		if (option < 0)
			usage_error("unknown option '%s'", word);
		apply_option(ps, option, optarg);
	}

	if (ps->full_format + ps->user_format + !!ps->table.fields > 1)
		usage_error("only one of -f, u and -o can set the columns");
	if (ps->lwp && ps->spid)
		usage_error("-L and -T cannot be used together");
	if (ps->scan.threads && ps->held.forest)
		usage_error("a process tree cannot show threads");
}

static void add_default_fields(struct ps *ps)
{
	const char *spid = ps->spid ? "spid" : "", *lwp = ps->lwp ? "lwp" : "";
	const char *nlwp = ps->lwp ? "nlwp" : "";
	char *list = ps->default_list;

	if (ps->user_format)
		snprintf(list, DEFAULT_LIST_MAX,
			 "user pid %s%s pcpu %s pmem vsz rss tty=TTY stat start_time bsdtime args",
			 spid, lwp, nlwp);
	else if (ps->full_format)
		snprintf(list, DEFAULT_LIST_MAX,
			 "user=UID pid %s ppid %s c %s stime tty=TTY %s cmd",
			 spid, lwp, nlwp, ps->bsd ? "stat bsdtime" : "time");
	else
		snprintf(list, DEFAULT_LIST_MAX, "pid %s%s tty=TTY %s", spid, lwp,
			 ps->bsd ? "stat bsdtime args" : "time comm=CMD");
	table_add_list(&ps->table, list);
}

static enum scope choose_scope(struct ps *ps)
{
	if (ps->all || (ps->on_tty && ps->own))
		return SCOPE_ALL;
	if (ps->own)
		ids_add(&ps->scan.lists[BY_EUID], geteuid());
	if (ps->on_tty)
		return SCOPE_ON_TTY;
	if (ps->no_leaders)
		return SCOPE_ON_TTY_NO_LEADERS;
	if (count_selectors(&ps->scan))
		return SCOPE_NONE;
	return ps->bsd ? SCOPE_OWN_ON_TTY : SCOPE_OWN_HERE;
}

static int screen_width(void)
{
	long columns = strtol(getenv("COLUMNS") ?: "", NULL, 10);
	struct winsize size;

	if (columns > 0 && columns < LINE_MAX_CELLS)
		return columns;
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size))
		return LINE_MAX_CELLS;
	return size.ws_col ?: DEFAULT_WIDTH;
}

static int choose_width(struct ps *ps)
{
	int width = ps->width ?: screen_width();

	if (ps->widenings > 1)
		return LINE_MAX_CELLS;
	return ps->widenings ? MAX(width, WIDE_WIDTH) : width;
}

static void print_task(void *table, const struct taskdiag_task *task)
{
	table_print_task(table, task);
}

static void hold_task(void *held, const struct taskdiag_task *task)
{
	held_add(held, task);
}

static size_t list_tasks(struct ps *ps)
{
	bool holds = ps->held.forest || ps->held.nr_keys;
	size_t matches;

	ps->table.width = choose_width(ps);
	ps->table.longest_text = LINE_MAX_CELLS - 1;
	table_start(&ps->table);
	if (!ps->no_headers)
		table_print_headings(&ps->table);

	ps->scan.scope = choose_scope(ps);
	ps->scan.groups = ps->table.groups | held_groups(&ps->held);
	ps->scan.visit = holds ? hold_task : print_task;
	ps->scan.arg = holds ? (void *)&ps->held : &ps->table;
	matches = scan_tasks(&ps->scan);
	held_print(&ps->held);
	return matches;
}

int ps_main(int argc, char **argv)
{
	struct session session;
	struct ps ps = { .scan.session = &session, .held.table = &ps.table };
	size_t matches;

	table_init(&ps.table, &session);
	parse_options(&ps, argc, argv);
	if (!ps.table.fields)
		add_default_fields(&ps);

	session_open(&session, TASKDIAG_FILE, NULL);
	matches = list_tasks(&ps);
	session_close(&session);
	table_free(&ps.table);
	return matches ? EXIT_SUCCESS : EXIT_FAILURE;
}
