// SPDX-License-Identifier: GPL-2.0
/* What every test does before main(). tap.sh does the same for those in shell. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <kselftest.h>

#include "fixture.h"

const char *load_module(const char *name_and_parameters)
{
	static char reason[256];
	char *command;
	FILE *loader;

	MUST(asprintf(&command, "load-module.sh %s", name_and_parameters) > 0);
	loader = popen(command, "r");
	MUST(loader);
	free(command);
	if (!fgets(reason, sizeof(reason), loader))
		strcpy(reason, "load-module.sh failed");
	reason[strcspn(reason, "\n")] = '\0';
	return pclose(loader) ? reason : NULL;
}

/* A bundle keeps taskdiag beside the tests. */
static void search_own_directory_first(void)
{
	char *path;

	MUST(asprintf(&path, "%s:%s", program_path(""), getenv("PATH") ?: "/usr/bin:/bin") > 0);
	MUST(!setenv("PATH", path, 1));
	free(path);
}

static void __attribute__((constructor)) require_task_diag(void)
{
	const char *reason;

	search_own_directory_first();
	if (!access("/sys/module/task_diag", F_OK))
		return;
	reason = load_module("task_diag");
	if (reason) {
		printf("TAP version 13\n1..0 # SKIP %s\n", reason);
		exit(KSFT_SKIP);
	}
}
