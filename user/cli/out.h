/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Standard output. Formatting a row through stdio costs more than reading the
 * task, so rows are built in place in one buffer.
 */
#ifndef OUT_H
#define OUT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "escape.h"
#include "util.h"

#define OUT_SIZE	65536
#define U64_DIGITS	20

extern char out_buffer[OUT_SIZE];
extern char *out_pos;

/* Exits quietly if the reader has gone, and with a message on other errors. */
void out_flush(void);

/* Returns room for @len <= OUT_SIZE bytes. Set out_pos past those written. */
static inline char *out_room(size_t len)
{
	if (unlikely((size_t)(out_buffer + OUT_SIZE - out_pos) < len))
		out_flush();
	return out_pos;
}

static inline void out_char(char c)
{
	*out_room(1) = c;
	out_pos++;
}

void out_bytes(const void *data, size_t len);

/* For the program's own strings. What a task chose goes through out_escaped(). */
static inline void out_str(const char *string)
{
	out_bytes(string, strlen(string));
}

void out_escaped(const char *data, size_t len, enum escape_style style);
void out_json_string(const char *data, size_t len);
void out_spaces(size_t count);
void out_u64(uint64_t value);
void out_s64(int64_t value);
void out_hex(uint64_t value, int min_digits);
void out_printf(const char *format, ...) __printf(1, 2);

/* These write at @to, with no terminator, and return the end. */
char *format_u64(char *to, uint64_t value);
char *format_s64(char *to, int64_t value);
char *format_hex(char *to, uint64_t value, int min_digits);

/* True on a terminal, unless NO_COLOR is set. */
bool out_wants_color(void);

#endif /* OUT_H */
