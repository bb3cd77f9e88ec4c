// SPDX-License-Identifier: GPL-2.0
#include <linux/major.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tty.h"

bool find_tty_name(unsigned int major, unsigned int minor, char name[NAME_MAX + 1])
{
	char link[64], target[PATH_MAX];
	ssize_t len;

	/* These have no entry in sysfs. */
	if (major == UNIX98_PTY_SLAVE_MAJOR) {
		snprintf(name, NAME_MAX + 1, "pts/%u", minor);
		return true;
	}
	snprintf(link, sizeof(link), "/sys/dev/char/%u:%u", major, minor);
	len = readlink(link, target, sizeof(target) - 1);
	if (len < 0)
		return false;
	target[len] = '\0';
	snprintf(name, NAME_MAX + 1, "%s", basename(target));
	return true;
}
