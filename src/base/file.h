/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whole files that the user names. A machine's own files are read through host/host.h. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends all that is left in `fd`. -EFBIG if that is more than `limit` bytes. */
int read_all(int fd, size_t limit, struct buffer *contents);
int write_all(int fd, const void *bytes, size_t size);
/* "-" is standard input. The error names the file. */
int file_read(const char *path, size_t limit, struct buffer *contents, struct error *error);
