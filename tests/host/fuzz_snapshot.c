// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "../memory_file.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_BUFFER struct buffer text = { 0 };
	AUTO_HOST struct host *host = NULL;
	struct error error;

	if (!read_as_input(data, size, &text) && !host_open_snapshot("input", &text, &host, &error))
		exercise(host);
	return 0;
}
