/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* `diff` reads its files, then hands them to the comparison for their kind. */
#pragma once

#include "common/command.h"
#include "common/json.h"

struct diff_input {
	const char *source; /* the file as given */
	struct json_object *document;
};

/* The output is open, and the caller commits it. These return the exit status. */
int diff_bench(const struct diff_input *before, const struct diff_input *after,
	       struct output *output);
int diff_trace_dma(const struct diff_input *before, const struct diff_input *after,
		   struct output *output);
int diff_trace_verbs(const struct diff_input *before, const struct diff_input *after,
		     struct output *output);
