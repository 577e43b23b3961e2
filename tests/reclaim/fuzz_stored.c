// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whatever parses must be written in a form that parses to the same. */
#include "base/text.h"
#include "machine/model/stored.h"
#include "reclaim/settle.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* LEDGER_COUNT stands for the measurements. */
static bool rewrite(enum ledger ledger, const void *data, size_t size, struct buffer *out)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };
	struct measurements measurements;
	struct parkings parkings;

	buffer_append(&text, data, size);
	if (ledger == LEDGER_COUNT && !measurements_parse(&arena, &text, &measurements, NULL))
		measurements_format(&measurements, out);
	else if (ledger != LEDGER_COUNT && !parkings_parse(&arena, ledger, &text, &parkings, NULL))
		parkings_format(ledger, &parkings, out);
	return out->size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *zoneinfo = xmemdup(data, size);
	uint64_t pages;

	zoneinfo_spare_pages(zoneinfo, &pages);
	for (enum ledger ledger = 0; ledger <= LEDGER_COUNT; ledger++) {
		AUTO_BUFFER struct buffer once = { 0 };
		AUTO_BUFFER struct buffer twice = { 0 };

		if (rewrite(ledger, data, size, &once) &&
		    (!rewrite(ledger, once.data, once.size, &twice) ||
		     !streq(once.data, twice.data)))
			abort();
	}
	return 0;
}
