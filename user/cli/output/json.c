// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "json.h"

bool json_needs_comma;

static void begin_string(void)
{
	json_value();
	out_char('"');
}

void json_key(const char *name)
{
	begin_string();
	out_str(name);
	out_str("\":");
	json_needs_comma = false;
}

void json_name(const char *name)
{
	begin_string();
	out_str(name);
	out_char('"');
}

void json_bytes(const char *data, size_t len)
{
	begin_string();
	out_escaped(data, len, ESCAPE_JSON);
	out_char('"');
}

void json_string(const char *string)
{
	json_bytes(string, strlen(string));
}

void json_words(struct taskdiag_bytes text)
{
	begin_string();
	while (text.len) {
		size_t len = strnlen(text.data, text.len);

		out_escaped(text.data, len, ESCAPE_JSON);
		if (len == text.len)
			break;
		out_char(' ');
		text.data += len + 1;
		text.len -= len + 1;
	}
	out_char('"');
}

void json_unsigned(uint64_t value)
{
	json_value();
	out_u64(value);
}

void json_seconds(uint64_t nanoseconds, unsigned int decimals)
{
	json_value();
	out_pos = format_seconds(out_room(2 * U64_DIGITS), nanoseconds, decimals);
}

void json_double(double value, int decimals)
{
	if (isnan(value)) {
		json_null();
		return;
	}
	json_value();
	out_printf("%.*f", decimals, value);
}

void json_bool(bool value)
{
	json_value();
	out_str(value ? "true" : "false");
}

void json_null(void)
{
	json_value();
	out_str("null");
}
