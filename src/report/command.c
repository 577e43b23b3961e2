// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "report/print.h"

#include "base/text.h"
#include "common/source.h"

extern const struct command command_report;

struct args {
	struct source source;
	struct output output;
	struct report_style style;
	bool fails;
	enum severity fail_on;
};

static void release_args(struct args *args)
{
	output_release(&args->output);
	source_release(&args->source);
}

static int take_threshold(void *target, char *name)
{
	enum severity *severity = target;

	for (*severity = 0; *severity <= SEVERITY_CRITICAL; ++*severity)
		if (streq(name, severity_name(*severity)))
			return 0;
	return fail(STATUS_USAGE, "--fail-on takes info, warning or critical, not '%s'", name);
}

static int take_columns(void *style, char *list)
{
	struct error error;

	return report_choose_columns(style, list, &error) ?
		       fail_usage(&command_report, "%s", error.text) :
		       0;
}

/* With no command given, a first word that is no device may have been meant as one. */
static void point_at_commands(const char *first, const struct machine *machine)
{
	if (first && *first != '-' && !(machine && machine_find(machine, first)))
		notice("if '%s' was meant as a command: 'rdmacost --help' lists them", first);
}

static int print_report(struct args *args)
{
	const struct machine *machine = args->source.machine;
	int status = output_open(&args->output, stdout);
	FILE *out = args->output.stream;

	if (status)
		return status;
	if (args->output.format == FORMAT_JSON)
		json_print(out, report_json(machine));
	else if (args->output.format == FORMAT_PROMETHEUS)
		render_report_prometheus(out, machine);
	else
		render_report(out, machine, &args->style);
	return output_commit(&args->output);
}

static int run_report(const struct command *command, int argc, char **argv)
{
	CLEANUP(release_args) struct args args = { 0 };
	const struct option_row options[] = {
		SOURCE_OPTIONS(&args.source),
		{ "fail-on", 0, "LEVEL", "exit with 4 on a finding of info, warning or critical",
		  .set = &args.fails, .take = take_threshold, &args.fail_on },
		{ "list-qps", 0, NULL,
		  "if a verdict needs it, even on a kernel where that has a risk",
		  .set = &args.source.lists_qps },
		{ "output", 'o', "LIST", "the table's columns; +LIST adds to the default ones",
		  .take = take_columns, &args.style },
		{ "all", 'a', NULL, "list every VF and subfunction, however many",
		  .set = &args.style.all },
		{ "noheadings", 'n', NULL, "print the table's rows and nothing else",
		  .set = &args.style.no_headings },
		{ "verbose", 'v', NULL, "add all that is known, for a bug report",
		  .set = &args.style.verbose },
		{ 0 },
	};
	const char *first = streq(argv[0], command->name) ? NULL : argv[1];
	int status = options_parse(command, options, &args.output, argc, argv);
	const struct machine *machine;

	status = status ?: source_load(&args.source);
	status = status ?: source_select(&args.source, argv + optind, argc - optind);
	if (status)
		point_at_commands(first, args.source.machine);
	status = status ?: print_report(&args);
	machine = args.source.machine;
	if (!status && args.fails && machine->findings.count &&
	    machine->findings.items[0].severity >= args.fail_on)
		return STATUS_FINDING;
	return status;
}

const struct command command_report = {
	.name = "report",
	.summary = "Show what each RDMA function costs and who uses it",
	.usage = "[DEVICE...] [OPTION...]",
	.more_help = report_list_columns,
	.offers_prometheus = true,
	.run = run_report,
};
