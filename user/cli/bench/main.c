// SPDX-License-Identifier: GPL-2.0
/* taskdiag bench: reads the command line, and runs each scenario on its crowd. */
#include <signal.h>

#include "bench.h"
#include "cli/out.h"

#define DEFAULT_ROUNDS	5
#define MAX_ROUNDS	1000

struct settings {
	uint64_t scenarios;		/* a bit for each index */
	struct crowd crowd;		/* 0 leaves a size to the scenario */
	unsigned int rounds;
	bool no_peers;
	bool json;
};

static _Noreturn void print_help(void)
{
	out_printf("usage: taskdiag bench [OPTION]... [SCENARIO]...\n\n"
		   "Starts idle processes, checks that task_diag, procfs and any installed peers\n"
		   "say the same about them, and times each.\n\n"
		   "  -n, --processes N  start N processes (default: the scenario's)\n"
		   "  -t, --threads N    give each N threads (default: 5 for perf, otherwise 1)\n"
		   "  -s, --shared       let them share one address space, to save memory\n"
		   "  -r, --rounds N     time each contender N times (default: %d)\n"
		   "      --no-peers     leave out procps and BPF\n"
		   "  -j, --json         print one line of JSON for each scenario\n"
		   "  -h, --help         print this\n\n"
		   "SCENARIO is 'main' by default. 'all' runs every one:\n\n", DEFAULT_ROUNDS);
	for (unsigned int i = 0; scenario_at(i); i++)
		out_printf("  %-9s%u  %s\n", scenario_at(i)->name, scenario_at(i)->processes,
			   scenario_at(i)->job);
	out_str("\nExit status: 0 on success, 1 if the answers differ or the processes cannot be\n"
		"started, 2 for a wrong command line.\n");
	out_flush();
	exit(EXIT_SUCCESS);
}

/* "all", then the scenarios. */
static const char *choice_name(unsigned int index)
{
	if (!index)
		return "all";
	return scenario_at(index - 1) ? scenario_at(index - 1)->name : NULL;
}

static uint64_t parse_scenarios(char *list)
{
	uint64_t chosen = 0;

	for (char *item; (item = next_item(&list));) {
		unsigned int choice = parse_name("scenario", item, choice_name);

		chosen |= choice ? 1ULL << (choice - 1) : UINT64_MAX;
	}
	return chosen;
}

static void parse_settings(int argc, char **argv, struct settings *settings)
{
	enum { NO_PEERS = 256 };
	static const struct option options[] = {
		{ "processes", required_argument, NULL, 'n' },
		{ "threads", required_argument, NULL, 't' },
		{ "shared", no_argument, NULL, 's' },
		{ "rounds", required_argument, NULL, 'r' },
		{ "no-peers", no_argument, NULL, NO_PEERS },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct crowd *crowd = &settings->crowd;
	int option;

	while ((option = next_option(argc, argv, ":n:t:sr:jh", options)) != -1) {
		switch (option) {
		case 'n':
			crowd->processes = parse_number("--processes", optarg, 1, PID_LIMIT);
			break;
		case 't':
			crowd->threads = parse_number("--threads", optarg, 1, PID_LIMIT);
			break;
		case 's':
			crowd->shared = true;
			break;
		case 'r':
			settings->rounds = parse_number("--rounds", optarg, 1, MAX_ROUNDS);
			break;
		case NO_PEERS:
			settings->no_peers = true;
			break;
		case 'j':
			settings->json = true;
			break;
		default:
			print_help();
		}
	}
	while (optind < argc)
		settings->scenarios |= parse_scenarios(argv[optind++]);
	if (!settings->scenarios)
		settings->scenarios = 1;
}

static struct crowd crowd_for(const struct settings *settings, const struct scenario *scenario)
{
	return (struct crowd){
		.processes = settings->crowd.processes ?: scenario->processes,
		.threads = settings->crowd.threads ?: scenario->threads,
		.shared = settings->crowd.shared,
	};
}

/* Keeps the previous scenario's @crowd if it has the right size. */
static void run_scenario(const struct settings *settings, const struct scenario *scenario,
			 struct crowd *crowd)
{
	struct crowd wanted = crowd_for(settings, scenario);
	struct race race = {
		.scenario = scenario,
		.crowd = crowd,
		.rounds = settings->rounds,
		.no_peers = settings->no_peers,
	};

	if (crowd->processes != wanted.processes || crowd->threads != wanted.threads) {
		crowd_stop(crowd);
		*crowd = wanted;
		crowd_start(crowd);
	}
	race_run(&race);
	if (settings->json)
		report_json(&race);
	else
		report_table(&race);
	out_flush();
	race_free(&race);
}

int bench_main(int argc, char **argv)
{
	struct settings settings = { .rounds = DEFAULT_ROUNDS };
	struct crowd crowd = {};

	parse_settings(argc, argv, &settings);

	/* An inherited SIG_IGN would discard the statuses of the commands. */
	signal(SIGCHLD, SIG_DFL);

	/* Whatever will be refused is refused before the first fork. */
	taskdiag_close(query_open(TASKDIAG_FILE, NULL));
	for (unsigned int i = 0; scenario_at(i); i++) {
		struct crowd wanted = crowd_for(&settings, scenario_at(i));

		if (settings.scenarios >> i & 1)
			room_check(&wanted);
	}

	for (unsigned int i = 0; scenario_at(i); i++)
		if (settings.scenarios >> i & 1)
			run_scenario(&settings, scenario_at(i), &crowd);
	crowd_stop(&crowd);
	return EXIT_SUCCESS;
}
