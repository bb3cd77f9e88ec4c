// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>

#include "cli.h"
#include "out.h"
#include "host.h"

/* The number after @label at the start of a line of @path. */
static double read_number(const char *path, const char *label)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size = 0;
	double number;

	if (!file)
		fail("cannot open %s: %s", path, strerror(errno));
	do {
		if (getline(&line, &size, file) < 0)
			fail("cannot find '%s' in %s", label, path);
	} while (strncmp(line, label, strlen(label)));
	number = strtod(line + strlen(label), NULL);
	free(line);
	fclose(file);
	return number;
}

uint64_t since_boot(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

double seconds_up(void)
{
	return read_number("/proc/uptime", "");
}

time_t boot_time(void)
{
	static time_t seconds;

	if (!seconds)
		seconds = read_number("/proc/stat", "btime ");
	return seconds;
}

uint64_t memory_total(void)
{
	static uint64_t bytes;

	if (!bytes)
		bytes = read_number("/proc/meminfo", "MemTotal:") * 1024;
	return bytes;
}

uint64_t memory_available(void)
{
	return read_number("/proc/meminfo", "MemAvailable:") * 1024;
}

unsigned int pid_digits(void)
{
	static unsigned int digits;
	char text[U64_DIGITS];

	if (!digits)
		digits = format_u64(text, read_number("/proc/sys/kernel/pid_max", "")) - text;
	return digits;
}
