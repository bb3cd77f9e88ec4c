// SPDX-License-Identifier: GPL-2.0
/* taskdiag dump: any request, as JSON Lines. */
#include <errno.h>

#include "cli/cmd/commands.h"
#include "cli/core/masks.h"
#include "cli/core/out.h"
#include "cli/core/record_json.h"
#include "cli/core/session.h"
#include "filters.h"

/* An option that is a request's flag or attribute carries that in its code. */
#define OPT_VIEW	0x100
#define OPT_LIST_KEYS	0x101
#define OPT_FLAG	0x10000
#define OPT_ATTR	0x20000
#define FLAG(name, flag)	{ name, no_argument, NULL, OPT_FLAG | TASK_DIAG_F_##flag }
#define ATTR(name, attr)	{ name, required_argument, NULL, OPT_ATTR | TASK_DIAG_REQ_##attr }

static const struct option options[] = {
	{ "strategy", required_argument, NULL, 's' },
	{ "pid", required_argument, NULL, 'p' },
	{ "groups", required_argument, NULL, 'g' },
	{ "transport", required_argument, NULL, 't' },
	{ "view", required_argument, NULL, OPT_VIEW },
	{ "threads", no_argument, NULL, 'T' },
	{ "wait", no_argument, NULL, 'w' },
	FLAG("mm-per-thread", MM_PER_THREAD),
	ATTR("pids", PIDS),
	ATTR("ppids", PPIDS),
	ATTR("uids", UIDS),
	ATTR("sids", SIDS),
	ATTR("comms", COMMS),
	ATTR("pid-min", PID_MIN),
	ATTR("pid-max", PID_MAX),
	ATTR("states", STATES),
	FLAG("user-only", USER),
	FLAG("kernel-only", KERNEL),
	ATTR("cgroup", CGROUP),
	ATTR("pid-ns", PID_NS),
	ATTR("vma-set", VMA_SET),
	ATTR("vma-clear", VMA_CLEAR),
	FLAG("vma-file", VMA_FILE),
	ATTR("vma-start", VMA_START),
	ATTR("vma-end", VMA_END),
	{ "list-keys", no_argument, NULL, OPT_LIST_KEYS },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const char help[] =
"usage: taskdiag dump [OPTION]...\n"
"\n"
"Prints one JSON object per task, one to a line.\n"
"\n"
"  -g, --groups LIST     the facts to give, or 'all' or 'none' (default: base)\n"
"  -s, --strategy NAME   all, all_thread, children, thread, one or descendants\n"
"                        (default: all, or with --pid, one)\n"
"  -p, --pid PID         the target of the strategy\n"
"  -T, --threads         threads instead of processes\n"
"      --mm-per-thread   repeat the address-space groups for every thread\n"
"  -w, --wait            wait for a contended lock instead of reporting 'busy'\n"
"  -t, --transport NAME  file (default) or netlink\n"
"      --view FILE       the task-diag file of another procfs mount\n"
"      --list-keys       list the keys that each group gives\n"
"\n"
"A task must pass every filter:\n"
"      --pids LIST, --ppids LIST, --sids LIST, --pid-min PID, --pid-max PID\n"
"      --uids LIST       effective users, by number or name\n"
"      --comms LIST      short names, with commas between them\n"
"      --states LETTERS  any of " STATE_LETTERS "\n"
"      --user-only, --kernel-only\n"
"      --cgroup PATH|ID  in this v2 cgroup or below it\n"
"      --pid-ns FILE|INODE  in this pid namespace, such as /proc/1/ns/pid\n"
"\n"
"So must a mapping. These add the group vma:\n"
"      --vma-set LIST, --vma-clear LIST  VmFlags, such as rd,ex\n"
"      --vma-start HEX, --vma-end HEX    overlapping these addresses\n"
"      --vma-file        only mappings of files\n";

struct dump {
	enum taskdiag_transport transport;
	const char *view;
	int strategy;
	uint32_t pid;
	uint64_t groups;
	bool has_groups;
	uint32_t flags;
	struct filters filters;
};

static uint32_t parse_target(const struct dump *dump, char *text)
{
	const char *first = next_item(&text);

	if (dump->pid || next_item(&text))
		usage_error("--pid takes one pid; --pids takes a list");
	return parse_number("a pid", first ?: "", 1, INT32_MAX);
}

/* Returns false after --help or --list-keys. */
static bool parse_options(struct dump *dump, int argc, char **argv)
{
	for (int option; (option = next_option(argc, argv, ":s:p:g:t:Twh", options)) != -1;) {
		switch (option) {
		case 's':
			dump->strategy = parse_name("strategy", optarg, taskdiag_strategy_name);
			break;
		case 'p':
			dump->pid = parse_target(dump, optarg);
			break;
		case 'g':
			dump->groups |= parse_groups(optarg);
			dump->has_groups = true;
			break;
		case 't':
			dump->transport = parse_transport(optarg);
			break;
		case 'T':
			dump->flags |= TASK_DIAG_F_THREADS;
			break;
		case 'w':
			dump->flags |= TASK_DIAG_F_WAIT;
			break;
		case OPT_VIEW:
			dump->view = optarg;
			break;
		case OPT_LIST_KEYS:
			list_record_keys();
			return false;
		case 'h':
			out_str(help);
			print_group_names();
			return false;
		default:
			if (option & OPT_FLAG)
				dump->flags |= option & ~OPT_FLAG;
			else
				filters_add(&dump->filters, option & ~OPT_ATTR, optarg);
		}
	}
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);
	return true;
}

