/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Building, printing and reading JSON with json-c. A NULL object is JSON's null. */
#pragma once

#include <json.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/array.h"
#include "base/cleanup.h"
#include "machine/model/fact.h"

DEFINE_CLEANUP(struct json_object *, json_object_put)
#define AUTO_JSON CLEANUP(json_object_put_pointer)

/* {"schema": 1, "kind": kind} */
struct json_object *json_document(const char *kind);
struct json_object *json_new_object(void);
/* Made printable first, so that no document holds a terminal escape or invalid UTF-8. */
struct json_object *json_text(const char *text);

/* These own `value` afterwards, and return it. */
struct json_object *json_put(struct json_object *object, const char *key,
			     struct json_object *value);
struct json_object *json_append(struct json_object *array, struct json_object *value);

void json_put_text(struct json_object *object, const char *key, const char *text);
void json_put_u64(struct json_object *object, const char *key, uint64_t value);
void json_put_i64(struct json_object *object, const char *key, int64_t value);
void json_put_bool(struct json_object *object, const char *key, bool value);
/* Six significant digits; null if it is not finite. */
void json_put_double(struct json_object *object, const char *key, double value);
void json_put_u64_or_null(struct json_object *object, const char *key, bool known, uint64_t value);
/* Unknown is null. */
void json_put_fact(struct json_object *object, const char *key, struct fact fact);
void json_put_truth(struct json_object *object, const char *key, enum truth truth);
/* Returns the array. */
struct json_object *json_put_texts(struct json_object *object, const char *key,
				   const struct strings *texts);
/* These add an empty member and return it. */
struct json_object *json_put_object(struct json_object *object, const char *key);
struct json_object *json_put_array(struct json_object *object, const char *key);
struct json_object *json_append_object(struct json_object *array);

/*
 * A member of the document whose items are built one at a time while it is printed; NULL leaves one
 * out. As a whole tree, the report on 4,000 functions would not fit benchmarks/report's 64 MiB.
 */
void json_put_lazy_array(struct json_object *document, const char *key, size_t count,
			 struct json_object *(*build)(const void *context, size_t index),
			 const void *context);

/* The text lasts as long as the document. */
const char *json_serialize(struct json_object *document);
/* These free the document. The second is for JSON lines, and takes no lazy array. */
void json_print(FILE *out, struct json_object *document);
void json_print_line(FILE *out, struct json_object *document);

/* NULL, or unknown, unless the member is there and of that type. `object` may be NULL. */
struct json_object *json_get(struct json_object *object, const char *key, enum json_type type);
const char *json_get_text(struct json_object *object, const char *key);
struct fact json_get_count(struct json_object *object, const char *key);
