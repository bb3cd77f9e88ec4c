// SPDX-License-Identifier: GPL-2.0
/* Runs a command while a task's lock is held, and exits with its status. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../lib/fixture.h"
#include "../lib/hold.h"

int main(int argc, char **argv)
{
	pid_t holder, command;
	int status;

	if (argc < 4) {
		fputs("usage: with_lock mmap|exec PID COMMAND [ARGUMENT]...\n", stderr);
		return 2;
	}
	MUST(!load_module("hold_lock"));
	holder = hold_lock(argv[1], atoi(argv[2]));

	command = fork();
	MUST(command >= 0);
	if (!command)
		MUST(!execvp(argv[3], argv + 3));
	MUST(waitpid(command, &status, 0) == command);
	reap(holder);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
