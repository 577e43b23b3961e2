// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/change.h"
#include "reclaim/print.h"

enum {
	MOST_ROUNDS = 100,
};

static int run(const struct command *command, int argc, char **argv)
{
	AUTO_CHANGE struct change change;
	uint64_t rounds = 3;
	const struct option_row options[] = {
		{ "rounds", 0, "N", "how often to weigh each (3)", .number = &rounds, 1,
		  MOST_ROUNDS },
		CHANGE_OPTIONS(&change),
		{ 0 },
	};
	int status;

	change_init(&change, command);
	change.plan.weighing = true;
	status = options_parse(command, options, &change.output, argc, argv);
	if (status)
		return status;
	if (optind == argc)
		return fail_usage(command, "name the devices to weigh");
	status = change_plan(&change, argv + optind, argc - optind, true);
	if (status)
		return status;
	if (!change_confirm(&change, "Weigh %s, by unbinding and binding again?"))
		return change_finish(&change, render_plan);
	measure_run(&change.session, rounds);
	return change_finish(&change, render_measured);
}

const struct command command_measure = {
	.name = "measure",
	.summary = "Weigh an idle function by parking and restoring it",
	.usage = "[OPTION...] DEVICE...",
	.run = run,
};
