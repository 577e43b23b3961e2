/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A capture's bytes, from a file or a pipe. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct input {
	int fd;
	int patience_ms;    /* -1 waits for ever */
	struct buffer head; /* read ahead to tell the format, and not yet consumed */
};

/* Returns the size, 0 at the end, or a negative errno. It does not look at `head`. */
ssize_t input_read(struct input *input, void *bytes, size_t size);

/*
 * Reads an archive, head first, into a memory store. A snapshot, be it in the archive or merely
 * compressed, is appended to `snapshot` instead. The error names the cause.
 */
struct backend;
int archive_load(struct input *input, struct backend *store, struct buffer *snapshot,
		 struct error *error);
