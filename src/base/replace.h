/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A file that appears whole and on disk, or not at all. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"

struct replacement {
	char *path; /* as it was given; NULL if this is not in use */
	FILE *stream;
	int folder;
	char *name;
	char *temporary; /* in `folder`; NULL for a device, a pipe or one of our own descriptors */
};

/*
 * A file that exists keeps its mode and, if we may, its owner; a new one gets `mode` less the
 * umask. A link is followed if it is ours or root's, and replaced if not. /dev/stdout and the like
 * stand for the stream, whatever that leads to.
 */
int replacement_open(struct replacement *file, const char *path, mode_t mode, struct error *error);
int replacement_commit(struct replacement *file, struct error *error);
/* Leaves the old file as it was. Does nothing after a commit or on a zeroed struct. */
void replacement_abandon(struct replacement *file);
int file_replace(const char *path, mode_t mode, const void *bytes, size_t size,
		 struct error *error);
/* The same for the last component of `path` in `folder`. Whatever is there is replaced. */
int file_replace_in(int folder, const char *path, mode_t mode, const void *bytes, size_t size,
		    struct error *error);
