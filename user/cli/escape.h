/* SPDX-License-Identifier: GPL-2.0 */
/* Turns bytes that a task chose into text that is safe to show. */
#ifndef ESCAPE_H
#define ESCAPE_H

#include <stddef.h>

/*
 * Printable UTF-8 passes. Control characters (C0, DEL, C1, and those that
 * reorder or break a line) and bytes that are not UTF-8 become:
 */
enum escape_style {
	ESCAPE_TEXT,	/* \xNN for each byte */
	ESCAPE_PS,	/* '?' for each byte, as in procps */
	ESCAPE_JSON,	/* \uNNNN; a stray byte NN is \udcNN, as in Python's PEP 383 */
};

/* The most bytes that one byte can become. */
#define ESCAPE_GROWTH	6

/* Writes at @to, with no terminator, and returns the end. */
char *escape(char *to, const char *from, size_t len, enum escape_style style);

/* The longest prefix of at most @max bytes that splits no character. */
size_t escape_prefix(const char *from, size_t len, size_t max);

#endif /* ESCAPE_H */
