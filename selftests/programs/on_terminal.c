// SPDX-License-Identifier: GPL-2.0
/* Runs a command on a raw terminal, and copies what it writes there to standard output. */
#include <pty.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../lib/fixture.h"

int main(int argc, char **argv)
{
	struct termios raw = {};
	char buffer[BUFSIZ];
	int terminal, status;
	ssize_t len;
	pid_t pid;

	MUST(argc > 1);
	cfmakeraw(&raw);
	pid = forkpty(&terminal, NULL, &raw, NULL);
	MUST(pid >= 0);
	if (!pid)
		MUST(!execvp(argv[1], argv + 1));

	while ((len = read(terminal, buffer, sizeof(buffer))) > 0)
		fwrite(buffer, 1, len, stdout);
	MUST(waitpid(pid, &status, 0) == pid && WIFEXITED(status));
	return WEXITSTATUS(status);
}
