// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "memory_file.h"
#include "pages/print.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(dump_release) struct dump dump;
	AUTO_FCLOSE FILE *out = fopen("/dev/null", "w");

	if (!dump_read_bytes(data, size, &dump)) {
		render_pages(out, &dump, (struct stack_choice){ .top = 2 });
		json_print(out, dump_json(&dump, (struct stack_choice){ .top = 2 }));
	}
	return 0;
}
