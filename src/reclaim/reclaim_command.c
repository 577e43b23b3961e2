// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>

#include "reclaim/change.h"
#include "reclaim/emit.h"
#include "reclaim/print.h"
#include "reclaim/window.h"

struct args {
	char **devices;
	int count;
	const char *emit;
	bool dry_run, persist, blacklist, boot;
};

static int take_driver(void *target, char *name)
{
	const char **driver = target;

	if (*driver || !is_driver_name(name))
		return fail(STATUS_USAGE, "--driver takes one driver's name, such as irdma");
	*driver = name;
	return 0;
}

static const char *find_conflict(const struct change *change, const struct args *args)
{
	const struct plan_options *wanted = &change->wanted;
	bool captured = change->source.from || change->source.example;
	bool rdma_only = wanted->action == PARKED_RDMA_ONLY;

	if (args->boot && (args->count || wanted->driver || wanted->allowed.count || rdma_only ||
			   captured || args->dry_run || args->persist || args->emit))
		return "--boot does what " ETC_FOLDER "/parked says, and takes no other choice";
	if (args->count && wanted->driver)
		return "give either devices or --driver";
	if (rdma_only && !args->count && !wanted->driver)
		return "--rdma-only needs devices or --driver: a live port may be used tomorrow";
	if (captured && !args->dry_run && !args->emit)
		return "a capture cannot be changed: add --dry-run or --emit";
	if (args->emit && args->dry_run)
		return "--emit writes files, which --dry-run forbids";
	if (args->emit && !*args->emit)
		return "--emit needs the name of a folder";
	if (args->blacklist && (!args->emit || !wanted->driver))
		return "--blacklist is for a whole module: it needs --emit and --driver";
	return NULL;
}

static int check_driver(const struct change *change)
{
	const char *driver = change->wanted.driver;

	if (!driver || change->plan.obstacle.id)
		return 0;
	array_for_each_pointer(function, &change->source.machine->functions)
		if (function_has_driver(function, driver) || function->parked)
			return 0;
	return fail(STATUS_USAGE, "no RDMA function has the driver '%s'", driver);
}

static int emit_for_driver(struct change *change, const struct args *args)
{
	const struct plan_options *wanted = &change->wanted;
	struct error error;
	int err, status = output_open(&change->output, stdout);

	if (!status && args->blacklist && (change->source.from || change->source.example))
		status = source_load(&change->source);
	if (status)
		return status;
	if (args->blacklist)
		err = emit_blacklist(&change->plan, args->emit, wanted->driver,
				     change->source.machine, &error);
	else
		err = emit_rule(&change->plan, args->emit, wanted, change->session.link_wait_ms,
				&error);
	if (err)
		return fail(err == -EINVAL ? STATUS_USAGE : STATUS_FAILED, "%s", error.text);
	return change_finish(change, change->plan.obstacle.id ? render_plan : render_emitted);
}

static int emit_for_plan(struct change *change, const char *root)
{
	struct error error;
	int err = 0;

	if (plan_can_run(&change->plan))
		err = emit_steps(&change->plan, root, change->session.link_wait_ms, &error);
	if (err)
		return fail(err == -EINVAL ? STATUS_USAGE : STATUS_FAILED, "%s", error.text);
	return change_finish(change, render_plan);
}

static int dry_run(struct change *change)
{
	if (host_is_live(change->source.host))
		window_run(&change->session);
	plan_defer(&change->plan, GUARD_LOCKED, "whether another run is under way");
	plan_defer(&change->plan, GUARD_STATE_DIRECTORY, "whether the journal can be written");
	if (change->session.peers.count)
		plan_defer(&change->plan, GUARD_PEER_SILENT, "whether the peers answer");
	return change_finish(change, render_plan);
}

static int boot(struct change *change)
{
	int status = change_open(change);

	if (status)
		return status;
	reclaim_at_boot(&change->session);
	return change_finish(change, render_reclaimed);
}

static int reclaim(struct change *change, const struct args *args)
{
	int status;

	change->plan.persistent = args->persist && !args->emit;
	status = change_plan(change, args->devices, args->count, !args->dry_run && !args->emit) ?:
			 check_driver(change);
	if (status)
		return status;
	if (args->emit)
		return emit_for_plan(change, args->emit);
	if (args->dry_run)
		return dry_run(change);
	if (!change_confirm(change,
			    args->persist ? "Park %s, now and after each boot?" : "Park %s?"))
		return change_finish(change, render_plan);
	reclaim_run(&change->session);
	return change_finish(change, render_reclaimed);
}

static int run(const struct command *command, int argc, char **argv)
{
	AUTO_CHANGE struct change change;
	struct args args = { 0 };
	const struct option_row options[] = {
		{ "driver", 0, "NAME", "take the functions of this PCI or RDMA driver",
		  .take = take_driver, &change.wanted.driver },
		{ "dry-run", 'n', NULL, "only show the plan", .set = &args.dry_run },
		CHANGE_OPTIONS(&change),
		{ "persist", 0, NULL, "park them again after each boot, if the guards agree",
		  .set = &args.persist },
		{ "link-wait", 0, "S", "how long that waits for a cable to show (30)",
		  .milliseconds = &change.session.link_wait_ms },
		{ "emit", 0, "DIR", "only write the files of --persist, below DIR",
		  .text = &args.emit },
		{ "blacklist", 0, NULL, "with --emit and --driver: a module blacklist instead",
		  .set = &args.blacklist },
		{ "boot", 0, NULL, "park what was persisted; the systemd unit runs this",
		  .set = &args.boot },
		SOURCE_OPTIONS(&change.source),
		{ 0 },
	};
	const char *conflict;
	int status;

	change_init(&change, command);
	status = options_parse(command, options, &change.output, argc, argv);
	if (status)
		return status;
	args.devices = argv + optind;
	args.count = argc - optind;
	conflict = find_conflict(&change, &args);
	if (conflict)
		return fail_usage(command, "%s", conflict);
	if (args.boot)
		return boot(&change);
	if (args.emit && change.wanted.driver)
		return emit_for_driver(&change, &args);
	return reclaim(&change, &args);
}

const struct command command_reclaim = {
	.name = "reclaim",
	.summary = "Park idle functions, or only their RDMA part, and measure what comes back",
	.usage = "[OPTION...] [DEVICE...]",
	.run = run,
};
