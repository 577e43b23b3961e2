/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "base/input.h"
#include "host/backend.h"

struct file_contents {
	struct backend *tree; /* a memory store; NULL if the file is no archive */
	struct buffer snapshot, paste;
	/* Unless it is NULL, this gets the text of a lone file that is neither. */
	struct buffer *other;
};

/* Reads an archive or a lone file. The error names the cause. */
int archive_load(struct input *input, struct file_contents *contents, struct error *error);
