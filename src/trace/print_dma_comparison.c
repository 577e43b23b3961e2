// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/print_dma_comparison.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "common/table.h"

enum {
	SHAPES_SHOWN = 12,
};

static const char *const side_names[SIDES] = { "before", "after" };

static double ratio_of(const struct fact values[SIDES])
{
	if (!fact_positive(values[SIDE_BEFORE]) || !values[SIDE_AFTER].known)
		return NAN;
	return (double)values[SIDE_AFTER].value / (double)values[SIDE_BEFORE].value;
}

static struct compared_figure shape_figure(const struct compared_device *device,
					   const struct compared_shape *shape)
{
	struct compared_figure figure = { .unit = UNIT_COUNT };

	for (enum side side = 0; side < SIDES; side++)
		if (device->names[side])
			figure.values[side] = fact_known(shape->counts[side], NULL);
	return figure;
}

static struct libscols_line *add_figure_row(struct libscols_table *table,
					    const struct compared_figure *figure)
{
	struct libscols_line *row = table_row(table, NULL);

	for (enum side side = 0; side < SIDES; side++) {
		uint64_t value = figure->values[side].value;

		if (!figure->values[side].known)
			table_cell(row, 1 + side, "-");
		else if (figure->unit == UNIT_COUNT)
			table_cell(row, 1 + side, "%" PRIu64, value);
		else if (figure->unit == UNIT_BYTES)
			table_cell(row, 1 + side, "%s", format_bytes(value).text);
		else
			table_cell(row, 1 + side, "%s", format_duration(value).text);
	}
	if (!isnan(ratio_of(figure->values)))
		table_cell(row, 1 + SIDES, "%.2fx", ratio_of(figure->values));
	return row;
}

static void add_text_row(struct libscols_table *table, const char *label,
			 const char *const texts[SIDES])
{
	struct libscols_line *row = table_row(table, NULL);

	table_cell(row, 0, "%s", label);
	for (enum side side = 0; side < SIDES; side++)
		table_cell(row, 1 + side, "%s", texts[side] ?: "-");
}

static void print_device(FILE *out, const struct compared_device *device)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);

	table_column(table, "FIGURE", 0);
	table_column(table, "BEFORE", SCOLS_FL_RIGHT);
	table_column(table, "AFTER", SCOLS_FL_RIGHT);
	table_column(table, "RATIO", SCOLS_FL_RIGHT);
	add_text_row(table, "device", device->names);
	add_text_row(table, "domain", device->domains);
	array_for_each(figure, &device->figures)
		table_cell(add_figure_row(table, figure), 0, "%s", figure->label);
	for (size_t i = 0; i < device->shapes.count && i < SHAPES_SHOWN; i++) {
		const struct compared_shape *shape = device->shapes.items[i];
		struct compared_figure figure = shape_figure(device, shape);

		table_cell(add_figure_row(table, &figure), 0, "%" PRIu64 " -> %" PRIu64,
			   shape->nents_in, shape->nents_out);
	}
	fputc('\n', out);
	table_print(table);
	if (device->shapes.count > SHAPES_SHOWN)
		print_line(out, "--json lists the rarer shapes too.");
}

void dma_comparison_print(FILE *out, const struct dma_comparison *comparison)
{
	for (enum side side = 0; side < SIDES; side++)
		print_line(out, "%s %s: %.1f s on Linux %s, %" PRIu64 " lost event%s",
			   side == SIDE_BEFORE ? "Before:" : "After: ", comparison->sources[side],
			   comparison->seconds[side], comparison->kernels[side] ?: "unknown",
			   comparison->lost_events[side], plural(comparison->lost_events[side]));
	if (!comparison->devices.count)
		print_line(out, "No device mapped a list in either.");
	array_for_each_pointer(device, &comparison->devices)
		print_device(out, device);
}

static void put_values(struct json_object *object, const struct compared_figure *figure)
{
	for (enum side side = 0; side < SIDES; side++)
		json_put_u64_or_null(object, side_names[side], figure->values[side].known,
				     figure->values[side].value);
	json_put_double(object, "ratio", ratio_of(figure->values));
}

static void put_texts(struct json_object *object, const char *const texts[SIDES])
{
	for (enum side side = 0; side < SIDES; side++)
		json_put_text(object, side_names[side], texts[side]);
}

static void put_device(struct json_object *object, const struct compared_device *device)
{
	struct json_object *shapes;

	put_texts(json_put_object(object, "device"), device->names);
	put_texts(json_put_object(object, "domain"), device->domains);
	array_for_each(figure, &device->figures)
		put_values(json_put_object(object, figure->key), figure);
	shapes = json_put_array(object, "shapes");
	array_for_each_pointer(shape, &device->shapes) {
		struct compared_figure figure = shape_figure(device, shape);
		struct json_object *item = json_append_object(shapes);

		json_put_u64(item, "nents_in", shape->nents_in);
		json_put_u64(item, "nents_out", shape->nents_out);
		put_values(item, &figure);
	}
}

struct json_object *dma_comparison_json(const struct dma_comparison *comparison)
{
	struct json_object *document = json_document("diff"), *devices;

	json_put_text(document, "compares", "trace dma");
	for (enum side side = 0; side < SIDES; side++) {
		struct json_object *run = json_put_object(document, side_names[side]);

		json_put_text(run, "source", comparison->sources[side]);
		json_put_text(run, "kernel", comparison->kernels[side]);
		json_put_double(run, "seconds", comparison->seconds[side]);
		json_put_u64(run, "lost_events", comparison->lost_events[side]);
	}
	devices = json_put_array(document, "devices");
	array_for_each_pointer(device, &comparison->devices)
		put_device(json_append_object(devices), device);
	return document;
}
