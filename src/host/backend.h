/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What stands behind a host. For the files of this folder only. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "base/error.h"
#include "host/host.h"

enum fetch_kind {
	FETCH_FILE,
	FETCH_LINK,
	FETCH_LIST, /* answered with each name followed by a slash, which no name can hold */
	FETCH_QUERY,
	FETCH_KINDS,
};

/* sos keeps up to 25 MiB of a command's output. */
#define FILE_LIMIT (26 * MIB)

struct backend {
	/* Fills `answer`, which is empty, with the file, link or listing at `key`, or a query's
	 * records. */
	int (*fetch)(struct backend *backend, enum fetch_kind kind, const char *key,
		     struct buffer *answer);
	void (*close)(struct backend *backend);
};

/* Takes the backend. */
struct host *host_new(struct backend *backend, bool live);

struct backend *live_backend(host_query_fn *driver_tables);
/*
 * Takes `inner`, and runs its reads in a child that is abandoned if one blocks. The child keeps
 * `needed_fd` (or -1) open.
 */
struct backend *deadline_backend(struct backend *inner, int needed_fd);

/* Fetches from a path that is opened as it is. */
int fetch_file_at(int folder, const char *path, int flags, struct buffer *answer);
int fetch_link_at(int folder, const char *path, struct buffer *answer);
int fetch_list_at(int folder, const char *path, int flags, struct buffer *answer);
