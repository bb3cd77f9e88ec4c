// SPDX-License-Identifier: GPL-2.0
/*
 * The module never faults a page in, so arguments that are in swap take procfs. That
 * read can block for good, on a userfaultfd or a dead disk, so a helper process makes it.
 * Unless not even SIGKILL ends it, it is gone before the dump goes on, and is never listed.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "session.h"

/* For each piece of the arguments, and for a helper that was killed to end. */
#define READ_TIMEOUT_MS		2000
#define KILL_TIMEOUT_MS		200
/* After this many, the rest are marked as cut without a try. */
#define STUCK_HELPERS_MAX	2
#define PIECE			4096

static _Noreturn void copy_args(uint32_t pid, int to)
{
	char path[32], piece[PIECE];
	ssize_t len;
	int from;

	/* If it gets stuck, it must not keep the reader of our output waiting. */
	dup2(to, STDOUT_FILENO);
	close(STDIN_FILENO);
	close(STDERR_FILENO);

	snprintf(path, sizeof(path), "/proc/%u/cmdline", pid);
	from = open(path, O_RDONLY);
	do
		len = read(from, piece, sizeof(piece));
	while (len > 0 && write(STDOUT_FILENO, piece, len) == len);
	_exit(len ? EXIT_FAILURE : EXIT_SUCCESS);
}

static bool await(int fd, short events, int timeout_ms)
{
	struct pollfd wanted = { .fd = fd, .events = events };

	return TEMP_FAILURE_RETRY(poll(&wanted, 1, timeout_ms)) > 0;
}

/* Reads up to the end of @fd, and returns the length, or -1 if that does not come in time. */
static ssize_t collect(struct swapped_args *args, int fd)
{
	size_t len = 0, room = 0;

	while (await(fd, POLLIN, READ_TIMEOUT_MS)) {
		ssize_t got;

		if (len == room) {
			room = 2 * room ?: PIECE;
			args->text = xreallocarray(args->text, room, 1);
		}
		got = read(fd, args->text + len, room - len);
		if (got <= 0)
			return got ? -1 : (ssize_t)len;
		len += got;
	}
	return -1;
}

static size_t hear_helper(struct swapped_args *args, pid_t helper, int fd)
{
	ssize_t len = collect(args, fd);
	int status = -1;

	if (len < 0) {
		args->stuck_helpers++;
		kill(helper, SIGKILL);
	}
	/* The pipe hangs up when the helper is on its way out. */
	if (await(fd, 0, KILL_TIMEOUT_MS))
		TEMP_FAILURE_RETRY(waitpid(helper, &status, 0));
	return len < 0 || status ? 0 : len;
}

static size_t ask_procfs(struct swapped_args *args, uint32_t pid)
{
	size_t len = 0;
	int ends[2];
	pid_t helper;

	if (args->stuck_helpers == STUCK_HELPERS_MAX || pipe(ends))
		return 0;
	/* If our parent left it ignored, there would be no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	helper = fork();
	if (!helper)
		copy_args(pid, ends[1]);
	close(ends[1]);
	if (helper > 0)
		len = hear_helper(args, helper, ends[0]);
	close(ends[0]);
	return len;
}

struct taskdiag_bytes swapped_args(struct session *session, uint32_t pid)
{
	struct swapped_args *args = &session->swapped;

	if (args->pid != pid)
		args->len = ask_procfs(args, pid);
	args->pid = pid;
	return (struct taskdiag_bytes){ args->text, args->len };
}
