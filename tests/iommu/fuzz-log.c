// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "../memory_file.h"
#include "iommu/print.h"
#include "machine/iommu/log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };
	struct iommu_state state = { 0 };

	if (!read_as_input(data, size, &text) && !iommu_parse_log(&text, &arena, &state, NULL)) {
		AUTO_FCLOSE FILE *out = fopen("/dev/null", "we");

		render_iommu(out, &state, true);
		json_object_put(iommu_json(&state));
	}
	return 0;
}
