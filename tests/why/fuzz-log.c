// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "../memory_file.h"
#include "why/log.h"
#include "why/print.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = memory_file(data, size);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	struct why why = { WHY_LOG };

	if (!log_read(path, &why.failures, NULL)) {
		AUTO_FCLOSE FILE *out = fopen("/dev/null", "we");

		why_print(out, &why, true);
		json_object_put(why_json(&why));
	}
	arena_release(&why.failures.arena);
	return 0;
}
