// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Two saved traces of verbs, side by side. */
#include "common/diff_input.h"

#include "trace/verbs_comparison.h"

int diff_trace_verbs(const struct diff_input *before, const struct diff_input *after,
		     struct output *output)
{
	AUTO_VERBS_COMPARISON struct verbs_comparison comparison = {
		.runs.sources = { before->source, after->source },
	};

	for (enum side side = 0; side < SIDES; side++) {
		const struct diff_input *input = side == SIDE_BEFORE ? before : after;
		struct error error;

		if (verbs_comparison_read(&comparison, side, input->document, &error))
			return fail(STATUS_USAGE, "%s is not a whole trace of verbs: %s",
				    input->source, error.text);
	}
	if (output->format == FORMAT_JSON)
		json_print(output->stream, verbs_comparison_json(&comparison));
	else
		verbs_comparison_print(output->stream, &comparison);
	return STATUS_DONE;
}
