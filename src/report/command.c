// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "report/print.h"

#include "base/text.h"
#include "common/commands.h"
#include "common/source.h"

enum {
	OPTION_FROM = OPTION_OWN,
	OPTION_EXAMPLE,
	OPTION_FAIL_ON,
	OPTION_LIST_QPS,
};

struct request {
	struct source source;
	struct output output;
	struct report_style style;
	bool fails;
	enum severity fail_on;
};

static void release_request(struct request *request)
{
	output_release(&request->output);
	source_release(&request->source);
}

static int choose_threshold(const struct command *command, struct request *request,
			    const char *name)
{
	for (request->fail_on = 0; request->fail_on <= SEVERITY_CRITICAL; request->fail_on++) {
		request->fails = streq(name, severity_name(request->fail_on));
		if (request->fails)
			return 0;
	}
	return fail_usage(command, "--fail-on takes info, warning or critical, not '%s'", name);
}

static int take_option(const struct command *command, struct request *request, int option)
{
	struct error error;

	switch (option) {
	case OPTION_FROM:
		request->source.from = optarg;
		return 0;
	case OPTION_EXAMPLE:
		request->source.example = optarg;
		return 0;
	case OPTION_FAIL_ON:
		return choose_threshold(command, request, optarg);
	case OPTION_LIST_QPS:
		request->source.lists_qps = true;
		return 0;
	case 'o':
		return report_choose_columns(&request->style, optarg, &error) ?
			       fail_usage(command, "%s", error.text) :
			       0;
	case 'a':
		request->style.all = true;
		return 0;
	case 'n':
		request->style.no_headings = true;
		return 0;
	case 'v':
		request->style.verbose = true;
		return 0;
	default:
		return STATUS_USAGE;
	}
}

/* With no command given, a first word that is no device may be a mistyped command. */
static int catch_mistyped_command(const struct command *command, char **argv)
{
	const struct command *meant = NULL;
	AUTO_SOURCE struct source live = { 0 };

	if (argv[1] && *argv[1] != '-' && !streq(argv[0], command->name))
		meant = command_resembling(argv[1]);
	if (!meant || source_load(&live) || machine_find(live.machine, argv[1]))
		return 0;
	return fail(STATUS_USAGE, "no command or device '%s': did you mean 'rdmacost %s'?", argv[1],
		    meant->name);
}

static int print_report(struct request *request)
{
	const struct machine *machine = request->source.machine;
	int status = output_open(&request->output, stdout);
	FILE *out = request->output.stream;

	if (status)
		return status;
	if (request->output.format == FORMAT_JSON)
		render_report_json(out, machine);
	else if (request->output.format == FORMAT_PROMETHEUS)
		render_report_prometheus(out, machine);
	else
		render_report(out, machine, &request->style);
	return output_commit(&request->output);
}

static int run_report(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = {
		{ "from", required_argument, NULL, OPTION_FROM },
		{ "example", required_argument, NULL, OPTION_EXAMPLE },
		{ "fail-on", required_argument, NULL, OPTION_FAIL_ON },
		{ "list-qps", no_argument, NULL, OPTION_LIST_QPS },
		{ "output", required_argument, NULL, 'o' },
		{ "all", no_argument, NULL, 'a' },
		{ "noheadings", no_argument, NULL, 'n' },
		{ "verbose", no_argument, NULL, 'v' },
		{ 0 },
	};
	CLEANUP(release_request) struct request request = { 0 };
	int option, status = catch_mistyped_command(command, argv);
	const struct machine *machine;

	while (!status && (option = next_option(command, argc, argv, "o:anv", options,
						&request.output)) != OPTION_END)
		status = take_option(command, &request, option);
	status = status ?: source_load(&request.source);
	status = status ?: source_select(&request.source, argv + optind, argc - optind);
	status = status ?: print_report(&request);
	machine = request.source.machine;
	if (!status && request.fails && machine->findings.count &&
	    machine->findings.items[0].severity >= request.fail_on)
		return STATUS_FINDING;
	return status;
}

const struct command command_report = {
	.name = "report",
	.summary = "Show what each RDMA function costs and who uses it",
	.usage = "[DEVICE...] [OPTION...]",
	.help = SOURCE_HELP
	"      --fail-on LEVEL   exit with 4 on a finding of info, warning or critical\n"
	"      --list-qps        if a verdict needs it, even on a kernel where that has a risk\n"
	"  -o, --output LIST     the table's columns; +LIST adds to the default ones\n"
	"  -a, --all             list every VF and subfunction, however many\n"
	"  -n, --noheadings      print the table's rows and nothing else\n"
	"  -v, --verbose         add all that is known, for a bug report\n",
	.more_help = report_list_columns,
	.offers_prometheus = true,
	.run = run_report,
};
