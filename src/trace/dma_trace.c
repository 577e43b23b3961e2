// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/dma_trace.h"

#include "base/text.h"

struct dma_device *dma_trace_device(struct dma_trace *trace, const char *name)
{
	struct dma_device *added;

	array_for_each_pointer(device, &trace->devices)
		if (streq(device->all.name, name))
			return device;
	added = arena_new(&trace->arena, struct dma_device);
	added->all.name = arena_strdup(&trace->arena, name);
	return *array_push(&trace->arena, &trace->devices) = added;
}

struct dma_activity *dma_trace_caller(struct dma_trace *trace, struct dma_device *device,
				      const char *name)
{
	struct dma_activity *added;

	array_for_each_pointer(caller, &device->callers)
		if (streq(caller->name, name))
			return caller;
	added = arena_new(&trace->arena, struct dma_activity);
	added->name = arena_strdup(&trace->arena, name);
	return *array_push(&trace->arena, &device->callers) = added;
}

void dma_activity_add(struct dma_trace *trace, struct dma_activity *activity,
		      struct dma_shape shape)
{
	if (!shape.nents_out) {
		activity->failures += shape.count;
		return;
	}
	activity->maps += shape.count;
	activity->bytes += shape.bytes;
	activity->nents_in += shape.count * shape.nents_in;
	activity->nents_out += shape.count * shape.nents_out;
	*array_push(&trace->arena, &activity->shapes) = shape;
}

void dma_trace_note(struct dma_trace *trace, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	*array_push(&trace->arena, &trace->notes) = arena_vprintf(&trace->arena, format, arguments);
	va_end(arguments);
}

static int compare_entries(const void *a, const void *b)
{
	const struct dma_shape *first = a, *second = b;

	return COMPARE(first->nents_in, second->nents_in) ?:
		       COMPARE(first->nents_out, second->nents_out);
}

static int compare_frequency(const void *a, const void *b)
{
	const struct dma_shape *first = a, *second = b;

	return COMPARE(second->count, first->count) ?: compare_entries(a, b);
}

static void finish_shapes(struct dma_activity *activity)
{
	struct dma_shape *shapes = activity->shapes.items;
	size_t kept = 0;

	array_sort(&activity->shapes, compare_entries);
	for (size_t i = 0; i < activity->shapes.count; i++) {
		if (kept && !compare_entries(&shapes[kept - 1], &shapes[i])) {
			shapes[kept - 1].count += shapes[i].count;
			shapes[kept - 1].bytes += shapes[i].bytes;
		} else {
			shapes[kept++] = shapes[i];
		}
	}
	activity->shapes.count = kept;
	array_sort(&activity->shapes, compare_frequency);
}

static int compare_time_spent(const void *a, const void *b)
{
	const struct dma_activity *first = *(struct dma_activity *const *)a;
	const struct dma_activity *second = *(struct dma_activity *const *)b;

	return COMPARE(second->map_ns.sum + second->unmap_ns.sum,
		       first->map_ns.sum + first->unmap_ns.sum) ?:
		       strcmp(first->name, second->name);
}

static int compare_devices(const void *a, const void *b)
{
	return strcmp((*(struct dma_device *const *)a)->all.name,
		      (*(struct dma_device *const *)b)->all.name);
}

void dma_trace_finish(struct dma_trace *trace)
{
	array_for_each_pointer(device, &trace->devices) {
		finish_shapes(&device->all);
		array_for_each_pointer(caller, &device->callers)
			finish_shapes(caller);
		array_sort(&device->callers, compare_time_spent);
	}
	array_sort(&trace->devices, compare_devices);
}

void dma_trace_release(struct dma_trace *trace)
{
	arena_release(&trace->arena);
}
