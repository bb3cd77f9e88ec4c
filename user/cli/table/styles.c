// SPDX-License-Identifier: GPL-2.0
/* How the numbers in columns are written, for a table and for JSON. */
#include <sys/param.h>
#include <time.h>

#include "cli/output/out.h"
#include "cli/output/text.h"
#include "cli/session/host.h"
#include "column.h"

#define MINUTE	60
#define HOUR	(60 * MINUTE)
#define DAY	(24 * HOUR)

static char *format_bytes(char *to, struct taskdiag_bytes bytes)
{
	return mempcpy(to, bytes.data, bytes.len);
}

static char *format_two_digits(char *to, unsigned int number)
{
	*to++ = '0' + number / 10;
	*to++ = '0' + number % 10;
	return to;
}

char *print_number(char *to, int64_t number, struct context *context)
{
	return format_s64(to, number);
}

static char *print_kib(char *to, int64_t bytes, struct context *context)
{
	return format_u64(to, (uint64_t)bytes / 1024);
}

/* procps prints an id as a signed number. */
static char *print_id(char *to, int64_t id, struct context *context)
{
	return format_s64(to, (int32_t)id);
}

char *print_user(char *to, int64_t uid, struct context *context)
{
	return format_bytes(to, user_name(uid));
}

char *print_group(char *to, int64_t gid, struct context *context)
{
	return format_bytes(to, group_name(gid));
}

static char *print_letter(char *to, int64_t letter, struct context *context)
{
	*to++ = letter;
	return to;
}

static char *print_stat(char *to, int64_t stat, struct context *context)
{
	*to++ = stat;
	for (unsigned int marks = stat >> 8; marks; marks &= marks - 1)
		*to++ = STAT_MARKS[__builtin_ctz(marks)];
	return to;
}

static char *print_tty(char *to, int64_t device, struct context *context)
{
	if (!device)
		return stpcpy(to, "?");
	return format_bytes(to, tty_name(device >> 32, (uint32_t)device));
}

static char *format_tenths(char *to, uint64_t tenths)
{
	to = format_u64(to, tenths / 10);
	*to++ = '.';
	*to++ = '0' + tenths % 10;
	return to;
}

char *print_tenths(char *to, int64_t tenths, struct context *context)
{
	return format_tenths(to, tenths);
}

static char *json_percent(char *to, int64_t share, struct context *context)
{
	return format_tenths(to, share / (WHOLE / 1000));
}

static char *print_percent(char *to, int64_t share, struct context *context)
{
	if (share < WHOLE)
		return json_percent(to, share, context);
	return format_u64(to, share / (WHOLE / 100));
}

static char *print_whole_percent(char *to, int64_t share, struct context *context)
{
	unsigned int percent = MIN(share / (WHOLE / 100), 99);

	if (percent < 10)
		*to++ = ' ';
	return format_u64(to, percent);
}

static uint64_t memory_tenths(uint64_t kib, struct context *context)
{
	if (unlikely(!context->memory_kib))
		context->memory_kib = memory_total() / 1024;
	return kib * 1000 / context->memory_kib;
}

static char *json_memory_share(char *to, int64_t kib, struct context *context)
{
	return format_tenths(to, memory_tenths(kib, context));
}

static char *print_memory_share(char *to, int64_t kib, struct context *context)
{
	unsigned int tenths = MIN(memory_tenths(kib, context), 999);

	if (tenths < 100)
		*to++ = ' ';
	return format_tenths(to, tenths);
}

/* [[DD-]hh:]mm:ss */
static char *format_clock(char *to, uint64_t seconds, bool always_hours)
{
	if (seconds >= DAY) {
		to = format_u64(to, seconds / DAY);
		*to++ = '-';
	}
	if (seconds >= HOUR || always_hours) {
		to = format_two_digits(to, seconds % DAY / HOUR);
		*to++ = ':';
	}
	to = format_two_digits(to, seconds % HOUR / MINUTE);
	*to++ = ':';
	return format_two_digits(to, seconds % MINUTE);
}

static char *print_time(char *to, int64_t ticks, struct context *context)
{
	return format_clock(to, ticks / TICKS_PER_SEC, true);
}

static char *print_elapsed(char *to, int64_t ticks, struct context *context)
{
	return format_clock(to, ticks / TICKS_PER_SEC, false);
}

static char *print_bsd_time(char *to, int64_t ticks, struct context *context)
{
	uint64_t seconds = (uint64_t)ticks / TICKS_PER_SEC, minutes = seconds / MINUTE;

	if (minutes < 100)
		*to++ = ' ';
	if (minutes < 10)
		*to++ = ' ';
	to = format_u64(to, minutes);
	*to++ = ':';
	return format_two_digits(to, seconds % MINUTE);
}

static char *print_seconds(char *to, int64_t ticks, struct context *context)
{
	return format_u64(to, ticks / TICKS_PER_SEC);
}

static char *json_ticks(char *to, int64_t ticks, struct context *context)
{
	to = print_seconds(to, ticks, context);
	*to++ = '.';
	return format_two_digits(to, ticks % TICKS_PER_SEC);
}

static char *print_nanoseconds(char *to, int64_t nanoseconds, struct context *context)
{
	uint64_t milliseconds = nanoseconds / (NSEC_PER_SEC / 1000);

	return format_two_digits(format_tenths(to, milliseconds / 100), milliseconds % 100);
}

static time_t start_date(int64_t ticks, const struct context *context)
{
	return context->boot + ticks / TICKS_PER_SEC;
}

