/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the comparisons of both kinds of trace have in common. */
#pragma once

#include "common/json.h"
#include "common/table.h"
#include "machine/model/fact.h"

enum side {
	SIDE_BEFORE,
	SIDE_AFTER,
	SIDES,
};

enum figure_unit {
	UNIT_COUNT,
	UNIT_BYTES,
	UNIT_NANOSECONDS,
};

struct compared_figure {
	const char *key;   /* "map_p50_ns" */
	const char *label; /* "map p50" */
	enum figure_unit unit;
	struct fact values[SIDES];
};

struct compared_runs {
	const char *sources[SIDES], *kernels[SIDES];
	double seconds[SIDES];
	uint64_t lost_events[SIDES];
};

/* FIGURE, BEFORE, AFTER and RATIO, which is after over before. */
void compared_add_columns(struct libscols_table *table);
/* Fills the last three, from the column `first` on. */
void compared_put_cells(struct libscols_line *row, size_t first, enum figure_unit unit,
			const struct fact values[SIDES]);
void compared_put_values(struct json_object *object, const struct fact values[SIDES]);
void compared_put_texts(struct json_object *object, const char *const texts[SIDES]);

/* False if the document lacks its seconds or its lost events. */
bool compared_runs_read(struct compared_runs *runs, enum side side, struct json_object *document);
void compared_runs_print(FILE *out, const struct compared_runs *runs);
/* A document of `diff` for traces of this kind. */
struct json_object *compared_runs_json(const struct compared_runs *runs, const char *kind);
