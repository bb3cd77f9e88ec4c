// SPDX-License-Identifier: GPL-2.0
/* taskdiag maps: the mappings of processes. */
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/core/cli.h"
#include "cli/core/ids.h"
#include "maps.h"
#include "cli/core/out.h"
#include "procfs/procfs.h"
#include "cli/core/record_json.h"

enum {
	OPT_SUMMARY = 0x100,
	OPT_VIEW,
};

static const struct option options[] = {
	{ "all", no_argument, NULL, 'a' },
	{ "exec", no_argument, NULL, 'x' },
	{ "flags", no_argument, NULL, 'f' },
	{ "smaps", no_argument, NULL, 's' },
	{ "summary", no_argument, NULL, OPT_SUMMARY },
	{ "json", no_argument, NULL, 'j' },
	{ "wait", no_argument, NULL, 'w' },
	{ "transport", required_argument, NULL, 't' },
	{ "view", required_argument, NULL, OPT_VIEW },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const char help[] =
"usage: taskdiag maps [OPTION]... PID...\n"
"       taskdiag maps [OPTION]... --all\n"
"\n"
"Prints mappings in the format of /proc/PID/maps.\n"
"\n"
"  -a, --all             every process\n"
"  -x, --exec            only executable mappings\n"
"  -f, --flags           add each mapping's VmFlags line, without a page walk\n"
"  -s, --smaps           use the format of /proc/PID/smaps\n"
"      --summary         one line of totals per process\n"
"  -j, --json            one JSON object per process\n"
"  -w, --wait            wait for a busy process instead of skipping it\n"
"  -t, --transport NAME  file (default) or netlink\n"
"      --view FILE       the task-diag file of another procfs mount\n";

static const char summary_heading[] =
"    PID MAPPINGS     SIZE_KB    RSS_KB    PSS_KB PRIVATE_KB   SWAP_KB COMMAND\n";

struct maps {
	bool all, exec, summary, json, wait;
	enum maps_detail detail;
	enum taskdiag_transport transport;
	const char *view;
	struct id_list pids;

	uint64_t groups;
	bool terminal;
	bool failed;
};

/* What the parts of one record have brought so far. */
struct process {
	uint32_t pid;
	char comm[TASK_DIAG_COMM_LEN + 1];
	bool kthread;
	struct task_diag_status status;
	uint64_t mappings, size, last_end;
	uint64_t rss, pss, private, swap;
};

static void add_pids(struct maps *maps, char *list)
{
	for (const char *item; (item = next_item(&list));)
		ids_add(&maps->pids, parse_number("a pid", item, 1, INT32_MAX));
}

/* Returns false after --help. */
static bool parse_options(struct maps *maps, int argc, char **argv)
{
	for (int option; (option = next_option(argc, argv, ":axfsjwt:h", options)) != -1;) {
		switch (option) {
		case 'a':
			maps->all = true;
			break;
		case 'x':
			maps->exec = true;
			break;
		case 'f':
			maps->detail = MAX(maps->detail, MAPS_FLAGS);
			break;
		case 's':
			maps->detail = MAPS_SMAPS;
			break;
		case OPT_SUMMARY:
			maps->summary = true;
			break;
		case 'j':
			maps->json = true;
			break;
		case 'w':
			maps->wait = true;
			break;
		case 't':
			maps->transport = parse_transport(optarg);
			break;
		case OPT_VIEW:
			maps->view = optarg;
			break;
		case 'h':
			out_str(help);
			return false;
		}
	}
	while (optind < argc)
		add_pids(maps, argv[optind++]);
	if (maps->all == !!maps->pids.count)
		usage_error(maps->all ? "--all takes no pids" : "give a pid, or --all");
	return true;
}

static uint64_t choose_groups(const struct maps *maps)
{
	uint64_t groups = GROUP(BASE) | GROUP(VMA);

	/* MEM_STAT rounds Pss once, as smaps_rollup does, but passes through no filter. */
	if (maps->summary)
		return groups | (maps->exec ? GROUP(VMA_STAT) : GROUP(MEM_STAT));
	return maps->detail == MAPS_SMAPS ? groups | GROUP(VMA_STAT) : groups;
}

static struct procfs_task *read_self(void)
{
	struct procfs_task *self = NULL;
	int proc = procfs_open(NULL);
	char pid[16] = "";

	if (readlinkat(proc, "self", pid, sizeof(pid) - 1) > 0)
		self = procfs_read(proc, atoi(pid), GROUP(VMA_STAT), 0);
	close(proc);
	return self;
}

/* The module cannot see this page, but it is the same in every 64-bit process. */
static void print_vsyscall(const struct maps *maps, const struct process *process)
{
	static struct procfs_task *self;

	if (process->last_end <= UINT32_MAX)
		return;
	self = self ?: read_self();
	if (self && self->vsyscall)
		print_mapping(self->vsyscall, maps->detail, maps->terminal);
}

static void print_comm(const struct process *process)
{
	out_escaped(process->comm, strlen(process->comm), ESCAPE_TEXT);
	out_char('\n');
}

static void print_summary(const struct maps *maps, const struct process *p)
{
	if (maps->json) {
		out_printf("{\"pid\":%u,\"comm\":", p->pid);
		out_json_string(p->comm, strlen(p->comm));
		out_printf(",\"mappings\":%" PRIu64 ",\"size\":%" PRIu64 ",\"rss\":%" PRIu64
			   ",\"pss\":%" PRIu64 ",\"private\":%" PRIu64 ",\"swap\":%" PRIu64 "}\n",
			   p->mappings, p->size, p->rss, p->pss, p->private, p->swap);
		return;
	}
	out_printf("%7u %8" PRIu64 " %11" PRIu64 " %9" PRIu64 " %9" PRIu64 " %10" PRIu64
		   " %9" PRIu64 " ", p->pid, p->mappings, p->size / 1024, p->rss / 1024,
		   p->pss / 1024, p->private / 1024, p->swap / 1024);
	print_comm(p);
}

static void add_counters(struct process *process, const struct task_diag_smaps *counters)
{
	if (!counters)
		return;
	process->rss += counters->rss;
	process->pss += counters->pss;
	process->private += counters->private_clean + counters->private_dirty;
	process->swap += counters->swap;
}

static void take_mapping(const struct maps *maps, struct process *process,
			 const struct taskdiag_vma *vma)
{
	if (!maps->summary) {
		if (!process->mappings && maps->pids.count != 1) {
			out_printf("%u: ", process->pid);
			print_comm(process);
		}
		print_mapping(vma, maps->detail, maps->terminal);
	}
	process->mappings++;
	process->size += vma->info->end - vma->info->start;
	process->last_end = vma->info->end;
	add_counters(process, vma->stat);
}

static void take_part(const struct maps *maps, struct process *process,
		      const struct taskdiag_task *part)
{
	const struct taskdiag_vma *vma;

	process->pid = part->pid;
	add_status(&process->status, part);
	if (part->base) {
		memcpy(process->comm, part->base->comm, TASK_DIAG_COMM_LEN);
		process->kthread = part->base->flags & TASK_DIAG_BASE_KTHREAD;
	}
	add_counters(process, part->mem_stat);
	if (maps->all && process->kthread)
		return;

	if (maps->json && !maps->summary)
		print_record_json(part, maps->groups);
	else
		while ((vma = query_next_vma(part)))
			take_mapping(maps, process, vma);
}

static const char *what_went_wrong(const struct process *process)
{
	/* Anyone may read the empty maps of a kernel thread. */
	if (process->status.denied && !process->kthread)
		return "permission denied";
	if (process->status.busy)
		return "busy: its address space stayed locked; try --wait";
	if (process->status.cut)
		return "cut short: it exited, ran another program or turned busy";
	return NULL;
}

static void end_process(struct maps *maps, const struct process *process)
{
	const char *reason = what_went_wrong(process);

	if (reason) {
		complain("%u: %s", process->pid, reason);
		maps->failed = true;
	} else if (!maps->summary) {
		print_vsyscall(maps, process);
	} else if (process->mappings || !maps->all) {
		print_summary(maps, process);
	}
}

/* With a @pid of 0, every process. */
static void show(struct maps *maps, struct taskdiag *td, uint32_t pid)
{
	struct taskdiag_request *req = query_new(pid ? TASK_DIAG_DUMP_ONE : TASK_DIAG_DUMP_ALL, pid,
						 maps->groups);
	const char *reason = "no such process";
	const struct taskdiag_task *part;
	struct process process = {};
	bool found = false;

	if (taskdiag_request_set(req, TASK_DIAG_REQ_FLAGS, maps->wait ? TASK_DIAG_F_WAIT : 0) ||
	    taskdiag_request_set(req, TASK_DIAG_REQ_VMA_SET, maps->exec ? TASK_DIAG_VM_EXEC : 0))
		fail("cannot build the request: %s", strerror(errno));

	if (!taskdiag_start(td, req)) {
		while ((part = query_next_part(td))) {
			take_part(maps, &process, part);
			if (!is_last_part(part))
				continue;
			end_process(maps, &process);
			process = (struct process){};
			found = true;
		}
	} else if (pid && errno == EPERM) {
		/* hidepid=1 refuses the request itself for a thread of a closed process. */
		reason = "permission denied";
	} else if (errno != ESRCH) {
		fail("%s", taskdiag_error(td));
	}
	if (pid && !found) {
		complain("%u: %s", pid, reason);
		maps->failed = true;
	}
	taskdiag_request_free(req);
}

int maps_main(int argc, char **argv)
{
	struct maps maps = { .terminal = isatty(STDOUT_FILENO) };
	struct taskdiag *td;

	if (!parse_options(&maps, argc, argv))
		return EXIT_SUCCESS;
	maps.groups = choose_groups(&maps);
	td = query_open(maps.transport, maps.view);

	if (maps.summary && !maps.json)
		out_str(summary_heading);
	if (maps.all)
		show(&maps, td, 0);
	for (size_t i = 0; i < maps.pids.count; i++)
		show(&maps, td, maps.pids.ids[i]);

	taskdiag_close(td);
	free(maps.pids.ids);
	return maps.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
