// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/change.h"
#include "reclaim/print.h"

static int run(const struct command *command, int argc, char **argv)
{
	AUTO_CHANGE struct change change;
	struct error error;
	bool all = false;
	const struct option_row options[] = {
		{ "all", 'a', NULL, "restore all that is parked or is to stay parked", .set = &all,
		  .keeps_prefixes = true },
		{ "dry-run", 'n', NULL, "only show what would be restored",
		  .set = &change.session.dry_run },
		{ "yes", 'y', NULL, "changes nothing: restore never asks", .set = &change.yes },
		{ "allow", 0, "no-room", "restore even if memory is short",
		  .take = change_take_waivers, &change },
		TIMEOUT_OPTION(&change),
		{ 0 },
	};
	int status;

	change_init(&change, command);
	status = options_parse(command, options, &change.output, argc, argv);
	if (status)
		return status;
	if (all == (optind < argc))
		return fail_usage(command, "give either devices or --all");
	status = change_open(&change);
	if (status)
		return status;
	if (restore_run(&change.session, argv + optind, argc - optind, change.wanted.allowed,
			&error))
		return fail(STATUS_USAGE, "%s", error.text);
	return change_finish(&change,
			     change.session.dry_run ? render_restore_plan : render_restored);
}

const struct command command_restore = {
	.name = "restore",
	.summary = "Undo reclaim, persistence included",
	.usage = "[OPTION...] DEVICE... | --all",
	.run = run,
};
