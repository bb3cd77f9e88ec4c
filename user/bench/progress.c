// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "crowd.h"

#define ERASE_LINE	"\r\033[K"

static bool on_screen, silent;

void progress(const char *format, ...)
{
	char line[80];
	va_list args;

	if (silent)
		return;
	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);

	on_screen = isatty(STDERR_FILENO);
	fprintf(stderr, on_screen ? ERASE_LINE "%s\r" : "%s\n", line);
}

void progress_clear(void)
{
	if (on_screen)
		fputs(ERASE_LINE, stderr);
	on_screen = false;
}

void progress_silence(void)
{
	silent = true;
}
