// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A recording as text. docs/captures.md describes it. */
#include <errno.h>
#include <inttypes.h>

#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "base/words.h"
#include "host/capture/recording.h"

enum {
	SNAPSHOT_VERSION = 1,
	LARGEST_ERRNO = 4095,
};

static const char *const kind_names[FETCH_KINDS] = {
	[FETCH_FILE] = "file",
	[FETCH_LINK] = "link",
	[FETCH_LIST] = "list",
	[FETCH_QUERY] = "query",
};

/* By name, since the numbers differ between architectures. Others are written as numbers. */
#define NAMED(code)         \
	{                   \
		code, #code \
	}
static const struct {
	int code;
	const char *name;
} errno_names[] = {
	NAMED(EACCES), NAMED(EAGAIN),	 NAMED(EBADFD),		 NAMED(EBUSY),	    NAMED(EFBIG),
	NAMED(EINVAL), NAMED(EIO),	 NAMED(EISDIR),		 NAMED(ELOOP),	    NAMED(ENODATA),
	NAMED(ENODEV), NAMED(ENOENT),	 NAMED(ENOTDIR),	 NAMED(EOPNOTSUPP), NAMED(EPERM),
	NAMED(ESRCH),  NAMED(ETIMEDOUT), NAMED(EPROTONOSUPPORT),
};

static void write_word(struct buffer *text, const char *bytes, size_t size)
{
	buffer_puts(text, " ");
	escape_word(text, bytes, size);
}

static void write_errno(struct buffer *text, int code)
{
	for (size_t i = 0; i < ARRAY_SIZE(errno_names); i++) {
		if (errno_names[i].code == code) {
			buffer_printf(text, " %s", errno_names[i].name);
			return;
		}
	}
	buffer_printf(text, " %d", code);
}

/* Spaces stay readable, but for those at either end, which a mailer or an editor would drop. */
static void write_line(struct buffer *text, const char *line, size_t size)
{
	if (size)
		buffer_puts(text, " ");
	for (size_t i = 0; i < size; i++) {
		if (line[i] == ' ' && i && i + 1 < size)
			buffer_append(text, line + i, 1);
		else
			escape_word(text, line + i, 1);
	}
}

static void write_lines(struct buffer *text, const struct answer *answer)
{
	const char *end = answer->data + answer->size;

	for (const char *line = answer->data, *stop; line < end; line = stop + 1) {
		stop = memchr(line, '\n', (size_t)(end - line)) ?: end;
		if (line > answer->data || stop + 1 < end || stop == line)
			buffer_puts(text, "\n|");
		write_line(text, line, (size_t)(stop - line));
	}
}

/* Records have their escapes already. White space only parts their words, whatever kind it is. */
static void write_records(struct buffer *text, const char *records)
{
	AUTO_FREE char *copy = xstrdup(records);

	for_each_line(line, copy) {
		const char *separator = "\n| ";

		for (const char *word; (word = next_word(&line)); separator = " ") {
			buffer_puts(text, separator);
			for (; *word; word++)
				if (*word == '\\')
					buffer_append(text, word, 1);
				else
					escape_word(text, word, 1);
		}
	}
}

static void write_names(struct buffer *text, const char *names)
{
	for (size_t length; *names; names += length + (names[length] == '/')) {
		length = strcspn(names, "/");
		write_word(text, names, length);
	}
}

static void write_answer(struct buffer *text, const struct answer *answer)
{
	bool is_text = !answer->size || (answer->data[answer->size - 1] == '\n' &&
					 strlen(answer->data) == answer->size);
	bool as_bytes = answer->kind == FETCH_FILE && !is_text;

	if (answer->err)
		buffer_puts(text, "error ");
	buffer_puts(text, as_bytes ? "bytes" : kind_names[answer->kind]);
	write_word(text, answer->key, strlen(answer->key));
	if (answer->err)
		write_errno(text, -answer->err);
	else if (as_bytes || answer->kind == FETCH_LINK)
		write_word(text, answer->data, answer->size);
	else if (answer->kind == FETCH_LIST)
		write_names(text, answer->data);
	else if (answer->kind == FETCH_QUERY)
		write_records(text, answer->data);
	else
		write_lines(text, answer);
	buffer_puts(text, "\n");
}

void snapshot_write(const struct recording *recording, struct buffer *text)
{
	buffer_printf(text, SNAPSHOT_MAGIC " %d\n", SNAPSHOT_VERSION);
	array_for_each_pointer(answer, &recording->answers)
		write_answer(text, answer);
	buffer_puts(text, "end\n");
}

/* The answer being read, which lines that start with a bar may still add to. */
struct pending {
	const char *key;
	enum fetch_kind kind;
	int err;
	bool takes_lines;
	struct buffer data;
};

