/* SPDX-License-Identifier: GPL-2.0 */
/* The writer of all JSON: one value to a line on standard output, with its commas put in. */
#ifndef JSON_H
#define JSON_H

#include <taskdiag.h>

#include "out.h"

/* The object or array that is open has something in it. */
extern bool json_needs_comma;

/* Starts a value, for a caller that goes on to write it itself. */
static inline void json_value(void)
{
	if (json_needs_comma)
		out_char(',');
	json_needs_comma = true;
}

static inline void json_open(char bracket)
{
	json_value();
	out_char(bracket);
	json_needs_comma = false;
}

static inline void json_close(char bracket)
{
	out_char(bracket);
	json_needs_comma = true;
}

/* Closes the outermost object. */
static inline void json_end_line(void)
{
	out_str("}\n");
	json_needs_comma = false;
}

/* These two take the program's own strings, which need no escaping. */
void json_key(const char *name);
void json_name(const char *name);

void json_bytes(const char *data, size_t len);
void json_string(const char *string);
/* All of @text, with spaces for its NULs. */
void json_words(struct taskdiag_bytes text);

void json_unsigned(uint64_t value);
/* Rounds to @decimals, of which there are from 1 to 9. */
void json_seconds(uint64_t nanoseconds, unsigned int decimals);
/* Not a number is null. */
void json_double(double value, int decimals);
void json_bool(bool value);
void json_null(void);

#endif /* JSON_H */
