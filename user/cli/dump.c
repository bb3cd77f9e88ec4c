// SPDX-License-Identifier: GPL-2.0
/* taskdiag dump: any request, as JSON Lines. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <linux/magic.h>

#include "cli.h"
#include "display/ids.h"
#include "masks.h"
#include "out.h"
#include "record_json.h"

#define STATE_LETTERS	"RSDTtXZPI"
#define NR_ATTRS	(TASK_DIAG_REQ_PID_NS + 1)

/* An option that is a request's flag or attribute carries that in its code. */
#define OPT_VIEW	0x100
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
"\n"
"A task must pass every filter:\n"
"      --pids LIST, --ppids LIST, --sids LIST, --pid-min PID, --pid-max PID\n"
"      --uids LIST       effective users, by number or name\n"
"      --comms LIST      short names, with commas between them\n"
"      --states LETTERS  any of " STATE_LETTERS "\n"
"      --user-only, --kernel-only\n"
"      --cgroup DIR|ID   in this v2 cgroup or below it\n"
"      --pid-ns FILE|INODE  in this pid namespace, such as /proc/1/ns/pid\n"
"\n"
"So must a mapping. These add the group vma:\n"
"      --vma-set LIST, --vma-clear LIST  VmFlags, such as rd,ex\n"
"      --vma-start HEX, --vma-end HEX    overlapping these addresses\n"
"      --vma-file        only mappings of files\n";

/* The command line, gathered so that a repeated list adds to the earlier one. */
struct dump {
	enum taskdiag_transport transport;
	const char *view;
	int strategy;
	uint32_t pid;
	uint64_t groups;
	bool has_groups;
	uint32_t flags;

	uint64_t given;			/* a mask of request attributes */
	uint64_t numbers[NR_ATTRS];
	struct id_list lists[TASK_DIAG_REQ_SIDS - TASK_DIAG_REQ_PIDS + 1];
	const char *comms[TASK_DIAG_COMMS_MAX];
	size_t nr_comms;
	char states[sizeof(STATE_LETTERS)];
};

static void add_ids(struct dump *dump, unsigned int attr, char *text)
{
	struct id_list *list = &dump->lists[attr - TASK_DIAG_REQ_PIDS];

	for (const char *item; (item = next_item(&text));) {
		if (list->count == TASK_DIAG_IDS_MAX)
			usage_error("a list holds at most %d ids", TASK_DIAG_IDS_MAX);
		ids_add(list, attr == TASK_DIAG_REQ_UIDS ?
			      parse_user(item) : parse_number("an id", item, 0, INT32_MAX));
	}
}

/* A name may have spaces inside it. */
static void add_comms(struct dump *dump, char *text)
{
	for (char *name; (name = strsep(&text, ","));) {
		name += strspn(name, " ");
		for (char *end = strchr(name, '\0'); end > name && end[-1] == ' ';)
			*--end = '\0';
		if (!*name)
			continue;
		if (dump->nr_comms == TASK_DIAG_COMMS_MAX)
			usage_error("a list holds at most %d names", TASK_DIAG_COMMS_MAX);
		dump->comms[dump->nr_comms++] = name;
	}
}

static void add_states(struct dump *dump, char *text)
{
	for (const char *item; (item = next_item(&text));) {
		for (const char *c = item; *c; c++) {
			char letter = *c == 't' ? 't' : toupper((unsigned char)*c);

			if (!strchr(STATE_LETTERS, letter))
				usage_error("states are any of %s, not '%s'", STATE_LETTERS, item);
			if (!strchr(dump->states, letter))
				*strchr(dump->states, '\0') = letter;
		}
	}
}

/* A number, or a file in the filesystem @magic that has that inode. */
static uint64_t parse_inode(const char *what, const char *text, long magic)
{
	struct statfs fs;
	struct stat st;

	if (!text[strspn(text, "0123456789 ")])
		return parse_number(what, text, 1, UINT64_MAX);
	if (stat(text, &st) || statfs(text, &fs))
		usage_error("%s: %s", text, strerror(errno));
	if (fs.f_type != magic || (magic == CGROUP2_SUPER_MAGIC && !S_ISDIR(st.st_mode)))
		usage_error("%s is not %s", text, what);
	return st.st_ino;
}

/* Always hexadecimal, since maps writes no "0x". */
static uint64_t parse_address(const char *text)
{
	uint64_t address;
	char *end;

	errno = 0;
	address = strtoull(text, &end, 16);
	if (errno || end == text || end[strspn(end, " ")] || strchr(text, '-'))
		usage_error("an address must be a hexadecimal number, not '%s'", text);
	return address;
}

