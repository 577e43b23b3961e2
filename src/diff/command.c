// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/diff_input.h"

#include "base/parse.h"
#include "base/text.h"
#include "common/options.h"
#include "diff/fleet.h"
#include "diff/input.h"
#include "diff/print.h"

enum {
	DEFAULT_TOLERANCE = 5,
};

struct args {
	struct output output;
	struct fleet fleet;
	bool all, tolerance_given;
};

static void release_args(struct args *args)
{
	output_release(&args->output);
	fleet_release(&args->fleet);
}

static void release_input(struct diff_input *input)
{
	json_object_put(input->document);
}

static int add_report(struct fleet *fleet, const struct diff_input *input, struct error *error)
{
	return diff_blame(input->source,
			  fleet_add_report(fleet, input->source, input->document, error), error);
}

static void print_comparison(struct args *args)
{
	fleet_compare(&args->fleet);
	if (args->output.format == FORMAT_JSON)
		json_print(args->output.stream, fleet_json(&args->fleet));
	else
		render_fleet(args->output.stream, &args->fleet, args->all);
}

static int diff_reports(const struct diff_input *before, const struct diff_input *after,
			struct args *args)
{
	struct error error;

	if (add_report(&args->fleet, before, &error) || add_report(&args->fleet, after, &error))
		return fail(STATUS_USAGE, "%s", error.text);
	args->fleet.is_pair = true;
	print_comparison(args);
	return STATUS_DONE;
}

static int diff_by_kind(const struct diff_input *before, const struct diff_input *after,
			struct args *args)
{
	const char *kind = document_kind(before->document);

	if (!streq(kind, document_kind(after->document)))
		return fail(STATUS_USAGE, "%s is a result of '%s', but %s of '%s'", before->source,
			    kind, after->source, document_kind(after->document));
	if (streq(kind, "report"))
		return diff_reports(before, after, args);
	if (args->tolerance_given)
		return fail(STATUS_USAGE, "--tolerance is for reports, not for results of '%s'",
			    kind);
	if (streq(kind, "bench"))
		return diff_bench(before, after, &args->output);
	if (streq(kind, "trace dma"))
		return diff_trace_dma(before, after, &args->output);
	if (streq(kind, "trace verbs"))
		return diff_trace_verbs(before, after, &args->output);
	return fail(STATUS_USAGE,
		    "%s: diff compares reports, bench, trace dma and trace verbs, not '%s'",
		    before->source, kind);
}

static int diff_two(struct args *args, char **paths)
{
	CLEANUP(release_input) struct diff_input before = { paths[0] };
	CLEANUP(release_input) struct diff_input after = { paths[1] };
	struct error error;
	int status;

	if (diff_read(before.source, &before.document, &error) ||
	    diff_read(after.source, &after.document, &error))
		return fail(STATUS_USAGE, "%s", error.text);
	status = diff_by_kind(&before, &after, args);
	return status ?: output_commit(&args->output);
}

static void add_or_skip(struct fleet *fleet, const char *path)
{
	CLEANUP(release_input) struct diff_input input = { path };
	struct error error;

	if (!diff_read(path, &input.document, &error) && !add_report(fleet, &input, &error))
		return;
	notice("skipped %s", error.text);
	*array_push(&fleet->arena, &fleet->skipped) =
		(struct skipped_input){ path, arena_strdup(&fleet->arena, error.text) };
}

static int diff_many(struct args *args, char **paths, int count)
{
	for (int i = 0; i < count; i++)
		add_or_skip(&args->fleet, paths[i]);
	if (!args->fleet.hosts.count)
		return fail(STATUS_USAGE,
			    "none of the %d files is a report; other results compare two at a time",
			    count);
	print_comparison(args);
	if (output_commit(&args->output) || args->fleet.skipped.count)
		return STATUS_FAILED;
	return STATUS_DONE;
}

static int take_tolerance(void *target, char *text)
{
	double *percent = target;

	if (ends_with(text, "%"))
		text[strlen(text) - 1] = '\0';
	if (!parse_decimal(text, percent) && *percent <= 1000)
		return 0;
	return fail(STATUS_USAGE, "--tolerance takes a percentage from 0 to 1000, not '%s'", text);
}

static int run_diff(const struct command *command, int argc, char **argv)
{
	CLEANUP(release_args)
	struct args args = { .fleet.tolerance_percent = DEFAULT_TOLERANCE };
	const struct option_row options[] = {
		{ "tolerance", 0, "N", "memory within N percent is alike (5)",
		  .set = &args.tolerance_given, .take = take_tolerance,
		  &args.fleet.tolerance_percent },
		{ "all", 'a', NULL, "list every group, host and difference, however many",
		  .set = &args.all },
		{ 0 },
	};
	int status = options_parse(command, options, &args.output, argc, argv);

	if (!status && argc - optind < 2)
		return fail_usage(command, "diff needs two files or more");
	status = status ?: output_open(&args.output, stdout);
	if (status)
		return status;
	if (argc - optind == 2)
		return diff_two(&args, argv + optind);
	return diff_many(&args, argv + optind, argc - optind);
}

const struct command command_diff = {
	.name = "diff",
	.summary = "Compare two hosts, boots or runs, or find the odd hosts of a fleet",
	.usage = "A B [FILE...] [OPTION...]",
	.run = run_diff,
};
