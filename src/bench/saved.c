// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/saved.h"

#include <errno.h>
#include <math.h>

#include "base/map.h"
#include "base/text.h"
#include "bench/judge.h"
#include "common/json.h"

/* Thirty years: no real time comes near it, and no sum of such overflows. */
#define MAX_MS 1e12

/* Of a device without the key. It is known by its address. */
static const char unnamed_peers[] = "devices of this result";

static size_t length_of(struct json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}

static bool add_time(struct arena *arena, struct bench_series *series, struct json_object *value)
{
	double ms = json_object_get_double(value);

	*array_push(arena, &series->runs_ms) = ms;
	return (json_object_is_type(value, json_type_double) ||
		json_object_is_type(value, json_type_int)) &&
	       ms > 0 && ms < MAX_MS;
}

/* Returns what is wrong, or NULL. Without `runs_ms`, the mean stands as one run. */
static const char *read_series(struct arena *arena, struct json_object *object, bool with_host,
			       struct bench_series *series)
{
	struct json_object *runs = json_get(object, "runs_ms", json_type_array);
	struct bench_device *device = arena_new(arena, struct bench_device);
	const char *host = json_get_text(object, "host");
	struct json_object *peers = NULL;

	series->device = device;
	device->name = arena_strdup(arena, json_get_text(object, "name"));
	if (!device->name)
		return "has no name";
	device->label =
		with_host && host ? arena_printf(arena, "%s:%s", host, device->name) : device->name;
	if (json_object_object_get_ex(object, "peers", &peers))
		device->peers = arena_strdup(arena, json_get_text(object, "peers"));
	else
		device->peers = unnamed_peers;
	if (peers && !device->peers)
		return "needs a text or null as its peers";
	if (!length_of(runs) && !add_time(arena, series, json_object_object_get(object, "mean_ms")))
		return "needs a mean_ms above zero";
	for (size_t i = 0; i < length_of(runs); i++)
		if (!add_time(arena, series, json_object_array_get_idx(runs, i)))
			return "needs times above zero in runs_ms";
	return NULL;
}

static int read_phase(struct bench_result *result, struct json_object *object, bool with_host,
		      struct error *error)
{
	struct json_object *devices = json_get(object, "devices", json_type_array);
	struct json_object *region = json_get(object, "region", json_type_object);
	size_t index = result->phases.count;
	struct bench_phase *phase = array_push(&result->arena, &result->phases);
	CLEANUP(map_release) struct map labels = { 0 };

	phase->name = arena_strdup(&result->arena, json_get_text(object, "name"));
	if (!phase->name || !length_of(devices))
		return error_set(error, -EINVAL, "phases[%zu] needs a name and devices", index);
	phase->failures.count = json_object_get_uint64(json_get(object, "errors", json_type_int));
	phase->region = (struct bench_region){
		json_object_get_uint64(json_get(region, "bytes", json_type_int)),
		streq(json_get_text(region, "pages"), "huge"),
		json_object_get_boolean(json_get(region, "touched", json_type_boolean)),
	};
	for (size_t i = 0; i < length_of(devices); i++) {
		struct bench_series *series = array_push(&result->arena, &phase->series);
		const char *fault = read_series(
			&result->arena, json_object_array_get_idx(devices, i), with_host, series);

		if (!fault && series->runs_ms.count != phase->series.items->runs_ms.count)
			fault = "has another number of runs than the first device";
		if (!fault && map_get(&labels, series->device->label))
			fault = "has the name of an earlier device";
		if (fault)
			return error_set(error, -EINVAL, "phases[%zu].devices[%zu] %s", index, i,
					 fault);
		map_put(&labels, series->device->label, phase);
	}
	return 0;
}

/* Each member that holds a plain value, under `prefix` and its key. */
static void add_conditions(struct bench_saved_result *saved, const char *prefix,
			   struct json_object *object, const char *skipped)
{
	struct arena *arena = &saved->result.arena;

