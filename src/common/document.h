/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Reading a result that was saved as JSON. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"
#include "common/json.h"
#include "machine/model/memory.h"

/* Whether any line of the text could start a document. */
bool document_starts_in(const char *text);
/*
 * Parses a saved document of any kind, whose text came through base/input.h. A prompt or
 * mail around it is skipped. The error names the cause, but not the file.
 */
int document_parse(struct buffer *text, struct json_object **document, struct error *error);
const char *document_kind(struct json_object *document);

/* For the members of a report. A key that is absent is unknown; a wrong type is an error. */
struct document_reader {
	struct arena scratch;
	struct error *error;
	int err; /* the first; reading goes on, and sees unknowns */
};

struct json_objects {
	struct json_object **items;
	size_t count;
};

void document_reject(struct document_reader *reader, const char *key, const char *fault);
/* `object` may be NULL. What these return lasts as long as the document and the reader. */
struct json_object *document_member(struct document_reader *reader, struct json_object *object,
				    const char *key, enum json_type type);
struct json_object *document_required(struct document_reader *reader, struct json_object *object,
				      const char *key, enum json_type type);
struct json_objects document_objects(struct document_reader *reader, struct json_object *object,
				     const char *key);
const char *document_string(struct document_reader *reader, struct json_object *object,
			    const char *key);
struct fact document_number(struct document_reader *reader, struct json_object *object,
			    const char *key);
enum truth document_truth(struct document_reader *reader, struct json_object *object,
			  const char *key);
/* `name` is the value of `key`. */
enum method document_method(struct document_reader *reader, const char *key, const char *name);
