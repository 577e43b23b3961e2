// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/options.h"
#include "reclaim/print.h"

enum {
	OPTION_ROUNDS = OPTION_AFTER_CHANGE,
	MOST_ROUNDS = 100,
};

static const struct option options[] = {
	CHANGE_OPTIONS,
	{ "rounds", required_argument, NULL, OPTION_ROUNDS },
	{ 0 },
};

static int run(const struct command *command, int argc, char **argv)
{
	AUTO_CHANGE struct change change;
	int option, status = 0;
	uint64_t rounds = 3;

	change_init(&change, command);
	change.plan.weighing = true;
	while (!status && (option = next_option(command, argc, argv, "y", options,
						&change.output)) != OPTION_END) {
		if (option == OPTION_ROUNDS)
			status = option_number("--rounds", optarg, 1, MOST_ROUNDS, &rounds);
		else
			status = change_option(&change, option);
	}
	if (status)
		return status;
	if (optind == argc)
		return fail_usage(command, "name the devices to weigh");
	status = change_plan(&change, argv + optind, argc - optind, true);
	if (status)
		return status;
	if (!change_confirm(&change, "Unbind and rebind them, to weigh them?"))
		return change_finish(&change, render_plan);
	measure_run(&change.session, rounds);
	return change_finish(&change, render_measured);
}

const struct command command_measure = {
	.name = "measure",
	.summary = "Weigh an idle function by parking and restoring it",
	.usage = "[OPTION...] DEVICE...",
	.help = "      --rounds N        how often to weigh each (3)\n" CHANGE_HELP,
	.run = run,
};