static char *json_start(char *to, int64_t ticks, struct context *context)
{
	return format_s64(to, start_date(ticks, context));
}

/* Returns "Thu Jan  1 00:00:00 1970", which is English in any locale. */
static const char *long_date(int64_t ticks, struct context *context)
{
	struct last_date *last = &context->long_date;
	time_t date = start_date(ticks, context);
	struct tm local;

	if (date != last->moment || !*last->text)
		asctime_r(localtime_r(&date, &local), last->text);
	last->moment = date;
	return last->text;
}

enum { AT_MONTH = 4, AT_DAY = 8, AT_HOUR = 11 };

static char *print_long_start(char *to, int64_t ticks, struct context *context)
{
	return mempcpy(to, long_date(ticks, context), strlen("Thu Jan  1 00:00:00 1970"));
}

static char *print_start(char *to, int64_t ticks, struct context *context)
{
	const char *date = long_date(ticks, context);

	if (context->now - start_date(ticks, context) < DAY)
		return mempcpy(to, date + AT_HOUR, strlen("00:00:00"));
	to = mempcpy(stpcpy(to, "  "), date + AT_MONTH, strlen("Jan "));
	*to++ = date[AT_DAY] == ' ' ? '0' : date[AT_DAY];
	return mempcpy(to, date + AT_DAY + 1, 1);
}

static char *print_bsd_start(char *to, int64_t ticks, struct context *context)
{
	bool old = context->now - start_date(ticks, context) > DAY;

	return mempcpy(to, long_date(ticks, context) + (old ? AT_MONTH : AT_HOUR - 1),
		       strlen("Jan  1"));
}

static char *print_short_start(char *to, int64_t ticks, struct context *context)
{
	time_t date = start_date(ticks, context), today = context->now;
	struct last_date *last = &context->short_date;

	if (date / MINUTE != last->moment || !last->len) {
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
		last->len = strftime(last->text, sizeof(last->text), format, &then);
		last->moment = date / MINUTE;
	}
	memcpy(to, last->text, sizeof(last->text));
	return to + last->len;
}

static char *print_class(char *to, int64_t policy, struct context *context)
{
	static const char * const names[] = { "TS", "FF", "RR", "B", "ISO", "IDL", "DLN" };

	if ((uint64_t)policy < ARRAY_SIZE(names))
		return stpcpy(to, names[policy]);
	return format_u64(stpcpy(to, "#"), policy);
}

static char *print_signals(char *to, int64_t set, struct context *context)
{
	return format_hex(to, set, 16);
}

char *print_short_signals(char *to, int64_t set, struct context *context)
{
	if ((uint64_t)set > UINT32_MAX)
		*to++ = '<';
	return format_hex(to, (uint32_t)set, 8);
}

static char *print_syscall(char *to, int64_t call, struct context *context)
{
	return format_bytes(to, syscall_name(call >> 32, call));
}

static char *print_seccomp(char *to, int64_t mode, struct context *context)
{
	return stpcpy(to, seccomp_name(mode));
}

const struct style
as_number		= { CELL_RIGHT, print_number, print_number, NULL },
as_id			= { CELL_RIGHT, print_id, print_number, NULL },
as_user			= { CELL_NAME, print_user, NULL, strcoll },
as_group		= { CELL_NAME, print_group, NULL, strcoll },
as_letter		= { CELL_LEFT, print_letter, NULL, NULL },
as_stat			= { CELL_LEFT, print_stat, NULL, NULL },
as_tty			= { CELL_LEFT, print_tty, NULL, strverscmp },
as_percent		= { CELL_RIGHT, print_percent, json_percent, NULL },
as_whole_percent	= { CELL_RIGHT, print_whole_percent, json_percent, NULL },
as_memory_share		= { CELL_RIGHT, print_memory_share, json_memory_share, NULL },
as_time			= { CELL_RIGHT, print_time, json_ticks, NULL },
as_bsd_time		= { CELL_RIGHT, print_bsd_time, json_ticks, NULL },
as_elapsed		= { CELL_RIGHT, print_elapsed, json_ticks, NULL },
as_seconds		= { CELL_RIGHT, print_seconds, json_ticks, NULL },
as_nanoseconds		= { CELL_RIGHT, print_nanoseconds, print_nanoseconds, NULL },
as_start		= { CELL_RIGHT, print_start, json_start, NULL },
as_long_start		= { CELL_RIGHT, print_long_start, json_start, NULL },
as_short_start		= { CELL_RIGHT, print_short_start, json_start, NULL },
as_bsd_start		= { CELL_RIGHT, print_bsd_start, json_start, NULL },
as_class		= { CELL_RIGHT, print_class, NULL, NULL },
as_left_class		= { CELL_LEFT, print_class, NULL, NULL },
as_signals		= { CELL_SIGNALS, print_signals, NULL, strcmp },
as_syscall		= { CELL_LEFT, print_syscall, NULL, strcmp },
as_seccomp		= { CELL_LEFT, print_seccomp, NULL, NULL },
as_kib			= { CELL_RIGHT, print_kib, print_number, NULL },
as_escaped		= { CELL_ESCAPED, NULL, NULL, strcmp },
as_list			= { CELL_LIST, NULL, NULL, strverscmp },
as_word			= { CELL_WORD, NULL, NULL, strcoll },
as_path			= { CELL_PATH, NULL, NULL, strcoll },
as_comm			= { CELL_COMM, NULL, NULL, strcoll },
as_args			= { CELL_ARGS, NULL, NULL, strcoll };
