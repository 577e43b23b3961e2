// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/json.h"

#include <math.h>
#include <printbuf.h>

#include "base/text.h"

enum {
	SCHEMA_VERSION = 1,
	PRETTY = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE,
};

struct lazy_array {
	size_t count;
	struct json_object *(*build)(const void *context, size_t index);
	const void *context;
};

struct json_object *json_new_object(void)
{
	return must_exist(json_object_new_object());
}

struct json_object *json_document(const char *kind)
{
	struct json_object *document = json_new_object();

	json_put_u64(document, "schema", SCHEMA_VERSION);
	json_put_text(document, "kind", kind);
	return document;
}

struct json_object *json_text(const char *text)
{
	AUTO_FREE char *safe = text ? text_printable(text) : NULL;

	return safe ? must_exist(json_object_new_string(safe)) : NULL;
}

struct json_object *json_put(struct json_object *object, const char *key, struct json_object *value)
{
	AUTO_FREE char *safe_key = text_printable(key);

	json_object_object_add(object, safe_key, value);
	return value;
}

struct json_object *json_append(struct json_object *array, struct json_object *value)
{
	json_object_array_add(array, value);
	return value;
}

void json_put_text(struct json_object *object, const char *key, const char *text)
{
	json_put(object, key, json_text(text));
}

void json_put_u64(struct json_object *object, const char *key, uint64_t value)
{
	json_put(object, key, must_exist(json_object_new_uint64(value)));
}

void json_put_i64(struct json_object *object, const char *key, int64_t value)
{
	json_put(object, key, must_exist(json_object_new_int64(value)));
}

void json_put_bool(struct json_object *object, const char *key, bool value)
{
	json_put(object, key, must_exist(json_object_new_boolean(value)));
}

void json_put_double(struct json_object *object, const char *key, double value)
{
	char digits[32];

	snprintf(digits, sizeof(digits), fabs(value) < 1e6 || fabs(value) > 1e18 ? "%.6g" : "%.0f",
		 value);
	json_put(object, key,
		 isfinite(value) ? must_exist(json_object_new_double_s(value, digits)) : NULL);
}

void json_put_u64_or_null(struct json_object *object, const char *key, bool known, uint64_t value)
{
	if (known)
		json_put_u64(object, key, value);
	else
		json_put(object, key, NULL);
}

void json_put_fact(struct json_object *object, const char *key, struct fact fact)
{
	json_put_u64_or_null(object, key, fact.known, fact.value);
}

void json_put_truth(struct json_object *object, const char *key, enum truth truth)
{
	if (truth == TRUTH_UNKNOWN)
		json_put(object, key, NULL);
	else
		json_put_bool(object, key, truth == TRUTH_YES);
}

struct json_object *json_put_object(struct json_object *object, const char *key)
{
	return json_put(object, key, json_new_object());
}

struct json_object *json_put_array(struct json_object *object, const char *key)
{
	return json_put(object, key, must_exist(json_object_new_array()));
}

struct json_object *json_put_texts(struct json_object *object, const char *key,
				   const struct strings *texts)
{
	struct json_object *array = json_put_array(object, key);

	array_for_each_pointer(text, texts)
		json_append(array, json_text(text));
	return array;
}

struct json_object *json_append_object(struct json_object *array)
{
	return json_append(array, json_new_object());
}

const char *json_serialize(struct json_object *document)
{
	return must_exist((void *)json_object_to_json_string_ext(document, PRETTY));
}

static int serialize_lazily(struct json_object *array, struct printbuf *out, int level, int flags)
{
	const struct lazy_array *lazy = json_object_get_userdata(array);
	int count = 0, failed = printbuf_strappend(out, "[") < 0;

	for (size_t i = 0; i < lazy->count; i++) {
		AUTO_JSON struct json_object *item = lazy->build(lazy->context, i);
		AUTO_FREE char *text = item ? xstrdup(json_serialize(item)) : NULL;

		if (!item)
			continue;
		failed |= count++ && printbuf_strappend(out, ",") < 0;
		for_each_line(line, text)
			failed |= sprintbuf(out, "\n    %s", line) < 0;
	}
	return failed ? -1 : sprintbuf(out, "\n  ]");
}

void json_put_lazy_array(struct json_object *document, const char *key, size_t count,
			 struct json_object *(*build)(const void *context, size_t index),
			 const void *context)
{
	struct lazy_array lazy = { count, build, context };

	json_object_set_serializer(json_put_array(document, key), serialize_lazily,
				   xmemdup(&lazy, sizeof(lazy)), json_object_free_userdata);
}

void json_print(FILE *out, struct json_object *document)
{
	fprintf(out, "%s\n", json_serialize(document));
	json_object_put(document);
}

void json_print_line(FILE *out, struct json_object *document)
{
	fprintf(out, "%s\n",
		(const char *)must_exist((void *)json_object_to_json_string_ext(
			document, JSON_C_TO_STRING_NOSLASHESCAPE)));
	json_object_put(document);
}

struct json_object *json_get(struct json_object *object, const char *key, enum json_type type)
{
	struct json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, type) ? value : NULL;
}

const char *json_get_text(struct json_object *object, const char *key)
{
	return json_object_get_string(json_get(object, key, json_type_string));
}

struct fact json_get_count(struct json_object *object, const char *key)
{
	struct json_object *value = json_get(object, key, json_type_int);

	if (!value || json_object_get_int64(value) < 0)
		return fact_unknown(NULL);
	return fact_known(json_object_get_uint64(value), NULL);
}
