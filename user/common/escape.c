// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "escape.h"
#include "util.h"

#define UTF8_MAX	4

static bool is_continuation(unsigned char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* Returns the length of the character at @s, or 0 if it is not valid UTF-8. */
static size_t decode_utf8(const unsigned char *s, size_t len, uint32_t *code)
{
	static const uint32_t shortest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t size = *s >= 0xf0 ? 4 : *s >= 0xe0 ? 3 : 2;

	*code = *s;
	if (*s < 0x80)
		return 1;
	if (is_continuation(*s) || *s > 0xf4 || size > len)
		return 0;

	*code &= 0x7f >> size;
	for (size_t i = 1; i < size; i++) {
		if (!is_continuation(s[i]))
			return 0;
		*code = *code << 6 | (s[i] & 0x3f);
	}
	if (*code < shortest[size] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return size;
}

/* The marks, embeddings, overrides and isolates, any of which can reorder a line. */
static bool sets_direction(uint32_t code)
{
	return code == 0x061c || code == 0x200e || code == 0x200f ||
	       (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x2028 || code == 0x2029 ||
	       sets_direction(code);
}

static char *put_hex(char *to, char letter, uint32_t value, int digits)
{
	*to++ = '\\';
	*to++ = letter;
	while (digits--)
		*to++ = "0123456789abcdef"[value >> 4 * digits & 0xf];
	return to;
}

char *escape(char *to, const char *from, size_t len, enum escape_style style)
{
	enum plain_rule rule = style == ESCAPE_JSON ? PLAIN_JSON : PLAIN_TEXT;
	const unsigned char *s = (const unsigned char *)from;

	for (size_t i = 0; i < len;) {
		size_t size = copy_plain(to, from + i, len - i, rule);
		uint32_t code;

		to += size;
		i += size;
		if (likely(i == len))
			break;
		if (s[i] == '"' || s[i] == '\\') {
			*to++ = '\\';
			*to++ = s[i++];
			continue;
		}

		size = decode_utf8(s + i, len - i, &code);
		if (size && !is_control(code)) {
			to = mempcpy(to, s + i, size);
			i += size;
		} else if (style == ESCAPE_JSON) {
			to = put_hex(to, 'u', size ? code : 0xdc00 | s[i], 4);
			i += size ?: 1;
		} else if (style == ESCAPE_TEXT) {
			to = put_hex(to, 'x', s[i++], 2);
		} else {
			*to++ = '?';
			i++;
		}
	}
	return to;
}

size_t escape_prefix(const char *from, size_t len, size_t max)
{
	if (len <= max)
		return len;
	for (size_t back = 0; back < UTF8_MAX && back <= max; back++)
		if (!is_continuation(from[max - back]))
			return max - back;
	return max;
}
