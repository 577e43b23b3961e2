// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/saved.h"

#include <errno.h>
#include <inttypes.h>

#include "base/units.h"

static const struct {
	const char *pointer; /* from the device's object */
	struct compared_figure figure;
} figures[] = {
	{ "/mappings", { "mappings", "mappings", UNIT_COUNT } },
	{ "/failures", { "failures", "failures", UNIT_COUNT } },
	{ "/bytes", { "bytes", "bytes", UNIT_BYTES } },
	{ "/nents_in", { "nents_in", "entries in", UNIT_COUNT } },
	{ "/nents_out", { "nents_out", "entries out", UNIT_COUNT } },
	{ "/map/p50_ns", { "map_p50_ns", "map p50", UNIT_NANOSECONDS } },
	{ "/map/p99_ns", { "map_p99_ns", "map p99", UNIT_NANOSECONDS } },
	{ "/map/max_ns", { "map_max_ns", "map max", UNIT_NANOSECONDS } },
	{ "/unmap/p50_ns", { "unmap_p50_ns", "unmap p50", UNIT_NANOSECONDS } },
	{ "/unmap/p99_ns", { "unmap_p99_ns", "unmap p99", UNIT_NANOSECONDS } },
	{ "/unmap/max_ns", { "unmap_max_ns", "unmap max", UNIT_NANOSECONDS } },
};

/* NULL unless it is there and of that type. */
static struct json_object *member(struct json_object *object, const char *pointer,
				  enum json_type type)
{
	struct json_object *value = NULL;

	return !json_pointer_get(object, pointer, &value) && json_object_is_type(value, type) ?
		       value :
		       NULL;
}

static const char *text_at(struct json_object *object, const char *pointer)
{
	return json_object_get_string(member(object, pointer, json_type_string));
}

static struct fact count_at(struct json_object *object, const char *pointer)
{
	struct json_object *value = member(object, pointer, json_type_int);

	return value && json_object_get_int64(value) >= 0 ?
		       fact_known(json_object_get_uint64(value), NULL) :
		       fact_unknown(NULL);
}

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
	struct fact in = count_at(object, "/nents_in"), out = count_at(object, "/nents_out");
	struct fact count = count_at(object, "/count");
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
	struct json_object *shapes = member(object, "/shapes", json_type_array);
	const char *name = text_at(object, "/device");
	struct compared_device *device;

	if (!name || !shapes)
		return error_set(error, -EINVAL, "a device lacks its name or its shapes");
	device = pair_with_first ? comparison->devices.items[0] : device_named(comparison, name);
	if (device->names[side])
		return error_set(error, -EINVAL, "%s is listed twice", name);
	device->names[side] = name;
	device->domains[side] = text_at(object, "/domain");
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		device->figures.items[i].values[side] = count_at(object, figures[i].pointer);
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
	struct json_object *devices = member(document, "/devices", json_type_array);
	struct json_object *seconds = member(document, "/seconds", json_type_double) ?:
					      member(document, "/seconds", json_type_int);
	struct fact lost = count_at(document, "/lost_events");
	bool lone;

	if (!devices || !seconds || !lost.known)
		return error_set(error, -EINVAL, "it lacks devices, seconds or lost_events");
	comparison->kernels[side] = text_at(document, "/kernel");
	comparison->seconds[side] = json_object_get_double(seconds);
	comparison->lost_events[side] = lost.value;
	lone = comparison->devices.count == 1 && json_object_array_length(devices) == 1;
	for (size_t i = 0; i < json_object_array_length(devices); i++) {
		int err = read_device(comparison, side, lone, json_object_array_get_idx(devices, i),
				      error);

		if (err)
			return err;
	}
	return 0;
}
