/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Benchmark results that have been judged, and differences between them. */
#pragma once

#include <stdio.h>

#include "bench/result.h"
#include "common/json.h"

void bench_print_table(FILE *out, const struct bench_result *result, bool verbose);
struct json_object *bench_json(const struct bench_result *result);
void bench_diff_print_table(FILE *out, const struct bench_diff *diff);
struct json_object *bench_diff_json(const struct bench_diff *diff);