static void choose_strategy(struct dump *dump)
{
	bool threads = dump->flags & TASK_DIAG_F_THREADS, needs_pid;

	if (dump->strategy < 0 && dump->pid)
		dump->strategy = threads ? TASK_DIAG_DUMP_THREAD : TASK_DIAG_DUMP_ONE;
	else if (dump->strategy <= TASK_DIAG_DUMP_ALL)
		dump->strategy = threads ? TASK_DIAG_DUMP_ALL_THREAD : TASK_DIAG_DUMP_ALL;

	needs_pid = dump->strategy > TASK_DIAG_DUMP_ALL_THREAD;
	if (needs_pid != !!dump->pid)
		usage_error("the strategy '%s' %s --pid", taskdiag_strategy_name(dump->strategy),
			    needs_pid ? "needs" : "takes no");
	if (threads && dump->strategy == TASK_DIAG_DUMP_CHILDREN)
		usage_error("the strategy 'children' takes no --threads");
}

static void choose_groups(struct dump *dump, const struct session *session)
{
	uint64_t vma_filters = TASK_DIAG_BIT(TASK_DIAG_REQ_VMA_END + 1) -
			       TASK_DIAG_BIT(TASK_DIAG_REQ_VMA_SET);

	if (!dump->has_groups)
		dump->groups = GROUP(BASE);
	if (dump->filters.given & vma_filters || dump->flags & TASK_DIAG_F_VMA_FILE ||
	    dump->groups & GROUP(VMA_STAT))
		dump->groups |= GROUP(VMA);
	dump->groups = session_groups(session, dump->groups);
}

static void start(const struct session *session, const struct dump *dump)
{
	struct taskdiag_request *req = session_request(session, dump->strategy, dump->pid,
						       dump->groups, dump->flags);
	struct taskdiag *td = session->td;

	if (filters_apply(&dump->filters, req))
		fail("cannot build the request: %s", strerror(errno));

	if (taskdiag_start(td, req)) {
		if (errno == EINVAL)
			usage_error("%s", taskdiag_error(td));
		query_fail(td);
	}
	taskdiag_request_free(req);
}

int dump_main(int argc, char **argv)
{
	struct dump dump = { .strategy = -1 };
	const struct taskdiag_task *part;
	struct record_printer printer;
	struct session session;

	if (!parse_options(&dump, argc, argv))
		return EXIT_SUCCESS;
	choose_strategy(&dump);

	session_open(&session, dump.transport, dump.view);
	choose_groups(&dump, &session);
	start(&session, &dump);
	record_printer_init(&printer, dump.groups);
	while ((part = query_next_part(session.td)))
		print_record_json(&printer, part);
	record_printer_free(&printer);
	session_close(&session);
	return EXIT_SUCCESS;
}
