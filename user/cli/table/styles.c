// SPDX-License-Identifier: GPL-2.0
/* How the numbers in columns are written, for a table and for JSON. */
#include <sys/param.h>
#include <time.h>

#include "cli/core/host.h"
#include "cli/core/names.h"
#include "cli/core/text.h"
#include "cli/core/out.h"
#include "column.h"

#define MINUTE	60
#define HOUR	(60 * MINUTE)
#define DAY	(24 * HOUR)

static char *print_bytes(char *to, struct taskdiag_bytes bytes)
{
	return mempcpy(to, bytes.data, bytes.len);
}

static char *print_two_digits(char *to, unsigned int number)
{
	*to++ = '0' + number / 10;
	*to++ = '0' + number % 10;
	return to;
}

/* procps prints an id as a signed number. */
static char *print_id(char *to, int64_t id)
{
	return format_s64(to, (int32_t)id);
}

static char *print_user(char *to, int64_t uid)
{
	return print_bytes(to, user_name(uid));
}

static char *print_group(char *to, int64_t gid)
{
	return print_bytes(to, group_name(gid));
}

static char *print_letter(char *to, int64_t letter)
{
	*to++ = letter;
	return to;
}

static char *print_stat(char *to, int64_t stat)
{
	*to++ = stat;
	for (unsigned int marks = stat >> 8; marks; marks &= marks - 1)
		*to++ = STAT_MARKS[__builtin_ctz(marks)];
	return to;
}

static char *print_tty(char *to, int64_t device)
{
	if (!device)
		return print_letter(to, '?');
	return print_bytes(to, tty_name(device >> 32, (uint32_t)device));
}

static char *print_tenths(char *to, uint64_t tenths)
{
	to = format_u64(to, tenths / 10);
	*to++ = '.';
	*to++ = '0' + tenths % 10;
	return to;
}

static char *json_percent(char *to, int64_t share)
{
	return print_tenths(to, share / (WHOLE / 1000));
}

static char *print_percent(char *to, int64_t share)
{
	return share < WHOLE ? json_percent(to, share) : format_u64(to, share / (WHOLE / 100));
}

static char *print_whole_percent(char *to, int64_t share)
{
	unsigned int percent = MIN(share / (WHOLE / 100), 99);

	if (percent < 10)
		*to++ = ' ';
	return format_u64(to, percent);
}

static char *json_memory_share(char *to, int64_t kib)
{
	return print_tenths(to, kib * 1000 / (memory_total() / 1024));
}

static char *print_memory_share(char *to, int64_t kib)
{
	unsigned int tenths = MIN(kib * 1000 / (memory_total() / 1024), 999);

	if (tenths < 100)
		*to++ = ' ';
	return print_tenths(to, tenths);
}

/* [[DD-]hh:]mm:ss */
static char *print_clock(char *to, uint64_t seconds, bool always_hours)
{
	if (seconds >= DAY) {
		to = format_u64(to, seconds / DAY);
		*to++ = '-';
	}
	if (seconds >= HOUR || always_hours) {
		to = print_two_digits(to, seconds % DAY / HOUR);
		*to++ = ':';
	}
	to = print_two_digits(to, seconds % HOUR / MINUTE);
	*to++ = ':';
	return print_two_digits(to, seconds % MINUTE);
}

static char *print_time(char *to, int64_t ticks)
{
	return print_clock(to, ticks / TICKS_PER_SEC, true);
}

static char *print_elapsed(char *to, int64_t ticks)
{
	return print_clock(to, ticks / TICKS_PER_SEC, false);
}

static char *print_bsd_time(char *to, int64_t ticks)
{
	uint64_t seconds = (uint64_t)ticks / TICKS_PER_SEC, minutes = seconds / MINUTE;

	if (minutes < 100)
		*to++ = ' ';
	if (minutes < 10)
		*to++ = ' ';
	to = format_u64(to, minutes);
	*to++ = ':';
	return print_two_digits(to, seconds % MINUTE);
}

static char *print_seconds(char *to, int64_t ticks)
{
	return format_u64(to, ticks / TICKS_PER_SEC);
}

static char *json_seconds(char *to, int64_t ticks)
{
	to = print_seconds(to, ticks);
	*to++ = '.';
	return print_two_digits(to, ticks % TICKS_PER_SEC);
}

static char *print_nanoseconds(char *to, int64_t nanoseconds)
{
	uint64_t milliseconds = nanoseconds / (NSEC_PER_SEC / 1000);

	return print_two_digits(print_tenths(to, milliseconds / 100), milliseconds % 100);
}

static time_t start_date(int64_t ticks)
{
	return boot_time() + ticks / TICKS_PER_SEC;
}

static char *json_start(char *to, int64_t ticks)
{
	return format_s64(to, start_date(ticks));
}

static time_t now(void)
{
	static time_t moment;

	if (!moment)
		moment = time(NULL);
	return moment;
}

/*
 * Returns "Thu Jan  1 00:00:00 1970", which is English in any locale. Neighbouring
 * tasks tend to have started together, and a conversion costs more than a row.
 */
static const char *english_date(time_t date)
{
	static char text[CELL_MAX];
	static time_t converted;
	struct tm local;

	if (date != converted || !*text)
		asctime_r(localtime_r(&date, &local), text);
	converted = date;
	return text;
}

