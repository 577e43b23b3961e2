// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/json.h"

#include <math.h>

#include "base/text.h"

enum {
	SCHEMA_VERSION = 1,
	PRETTY = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE,
};

struct stream {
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

struct json_object *json_append_object(struct json_object *array)
{
	return json_append(array, json_new_object());
}

void json_put_stream(struct json_object *document, const char *key, size_t count,
		     struct json_object *(*build)(const void *context, size_t index),
		     const void *context)
{
	struct stream *stream = xcalloc(1, sizeof(*stream));

	*stream = (struct stream){ count, build, context };
	json_object_set_userdata(json_put_array(document, key), stream, json_object_free_userdata);
}

static const char *serialize(struct json_object *value, int flags)
{
	return must_exist((void *)json_object_to_json_string_ext(value, flags));
}

static void print_indented(FILE *out, struct json_object *value, int indent)
{
	const char *text = serialize(value, PRETTY), *end;

	for (; (end = strchr(text, '\n')); text = end + 1) {
		const char *next = end + 1 + strspn(end + 1, " ");

		fwrite(text, 1, (size_t)(end - text), out);
		/* json-c spreads an empty array over two lines. */
		if (end[-1] == '[' && *next == ']')
			end = next - 1;
		else
			fprintf(out, "\n%*s", indent, "");
	}
	fputs(text, out);
}

static void print_stream(FILE *out, const struct stream *stream)
{
	fputc('[', out);
	for (size_t i = 0; i < stream->count; i++) {
		AUTO_JSON struct json_object *item = stream->build(stream->context, i);

		fputs(i ? ",\n    " : "\n    ", out);
		print_indented(out, item, 4);
	}
	fputs(stream->count ? "\n  ]" : "]", out);
}

void json_print(FILE *out, struct json_object *document)
{
	const char *separator = "\n";

	fputc('{', out);
	json_object_object_foreach(document, key, value) {
		AUTO_JSON struct json_object *name = json_text(key);

		fprintf(out, "%s  %s: ", separator, serialize(name, PRETTY));
		if (json_object_is_type(value, json_type_array) && json_object_get_userdata(value))
			print_stream(out, json_object_get_userdata(value));
		else
			print_indented(out, value, 2);
		separator = ",\n";
	}
	fputs("\n}\n", out);
}

void json_print_line(FILE *out, struct json_object *document)
{
	fprintf(out, "%s\n", serialize(document, JSON_C_TO_STRING_NOSLASHESCAPE));
}
