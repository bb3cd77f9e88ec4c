// SPDX-License-Identifier: GPL-2.0
/* Sleeps until its parent dies, whatever its arguments: a freshly executed target. */
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(void)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;;)
		pause();
}
