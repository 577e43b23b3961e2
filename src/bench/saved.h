/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Results that `bench --json` saved, and the comparison of two. */
#pragma once

#include <json.h>

#include "base/error.h"
#include "bench/result.h"

struct bench_saved_condition {
	const char *name, *value;
};

struct bench_saved_result {
	struct bench_result result; /* the phases alone, judged afresh */
	bool is_model;
	ARRAY(struct bench_saved_condition) conditions;
};

/* The error names the member that is wrong. */
int bench_saved_read(struct json_object *document, struct bench_saved_result *saved,
		     struct error *error);
/*
 * A result that names no peers may hold a PF. If `other` has all its devices, it is judged again
 * with their peers, and then points into `other`.
 */
void bench_saved_borrow_peers(struct bench_saved_result *saved,
			      const struct bench_saved_result *other);
void bench_saved_release(struct bench_saved_result *saved);

/* The diff points into both results. */
void bench_saved_compare(const struct bench_saved_result *before,
			 const struct bench_saved_result *after, struct bench_diff *diff);
