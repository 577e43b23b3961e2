// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/diff_input.h"

#include "base/parse.h"
#include "base/text.h"
#include "diff/fleet.h"
#include "diff/input.h"
#include "diff/print.h"

enum {
	OPTION_TOLERANCE = OPTION_OWN,
	DEFAULT_TOLERANCE = 5,
};

struct request {
	struct output output;
	struct fleet fleet;
	bool all, tolerance_given;
};

static void release_request(struct request *request)
{
	output_release(&request->output);
	fleet_release(&request->fleet);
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

static void print_comparison(struct request *request)
{
	fleet_compare(&request->fleet);
	if (request->output.format == FORMAT_JSON)
		render_fleet_json(request->output.stream, &request->fleet);
	else
		render_fleet(request->output.stream, &request->fleet, request->all);
}

static int diff_reports(const struct diff_input *before, const struct diff_input *after,
			struct request *request)
{
	struct error error;

	if (add_report(&request->fleet, before, &error) ||
	    add_report(&request->fleet, after, &error))
		return fail(STATUS_USAGE, "%s", error.text);
	request->fleet.is_pair = true;
	print_comparison(request);
	return STATUS_DONE;
}

static int diff_by_kind(const struct diff_input *before, const struct diff_input *after,
			struct request *request)
{
	const char *kind = document_kind(before->document);

	if (!streq(kind, document_kind(after->document)))
		return fail(STATUS_USAGE, "%s is a result of '%s', but %s of '%s'", before->source,
			    kind, after->source, document_kind(after->document));
	if (streq(kind, "report"))
		return diff_reports(before, after, request);
	if (request->tolerance_given)
		return fail(STATUS_USAGE, "--tolerance is for reports, not for results of '%s'",
			    kind);
	if (streq(kind, "bench"))
		return diff_bench(before, after, &request->output);
	if (streq(kind, "trace dma"))
		return diff_trace_dma(before, after, &request->output);
	return fail(STATUS_USAGE, "%s: diff compares reports, bench and trace dma, not '%s'",
		    before->source, kind);
}

static int diff_two(struct request *request, char **paths)
{
	CLEANUP(release_input) struct diff_input before = { paths[0] };
	CLEANUP(release_input) struct diff_input after = { paths[1] };
	struct error error;
	int status;

	if (diff_read(before.source, &before.document, &error) ||
	    diff_read(after.source, &after.document, &error))
		return fail(STATUS_USAGE, "%s", error.text);
	status = diff_by_kind(&before, &after, request);
	return status ?: output_commit(&request->output);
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

static int diff_many(struct request *request, char **paths, int count)
{
	for (int i = 0; i < count; i++)
		add_or_skip(&request->fleet, paths[i]);
	if (!request->fleet.hosts.count)
		return fail(STATUS_USAGE,
			    "none of the %d files is a report; other results compare two at a time",
			    count);
	print_comparison(request);
	if (output_commit(&request->output) || request->fleet.skipped.count)
		return STATUS_FAILED;
	return STATUS_DONE;
}

static int take_option(const struct command *command, struct request *request, int option)
{
	double *percent = &request->fleet.tolerance_percent;

	switch (option) {
	case OPTION_TOLERANCE:
		request->tolerance_given = true;
		if (ends_with(optarg, "%"))
			optarg[strlen(optarg) - 1] = '\0';
		if (!parse_decimal(optarg, percent) && *percent <= 1000)
			return 0;
		return fail_usage(
			command, "--tolerance takes a percentage from 0 to 1000, not '%s'", optarg);
	case 'a':
		request->all = true;
		return 0;
	default:
		return STATUS_USAGE;
	}
}

static int run_diff(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = {
		{ "tolerance", required_argument, NULL, OPTION_TOLERANCE },
		{ "all", no_argument, NULL, 'a' },
		{ 0 },
	};
	CLEANUP(release_request)
	struct request request = { .fleet.tolerance_percent = DEFAULT_TOLERANCE };
	int option, status = 0;

	while (!status && (option = next_option(command, argc, argv, "a", options,
						&request.output)) != OPTION_END)
		status = take_option(command, &request, option);
	if (!status && argc - optind < 2)
		return fail_usage(command, "diff needs two files or more");
	status = status ?: output_open(&request.output, stdout);
	if (status)
		return status;
	if (argc - optind == 2)
		return diff_two(&request, argv + optind);
	return diff_many(&request, argv + optind, argc - optind);
}

const struct command command_diff = {
	.name = "diff",
	.summary = "Compare two hosts, boots or runs, or find the odd hosts of a fleet",
	.usage = "A B [FILE...] [OPTION...]",
	.help = "      --tolerance N     memory within N percent is alike (5)\n"
		"  -a, --all             list every group, host and difference, however many\n",
	.run = run_diff,
};
