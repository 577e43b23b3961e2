// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Two saved traces of mappings, side by side. */
#include "common/diff_input.h"

#include "trace/print_dma_comparison.h"
#include "trace/saved.h"

static int read_input(const struct diff_input *input, enum side side,
		      struct dma_comparison *comparison)
{
	struct error error;

	comparison->runs.sources[side] = input->source;
	if (dma_comparison_read(comparison, side, input->document, &error))
		return fail(STATUS_USAGE, "%s is not a whole trace of mappings: %s", input->source,
			    error.text);
	return 0;
}

int diff_trace_dma(const struct diff_input *before, const struct diff_input *after,
		   struct output *output)
{
	AUTO_DMA_COMPARISON struct dma_comparison comparison = { 0 };
	int status = read_input(before, SIDE_BEFORE, &comparison) ?:
			     read_input(after, SIDE_AFTER, &comparison);

	if (status)
		return status;
	if (output->format == FORMAT_JSON)
		json_print(output->stream, dma_comparison_json(&comparison));
	else
		dma_comparison_print(output->stream, &comparison);
	return STATUS_DONE;
}
