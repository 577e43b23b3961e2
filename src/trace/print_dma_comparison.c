// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/print_dma_comparison.h"

#include <inttypes.h>

enum {
	SHAPES_SHOWN = 12,
};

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

	compared_put_cells(row, 1, figure->unit, figure->values);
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

	compared_add_columns(table);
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
	compared_runs_print(out, &comparison->runs);
	if (!comparison->devices.count)
		print_line(out, "No device mapped a list in either.");
	array_for_each_pointer(device, &comparison->devices)
		print_device(out, device);
}

static void put_device(struct json_object *object, const struct compared_device *device)
{
	struct json_object *shapes;

	compared_put_texts(json_put_object(object, "device"), device->names);
	compared_put_texts(json_put_object(object, "domain"), device->domains);
	array_for_each(figure, &device->figures)
		compared_put_values(json_put_object(object, figure->key), figure->values);
	shapes = json_put_array(object, "shapes");
	array_for_each_pointer(shape, &device->shapes) {
		struct compared_figure figure = shape_figure(device, shape);
		struct json_object *item = json_append_object(shapes);

		json_put_u64(item, "nents_in", shape->nents_in);
		json_put_u64(item, "nents_out", shape->nents_out);
		compared_put_values(item, figure.values);
	}
}

struct json_object *dma_comparison_json(const struct dma_comparison *comparison)
{
	struct json_object *document = compared_runs_json(&comparison->runs, "trace dma");
	struct json_object *devices = json_put_array(document, "devices");

	array_for_each_pointer(device, &comparison->devices)
		put_device(json_append_object(devices), device);
	return document;
}
