// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/print_dma_comparison.h"
#include "trace/saved.h"
#include "trace/verbs_comparison.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xmemdup(data, size);
	AUTO_JSON struct json_object *document = json_tokener_parse(text);
	AUTO_DMA_COMPARISON struct dma_comparison comparison = { .runs.sources = { "a", "b" } };
	AUTO_VERBS_COMPARISON struct verbs_comparison verbs = { .runs.sources = { "a", "b" } };

	if (!dma_comparison_read(&comparison, SIDE_BEFORE, document, NULL) &&
	    !dma_comparison_read(&comparison, SIDE_AFTER, document, NULL)) {
		AUTO_FCLOSE FILE *out = fopen("/dev/null", "we");

		dma_comparison_print(out, &comparison);
		json_object_put(dma_comparison_json(&comparison));
	}
	if (!verbs_comparison_read(&verbs, SIDE_BEFORE, document, NULL) &&
	    !verbs_comparison_read(&verbs, SIDE_AFTER, document, NULL)) {
		AUTO_FCLOSE FILE *out = fopen("/dev/null", "we");

		verbs_comparison_print(out, &verbs);
		json_object_put(verbs_comparison_json(&verbs));
	}
	return 0;
}
