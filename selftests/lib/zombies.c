// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "tasks.h"
#include "zombies.h"

static int exit_traced(void *unused)
{
	MUST(!ptrace(PTRACE_TRACEME, 0, NULL, NULL));
	return 0;
}

pid_t add_zombie_thread(void)
{
	/* With CLONE_VFORK, each thread is done with the stack before the next one starts. */
	static char stack[64 * KIB] __attribute__((aligned(16)));
	const int flags = CLONE_VM | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_VFORK;
	pid_t tid = clone(exit_traced, stack + sizeof(stack), flags, NULL);

	MUST(tid > 0);
	return tid;
}

void live_behind_zombies(unsigned int zombies, unsigned int live)
{
	while (zombies--)
		add_zombie_thread();
	while (live--)
		add_sleeping_thread();
	spawn_ready();
	exit_thread();
}

void reap_with_zombies(pid_t pid)
{
	pid_t reaped;

	MUST(!kill(pid, SIGKILL));
	do {
		reaped = waitpid(-1, NULL, __WALL);
		MUST(reaped > 0);
	} while (reaped != pid);
}