static void add_filter(struct dump *dump, unsigned int attr, char *text)
{
	dump->given |= TASK_DIAG_BIT(attr);

	switch (attr) {
	case TASK_DIAG_REQ_VMA_SET:
	case TASK_DIAG_REQ_VMA_CLEAR:
		dump->numbers[attr] |= parse_vm_flags(text);
		break;
	case TASK_DIAG_REQ_VMA_START:
	case TASK_DIAG_REQ_VMA_END:
		dump->numbers[attr] = parse_address(text);
		break;
	case TASK_DIAG_REQ_PIDS ... TASK_DIAG_REQ_SIDS:
		add_ids(dump, attr, text);
		break;
	case TASK_DIAG_REQ_COMMS:
		add_comms(dump, text);
		break;
	case TASK_DIAG_REQ_STATES:
		add_states(dump, text);
		break;
	case TASK_DIAG_REQ_CGROUP:
		dump->numbers[attr] = parse_inode("a v2 cgroup", text, CGROUP2_SUPER_MAGIC);
		break;
	case TASK_DIAG_REQ_PID_NS:
		dump->numbers[attr] = parse_inode("a namespace", text, NSFS_MAGIC);
		break;
	default:
		dump->numbers[attr] = parse_number("a pid", text, 0, INT32_MAX);
	}
}

static uint32_t parse_target(const struct dump *dump, char *text)
{
	const char *first = next_item(&text);

	if (dump->pid || next_item(&text))
		usage_error("--pid takes one pid; --pids takes a list");
	return parse_number("a pid", first ?: "", 1, INT32_MAX);
}

/* Returns false after --help. */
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
		case 'h':
			out_str(help);
			print_group_names();
			return false;
		default:
			if (option & OPT_FLAG)
				dump->flags |= option & ~OPT_FLAG;
			else
				add_filter(dump, option & ~OPT_ATTR, optarg);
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
}

static void choose_groups(struct dump *dump)
{
	uint64_t vma_filters = TASK_DIAG_BIT(TASK_DIAG_REQ_VMA_END + 1) -
			       TASK_DIAG_BIT(TASK_DIAG_REQ_VMA_SET);

	if (!dump->has_groups)
		dump->groups = GROUP(BASE);
	if (dump->given & vma_filters || dump->flags & TASK_DIAG_F_VMA_FILE ||
	    dump->groups & GROUP(VMA_STAT))
		dump->groups |= GROUP(VMA);
}

static int set_filter(struct taskdiag_request *req, const struct dump *dump, unsigned int attr)
{
	const struct id_list *list;

	switch (attr) {
	case TASK_DIAG_REQ_PIDS ... TASK_DIAG_REQ_SIDS:
		list = &dump->lists[attr - TASK_DIAG_REQ_PIDS];
		return taskdiag_request_set_ids(req, attr, list->ids, list->count);
	case TASK_DIAG_REQ_COMMS:
		return taskdiag_request_set_comms(req, dump->comms, dump->nr_comms);
	case TASK_DIAG_REQ_STATES:
		return taskdiag_request_set_states(req, dump->states);
	default:
		return taskdiag_request_set(req, attr, dump->numbers[attr]);
	}
}

static void start(struct taskdiag *td, const struct dump *dump)
{
	struct taskdiag_request *req = query_new(dump->strategy, dump->pid, dump->groups);
	int err = taskdiag_request_set(req, TASK_DIAG_REQ_FLAGS, dump->flags);

	for (unsigned int attr = 0; attr < NR_ATTRS && !err; attr++)
		if (dump->given & TASK_DIAG_BIT(attr))
			err = set_filter(req, dump, attr);
	if (err)
		fail("cannot build the request: %s", strerror(errno));

	if (taskdiag_start(td, req)) {
		if (errno == EINVAL)
			usage_error("%s", taskdiag_error(td));
		fail("%s", taskdiag_error(td));
	}
	taskdiag_request_free(req);
}

int dump_main(int argc, char **argv)
{
	static struct dump dump;
	const struct taskdiag_task *part;
	struct taskdiag *td;

	dump.strategy = -1;
	if (!parse_options(&dump, argc, argv))
		return EXIT_SUCCESS;
	choose_strategy(&dump);
	choose_groups(&dump);

	td = query_open(dump.transport, dump.view);
	start(td, &dump);
	while ((part = query_next_part(td)))
		print_record_json(part, dump.groups);
	taskdiag_close(td);
	return EXIT_SUCCESS;
}
