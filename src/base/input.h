/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The one door for a file that a user names. However it was packed, saved or mailed, out comes
 * UTF-8 with LF line ends, and without quote marks, no-break spaces or a terminal's colours. Only a
 * byte order mark names another encoding. The kernel's own files are taken as they are.
 *
 * Errors name the cause, not the file. They are those of base/unpack.h, and -EILSEQ.
 */
#pragma once

#include <iconv.h>
#include <stdbool.h>

#include "base/unpack.h"

/* What is carried from one block of a file to the next. */
struct decoder {
	bool started;
	iconv_t utf16;
	struct buffer undecoded, untidied;
	enum {
		IN_MARGIN,
		IN_QUOTE_MARKS,
		IN_TEXT
	} place;
	bool keeps_quote_marks;
};

struct input {
	struct unpacker *unpacker;
	bool from_kernel, in_file;
	size_t files;  /* so far: more than one only in an archive */
	uint64_t size; /* of the current file so far, decompressed */
	struct decoder decoder;
};

/* A descriptor for input_new(), or a negative errno. "-" is standard input. */
int input_open(const char *path, struct error *error);
/* As unpack_new(). */
struct input input_new(int fd, int patience_ms);
void input_release(struct input *input);
#define AUTO_INPUT CLEANUP(input_release)

/* Appends some text, of an archive's files one after another. Returns 1, or 0 at the end. */
int input_read(struct input *input, struct buffer *text, struct error *error);
/* All of that. "-" is standard input. -EFBIG beyond `limit` bytes, decompressed. */
int input_read_path(const char *path, size_t limit, struct buffer *text, struct error *error);
/* What to call `path` in a message. */
const char *input_name(const char *path);

/* For a reader that picks its entries. As unpack_next(); `in_file` tells if this one has text. */
int input_next(struct input *input, struct unpack_entry *entry, struct error *error);
/* Appends the entry's text, until it ends or `input->size` is beyond `limit`. */
int input_read_entry(struct input *input, size_t limit, struct buffer *text, struct error *error);

/* For a file that is not named but found, as in a captured tree. Its quote marks are its own. */
int input_decode(struct buffer *text);
