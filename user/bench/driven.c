// SPDX-License-Identifier: GPL-2.0
/* One run for each line of standard input, so that a script can alternate between kernels. */
#include <stdio.h>

#include "bench.h"
#include "cli/options/args.h"
#include "cli/output/out.h"

static const char *scenario_name(unsigned int index)
{
	return scenario_at(index) ? scenario_at(index)->name : NULL;
}

static void run_contender(struct race *race, const char *name)
{
	struct contender contender;
	const struct entry *entry;
	unsigned int index = 0;
	double time;

	do {
		if (!contender_at(race->scenario, index++, &contender))
			usage_error("%s has no contender '%s'", race->scenario->name, name);
	} while (!same_name(contender.name, name));

	entry = race_time(race, &contender, &time);
	report_run(race, entry, time);
	out_flush();
}

void run_driven(const struct crowd *(*crowd_for)(const struct scenario *scenario))
{
	struct race race = {};
	char *line = NULL;
	size_t size = 0;

	progress_silence();
	while (getline(&line, &size, stdin) > 0) {
		char *rest = line, *first = next_item(&rest);
		const struct scenario *scenario;

		if (!first)
			continue;
		scenario = scenario_at(parse_name("scenario", first, scenario_name));
		if (scenario != race.scenario) {
			race_end(&race);
			race = (struct race){ .scenario = scenario, .crowd = crowd_for(scenario) };
			race_begin(&race);
		}
		run_contender(&race, rest ? trim(rest) : "");
	}
	race_end(&race);
	free(line);
}
