/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The answers that a host gave, errors included. A snapshot is one of these as text. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "host/backend.h"

#define SNAPSHOT_MAGIC "rdmacost-snapshot"
#define SNAPSHOT_LIMIT (256 * MIB)

struct answer {
	enum fetch_kind kind;
	int err;
	const char *key;
	const char *data; /* followed by a NUL */
	size_t size;
};

struct recording {
	struct arena arena;
	ARRAY(struct answer *) answers; /* in the order of asking */
	struct map by_key[FETCH_KINDS];
};

struct recording *recording_new(void);
void recording_free(struct recording *recording);
/* Copies the key and the data. A later answer to the same question replaces the earlier one. */
void recording_add(struct recording *recording, enum fetch_kind kind, const char *key, int err,
		   const char *data, size_t size);
const struct answer *recording_find(const struct recording *recording, enum fetch_kind kind,
				    const char *key);
/* As a backend's fetch(). What was never asked gives -ENODATA. */
int recording_replay(const struct recording *recording, enum fetch_kind kind, const char *key,
		     struct buffer *answer);
/* Takes the recording. */
struct backend *recording_backend(struct recording *recording);

/* A copy with host names, addresses, serials and command lines masked. */
struct recording *recording_redact(const struct recording *recording,
				   const struct kept_paths *kept);

/* Whether the start of a file has a snapshot's first line in it. */
bool snapshot_starts_in(const struct buffer *head);
void snapshot_write(const struct recording *recording, struct buffer *text);
/* Consumes the text. The error names the cause, not the file. */
int snapshot_parse(struct buffer *text, struct recording *recording, struct error *error);
