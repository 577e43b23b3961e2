/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The figures of two saved traces of verbs, row by row. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "trace/comparison.h"

enum {
	MOST_COMPARED_FIGURES = 7,
};

/* A list of a trace whose rows are compared. */
struct compared_list {
	const char *key, *saved_key;
	const char *place_key, *name_key; /* what tells its rows apart */
	struct compared_figure figures[MOST_COMPARED_FIGURES + 1];
};

enum {
	LIST_VERBS,
	LIST_FIRMWARE,
	COMPARED_LISTS,
};

extern const struct compared_list compared_lists[COMPARED_LISTS];

struct compared_row {
	const char *name;
	bool is_there[SIDES];
	const char *places[SIDES]; /* the device or the function; rdma_cm has none */
	struct fact values[MOST_COMPARED_FIGURES][SIDES];
	double change_ns;
};

struct verbs_comparison {
	struct arena arena;
	struct compared_runs runs;
	struct {
		ARRAY(struct compared_row *) rows; /* the greatest change of time first */
		const char *lone_place;		   /* of the side before, if it has just one */
	} lists[COMPARED_LISTS];
	struct map rows_by_key;
};

/*
 * Read the side before first. Processes differ between runs, so their sums are compared. Devices
 * pair up by name, but if each side has just one, those two do. The document must outlive this.
 */
int verbs_comparison_read(struct verbs_comparison *comparison, enum side side,
			  struct json_object *document, struct error *error);
void verbs_comparison_release(struct verbs_comparison *comparison);
#define AUTO_VERBS_COMPARISON CLEANUP(verbs_comparison_release)

void verbs_comparison_print(FILE *out, const struct verbs_comparison *comparison);
struct json_object *verbs_comparison_json(const struct verbs_comparison *comparison);
