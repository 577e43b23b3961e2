// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "libah/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	/* Of this text and of the ledger's layout. */
	VERSION = 1,
	FIELDS = 6,
};

void ah_settings_format(const struct ah_settings *settings, char text[AH_SETTINGS_SIZE])
{
	snprintf(text, AH_SETTINGS_SIZE, "%d:%u:%" PRIu32 ":%" PRIu32 ":%" PRIu32 ":%" PRIu64,
		 VERSION, settings->mode, settings->max_age_ms, settings->pid, settings->fd,
		 settings->token);
}

bool ah_settings_parse(const char *text, struct ah_settings *settings)
{
	char again[AH_SETTINGS_SIZE], *rest = (char *)text;
	uint64_t fields[FIELDS];

	for (size_t i = 0; i < FIELDS; i++)
		fields[i] = strtoull(rest + (*rest == ':'), &rest, 10);
	if (fields[1] > AH_SHARE_ALL)
		return false;
	*settings = (struct ah_settings){ fields[1], fields[2], fields[3], fields[4], fields[5] };
	/* Catches other versions, overflow, signs and leftovers in one go. */
	ah_settings_format(settings, again);
	return !strcmp(text, again);
}
