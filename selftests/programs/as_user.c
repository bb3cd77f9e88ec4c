// SPDX-License-Identifier: GPL-2.0
/* Runs a command as the tests' ordinary user. */
#include <unistd.h>

#include "../lib/fixture.h"

int main(int argc, char **argv)
{
	MUST(argc > 1);
	become(USER_ID);
	MUST(!execvp(argv[1], argv + 1));
}
