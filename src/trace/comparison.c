// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/comparison.h"

#include <inttypes.h>
#include <math.h>

#include "base/units.h"

static const char *const side_names[SIDES] = { "before", "after" };

/* NAN unless both are known and the first is not 0. */
static double ratio_of(const struct fact values[SIDES])
{
	if (!fact_positive(values[SIDE_BEFORE]) || !values[SIDE_AFTER].known)
		return NAN;
	return (double)values[SIDE_AFTER].value / (double)values[SIDE_BEFORE].value;
}

static struct figure format_value(enum figure_unit unit, struct fact value)
{
	struct figure figure = { "-" };

	if (!value.known)
		return figure;
	if (unit == UNIT_BYTES)
		return format_bytes(value.value);
	if (unit == UNIT_NANOSECONDS)
		return format_duration(value.value);
	snprintf(figure.text, sizeof(figure.text), "%" PRIu64, value.value);
	return figure;
}

void compared_add_columns(struct libscols_table *table)
{
	table_column(table, "FIGURE", 0);
	table_column(table, "BEFORE", SCOLS_FL_RIGHT);
	table_column(table, "AFTER", SCOLS_FL_RIGHT);
	table_column(table, "RATIO", SCOLS_FL_RIGHT);
}

void compared_put_cells(struct libscols_line *row, size_t first, enum figure_unit unit,
			const struct fact values[SIDES])
{
	for (enum side side = 0; side < SIDES; side++)
		table_cell(row, first + side, "%s", format_value(unit, values[side]).text);
	if (!isnan(ratio_of(values)))
		table_cell(row, first + SIDES, "%.2fx", ratio_of(values));
}

void compared_put_values(struct json_object *object, const struct fact values[SIDES])
{
	for (enum side side = 0; side < SIDES; side++)
		json_put_fact(object, side_names[side], values[side]);
	json_put_double(object, "ratio", ratio_of(values));
}

void compared_put_texts(struct json_object *object, const char *const texts[SIDES])
{
	for (enum side side = 0; side < SIDES; side++)
		json_put_text(object, side_names[side], texts[side]);
}

bool compared_runs_read(struct compared_runs *runs, enum side side, struct json_object *document)
{
	struct json_object *seconds = json_get(document, "seconds", json_type_double) ?:
					      json_get(document, "seconds", json_type_int);
	struct fact lost = json_get_count(document, "lost_events");

	runs->kernels[side] = json_get_text(document, "kernel");
	runs->seconds[side] = json_object_get_double(seconds);
	runs->lost_events[side] = lost.value;
	return seconds && lost.known;
}

void compared_runs_print(FILE *out, const struct compared_runs *runs)
{
	for (enum side side = 0; side < SIDES; side++)
		print_line(out, "%s %s: %.1f s on Linux %s, %" PRIu64 " lost event%s",
			   side == SIDE_BEFORE ? "Before:" : "After: ", runs->sources[side],
			   runs->seconds[side], runs->kernels[side] ?: "unknown",
			   runs->lost_events[side], plural(runs->lost_events[side]));
}

struct json_object *compared_runs_json(const struct compared_runs *runs, const char *kind)
{
	struct json_object *document = json_document("diff");

	json_put_text(document, "compares", kind);
	for (enum side side = 0; side < SIDES; side++) {
		struct json_object *run = json_put_object(document, side_names[side]);

		json_put_text(run, "source", runs->sources[side]);
		json_put_text(run, "kernel", runs->kernels[side]);
		json_put_double(run, "seconds", runs->seconds[side]);
		json_put_u64(run, "lost_events", runs->lost_events[side]);
	}
	return document;
}
