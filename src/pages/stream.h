/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The bytes of a file or a pipe, decompressed if they are gzip or zstd. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

enum {
	/* The live page_owner gives one record a read, and wants room for a page. */
	STREAM_MIN_READ = 64 * 1024,
};

struct stream;

int stream_open(int fd, struct stream **opened, struct error *error);
/* Up to `size` bytes, which is at least STREAM_MIN_READ. 0 at the end. */
ssize_t stream_read(struct stream *stream, char *bytes, size_t size, struct error *error);
uint64_t stream_file_bytes(const struct stream *stream);
/* Whether the file ended inside compressed data. */
bool stream_was_cut(const struct stream *stream);
void stream_close(struct stream *stream);
