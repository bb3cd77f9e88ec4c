/* SPDX-License-Identifier: GPL-2.0 */
/* Messages: one line on standard error, with control bytes escaped. */
#ifndef MESSAGE_H
#define MESSAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include <taskdiag.h>

#include "util.h"

/* Beside EXIT_SUCCESS and EXIT_FAILURE: the command line was wrong. */
#define EXIT_USAGE	2

extern const char *subcommand;

void complain(const char *format, ...) __printf(1, 2);
_Noreturn void fail(const char *format, ...) __printf(1, 2);
_Noreturn void usage_error(const char *format, ...) __printf(1, 2);

/* Resizes, or with NULL allocates, an array; fails the command if it cannot. */
void *xreallocarray(void *array, size_t count, size_t size);
char *xstrdup(const char *text);

#endif /* MESSAGE_H */
