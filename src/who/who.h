/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <stdio.h>

#include "common/columns.h"
#include "common/json.h"
#include "machine/model/rdma_owner.h"

/* What the figures alone would not point out. */
struct note {
	const char *id, *text;
	const struct rdma_owner *owner; /* NULL if it is about the whole list */
};

struct who {
	struct arena arena;
	const struct machine *machine;
	enum owner_key by;
	struct fact only_uid;
	struct rdma_owners owners;
	ARRAY(struct note) notes;
};

struct who_style {
	size_t columns[MOST_COLUMNS], column_count;
	bool no_headings;
};

void who_add_notes(struct who *who);

/* `list` is that of -o, or NULL. */
int who_choose_columns(struct who_style *style, enum owner_key by, const char *list,
		       struct error *error);
/* Adds those columns that only some hosts need, if this is one. */
void who_fit_columns(struct who_style *style, const struct who *who);
void who_list_columns(FILE *out);
void render_who(FILE *out, const struct who *who, const struct who_style *style);
struct json_object *who_json(const struct who *who);
