/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The parts of recording_redact(). Each returns false for what it does not know, which is dropped.
 */
#pragma once

#include "host/capture/recording.h"
#include "host/redact/kept.h"
#include "host/redact/masks.h"

bool redact_file(struct masks *masks, const struct kept_paths *kept, const struct answer *file,
		 struct buffer *out);
/* `source` is a query, or the path of a file that holds records. */
bool redact_records(struct masks *masks, const char *source, const char *records,
		    struct buffer *out);
