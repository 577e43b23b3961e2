/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * One line of the form `type key=value key=value`. Any byte may be in a value: spaces,
 * backslashes and all that is not printable ASCII are written as \xNN.
 */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

enum {
	RECORD_MAX_FIELDS = 32,
};

struct record {
	const char *type;
	const char *stray;   /* the first word that is no field, or NULL */
	const char *comment; /* from a word that starts with # to the end of the line, or NULL */
	size_t count;
	struct {
		const char *key, *value;
	} fields[RECORD_MAX_FIELDS];
};

/* Writing: record_begin(), any fields, record_end(). A NULL text leaves its field out. */
void record_begin(struct buffer *out, const char *type);
void record_text(struct buffer *out, const char *key, const char *value);
void record_number(struct buffer *out, const char *key, uint64_t value);
void record_end(struct buffer *out);

/* Parses the next record at `*cursor` in place, skipping empty lines. False after the last. */
bool record_next(char **cursor, struct record *record);
bool record_is(const struct record *record, const char *type);
/* NULL if the field is absent. */
const char *record_get(const struct record *record, const char *key);
/* False if the field is absent or is not a number. */
bool record_get_number(const struct record *record, const char *key, uint64_t *value);
/* Whether the field is there and is 1. */
bool record_flag(const struct record *record, const char *key);

void escape_word(struct buffer *out, const char *bytes, size_t size);
/* Undoes escape_word() in place and returns the size. */
size_t unescape_word(char *word);
