/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The bytes below base/input.h: a file or a pipe, decompressed as it streams, and parted into
 * entries if it is a tar or zip archive. Errors name the cause, not the file:
 *   -ENODATA  compressed data or an archive is cut short
 *   -EBADMSG  it is damaged
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

struct unpacker;

/* Valid until the next one. What is no archive has one entry, a regular file with no path. */
struct unpack_entry {
	const char *path, *symlink, *hardlink;
	mode_t type;
	uint64_t size; /* as the archive declares it */
};

/* Borrows `fd`. A read gives up after `patience_ms` without data; -1 waits for ever. */
NEVER_NULL struct unpacker *unpack_new(int fd, int patience_ms);
void unpack_free(struct unpacker *unpacker);
/* Returns 1, or 0 after the last entry. */
int unpack_next(struct unpacker *unpacker, struct unpack_entry *entry, struct error *error);
/* Appends the next block of the entry. Returns its size, which is 0 at the end. */
ssize_t unpack_read(struct unpacker *unpacker, struct buffer *bytes, struct error *error);
/* Whether something other than zeroes followed gzip data, and was left unread. */
bool unpack_has_trailer(const struct unpacker *unpacker);
/* How far it is in the file, and in the archive once that is decompressed. */
uint64_t unpack_file_offset(const struct unpacker *unpacker);
uint64_t unpack_archive_offset(const struct unpacker *unpacker);
