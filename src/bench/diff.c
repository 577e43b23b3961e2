// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/print.h"
#include "bench/saved.h"
#include "common/diff_input.h"

static int read_input(const struct diff_input *input, struct bench_saved_result *saved)
{
	struct error error;

	return bench_saved_read(input->document, saved, &error) ?
		       fail(STATUS_USAGE, "%s: %s", input->source, error.text) :
		       0;
}

static void diff_release(struct bench_diff *diff)
{
	arena_release(&diff->arena);
}

int diff_bench(const struct diff_input *before, const struct diff_input *after,
	       struct output *output)
{
	CLEANUP(bench_saved_release) struct bench_saved_result earlier = { 0 }, later = { 0 };
	CLEANUP(diff_release)
	struct bench_diff diff = {
		.before_source = before->source,
		.after_source = after->source,
	};

	if (read_input(before, &earlier) || read_input(after, &later))
		return STATUS_USAGE;
	bench_saved_borrow_peers(&earlier, &later);
	bench_saved_borrow_peers(&later, &earlier);
	bench_saved_compare(&earlier, &later, &diff);
	if (!diff.phases.count)
		return fail(STATUS_USAGE,
			    "%s and %s have no phase in common: they differ in the object, or in "
			    "--size, --pages or --touch",
			    before->source, after->source);
	if (output->format == FORMAT_JSON)
		json_print(output->stream, bench_diff_json(&diff));
	else
		bench_diff_print_table(output->stream, &diff);
	return STATUS_DONE;
}
