// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/saved.h"

#include <errno.h>
#include <inttypes.h>

#include "base/units.h"
#include "common/json.h"

/* Four times what a trace can hold. Their comparison takes far more memory than their text. */
#define MOST_DEVICES 4096

static const struct {
	const char *group, *key; /* in the device's object, or in its member `group` */
	struct compared_figure figure;
} figures[] = {
	{ NULL, "mappings", { "mappings", "mappings", UNIT_COUNT } },
	{ NULL, "failures", { "failures", "failures", UNIT_COUNT } },
	{ NULL, "bytes", { "bytes", "bytes", UNIT_BYTES } },
	{ NULL, "nents_in", { "nents_in", "entries in", UNIT_COUNT } },
	{ NULL, "nents_out", { "nents_out", "entries out", UNIT_COUNT } },
	{ "map", "p50_ns", { "map_p50_ns", "map p50", UNIT_NANOSECONDS } },
	{ "map", "p99_ns", { "map_p99_ns", "map p99", UNIT_NANOSECONDS } },
	{ "map", "max_ns", { "map_max_ns", "map max", UNIT_NANOSECONDS } },
	{ "unmap", "p50_ns", { "unmap_p50_ns", "unmap p50", UNIT_NANOSECONDS } },
	{ "unmap", "p99_ns", { "unmap_p99_ns", "unmap p99", UNIT_NANOSECONDS } },
	{ "unmap", "max_ns", { "unmap_max_ns", "unmap max", UNIT_NANOSECONDS } },
};

static struct compared_device *device_named(struct dma_comparison *comparison, const char *name)
{
	struct compared_device *device = map_get(&comparison->devices_by_name, name);

	if (device)
		return device;
	device = arena_new(&comparison->arena, struct compared_device);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		*array_push(&comparison->arena, &device->figures) = figures[i].figure;
	map_put(&comparison->devices_by_name, name, device);
	return *array_push(&comparison->arena, &comparison->devices) = device;
}

static int read_shape(struct dma_comparison *comparison, struct compared_device *device,
		      enum side side, struct json_object *object)
{
	struct fact in = json_get_count(object, "nents_in"),
		    out = json_get_count(object, "nents_out");
	struct fact count = json_get_count(object, "count");
	const char *key = arena_printf(&comparison->arena, "%p %" PRIu64 " %" PRIu64,
				       (void *)device, in.value, out.value);
	struct compared_shape *shape = map_get(&comparison->shapes_by_key, key);

	if (!in.known || !out.known || !count.known)
		return -EINVAL;
	if (!shape) {
		shape = arena_new(&comparison->arena, struct compared_shape);
		*shape = (struct compared_shape){ in.value, out.value };
		map_put(&comparison->shapes_by_key, key, shape);
		*array_push(&comparison->arena, &device->shapes) = shape;
	}
	shape->counts[side] = add_saturating(shape->counts[side], count.value);
	return 0;
}

static int compare_frequency(const void *a, const void *b)
{
	const struct compared_shape *first = *(struct compared_shape *const *)a;
	const struct compared_shape *second = *(struct compared_shape *const *)b;
	uint64_t left = add_saturating(first->counts[SIDE_BEFORE], first->counts[SIDE_AFTER]);
	uint64_t right = add_saturating(second->counts[SIDE_BEFORE], second->counts[SIDE_AFTER]);

	if (left != right)
		return left > right ? -1 : 1;
	if (first->nents_in != second->nents_in)
		return first->nents_in < second->nents_in ? -1 : 1;
	return (first->nents_out > second->nents_out) - (first->nents_out < second->nents_out);
}

static int read_device(struct dma_comparison *comparison, enum side side, bool pair_with_first,
		       struct json_object *object, struct error *error)
{
	struct json_object *shapes = json_get(object, "shapes", json_type_array);
	const char *name = json_get_text(object, "device");
	struct compared_device *device;

	if (!name || !shapes)
		return error_set(error, -EINVAL, "a device lacks its name or its shapes");
	device = pair_with_first ? comparison->devices.items[0] : device_named(comparison, name);
	if (device->names[side])
		return error_set(error, -EINVAL, "%s is listed twice", name);
	device->names[side] = name;
	device->domains[side] = json_get_text(object, "domain");
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		device->figures.items[i].values[side] = json_get_count(
			figures[i].group ? json_get(object, figures[i].group, json_type_object) :
					   object,
			figures[i].key);
	for (size_t i = 0; i < json_object_array_length(shapes); i++)
		if (read_shape(comparison, device, side, json_object_array_get_idx(shapes, i)))
			return error_set(error, -EINVAL,
					 "a shape of %s lacks nents_in, nents_out or count", name);
	array_sort(&device->shapes, compare_frequency);
	return 0;
}

int dma_comparison_read(struct dma_comparison *comparison, enum side side,
			struct json_object *document, struct error *error)
{
	struct json_object *devices = json_get(document, "devices", json_type_array);
	bool lone;

	if (!devices || !compared_runs_read(&comparison->runs, side, document))
		return error_set(error, -EINVAL, "it lacks devices, seconds or lost_events");
	if (json_object_array_length(devices) > MOST_DEVICES)
		return error_set(error, -EFBIG, "it has more devices than the limit of %d",
				 MOST_DEVICES);
	lone = comparison->devices.count == 1 && json_object_array_length(devices) == 1;
	for (size_t i = 0; i < json_object_array_length(devices); i++) {
		int err = read_device(comparison, side, lone, json_object_array_get_idx(devices, i),
				      error);

		if (err)
			return err;
	}
	return 0;
}
