/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The only reader of a machine: the running one, a directory, an archive or a snapshot.
 * Paths are absolute, as on that machine, and are given as printf formats.
 *
 * Reads fail with the machine's own errno, and also with
 *   -ENODATA    the capture does not hold the answer
 *   -ETIMEDOUT  the read blocked and was given up
 * In a tree that someone else captured, -ENOENT proves nothing: see host_is_complete().
 */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"
#include "host/redact/kept.h"

struct host;

/* Nothing is cached, unless host_record() was called. */
/* Appends the records that answer a query about the running machine. */
typedef int host_query_fn(const char *argument, struct buffer *out);

/*
 * The vendors' walkers lie above this layer, so the caller brings their query. With NULL it wants
 * no figures, and no I/O page table is walked either.
 */
struct host *host_open_live(host_query_fn *driver_tables);
/* "-" is standard input. The error names the file and the cause. */
int host_open_capture(const char *path, struct host **host, struct error *error);
/*
 * The same, but a file that is no capture leaves `*host` NULL and its text in `text`, cut off
 * beyond the limit for a snapshot. A pipe is waited for.
 */
int host_open_capture_or_text(const char *path, struct host **host, struct buffer *text,
			      struct error *error);
/* The same, but a silent pipe is given up, as by host_open_capture(). */
int host_open_capture_or_report(const char *path, struct host **host, struct buffer *text,
				struct error *error);
/* A snapshot from its text, which it takes. `name` is for messages. */
int host_open_snapshot(const char *name, struct buffer *text, struct host **host,
		       struct error *error);
int host_open_example(const char *name, struct host **host, struct error *error);
void host_close(struct host *host);
DEFINE_CLEANUP(struct host *, host_close)
#define AUTO_HOST CLEANUP(host_close_pointer)

bool host_is_live(const struct host *host);
/* Whether a missing file was missing on the machine: true live and in a snapshot of that. */
bool host_is_complete(struct host *host);

/* A text file without white space at either end, for the caller to free. -EILSEQ with a NUL in it.
 */
PRINTF_LIKE(3) int host_read(struct host *host, char **text, const char *format, ...);
/* Any file, unchanged, appended to `bytes`. */
PRINTF_LIKE(3)
int host_read_bytes(struct host *host, struct buffer *bytes, const char *format, ...);
/* -EINVAL if the file is not one such number. */
PRINTF_LIKE(3) int host_read_u64(struct host *host, uint64_t *value, const char *format, ...);
PRINTF_LIKE(3) int host_read_hex(struct host *host, uint64_t *value, const char *format, ...);
/* A link's target as it is written, dangling or not, for the caller to free. */
PRINTF_LIKE(3) int host_link(struct host *host, char **target, const char *format, ...);

/* A directory's entries in the order of compare_names(). Empty after an error. */
struct listing {
	const char **items;
	size_t count;
	char *storage;
};

PRINTF_LIKE(3) int host_list(struct host *host, struct listing *listing, const char *format, ...);
bool listing_has(const struct listing *listing, const char *name);
void listing_release(struct listing *listing);
#define AUTO_LISTING CLEANUP(listing_release)

/*
 * What no file holds: netlink replies, BPF readings, uname. The question is a name from
 * host/queries.h, then perhaps a slash and an argument. The answer is lines of base/record.h,
 * for the caller to free.
 */
PRINTF_LIKE(3) int host_query(struct host *host, char **records, const char *format, ...);

/* From now on, keep every answer, errors included, and give the same one when asked again. */
void host_record(struct host *host);
/* Appends what was kept, as a snapshot. Returns the number of answers in it. `redact` is NULL for a
 * whole one. */
size_t host_write_snapshot(struct host *host, const struct kept_paths *redact,
			   struct buffer *snapshot);
