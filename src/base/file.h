/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whole files, as they are. One that the user names is read through base/input.h. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends all that is left in `fd`. -EFBIG if that is more than `limit` bytes. */
int read_all(int fd, size_t limit, struct buffer *contents);
int write_all(int fd, const void *bytes, size_t size);
/* The error names the file. */
int file_read(const char *path, size_t limit, struct buffer *contents, struct error *error);