static void release_pending(struct pending *pending)
{
	buffer_release(&pending->data);
}

static void finish(struct pending *pending, struct recording *recording)
{
	if (pending->key)
		recording_add(recording, pending->kind, pending->key, pending->err,
			      pending->data.data, pending->data.size);
	buffer_truncate(&pending->data, 0);
	*pending = (struct pending){ .data = pending->data };
}

static void append_unescaped(struct buffer *data, char *word, const char *terminator)
{
	buffer_append(data, word, unescape_word(word));
	buffer_puts(data, terminator);
}

static void append_line(struct pending *pending, char *line)
{
	/* Records have the same escapes, and undo them themselves. */
	if (pending->kind == FETCH_QUERY)
		buffer_printf(&pending->data, "%s\n", line);
	else
		append_unescaped(&pending->data, line, "\n");
}

static int parse_errno(const char *word)
{
	uint64_t code;

	for (size_t i = 0; i < ARRAY_SIZE(errno_names); i++)
		if (streq(errno_names[i].name, word))
			return -errno_names[i].code;
	return parse_u64(word, &code) || !code || code > LARGEST_ERRNO ? -EIO : -(int)code;
}

static bool parse_kind(const char *word, enum fetch_kind *kind)
{
	for (*kind = 0; *kind < FETCH_KINDS; (*kind)++)
		if (streq(word, kind_names[*kind]))
			return true;
	*kind = FETCH_FILE;
	return streq(word, "bytes");
}

static bool parse_answer(char *line, struct pending *pending)
{
	char *word = next_word(&line), *key;
	bool failed = streq(word, "error");

	if (failed)
		word = next_word(&line);
	key = next_word(&line);
	if (!key || !parse_kind(word, &pending->kind))
		return false;
	unescape_word(key);
	pending->key = key;
	line = trim(line);
	if (failed) {
		pending->err = parse_errno(line);
	} else if (pending->kind == FETCH_LIST) {
		while ((word = next_word(&line)))
			append_unescaped(&pending->data, word, "/");
	} else {
		pending->takes_lines = streq_any(word, "file", "query");
		if (*line && pending->takes_lines)
			append_line(pending, line);
		else
			append_unescaped(&pending->data, line, "");
	}
	return true;
}

bool snapshot_starts_in(const struct buffer *head)
{
	for (const char *line = head->data; line; line = strchr(line, '\n')) {
		line += strspn(line, " \t\n\v\f\r");
		if (starts_with(line, SNAPSHOT_MAGIC " "))
			return true;
	}
	return false;
}

/* Whatever a paste has before the first line, such as a prompt or a greeting, is passed over. */
static int skip_to_body(char **rest, size_t *number, struct error *error)
{
	for (char *line; (line = next_line(rest));) {
		uint64_t version;

		++*number;
		line = trim(line);
		if (!starts_with(line, SNAPSHOT_MAGIC " "))
			continue;
		if (parse_u64(trim(line + strlen(SNAPSHOT_MAGIC)), &version) || !version)
			return error_set(error, -EINVAL, "line %zu: no snapshot version", *number);
		if (version > SNAPSHOT_VERSION)
			return error_set(error, -EINVAL,
					 "snapshot version %" PRIu64 " needs a newer rdmacost",
					 version);
		return 0;
	}
	return error_set(error, -EINVAL, "not a snapshot");
}

int snapshot_parse(struct buffer *text, struct recording *recording, struct error *error)
{
	CLEANUP(release_pending) struct pending pending = { 0 };
	size_t number = 0;
	bool has_nul;
	char *rest;
	int err;

	rest = buffer_text(text);
	has_nul = strlen(rest) < text->size;
	err = skip_to_body(&rest, &number, error);
	if (err)
		return err;
	for (char *line; (line = next_line(&rest));) {
		number++;
		line = trim(line);
		if (!*line || *line == '#')
			continue;
		if (*line == '|' && pending.takes_lines) {
			append_line(&pending, trim(line + 1));
			continue;
		}
		finish(&pending, recording);
		if (streq(line, "end") && strstr(rest, SNAPSHOT_MAGIC " "))
			return error_set(error, -EINVAL, "more than one snapshot in one file");
		if (streq(line, "end"))
			return 0;
		if (!parse_answer(line, &pending) && *rest)
			return error_set(
				error, -EINVAL,
				"line %zu is not part of a snapshot (wrapped by a mailer?)",
				number);
	}
	if (has_nul)
		return error_set(error, -EINVAL, "line %zu is damaged: it has a NUL byte", number);
	return error_set(error, -EINVAL, "the snapshot is truncated: it has no 'end' line");
}
