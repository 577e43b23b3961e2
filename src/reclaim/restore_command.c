// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/options.h"
#include "reclaim/print.h"

static const struct option options[] = {
	{ "all", no_argument, NULL, 'a' },
	/* Short for --all, which --allow would otherwise make ambiguous. */
	{ "a", no_argument, NULL, 'a' },
	{ "al", no_argument, NULL, 'a' },
	{ "dry-run", no_argument, NULL, 'n' },
	{ "yes", no_argument, NULL, 'y' },
	{ "allow", required_argument, NULL, OPTION_ALLOW },
	TIMEOUT_OPTION,
	{ 0 },
};

static int run(const struct command *command, int argc, char **argv)
{
	AUTO_CHANGE struct change change;
	int option, status = 0;
	struct error error;
	bool all = false;

	change_init(&change, command);
	while (!status && (option = next_option(command, argc, argv, "any", options,
						&change.output)) != OPTION_END) {
		if (option == 'a')
			all = true;
		else if (option == 'n')
			change.session.dry_run = true;
		else
			status = change_option(&change, option);
	}
	if (status)
		return status;
	if (all == (optind < argc))
		return fail_usage(command, "give either devices or --all");
	status = change_open(&change);
	if (status)
		return status;
	if (restore_run(&change.session, argv + optind, argc - optind, change.request.allowed,
			&error))
		return fail(STATUS_USAGE, "%s", error.text);
	return change_finish(&change,
			     change.session.dry_run ? render_restore_plan : render_restored);
}

const struct command command_restore = {
	.name = "restore",
	.summary = "Undo reclaim, persistence included",
	.usage = "[OPTION...] DEVICE... | --all",
	.help = "  -a, --all             restore all that is parked or is to stay parked\n"
		"  -n, --dry-run         only show what would be restored\n"
		"  -y, --yes             changes nothing: restore never asks\n"
		"      --allow no-room   restore even if memory is short\n" TIMEOUT_HELP,
	.run = run,
};
