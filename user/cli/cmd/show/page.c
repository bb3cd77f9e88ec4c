// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>

#include "cli/output/out.h"
#include "cli/output/units.h"
#include "page.h"

void section(const char *title)
{
	out_printf(out_wants_color() ? "\n\033[1m%s\033[0m\n" : "\n%s\n", title);
}

void label(const char *name)
{
	out_printf("  %-*s", LABEL_WIDTH, name);
}

bool line(const char *name, const struct taskdiag_task *task, unsigned int group,
	  const void *present)
{
	label(name);
	if (!present)
		out_printf("(%s)\n", query_status(task, group) ?: "absent");
	return present;
}

void show_extra(const char *name, const struct taskdiag_task *task, enum extra extra)
{
	struct proc_file file = {};
	enum missing missing = read_extra(&file, task->pid, extra);

	label(name);
	if (missing)
		out_printf("(%s)\n", missing_name(missing));
	else
		put_column((struct taskdiag_bytes){ file.text, file.len }, '\n');
	free(file.text);
}

void put_column(struct taskdiag_bytes list, char separator)
{
	const char *from = list.data, *end = from + list.len;

	do {
		const char *stop = memchr(from, separator, end - from) ?: end;

		out_spaces(from == list.data ? 0 : LABEL_WIDTH + 2);
		put_bytes((struct taskdiag_bytes){ from, stop - from });
		out_char('\n');
		from = stop + 1;
	} while (from < end);
}

void put_bytes(struct taskdiag_bytes bytes)
{
	out_escaped(bytes.data, bytes.len, ESCAPE_TEXT);
}

void put_size(const char *before, uint64_t bytes)
{
	out_str(before);
	out_pos = format_size(out_room(U64_DIGITS), bytes);
}

void put_duration(const char *before, uint64_t nanoseconds)
{
	uint64_t seconds = nanoseconds / NSEC_PER_SEC;

	out_str(before);
	if (!seconds)
		out_printf("%.3f ms", nanoseconds / 1e6);
	else if (seconds < 3600)
		out_printf("%.3f s", nanoseconds / 1e9);
	else
		out_printf("%" PRIu64 " h %02" PRIu64 " min", seconds / 3600, seconds / 60 % 60);
}

void put_signal(unsigned int number)
{
	if (sigabbrev_np(number))
		out_str(sigabbrev_np(number));
	else
		out_u64(number);
}

void put_arguments(struct taskdiag_bytes cmdline)
{
	const char *from = cmdline.data, *end = from + cmdline.len;

	while (from < end) {
		struct taskdiag_bytes argument = { from, strnlen(from, end - from) };
		const char *quote = !argument.len || memchr(from, ' ', argument.len) ? "'" : "";

		out_printf("%s%s", from == cmdline.data ? "" : " ", quote);
		put_bytes(argument);
		out_str(quote);
		from += argument.len + 1;
	}
}

void put_id(const char *before, uint32_t id, struct taskdiag_bytes (*name)(uint32_t id))
{
	struct taskdiag_bytes text = name(id);

	out_str(before);
	put_bytes(text);
	if (!isdigit((unsigned char)*text.data))
		out_printf(" (%u)", id);
}

void put_ids(uint32_t effective, uint32_t real, uint32_t saved, uint32_t filesystem,
	     struct taskdiag_bytes (*name)(uint32_t id))
{
	put_id("", effective, name);
	if (real != effective)
		put_id(", real ", real, name);
	if (saved != effective)
		put_id(", saved ", saved, name);
	if (filesystem != effective)
		put_id(", filesystem ", filesystem, name);
	out_char('\n');
}

void put_name(const char * const *names, size_t count, unsigned int number)
{
	if (number < count && names[number])
		out_str(names[number]);
	else
		out_u64(number);
}

void put_set(uint64_t set, void (*put_bit)(unsigned int bit))
{
	out_str(set ? "" : "none");
	for (; set; set &= set - 1) {
		put_bit(__builtin_ctzll(set));
		out_str(set & (set - 1) ? " " : "");
	}
}
