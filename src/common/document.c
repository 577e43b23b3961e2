// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Saved JSON, as people keep and paste it. */
#include "common/document.h"

#include <errno.h>

#include "base/text.h"
#include "base/units.h"

enum {
	NEWEST_SCHEMA = 1,
};

/* What json-c takes for each, roughly: an object starts with a hash table, an array with 32 slots.
 */
enum {
	OBJECT_BYTES = 800,
	ARRAY_BYTES = 400,
	VALUE_BYTES = 120,
};

#define MEMORY_LIMIT (512 * MIB)

DEFINE_CLEANUP(struct json_tokener *, json_tokener_free)

/* The first that starts a line, indented or not. */
static const char *find_opening_brace(const char *text)
{
	for (; text; text = strchr(text, '\n')) {
		text += strspn(text, " \t\n");
		if (*text == '{')
			return text;
	}
	return NULL;
}

bool document_starts_in(const char *text)
{
	return find_opening_brace(text) || starts_with(text, "[{");
}

static size_t line_number(const char *text, const char *at)
{
	size_t line = 1;

	for (; text < at; text++)
		line += *text == '\n';
	return line;
}

/* It may be hundreds of times the text's size. Marks inside strings count too, and are few. */
static uint64_t parsed_size(const char *text)
{
	uint64_t bytes = 0;

	for (; (text = strpbrk(text, "{[,")); text++)
		bytes += *text == '{' ? OBJECT_BYTES : *text == '[' ? ARRAY_BYTES : VALUE_BYTES;
	return bytes;
}

static int parse_object(const char *text, struct json_object **document, struct error *error)
{
	CLEANUP(json_tokener_free_pointer)
	struct json_tokener *tokener = must_exist(json_tokener_new());
	const char *start = find_opening_brace(text), *end;
	enum json_tokener_error outcome;
	uint64_t size;

	if (!start)
		return error_set(
			error, -EINVAL,
			"neither JSON nor a snapshot: save a report with 'rdmacost --json'");
	size = parsed_size(start);
	if (size > MEMORY_LIMIT)
		return error_set(
			error, -EFBIG,
			"its JSON has so many values that it would take about %s of memory; the limit is %s",
			format_bytes(size).text, format_bytes(MEMORY_LIMIT).text);
	*document = json_tokener_parse_ex(tokener, start, (int)strlen(start));
	outcome = json_tokener_get_error(tokener);
	end = start + json_tokener_get_parse_end(tokener);
	if (outcome == json_tokener_continue)
		return error_set(error, -EINVAL, "the JSON is cut short");
	/* json-c has no error for it. */
	if (!*document && outcome == json_tokener_success)
		return error_set(error, -ENOMEM, "there is not enough memory to read its JSON");
	if (!*document)
		return error_set(error, -EINVAL, "line %zu: bad JSON: %s", line_number(text, end),
				 json_tokener_error_desc(outcome));
	start = find_opening_brace(end);
	if (start)
		return error_set(error, -EINVAL,
				 "line %zu: a second document starts: give each a file of its own",
				 line_number(text, start));
	return 0;
}

const char *document_kind(struct json_object *document)
{
	return json_get_text(document, "kind");
}

static int check_header(struct json_object *document, struct error *error)
{
	struct json_object *schema = json_object_object_get(document, "schema");

	if (!json_object_is_type(schema, json_type_int) || json_object_get_int64(schema) < 1 ||
	    !document_kind(document))
		return error_set(
			error, -EINVAL,
			"not from rdmacost: \"schema\" is no version, or \"kind\" is missing");
	if (json_object_get_int64(schema) > NEWEST_SCHEMA)
		return error_set(error, -ENOTSUP, "schema %s needs a newer rdmacost",
				 json_object_get_string(schema));
	return 0;
}

int document_parse(struct buffer *text, struct json_object **document, struct error *error)
{
	const char *first = buffer_text(text) + strspn(buffer_text(text), " \t\n");
	int err;

	*document = NULL;
	if (strlen(text->data) != text->size)
		return error_set(error, -EILSEQ, "neither JSON nor a snapshot: it has a NUL byte");
	if (!*first)
		return error_set(error, -EINVAL, "the file is empty");
	if (*first == '[' && first[1 + strspn(first + 1, " \t\n")] == '{')
		return error_set(error, -EINVAL,
				 "a list of documents: give each a file of its own");
	err = parse_object(text->data, document, error) ?: check_header(*document, error);
	if (err)
		json_object_put(TAKE(*document));
	return err;
}

void document_reject(struct document_reader *reader, const char *key, const char *fault)
{
	if (!reader->err)
		reader->err = error_set(reader->error, -EINVAL, "a damaged report: \"%s\" %s", key,
					fault);
}

struct json_object *document_member(struct document_reader *reader, struct json_object *object,
				    const char *key, enum json_type type)
{
	struct json_object *value = json_object_object_get(object, key);

	if (!value || json_object_is_type(value, type))
		return value;
	document_reject(reader, key,
			arena_printf(&reader->scratch, "is of type %s, not %s",
				     json_type_to_name(json_object_get_type(value)),
				     json_type_to_name(type)));
	return NULL;
}

struct json_object *document_required(struct document_reader *reader, struct json_object *object,
				      const char *key, enum json_type type)
{
	struct json_object *value = document_member(reader, object, key, type);

	if (!value)
		document_reject(reader, key, "is missing");
	return value;
}

struct json_objects document_objects(struct document_reader *reader, struct json_object *object,
				     const char *key)
{
	struct json_object *list = document_member(reader, object, key, json_type_array);
	struct json_objects objects = { 0 };

	for (size_t i = 0; list && i < json_object_array_length(list); i++) {
		struct json_object *item = json_object_array_get_idx(list, i);

		if (json_object_is_type(item, json_type_object))
			*array_push(&reader->scratch, &objects) = item;
		else
			document_reject(reader, key, "lists something that is no object");
	}
	return objects;
}

const char *document_string(struct document_reader *reader, struct json_object *object,
			    const char *key)
{
	return json_object_get_string(document_member(reader, object, key, json_type_string));
}

struct fact document_number(struct document_reader *reader, struct json_object *object,
			    const char *key)
{
	struct json_object *value = document_member(reader, object, key, json_type_int);

	if (json_object_get_int64(value) < 0)
		document_reject(reader, key, "is negative");
	return value ? fact_known(json_object_get_uint64(value), NULL) : fact_unknown(NULL);
}

enum truth document_truth(struct document_reader *reader, struct json_object *object,
			  const char *key)
{
	struct json_object *value = document_member(reader, object, key, json_type_boolean);

	return value ? truth_of(json_object_get_boolean(value)) : TRUTH_UNKNOWN;
}

enum method document_method(struct document_reader *reader, const char *key, const char *name)
{
	for (enum method method = METHOD_UNKNOWN; method <= METHOD_MEASURED; method++)
		if (streq(name, method_name(method)))
			return method;
	document_reject(reader, key, "names no method");
	return METHOD_UNKNOWN;
}
