// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "report/print.h"

#include "base/text.h"
#include "base/words.h"
#include "common/source.h"
#include "common/table.h"
#include "machine/model/policy.h"

extern const struct command command_report;

struct args {
	struct source source;
	struct output output;
	struct report_style style;
	bool fails;
	enum severity fail_on;
	struct strings failing_ids, ignored_ids;
	struct arena arena;
};

static void release_args(struct args *args)
{
	output_release(&args->output);
	source_release(&args->source);
	arena_release(&args->arena);
}

/* Of one list the lowest counts, and it replaces that of an earlier option. */
static bool take_threshold(struct args *args, const char *name, bool *has_one)
{
	for (enum severity severity = 0; severity <= SEVERITY_CRITICAL; severity++) {
		if (streq(name, severity_name(severity))) {
			if (!*has_one || severity < args->fail_on)
				args->fail_on = severity;
			args->fails = *has_one = true;
			return true;
		}
	}
	return false;
}

static int take_failing(void *target, char *list)
{
	struct args *args = target;
	struct strings words = strings_split(&args->arena, list, ",");
	bool has_threshold = false;

	array_for_each_pointer(word, &words) {
		if (finding_exists(word))
			*array_push(&args->arena, &args->failing_ids) = word;
		else if (!take_threshold(args, word, &has_threshold))
			return fail(
				STATUS_USAGE,
				"--fail-on takes info, warning, critical or a finding of rdmacost-ids(7), not '%s'",
				word);
	}
	return 0;
}

static int take_ignored(void *target, char *list)
{
	struct args *args = target;
	struct strings ids = strings_split(&args->arena, list, ",");

	array_for_each_pointer(id, &ids) {
		if (!finding_exists(id))
			return fail(STATUS_USAGE,
				    "--ignore takes a finding of rdmacost-ids(7), not '%s'", id);
		*array_push(&args->arena, &args->ignored_ids) = id;
	}
	return 0;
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
	args->style.saved = !args->source.host;
	if (args->output.format == FORMAT_JSON)
		json_print(out, report_json(machine));
	else if (args->output.format == FORMAT_PROMETHEUS)
		render_report_prometheus(out, machine);
	else
		render_report(out, machine, &args->style);
	return output_commit(&args->output);
}

/* An id that is asked for counts even where the policy ignores it. */
static bool has_failing_finding(const struct args *args, const struct machine *machine)
{
	array_for_each(finding, &machine->findings)
		if (strings_have(&args->failing_ids, finding->id) ||
		    (args->fails && finding->severity >= args->fail_on))
			return true;
	array_for_each(finding, &machine->policy->ignored_findings) {
		if (strings_have(&args->failing_ids, finding->id)) {
			notice("%s is ignored, but --fail-on names it: %s", finding->id,
			       finding->text);
			return true;
		}
	}
	return false;
}

/* A finding comes first, so that a typo in the policy cannot keep an epilog from draining. */
static int judge(const struct args *args)
{
	const struct machine *machine = args->source.machine;
	const char *error = machine->policy->error;
	int status = error ? fail(STATUS_USAGE, "%s", error) : STATUS_DONE;

	return has_failing_finding(args, machine) ? STATUS_FINDING : status;
}

static int run_report(const struct command *command, int argc, char **argv)
{
	CLEANUP(release_args) struct args args = { .source.takes_saved_report = true };
	const struct option_row options[] = {
		SOURCE_OPTIONS(&args.source),
		{ "fail-on", 0, "LEVEL", "exit with 4 on info, warning, critical or a finding's id",
		  .take = take_failing, &args },
		{ "ignore", 0, "ID", "leave out the findings with this id", .take = take_ignored,
		  &args },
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

	args.source.skips_qps = args.output.format == FORMAT_PROMETHEUS;
	status = status ?: source_load(&args.source);
	status = status ?: source_select(&args.source, argv + optind, argc - optind);
	if (status)
		point_at_commands(first, args.source.machine);
	else
		policy_ignore(args.source.machine, &args.ignored_ids);
	return status ?: print_report(&args) ?: judge(&args);
}

static void list_columns_and_findings(FILE *out)
{
	AUTO_BUFFER struct buffer ids = { 0 };

	report_list_columns(out);
	for (const char *const *id = finding_ids; *id; id++)
		buffer_join(&ids, " ", "%s", *id);
	fputs("\nFindings for --ignore and --fail-on, which rdmacost-ids(7) explains:\n", out);
	print_wrapped(out, "  ", "%s", buffer_text(&ids));
}

const struct command command_report = {
	.name = "report",
	.summary = "Show what each RDMA function costs and who uses it",
	.usage = "[DEVICE...] [OPTION...]",
	.more_help = list_columns_and_findings,
	.offers_prometheus = true,
	.run = run_report,
};
