/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whole files that the user names. A machine's own files are read through host/host.h. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

/* Appends all that is left in `fd`. -EFBIG if that is more than `limit` bytes. */
int read_all(int fd, size_t limit, struct buffer *contents);
int write_all(int fd, const void *bytes, size_t size);
/* "-" is standard input. The error names the file. */
int file_read(const char *path, size_t limit, struct buffer *contents, struct error *error);

/* A file that appears whole and on disk, or not at all. */
struct replacement {
	FILE *stream;
	char *path;
	char *temporary; /* NULL for a device or a pipe, which is written in place */
};

/*
 * A file that exists keeps its mode; a new one gets `mode` less the umask. A link is followed if it
 * is ours or root's, and replaced if not.
 */
int replacement_open(struct replacement *file, const char *path, mode_t mode, struct error *error);
int replacement_commit(struct replacement *file, struct error *error);
/* Leaves the old file as it was. Does nothing after a commit or on a zeroed struct. */
void replacement_abandon(struct replacement *file);
int file_replace(const char *path, mode_t mode, const void *bytes, size_t size,
		 struct error *error);
