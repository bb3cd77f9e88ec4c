// SPDX-License-Identifier: GPL-2.0
/*
 * On a machine that has run for a while, tasks with neighbouring pids are far apart in memory.
 * Started on a fresh one, they would lie in order, and the CPU would fetch each ahead of time.
 * So as many decoys come first, and the members take the places that those leave.
 */
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "crowd.h"

/* They go in groups, so that a member gets pieces of several. */
#define EXITS_AT_ONCE	16

static struct {
	pid_t *pids;
	size_t count;
	size_t places;		/* that have been left, and not yet taken */
} decoys;

static pid_t start_decoy(bool descriptors, bool brief)
{
	pid_t parent = getpid(), pid = fork();
	int fds[MEMBER_FILES];

	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (descriptors)
		open_member_files(fds, false, parent);
	while (!brief && getppid() == parent)
		pause();
	_exit(EXIT_SUCCESS);
}

static void end_decoy(size_t index)
{
	pid_t pid = decoys.pids[index];

	decoys.pids[index] = decoys.pids[--decoys.count];
	kill(pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
}

/* If not all can be started, neither can the members, which then say why. */
void decoys_start(size_t count, bool descriptors)
{
	decoys.pids = calloc(count, sizeof(*decoys.pids));
	while (decoys.pids && decoys.count < count &&
	       (decoys.pids[decoys.count] = start_decoy(descriptors, false)) > 0)
		decoys.count++;
}

/* random() has no seed here, so that every run is shuffled alike. */
void decoys_make_room(void)
{
	pid_t gap = random() % 2 ? start_decoy(false, true) : 0;

	if (gap > 0)
		TEMP_FAILURE_RETRY(waitpid(gap, NULL, 0));
	if (!decoys.places)
		for (; decoys.count && decoys.places < EXITS_AT_ONCE; decoys.places++)
			end_decoy(random() % decoys.count);
	decoys.places -= !!decoys.places;
}

void decoys_stop(void)
{
	while (decoys.count)
		end_decoy(0);
	free(decoys.pids);
}
