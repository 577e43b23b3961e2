/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the comparisons of both kinds of trace have in common. */
#pragma once

#include "base/units.h"
#include "common/json.h"
#include "trace/dma_comparison.h"

struct compared_runs {
	const char *sources[SIDES], *kernels[SIDES];
	double seconds[SIDES];
	uint64_t lost_events[SIDES];
};

/* After over before. NAN unless both are known and the first is not 0. */
double compared_ratio(const struct fact values[SIDES]);
/* "-" if it is unknown. */
struct figure compared_format(enum figure_unit unit, struct fact value);
void compared_put_values(struct json_object *object, const struct fact values[SIDES]);
void compared_put_texts(struct json_object *object, const char *const texts[SIDES]);

/* False if the document lacks its seconds or its lost events. */
bool compared_runs_read(struct compared_runs *runs, enum side side, struct json_object *document);
void compared_runs_print(FILE *out, const struct compared_runs *runs);
/* A document of `diff` for traces of this kind. */
struct json_object *compared_runs_json(const struct compared_runs *runs, const char *kind);
