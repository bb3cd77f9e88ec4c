// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fixture.h"
#include "hold.h"

static void run_holder(void *command)
{
	int fd = open("/dev/hold_lock", O_WRONLY);

	MUST(fd >= 0);
	spawn_ready();
	MUST(write(fd, command, strlen(command)) >= 0);
}

static pid_t start_holder(const char *lock, pid_t target)
{
	char command[32];

	snprintf(command, sizeof(command), "%s %d", lock, target);
	return spawn(run_holder, command);
}

pid_t hold_lock(const char *lock, pid_t target)
{
	pid_t holder = start_holder(lock, target);

	await_state(holder, 'S');
	return holder;
}

pid_t lay_ambush(pid_t target)
{
	return start_holder("ambush", target);
}
