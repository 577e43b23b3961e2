// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <math.h>

#include "bench/print.h"
#include "common/json.h"

static void put_interval(struct json_object *object, const char *key, struct interval interval)
{
	struct json_object *ends =
		isfinite(interval.high - interval.low) ? json_new_object() : NULL;

	json_put(object, key, ends);
	if (ends) {
		json_put_double(ends, "low", interval.low);
		json_put_double(ends, "high", interval.high);
	}
}

static void put_settings(struct json_object *document, const struct bench_plan *plan)
{
	struct json_object *settings = json_put_object(document, "settings"), *model;

	json_put_text(settings, "object", bench_object_name(plan->object));
	json_put_u64(settings, "procs", plan->procs);
	json_put_u64(settings, "count", plan->count);
	json_put_u64(settings, "runs", plan->runs);
	model = json_put(document, "model", plan->model.scan ? json_new_object() : NULL);
	if (!model)
		return;
	json_put_text(model, "scan", bench_scan_name(plan->model.scan));
	json_put_u64(model, "vfs", plan->model.vfs);
	json_put_double(model, "turnaround", plan->model.turnaround);
	json_put_u64(model, "service_ns", BENCH_MODEL_SERVICE_NS);
	json_put_u64(model, "seed", plan->model.seed);
}

static void put_host(struct json_object *object, const struct bench_result *result,
		     const struct bench_host *host)
{
	bool unlimited = host->memlock.value == UINT64_MAX;
	struct json_object *variables, *devices;

	json_put_text(object, "name", host->name);
	json_put_text(object, "kernel", host->kernel);
	json_put_u64(object, "workers", host->workers);
	json_put_fact(object, "cpus", host->cpus);
	json_put_double(object, "workers_per_cpu", (double)host->workers / host->cpus.value);
	json_put_fact(object, "page_size", host->page_size);
	json_put_fact(object, "huge_page_size", host->huge_page_size);
	json_put_u64_or_null(object, "memlock_bytes", host->memlock.known && !unlimited,
			     host->memlock.value);
	json_put_bool(object, "memlock_applies", !unlimited && !host->ignores_memlock);
	variables = json_put_object(object, "variables");
	array_for_each_pointer(variable, &host->variables) {
		AUTO_FREE char *name = xstrdup(variable);
		char *value = name;

		strsep(&value, "=");
		json_put_text(variables, name, value ?: "");
	}
	devices = json_put_array(object, "devices");
	array_for_each_pointer(device, &result->devices) {
		struct json_object *item =
			device->host == host ? json_append_object(devices) : NULL;

		if (!item)
			continue;
		json_put_text(item, "name", device->name);
		json_put_text(item, "driver", device->driver);
		json_put_text(item, "pci", device->pci);
		json_put_text(item, "iommu_domain", device->iommu_domain);
	}
}

static void put_latency(struct json_object *object, const struct bench_phase *phase,
			const struct histogram *latency)
{
	json_put_double(object, "mean_ns", histogram_mean(latency));
	json_put_double(object, "p50_ns", histogram_percentile(latency, 50));
	json_put_double(object, "p99_ns", histogram_percentile(latency, 99));
	json_put_double(object, "p999_ns", histogram_percentile(latency, 99.9));
	json_put_double(object, "max_ns", histogram_percentile(latency, 100));
	json_put_double(object, "seconds_per_gib", bench_seconds_per_gib(phase, latency));
}

static void put_histogram(struct json_object *array, const struct histogram *latency)
{
	struct histogram_bin bins[64];
	size_t count = histogram_bins(latency, bins, ARRAY_SIZE(bins));

	for (size_t i = 0; i < count; i++) {
		struct json_object *bin = bins[i].count ? json_append_object(array) : NULL;

		if (!bin)
			continue;
		json_put_u64(bin, "low_ns", bins[i].low);
		json_put_u64(bin, "high_ns", bins[i].high);
		json_put_u64(bin, "count", bins[i].count);
	}
}

static void put_calls(struct json_object *object, const struct bench_plan *plan,
		      const struct histogram *latency, const struct bench_failures *failures)
{
	uint64_t total = latency->count + failures->count;
	struct json_object *causes;

	json_put_u64(object, "calls", total / plan->runs);
	json_put_u64(object, "total_calls", total);
	json_put_u64(object, "errors", failures->count);
	causes = json_put_array(object, "failures");
	for (size_t i = 0; i < BENCH_MAX_CAUSES && failures->causes[i].count; i++) {
		const struct bench_cause *cause = &failures->causes[i];
		struct json_object *item = json_append_object(causes);

		json_put_u64(item, "errno", cause->code);
		json_put_u64(item, "count", cause->count);
		json_put_text(item, "text", strerror((int)cause->code));
		json_put_text(item, "hint", bench_failure_hint(plan->object, cause->code));
	}
}

