// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <linux/major.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "tty.h"

/* Under TTY_MAJOR the virtual consoles come first, and the serial lines from here on. */
#define FIRST_SERIAL_MINOR	64

bool has_fixed_name(unsigned int major)
{
	return major == UNIX98_PTY_SLAVE_MAJOR || major == TTY_MAJOR;
}

static void write_fixed_name(unsigned int major, unsigned int minor, char name[NAME_MAX + 1])
{
	if (major == UNIX98_PTY_SLAVE_MAJOR)
		sprintf(name, "pts/%u", minor);
	else if (minor < FIRST_SERIAL_MINOR)
		sprintf(name, "tty%u", minor);
	else
		sprintf(name, "ttyS%u", minor - FIRST_SERIAL_MINOR);
}

static bool find_in_sysfs(unsigned int major, unsigned int minor, char name[NAME_MAX + 1])
{
	char link[64], target[PATH_MAX];
	ssize_t len;

	snprintf(link, sizeof(link), "/sys/dev/char/%u:%u", major, minor);
	len = readlink(link, target, sizeof(target) - 1);
	if (len < 0)
		return false;
	target[len] = '\0';
	snprintf(name, NAME_MAX + 1, "%s", basename(target));
	return true;
}

static bool find_in_dev(dev_t device, char name[NAME_MAX + 1])
{
	DIR *dev = opendir("/dev");
	const struct dirent *entry;
	struct stat node;
	bool found = false;

	if (!dev)
		return false;
	while (!found && (entry = readdir(dev)))
		found = !fstatat(dirfd(dev), entry->d_name, &node, AT_SYMLINK_NOFOLLOW) &&
			S_ISCHR(node.st_mode) && node.st_rdev == device;
	if (found)
		strcpy(name, entry->d_name);
	closedir(dev);
	return found;
}

bool find_tty_name(unsigned int major, unsigned int minor, char name[NAME_MAX + 1])
{
	if (!has_fixed_name(major))
		return find_in_sysfs(major, minor, name) ||
		       find_in_dev(makedev(major, minor), name);
	write_fixed_name(major, minor, name);
	return true;
}
