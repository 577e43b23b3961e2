/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What `rdmacost ah` tells the preload object, through one environment variable. The two are
 * installed together, so this is no public interface.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define AH_SETTINGS_VARIABLE "RDMACOST_AH"

enum {
	AH_DEFAULT_MAX_AGE_MS = 1000,
	AH_SETTINGS_SIZE = 128, /* the longest text, with its NUL */
};

enum ah_mode {
	AH_COUNT,
	AH_SHARE,
	AH_SHARE_ALL,
};

struct ah_settings {
	enum ah_mode mode;
	uint32_t max_age_ms;
	/* The ledger is /proc/PID/fd/FD, provided that it starts with the token. */
	uint32_t pid, fd;
	uint64_t token;
};

void ah_settings_format(const struct ah_settings *settings, char text[AH_SETTINGS_SIZE]);
/* False for anything that ah_settings_format() would not write. */
bool ah_settings_parse(const char *text, struct ah_settings *settings);
