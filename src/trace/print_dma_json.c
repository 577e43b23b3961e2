// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>

#include "trace/print_dma.h"
#include "trace/print_histogram.h"

static void put_percentile(struct json_object *object, const char *key,
			   const struct histogram *times, double percent)
{
	json_put_u64_or_null(object, key, times->count,
			     times->count ? llround(histogram_percentile(times, percent)) : 0);
}

static void put_times(struct json_object *object, const struct histogram *times)
{
	json_put_u64(object, "calls", times->count);
	json_put_u64(object, "total_ns", times->sum);
	put_percentile(object, "p50_ns", times, 50);
	put_percentile(object, "p99_ns", times, 99);
	json_put_u64_or_null(object, "max_ns", times->count, times->max);
	trace_put_histogram(object, times);
}

static void put_activity(struct json_object *object, const struct dma_activity *activity)
{
	struct json_object *shapes;

	json_put_u64(object, "mappings", activity->maps);
	json_put_u64(object, "failures", activity->failures);
	json_put_u64(object, "bytes", activity->bytes);
	json_put_u64(object, "nents_in", activity->nents_in);
	json_put_u64(object, "nents_out", activity->nents_out);
	shapes = json_put_array(object, "shapes");
	array_for_each(shape, &activity->shapes) {
		struct json_object *item = json_append_object(shapes);

		json_put_u64(item, "nents_in", shape->nents_in);
		json_put_u64(item, "nents_out", shape->nents_out);
		json_put_u64(item, "count", shape->count);
		json_put_u64(item, "bytes", shape->bytes);
	}
	put_times(json_put_object(object, "map"), &activity->map_ns);
	put_times(json_put_object(object, "unmap"), &activity->unmap_ns);
}

static void put_device(struct json_object *object, const struct dma_device *device,
		       bool has_callers)
{
	struct json_object *callers;

	json_put_text(object, "device", device->all.name);
	json_put_text(object, "domain", device->domain);
	put_activity(object, &device->all);
	callers =
		has_callers ? json_put_array(object, "callers") : json_put(object, "callers", NULL);
	array_for_each_pointer(caller, &device->callers) {
		struct json_object *item = json_append_object(callers);

		json_put_text(item, "caller", caller->name);
		put_activity(item, caller);
	}
}

struct json_object *dma_trace_json(const struct dma_trace *trace)
{
	struct json_object *document = json_document("trace dma"), *list;

	json_put_text(document, "method", "measured");
	json_put_text(document, "kernel", trace->kernel);
	json_put_double(document, "seconds", trace->seconds);
	json_put_u64(document, "lost_events", trace->lost_events);
	list = json_put_array(document, "devices");
	array_for_each_pointer(device, &trace->devices)
		put_device(json_append_object(list), device, trace->has_callers);
	json_put_texts(document, "notes", &trace->notes);
	return document;
}

struct json_object *dma_event_json(const struct dma_event *event)
{
	struct json_object *document = json_document("trace dma event");

	json_put_i64(document, "time_ns", llround(event->seconds * 1e9));
	json_put_text(document, "device", event->device);
	json_put_text(document, "call", event->is_unmap ? "unmap" : "map");
	json_put_bool(document, "failed", !event->is_unmap && !event->nents_out);
	json_put_u64(document, "nents_in", event->nents_in);
	json_put_u64_or_null(document, "nents_out", event->nents_out, event->nents_out);
	json_put_u64_or_null(document, "bytes", event->nents_out, event->bytes);
	json_put_u64(document, "duration_ns", event->duration_ns);
	json_put_text(document, "caller", event->caller);
	return document;
}
