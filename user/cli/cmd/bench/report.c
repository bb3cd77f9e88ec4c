// SPDX-License-Identifier: GPL-2.0
/* The results of a race, as a table or as one line of JSON. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "bench.h"
#include "cli/core/out.h"

#define NAME_WIDTH	19
#define BAR_WIDTH	16

#define EMULATED_NOTE	"Emulated times rank the contenders, but a real CPU has other ratios.\n"

/* Noise can leave the difference of two commands' times at or below zero. */
static double median(const struct entry *entry)
{
	return entry->median > 0 ? entry->median : NAN;
}

static double spread(const struct entry *entry)
{
	if (entry->rounds < 2)
		return NAN;
	return (entry->times[entry->rounds - 1] - entry->times[0]) / median(entry);
}

static double ratio(const struct race *race, const struct entry *entry)
{
	return median(race->entries) / median(entry);
}

static double syscalls(const struct entry *entry)
{
	return entry->syscalls == UNKNOWN_CALLS ? NAN : (double)entry->syscalls;
}

static void print_cell(int width, int decimals, double value, const char *unit)
{
	if (isnan(value))
		out_printf(" %*s", width, "-");
	else
		out_printf(" %*.*f%s", width - (int)strlen(unit), decimals, value, unit);
}

/* For three significant digits. */
static int decimals_for(double value)
{
	return value < 10 ? 2 : value < 100 ? 1 : 0;
}

static void print_time(double time)
{
	static const char * const units[] = { " ns", " us", " ms", " s " };
	size_t unit = 0;

	for (; time >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		time /= 1000;
	print_cell(8, decimals_for(time), time, units[unit]);
}

static void print_row(const struct race *race, const struct entry *entry, double fastest)
{
	double bar = BAR_WIDTH * fastest / median(entry);

	out_printf("%-*s", NAME_WIDTH, entry->contender.name);
	if (entry->missing) {
		out_printf("  missing: %s\n", entry->missing);
		return;
	}
	if (race->scenario->cold)
		print_time(entry->cold);
	print_time(median(entry));
	print_cell(6, spread(entry) < 1, 100 * spread(entry), "%");
	print_cell(10, 0, median(entry) / race->tasks, " ns");
	print_cell(8, 0, syscalls(entry), "");
	print_cell(6, decimals_for(ratio(race, entry)), ratio(race, entry), "x");
	if (!isnan(bar))
		out_printf(" %.*s", MAX((int)(bar + 0.5), 1), "################");
	if (entry->rounds < race->rounds)
		out_printf(" (%u of %u rounds)", entry->rounds, race->rounds);
	out_char('\n');
}

static void print_heading(const struct race *race)
{
	const struct crowd *crowd = race->crowd;
	const struct accel *accel = find_accel();
	size_t runners = 0;
	struct utsname system;
	static bool printed;

	if (!printed && !uname(&system)) {
		out_str("Linux ");
		out_escaped(system.release, strlen(system.release), ESCAPE_TEXT);
		out_printf(", %s\n", accel->description);
		if (accel->emulated && !accel->counts_instructions)
			out_str(EMULATED_NOTE);
	}
	printed = true;

	out_printf("\n%s: %s\n%u %s", race->scenario->name, race->scenario->job, crowd->processes,
		   crowd->shared ? "processes in one address space" : "forked processes");
	if (crowd->threads > 1)
		out_printf(" of %u threads", crowd->threads);
	for (size_t i = 0; i < race->nr_entries; i++)
		runners += !race->entries[i].missing;
	out_printf(", %u %s, %u round%s; %s\n\n", race->tasks,
		   race->scenario->answer ? "in the answer" : "tasks in all", race->rounds,
		   race->rounds == 1 ? "" : "s",
		   runners > 1 ? "the answers agree" : "nothing to compare with");
}

void report_table(const struct race *race)
{
	double fastest = INFINITY;

	for (size_t i = 0; i < race->nr_entries; i++) {
		if (median(&race->entries[i]) < fastest)
			fastest = median(&race->entries[i]);
	}

	print_heading(race);
	out_printf("%-*s%s %8s %6s %10s %8s %6s SPEED\n", NAME_WIDTH, "CONTENDER",
		   race->scenario->cold ? "     COLD" : "", "MEDIAN", "SPREAD", "PER TASK",
		   "SYSCALLS", "RATIO");
	for (size_t i = 0; i < race->nr_entries; i++)
		print_row(race, &race->entries[i], fastest);
}

static void json_number(const char *key, int decimals, double value)
{
	if (isnan(value))
		out_printf(",\"%s\":null", key);
	else
		out_printf(",\"%s\":%.*f", key, decimals, value);
}

static void json_entry(const struct race *race, const struct entry *entry)
{
	out_printf("{\"name\":\"%s\"", entry->contender.name);
	if (entry->missing) {
		out_printf(",\"missing\":\"%s\"}", entry->missing);
		return;
	}
	json_number("median", 0, median(entry));
	json_number("spread", 4, spread(entry));
	json_number("per_task", 1, median(entry) / race->tasks);
	json_number("cold", 0, entry->cold);
	json_number("syscalls", 0, syscalls(entry));
	json_number("ratio", 4, ratio(race, entry));
	json_number("rounds", 0, entry->rounds);
	out_char('}');
}

void report_json(const struct race *race)
{
	const struct accel *accel = find_accel();
	const char *separator = "";
	struct utsname system;

	uname(&system);
	out_printf("{\"scenario\":\"%s\",\"job\":\"%s\",\"kernel\":", race->scenario->name,
		   race->scenario->job);
	out_json_string(system.release, strlen(system.release));
	out_printf(",\"accel\":\"%s\",\"emulated\":%s,\"unit\":\"%s\"", accel->name,
		   accel->unknown ? "null" : accel->emulated ? "true" : "false",
		   accel->counts_instructions ? "instructions" : "ns");
	out_printf(",\"processes\":%u,\"threads\":%u,\"shared\":%s,\"tasks\":%u,\"rounds\":%u",
		   race->crowd->processes, race->crowd->threads,
		   race->crowd->shared ? "true" : "false", race->tasks, race->rounds);

	out_str(",\"compared\":[");
	for (int field = 0; field < NR_FIELDS; field++) {
		if (race->scenario->fields >> field & 1) {
			out_printf("%s\"%s\"", separator, field_name(field));
			separator = ",";
		}
	}
	out_str("],\"contenders\":[");
	for (size_t i = 0; i < race->nr_entries; i++) {
		out_str(i ? "," : "");
		json_entry(race, &race->entries[i]);
	}
	out_str("]}\n");
}

void report_run(const struct race *race, const struct entry *entry, double time)
{
	out_printf("{\"scenario\":\"%s\",\"name\":\"%s\",\"keeper\":%d", race->scenario->name,
		   entry->contender.name, race->crowd->keeper);
	if (entry->missing) {
		out_printf(",\"missing\":\"%s\"}\n", entry->missing);
		return;
	}
	json_number("time", 0, time);
	json_number("tasks", 0, race->tasks);
	json_number("syscalls", 0, syscalls(entry));
	out_str("}\n");
}