static void put_series(struct json_object *object, const struct bench_plan *plan,
		       const struct bench_phase *phase, const struct bench_series *series)
{
	const struct bench_device *device = series->device;
	struct json_object *runs;

	json_put_text(object, "name", device->name);
	json_put_text(object, "host", device->host ? device->host->name : NULL);
	json_put_text(object, "peers", device->peers);
	json_put_u64(object, "workers", device->workers);
	put_calls(object, plan, series->latency, &series->failures);
	json_put_double(object, "mean_ms", series->mean_ms);
	put_interval(object, "interval_ms", series->interval_ms);
	runs = json_put_array(object, "runs_ms");
	array_for_each(time, &series->runs_ms) {
		AUTO_FREE char *digits = xasprintf("%.6f", *time);

		json_append(runs, must_exist(json_object_new_double_s(*time, digits)));
	}
	json_put_double(object, "calls_per_second", bench_calls_per_second(series));
	put_latency(object, phase, series->latency);
}

static void put_phase_name(struct json_object *object, const struct bench_phase *phase)
{
	struct json_object *region;

	json_put_text(object, "name", phase->name);
	region = json_put(object, "region", phase->region.bytes ? json_new_object() : NULL);
	if (!region)
		return;
	json_put_u64(region, "bytes", phase->region.bytes);
	json_put_text(region, "pages", phase->region.huge ? "huge" : "small");
	json_put_bool(region, "touched", phase->region.touched);
}

static void put_verdict(struct json_object *object, const struct bench_phase *phase)
{
	json_put_text(object, "peers", phase->peers);
	json_put_double(object, "spread", phase->spread);
	put_interval(object, "spread_interval", phase->spread_interval);
	json_put_text(object, "slowest", phase->slowest->device->label);
	json_put_text(object, "fastest", phase->fastest->device->label);
	json_put_text(object, "verdict", bench_verdict_name(phase->verdict));
}

static struct json_object *build_phase(const void *context, size_t index)
{
	const struct bench_result *result = context;
	const struct bench_phase *phase = &result->phases.items[index];
	struct json_object *object = json_new_object(), *devices;
	struct histogram latency;

	bench_phase_latency(phase, &latency);
	put_phase_name(object, phase);
	put_calls(object, &result->plan, &latency, &phase->failures);
	put_verdict(object, phase);
	json_put_double(object, "jain", phase->jain);
	put_latency(object, phase, &latency);
	devices = json_put_array(object, "devices");
	array_for_each(series, &phase->series)
		put_series(json_append_object(devices), &result->plan, phase, series);
	put_histogram(json_put_array(object, "histogram"), &latency);
	return object;
}

struct json_object *bench_json(const struct bench_result *result)
{
	struct json_object *document = json_document("bench");
	struct json_object *hosts;

	json_put_text(document, "method", result->plan.model.scan ? "model" : "measured");
	json_put_text(document, "verdict", bench_verdict_name(bench_worst_phase(result)->verdict));
	put_settings(document, &result->plan);
	hosts = json_put_array(document, "hosts");
	array_for_each_pointer(host, &result->hosts)
		put_host(json_append_object(hosts), result, host);
	json_put_lazy_array(document, "phases", result->phases.count, build_phase, result);
	return document;
}

static void put_side(struct json_object *object, const char *key, const struct bench_series *series)
{
	struct json_object *side = json_put(object, key, series ? json_new_object() : NULL);

	if (series) {
		json_put_double(side, "mean_ms", series->mean_ms);
		put_interval(side, "interval_ms", series->interval_ms);
	}
}

static void put_phase_change(struct json_object *object, const struct bench_phase_change *phase)
{
	struct json_object *devices;

	put_phase_name(object, phase->before);
	put_verdict(json_put_object(object, "before"), phase->before);
	put_verdict(json_put_object(object, "after"), phase->after);
	devices = json_put_array(object, "devices");
	array_for_each(change, &phase->devices) {
		struct json_object *device = json_append_object(devices);

		json_put_text(device, "name", change->label);
		put_side(device, "before", change->before);
		put_side(device, "after", change->after);
		json_put_double(device, "change_percent", change->percent);
		put_interval(device, "change_interval", change->interval);
	}
}

struct json_object *bench_diff_json(const struct bench_diff *diff)
{
	struct json_object *document = json_document("diff");
	struct json_object *list;

	json_put_text(document, "compares", "bench");
	json_put_text(document, "before", diff->before_source);
	json_put_text(document, "after", diff->after_source);
	json_put_text(document, "method", diff->has_model ? "model" : "measured");
	list = json_put_array(document, "phases");
	array_for_each(phase, &diff->phases)
		put_phase_change(json_append_object(list), phase);
	json_put_texts(document, "unmatched_phases", &diff->unmatched);
	list = json_put_array(document, "conditions");
	array_for_each(condition, &diff->conditions) {
		struct json_object *item = json_append_object(list);

		json_put_text(item, "name", condition->name);
		json_put_text(item, "before", condition->before);
		json_put_text(item, "after", condition->after);
	}
	return document;
}