enum { AT_MONTH = 4, AT_DAY = 8, AT_HOUR = 11 };

static char *print_long_start(char *to, int64_t ticks)
{
	return mempcpy(to, english_date(start_date(ticks)), strlen("Thu Jan  1 00:00:00 1970"));
}

static char *print_start(char *to, int64_t ticks)
{
	const char *date = english_date(start_date(ticks));

	if (now() - start_date(ticks) < DAY)
		return mempcpy(to, date + AT_HOUR, strlen("00:00:00"));
	to = mempcpy(stpcpy(to, "  "), date + AT_MONTH, strlen("Jan "));
	*to++ = date[AT_DAY] == ' ' ? '0' : date[AT_DAY];
	return print_letter(to, date[AT_DAY + 1]);
}

static char *print_bsd_start(char *to, int64_t ticks)
{
	bool old = now() - start_date(ticks) > DAY;

	return mempcpy(to, english_date(start_date(ticks)) + (old ? AT_MONTH : AT_HOUR - 1),
		       strlen("Jan  1"));
}

static char *print_short_start(char *to, int64_t ticks)
{
	time_t date = start_date(ticks), today = now();
	static char text[CELL_MAX];
	static time_t minute;
	static size_t len;

	if (date / MINUTE != minute || !len) {
		const char *format = "%H:%M";
		struct tm then, current;

		localtime_r(&date, &then);
		localtime_r(&today, &current);
		if (then.tm_year != current.tm_year) {
			format = "%Y";
		} else if (then.tm_yday != current.tm_yday) {
			need_locale();
			format = "%b%d";
		}
		len = strftime(text, sizeof(text), format, &then);
		minute = date / MINUTE;
	}
	memcpy(to, text, sizeof(text));
	return to + len;
}

static char *print_class(char *to, int64_t policy)
{
	static const char * const names[] = { "TS", "FF", "RR", "B", "ISO", "IDL", "DLN" };

	if ((uint64_t)policy < ARRAY_SIZE(names))
		return stpcpy(to, names[policy]);
	return format_u64(print_letter(to, '#'), policy);
}

static char *print_signals(char *to, int64_t set)
{
	return format_hex(to, set, 16);
}

char *print_short_signals(char *to, int64_t set)
{
	if ((uint64_t)set > UINT32_MAX)
		*to++ = '<';
	return format_hex(to, (uint32_t)set, 8);
}

static char *print_syscall(char *to, int64_t call)
{
	return print_bytes(to, syscall_name(call >> 32, call));
}

static char *print_seccomp(char *to, int64_t mode)
{
	return stpcpy(to, seccomp_name(mode));
}

const struct style
as_number		= { SHAPE_RIGHT, format_s64, format_s64, NULL },
as_id			= { SHAPE_RIGHT, print_id, format_s64, NULL },
as_user			= { SHAPE_NAME, print_user, NULL, strcoll },
as_group		= { SHAPE_NAME, print_group, NULL, strcoll },
as_letter		= { SHAPE_LEFT, print_letter, NULL, NULL },
as_stat			= { SHAPE_LEFT, print_stat, NULL, NULL },
as_tty			= { SHAPE_LEFT, print_tty, NULL, strverscmp },
as_percent		= { SHAPE_RIGHT, print_percent, json_percent, NULL },
as_whole_percent	= { SHAPE_RIGHT, print_whole_percent, json_percent, NULL },
as_memory_share		= { SHAPE_RIGHT, print_memory_share, json_memory_share, NULL },
as_time			= { SHAPE_RIGHT, print_time, json_seconds, NULL },
as_bsd_time		= { SHAPE_RIGHT, print_bsd_time, json_seconds, NULL },
as_elapsed		= { SHAPE_RIGHT, print_elapsed, json_seconds, NULL },
as_seconds		= { SHAPE_RIGHT, print_seconds, json_seconds, NULL },
as_nanoseconds		= { SHAPE_RIGHT, print_nanoseconds, print_nanoseconds, NULL },
as_start		= { SHAPE_RIGHT, print_start, json_start, NULL },
as_long_start		= { SHAPE_RIGHT, print_long_start, json_start, NULL },
as_short_start		= { SHAPE_RIGHT, print_short_start, json_start, NULL },
as_bsd_start		= { SHAPE_RIGHT, print_bsd_start, json_start, NULL },
as_class		= { SHAPE_RIGHT, print_class, NULL, NULL },
as_left_class		= { SHAPE_LEFT, print_class, NULL, NULL },
as_signals		= { SHAPE_SIGNALS, print_signals, NULL, strcmp },
as_syscall		= { SHAPE_LEFT, print_syscall, NULL, strcmp },
as_seccomp		= { SHAPE_LEFT, print_seccomp, NULL, NULL },
as_list			= { SHAPE_LIST, NULL, NULL, strverscmp },
as_word			= { SHAPE_WORD, NULL, NULL, strcoll },
as_path			= { SHAPE_PATH, NULL, NULL, strcoll },
as_comm			= { SHAPE_COMM, NULL, NULL, strcoll },
as_args			= { SHAPE_ARGS, NULL, NULL, strcoll };
