// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/host.h"

#include <errno.h>

#include "base/input.h"
#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "host/backend.h"
#include "host/capture/recording.h"

struct host {
	struct backend *backend;
	struct recording *recording;
	bool live;
	bool completeness_known, complete;
};

struct host *host_new(struct backend *backend, bool live)
{
	struct host *host = xcalloc(1, sizeof(*host));

	host->backend = backend;
	host->live = live;
	return host;
}

struct host *host_open_live(host_query_fn *driver_tables)
{
	return host_new(deadline_backend(live_backend(driver_tables), -1), true);
}

void host_close(struct host *host)
{
	if (!host)
		return;
	host->backend->close(host->backend);
	recording_free(host->recording);
	free(host);
}

static int fetch(struct host *host, enum fetch_kind kind, const char *key, struct buffer *answer)
{
	int err;

	if (host->recording && recording_find(host->recording, kind, key))
		return recording_replay(host->recording, kind, key, answer);
	err = host->backend->fetch(host->backend, kind, key, answer);
	if (err)
		buffer_truncate(answer, 0);
	if (host->recording)
		recording_add(host->recording, kind, key, err, answer->data, answer->size);
	return err;
}

static int fetch_string(struct host *host, enum fetch_kind kind, const char *key, char **text)
{
	AUTO_BUFFER struct buffer answer = { 0 };
	int err = fetch(host, kind, key, &answer);

	if (!err)
		*text = buffer_take(&answer);
	return err;
}

static int fetch_text(struct host *host, const char *path, char **text)
{
	AUTO_BUFFER struct buffer answer = { 0 };
	int err = fetch(host, FETCH_FILE, path, &answer);

	/* What the kernel wrote is taken as it is. Only what people have handled is tidied. */
	if (!err && !host->live && !host_is_complete(host))
		err = input_decode(&answer);
	if (err)
		return err;
	/* tar pads a sysfs file with NULs to the size that it claimed to have. */
	while (answer.size && !answer.data[answer.size - 1])
		answer.size--;
	if (strlen(buffer_text(&answer)) != answer.size)
		return -EILSEQ;
	*text = xstrdup(trim(answer.data));
	return 0;
}

bool host_is_live(const struct host *host)
{
	return host->live;
}

bool host_is_complete(struct host *host)
{
	AUTO_FREE char *records = NULL;
	struct record record;

	if (!host->completeness_known && !host_query(host, &records, "system"))
		host->complete = record_next(&(char *){ records }, &record) &&
				 record_flag(&record, "complete");
	host->completeness_known = true;
	return host->complete;
}

int host_read(struct host *host, char **text, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);

	return fetch_text(host, path, text);
}

int host_read_bytes(struct host *host, struct buffer *bytes, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);
	AUTO_BUFFER struct buffer answer = { 0 };
	int err;

	err = fetch(host, FETCH_FILE, path, &answer);
	buffer_append(bytes, answer.data, answer.size);
	return err;
}

int host_read_u64(struct host *host, uint64_t *value, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);
	AUTO_FREE char *text = NULL;

	return fetch_text(host, path, &text) ?: (parse_u64(text, value) ? -EINVAL : 0);
}

int host_read_hex(struct host *host, uint64_t *value, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);
	AUTO_FREE char *text = NULL;

	return fetch_text(host, path, &text) ?: (parse_hex(text, value) ? -EINVAL : 0);
}

int host_link(struct host *host, char **target, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);

	return fetch_string(host, FETCH_LINK, path, target);
}

int host_query(struct host *host, char **records, const char *format, ...)
{
	AUTO_FREE char *question = FORMAT_ARGUMENTS(format);

	return fetch_string(host, FETCH_QUERY, question, records);
}

int host_list(struct host *host, struct listing *listing, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);
	char *rest;
	int err;

	*listing = (struct listing){ 0 };
	err = fetch_string(host, FETCH_LIST, path, &listing->storage);
	rest = listing->storage;
	for (const char *name; (name = strsep(&rest, "/"));)
		/* macOS adds a "._" file beside each one that it copies. */
		if (*name && !starts_with(name, "._"))
			*array_push(NULL, listing) = name;
	array_sort(listing, compare_names);
	return err;
}

bool listing_has(const struct listing *listing, const char *name)
{
	return listing->count &&
	       bsearch(&name, listing->items, listing->count, sizeof(name), compare_names);
}

void listing_release(struct listing *listing)
{
	free(listing->items);
	free(listing->storage);
	*listing = (struct listing){ 0 };
}

void host_record(struct host *host)
{
	if (!host->recording)
		host->recording = recording_new();
	host->completeness_known = false;
}

size_t host_write_snapshot(struct host *host, const struct kept_paths *redact,
			   struct buffer *snapshot)
{
	struct recording *masked = redact ? recording_redact(host->recording, redact) : NULL;
	const struct recording *recording = masked ?: host->recording;
	size_t count = recording->answers.count;

	snapshot_write(recording, snapshot);
	recording_free(masked);
	return count;
}
