// SPDX-License-Identifier: GPL-2.0
/* Runs a command, and then writes its peak resident size, in KiB, to standard error. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../lib/fixture.h"

int main(int argc, char **argv)
{
	struct rusage usage;
	int status;
	pid_t pid;

	MUST(argc > 1);
	pid = fork();
	MUST(pid >= 0);
	if (!pid)
		MUST(!execvp(argv[1], argv + 1));
	MUST(wait4(pid, &status, 0, &usage) == pid && WIFEXITED(status));
	fprintf(stderr, "%ld\n", usage.ru_maxrss);
	return WEXITSTATUS(status);
}
