/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * What json-c 0.14 added. With RHEL 8's 0.13, meson puts this before every source. That version
 * reads any number above INT64_MAX as INT64_MAX.
 */
#pragma once

#include <inttypes.h>
#include <json.h>
#include <printbuf.h>

static inline uint64_t json_object_get_uint64(const struct json_object *object)
{
	int64_t value = json_object_get_int64(object);

	return value < 0 ? 0 : value;
}

static inline int serialize_unsigned(struct json_object *object, struct printbuf *out, int level,
				     int flags)
{
	return sprintbuf(out, "%" PRIu64, (uint64_t)json_object_get_int64(object));
}

static inline struct json_object *json_object_new_uint64(uint64_t value)
{
	struct json_object *object = json_object_new_int64((int64_t)value);

	if (object && value > INT64_MAX)
		json_object_set_serializer(object, serialize_unsigned, NULL, NULL);
	return object;
}

static inline size_t json_tokener_get_parse_end(struct json_tokener *tokener)
{
	return tokener->char_offset;
}
