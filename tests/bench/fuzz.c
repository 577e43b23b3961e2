// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* JSON is read as a saved result; anything else as what MPI ranks send. */
#include "bench/judge.h"
#include "bench/print.h"
#include "bench/saved.h"
#include "bench/wire.h"
#include "common/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_saved(FILE *out, struct json_object *document)
{
	CLEANUP(bench_saved_release) struct bench_saved_result saved = { 0 };
	struct bench_diff diff = { .before_source = "a", .after_source = "b" };

	if (bench_saved_read(document, &saved, NULL))
		return;
	bench_saved_compare(&saved, &saved, &diff);
	bench_diff_print_table(out, &diff);
	json_print(out, bench_diff_json(&diff));
	arena_release(&diff.arena);
}

static void read_wire(FILE *out, char *text)
{
	AUTO_BENCH_RESULT struct bench_result result = {
		.plan = { .count = 3, .runs = 2, .region_count = 1 }
	};

	if (bench_wire_get(text, &result) || bench_wire_finish_result(&result))
		return;
	bench_judge(&result);
	bench_print_table(out, &result, true);
	json_print(out, bench_json(&result));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FCLOSE FILE *out = fopen("/dev/null", "w");
	AUTO_FREE char *text = xmemdup(data, size);
	AUTO_JSON struct json_object *document = json_tokener_parse(text);

	if (document)
		read_saved(out, document);
	else
		read_wire(out, text);
	return 0;
}