	if (!json_object_is_type(object, json_type_object))
		return;
	json_object_object_foreach(object, key, value) {
		if (value && !streq(key, skipped) &&
		    !json_object_is_type(value, json_type_object) &&
		    !json_object_is_type(value, json_type_array))
			*array_push(arena, &saved->conditions) = (struct bench_saved_condition){
				arena_printf(arena, "%s%s", prefix, key),
				arena_strdup(arena, json_object_get_string(value)),
			};
	}
}

static void add_host_conditions(struct bench_saved_result *saved, struct json_object *host,
				bool with_host)
{
	struct json_object *devices = json_get(host, "devices", json_type_array);
	const char *name = json_get_text(host, "name");
	AUTO_FREE char *prefix = with_host ? xasprintf("%s: ", name ?: "") : xstrdup("");

	add_conditions(saved, prefix, host, NULL);
	add_conditions(saved, prefix, json_get(host, "variables", json_type_object), NULL);
	for (size_t i = 0; i < length_of(devices); i++) {
		struct json_object *device = json_object_array_get_idx(devices, i);
		AUTO_FREE char *own =
			xasprintf("%s%s ", prefix, json_get_text(device, "name") ?: "");

		add_conditions(saved, own, device, "name");
	}
}

int bench_saved_read(struct json_object *document, struct bench_saved_result *saved,
		     struct error *error)
{
	struct json_object *phases = json_get(document, "phases", json_type_array);
	struct json_object *hosts = json_get(document, "hosts", json_type_array);
	/* Two lone hosts are compared device by device, whatever they are called. */
	bool with_host = length_of(hosts) > 1;
	size_t rows = 0;

	if (!length_of(phases) || length_of(phases) > BENCH_MAX_REGIONS * BENCH_STEPS)
		return error_set(error, -EINVAL, "a bench result has from 1 to %d phases",
				 BENCH_MAX_REGIONS * BENCH_STEPS);
	/* Their comparison takes far more memory than their text. */
	for (size_t i = 0; i < length_of(phases); i++)
		rows += length_of(
			json_get(json_object_array_get_idx(phases, i), "devices", json_type_array));
	if (rows > (size_t)BENCH_MAX_PROCS * BENCH_STEPS)
		return error_set(error, -EFBIG,
				 "its phases have more devices in all than the limit of %d",
				 BENCH_MAX_PROCS * BENCH_STEPS);
	for (size_t i = 0; i < length_of(phases); i++)
		if (read_phase(&saved->result, json_object_array_get_idx(phases, i), with_host,
			       error))
			return -EINVAL;
	saved->is_model = streq(json_get_text(document, "method"), "model");
	add_conditions(saved, "", json_get(document, "settings", json_type_object), NULL);
	add_conditions(saved, "model ", json_get(document, "model", json_type_object), NULL);
	for (size_t i = 0; i < length_of(hosts); i++)
		add_host_conditions(saved, json_object_array_get_idx(hosts, i), with_host);
	bench_judge(&saved->result);
	return 0;
}

static bool can_borrow_peers(const struct bench_result *result, const struct map *named)
{
	array_for_each(phase, &result->phases)
		array_for_each(series, &phase->series)
			if (series->device->peers != unnamed_peers ||
			    !map_get(named, series->device->label))
				return false;
	return true;
}

void bench_saved_borrow_peers(struct bench_saved_result *saved,
			      const struct bench_saved_result *other)
{
	CLEANUP(map_release) struct map named = { 0 };

	array_for_each(phase, &other->result.phases)
		array_for_each(series, &phase->series)
			map_put(&named, series->device->label, (void *)series->device);
	if (!can_borrow_peers(&saved->result, &named))
		return;
	array_for_each(phase, &saved->result.phases)
		array_for_each(series, &phase->series)
			series->device = map_get(&named, series->device->label);
	bench_judge(&saved->result);
}

void bench_saved_release(struct bench_saved_result *saved)
{
	bench_result_release(&saved->result);
}
