// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "libah/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xmemdup(data, size);
	struct ah_settings settings;

	if (ah_settings_parse(text, &settings) &&
	    (settings.mode > AH_SHARE_ALL || !starts_with(text, "1:")))
		abort();
	return 0;
}
