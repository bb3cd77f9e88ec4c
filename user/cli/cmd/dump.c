// SPDX-License-Identifier: GPL-2.0
/* taskdiag dump: any request, as JSON Lines. */
#include "cli/cmd/commands.h"
#include "cli/options/args.h"
#include "cli/output/out.h"
#include "cli/session/extras.h"
#include "cli/session/request.h"

enum { OPT_LIST_KEYS = OPT_OWN };

static const struct option options[] = {
	REQUEST_OPTIONS,
	{ "list-keys", no_argument, NULL, OPT_LIST_KEYS },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const char help[] =
"usage: taskdiag dump [OPTION]...\n"
"\n"
"Prints one JSON object per task, one to a line.\n"
"\n"
"  -g, --groups LIST     the facts to give, or 'all' or 'none' (default: base);\n"
"                        'all' leaves out environ, and those from label on\n"
"      --list-keys       list the keys that each group gives\n";

/* Returns false after --help or --list-keys. */
static bool parse_options(struct request_options *opts, int argc, char **argv)
{
	int option;

	while ((option = next_option(argc, argv, ":h" REQUEST_LETTERS, options)) != -1) {
		switch (option) {
		case OPT_LIST_KEYS:
			list_record_keys();
			return false;
		case 'h':
			out_str(help);
			out_str(request_help);
			out_str(filter_help);
			print_group_names(group_or_extra_name);
			return false;
		default:
			request_add_option(opts, option);
		}
	}
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);
	return true;
}

int dump_main(int argc, char **argv)
{
	struct request_options opts = { .strategy = NO_STRATEGY, .default_groups = GROUP(BASE) };
	const struct taskdiag_task *part;
	struct record_printer printer;
	struct taskdiag_request *req;
	struct session session;

	if (!parse_options(&opts, argc, argv))
		return EXIT_SUCCESS;
	req = request_open(&opts, &session);
	if (taskdiag_start(session.td, req))
		request_fail(session.td);
	taskdiag_request_free(req);

	request_init_printer(&opts, &printer);
	while ((part = query_next_part(session.td)))
		print_record_json(&printer, part);
	record_printer_free(&printer);
	session_close(&session);
	return EXIT_SUCCESS;
}
