// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>

#include "reclaim/emit.h"
#include "reclaim/options.h"
#include "reclaim/print.h"
#include "reclaim/window.h"

enum {
	OPTION_DRIVER = OPTION_AFTER_CHANGE,
	OPTION_PERSIST,
	OPTION_LINK_WAIT,
	OPTION_EMIT,
	OPTION_BLACKLIST,
	OPTION_BOOT,
	OPTION_FROM,
	OPTION_EXAMPLE,
};

static const struct option options[] = {
	CHANGE_OPTIONS,
	{ "driver", required_argument, NULL, OPTION_DRIVER },
	{ "dry-run", no_argument, NULL, 'n' },
	{ "persist", no_argument, NULL, OPTION_PERSIST },
	{ "link-wait", required_argument, NULL, OPTION_LINK_WAIT },
	{ "emit", required_argument, NULL, OPTION_EMIT },
	{ "blacklist", no_argument, NULL, OPTION_BLACKLIST },
	{ "boot", no_argument, NULL, OPTION_BOOT },
	{ "from", required_argument, NULL, OPTION_FROM },
	{ "example", required_argument, NULL, OPTION_EXAMPLE },
	{ 0 },
};

struct arguments {
	char **devices;
	int count;
	const char *emit;
	bool dry_run, persist, blacklist, boot;
};

static int take_option(struct change *change, struct arguments *arguments, int option)
{
	switch (option) {
	case OPTION_DRIVER:
		if (change->request.driver || !is_driver_name(optarg))
			return fail(STATUS_USAGE,
				    "--driver takes one driver's name, such as irdma");
		change->request.driver = optarg;
		break;
	case 'n':
		arguments->dry_run = true;
		break;
	case OPTION_PERSIST:
		arguments->persist = true;
		break;
	case OPTION_LINK_WAIT:
		return option_milliseconds("--link-wait", optarg, &change->session.link_wait_ms);
	case OPTION_EMIT:
		arguments->emit = optarg;
		break;
	case OPTION_BLACKLIST:
		arguments->blacklist = true;
		break;
	case OPTION_BOOT:
		arguments->boot = true;
		break;
	case OPTION_FROM:
		change->source.from = optarg;
		break;
	case OPTION_EXAMPLE:
		change->source.example = optarg;
		break;
	default:
		return change_option(change, option);
	}
	return 0;
}

static const char *find_conflict(const struct change *change, const struct arguments *arguments)
{
	const struct plan_request *request = &change->request;
	bool captured = change->source.from || change->source.example;
	bool rdma_only = request->action == PARKED_RDMA_ONLY;

	if (arguments->boot &&
	    (arguments->count || request->driver || request->allowed || rdma_only || captured ||
	     arguments->dry_run || arguments->persist || arguments->emit))
		return "--boot does what " ETC_FOLDER "/parked says, and takes no other choice";
	if (arguments->count && request->driver)
		return "give either devices or --driver";
	if (rdma_only && !arguments->count && !request->driver)
		return "--rdma-only needs devices or --driver: a live port may be used tomorrow";
	if (captured && !arguments->dry_run && !arguments->emit)
		return "a capture cannot be changed: add --dry-run or --emit";
	if (arguments->emit && arguments->dry_run)
		return "--emit writes files, which --dry-run forbids";
	if (arguments->emit && !*arguments->emit)
		return "--emit needs the name of a folder";
	if (arguments->blacklist && (!arguments->emit || !request->driver))
		return "--blacklist is for a whole module: it needs --emit and --driver";
	return NULL;
}

static int check_driver(const struct change *change)
{
	const char *driver = change->request.driver;

	if (!driver || change->plan.obstacle.id)
		return 0;
	array_for_each_pointer(function, &change->source.machine->functions)
		if (function_has_driver(function, driver) || function->parked)
			return 0;
	return fail(STATUS_USAGE, "no RDMA function has the driver '%s'", driver);
}

static int emit_for_driver(struct change *change, const struct arguments *arguments)
{
	const struct plan_request *request = &change->request;
	struct error error;
	int err, status = output_open(&change->output, stdout);

	if (status)
		return status;
	if (arguments->blacklist)
		err = emit_blacklist(&change->plan, arguments->emit, request->driver, &error);
	else
		err = emit_rule(&change->plan, arguments->emit, request,
				change->session.link_wait_ms, &error);
	if (err)
		return fail(err == -EINVAL ? STATUS_USAGE : STATUS_FAILED, "%s", error.text);
	return change_finish(change, render_emitted);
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

static int reclaim(struct change *change, const struct arguments *arguments)
{
	int status;

	change->plan.persistent = arguments->persist && !arguments->emit;
	status = change_plan(change, arguments->devices, arguments->count,
			     !arguments->dry_run && !arguments->emit) ?:
			 check_driver(change);
	if (status)
		return status;
	if (arguments->emit)
		return emit_for_plan(change, arguments->emit);
	if (arguments->dry_run)
		return dry_run(change);
	if (!change_confirm(change, arguments->persist ? "Park them, now and after each boot?" :
							 "Park them?"))
		return change_finish(change, render_plan);
	reclaim_run(&change->session);
	return change_finish(change, render_reclaimed);
}

static int run(const struct command *command, int argc, char **argv)
{
	AUTO_CHANGE struct change change;
	struct arguments arguments = { 0 };
	int option, status = 0;
	const char *conflict;

	change_init(&change, command);
	while (!status && (option = next_option(command, argc, argv, "ny", options,
						&change.output)) != OPTION_END)
		status = take_option(&change, &arguments, option);
	if (status)
		return status;
	arguments.devices = argv + optind;
	arguments.count = argc - optind;
	conflict = find_conflict(&change, &arguments);
	if (conflict)
		return fail_usage(command, "%s", conflict);
	if (arguments.boot)
		return boot(&change);
	if (arguments.emit && change.request.driver)
		return emit_for_driver(&change, &arguments);
	return reclaim(&change, &arguments);
}

const struct command command_reclaim = {
	.name = "reclaim",
	.summary = "Park idle functions, or only their RDMA part, and measure what comes back",
	.usage = "[OPTION...] [DEVICE...]",
	.help = "      --driver NAME     take the functions of this PCI or RDMA driver\n"
		"  -n, --dry-run         only show the plan\n" CHANGE_HELP
		"      --persist         park them again after each boot, if the guards agree\n"
		"      --link-wait S     how long that waits for a cable to show (30)\n"
		"      --emit DIR        only write the files of --persist, below DIR\n"
		"      --blacklist       with --emit and --driver: a module blacklist instead\n"
		"      --boot            park what was persisted; the systemd unit runs this\n" SOURCE_HELP,
	.run = run,
};
