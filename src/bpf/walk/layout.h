/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where this kernel keeps a member of a struct, by its BTF. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct btf;

enum field_kind {
	FIELD_NUMBER,
	FIELD_POINTER,
	FIELD_STRUCT, /* embedded; with no member named, the type itself */
	FIELD_ARRAY,
	FIELD_CONSTANT, /* the type is an enum */
};

struct path {
	const char *type;
	const char *members; /* "sd_table.sd_cnt" */
	enum field_kind kind;
	bool optional; /* only some versions of the driver have it */
	/* A member that tells the type from its namesakes, for this path and those after it. */
	const char *beside;
};

struct field {
	const struct path *path;  /* NULL if an optional path is absent */
	uint32_t offset, size;	  /* in bytes; of an array, the size of one item */
	uint32_t first_bit, bits; /* of a bitfield, from `offset` */
	uint32_t count;		  /* of an array's items */
	uint32_t owner_size;	  /* of the path's type */
	uint64_t constant;
};

/* Fills in one field for each path. -ENOENT names the first that is absent or of another kind. */
int layout_resolve(const struct btf *btf, const struct path *paths, size_t count,
		   struct field *fields, struct error *error);
