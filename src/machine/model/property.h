/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A plain fact about a function or a host is described once. The table, -v, JSON, the metrics, diff
 * and redaction all follow that row.
 */
#pragma once

#include "base/array.h"
#include "machine/model/fact.h"

struct function;

enum property_type {
	PROPERTY_NUMBER,
	PROPERTY_BYTES,
	PROPERTY_TRUTH,
	PROPERTY_TEXT, /* only as a member */
};

struct property {
	const char *key; /* in JSON and in diff, and the end of its metric's name */
	enum property_type type;
	const char *help;
	const char *phrase; /* for -v, with %s for the value; NULL if that shows it elsewhere */
	const char *column; /* for --output; NULL for none */
	bool of_host;
	bool compared; /* by diff: a setting, and no counter */
	bool exported; /* as a gauge, or text as a label of function_info */
	/* For collector_property(), with %s for the function. A redacted snapshot keeps it. */
	const char *file;
	/* Its offset in struct function or struct system. With 0 it is in their `properties`. */
	size_t member;
};

struct property_values {
	struct property_value {
		const struct property *property;
		struct fact fact; /* a truth is 0 or 1 */
		const char *text;
	} * items;
	size_t count;
};

/* The members, which end with a zeroed row, and what any walker may find. */
extern const struct property common_properties[];
extern const struct property granted_qps_property, msix_entries_property;

/* `owner` is a function or a system, as `of_host` says. */
struct property_value property_get(const struct property *property, const void *owner);
void property_set(struct arena *arena, const struct property *property, void *owner,
		  struct fact fact);
/* For people: "unknown" if it is. The caller frees it. */
char *property_describe(const struct property_value *value);
