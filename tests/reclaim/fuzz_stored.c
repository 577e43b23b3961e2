// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whatever parses must be written in a form that parses to the same. */
#include "base/text.h"
#include "machine/model/policy.h"
#include "reclaim/settle.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* STATE_FILES stands for the measurements. */
static bool rewrite(enum state_file which, const void *data, size_t size, struct buffer *out)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };
	struct measurements measurements;
	struct parkings parkings;

	buffer_append(&text, data, size);
	if (which == STATE_FILES && !measurements_parse(&arena, &text, &measurements, NULL))
		measurements_format(&measurements, out);
	else if (which != STATE_FILES && !parkings_parse(&arena, which, &text, &parkings, NULL))
		parkings_format(which, &parkings, out);
	return out->size;
}

/* A policy is never written. Half of a bad one must not apply. */
static void read_policy(const void *data, size_t size)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };
	struct policy policy;
	struct error error;

	buffer_append(&text, data, size);
	if (policy_parse(&arena, &text, &policy, &error) &&
	    (policy.keeps.count || policy.ignored.count))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *zoneinfo = xmemdup(data, size);
	uint64_t pages;

	read_policy(data, size);
	zoneinfo_spare_pages(zoneinfo, &pages);
	for (enum state_file which = 0; which <= STATE_FILES; which++) {
		AUTO_BUFFER struct buffer once = { 0 };
		AUTO_BUFFER struct buffer twice = { 0 };

		if (rewrite(which, data, size, &once) &&
		    (!rewrite(which, once.data, once.size, &twice) ||
		     !streq(once.data, twice.data)))
			abort();
	}
	return 0;
}
