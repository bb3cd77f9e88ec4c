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

pid_t hold_lock(const char *lock, pid_t target)
{
	char command[32];
	pid_t holder;

	snprintf(command, sizeof(command), "%s %d", lock, target);
	holder = spawn(run_holder, command);
	await_state(holder, 'S');
	return holder;
}
