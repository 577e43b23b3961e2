// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/tally.h"

#include <errno.h>
#include <sys/param.h>

void bench_tally_merge(struct bench_tally *into, const struct bench_tally *from)
{
	into->start_ns = into->workers ? MIN(into->start_ns, from->start_ns) : from->start_ns;
	into->end_ns = MAX(into->end_ns, from->end_ns);
	into->workers += from->workers;
	into->worker_ns += from->worker_ns;
	bench_failures_merge(&into->failures, &from->failures);
	histogram_merge(&into->latency, &from->latency);
}

size_t bench_launch_rotation(const struct bench_plan *plan, uint64_t run, size_t devices)
{
	/* With fewer runs than devices, take strides that still go once round. */
	return plan->runs < devices ? run * devices / plan->runs : run % devices;
}

size_t bench_launch_device(const struct bench_plan *plan, uint64_t run, size_t position,
			   size_t workers, size_t devices)
{
	return (position + bench_launch_rotation(plan, run, devices)) % workers % devices;
}

size_t bench_device_workers(size_t device, size_t workers, size_t devices)
{
	return workers / devices + (device < workers % devices);
}

void bench_result_prepare(struct bench_result *result)
{
	struct arena *arena = &result->arena;

	for (size_t i = 0; i < result->plan.region_count * BENCH_STEPS; i++) {
		struct bench_phase *phase = array_push(arena, &result->phases);

		phase->name = bench_verb_name(result->plan.object, i % BENCH_STEPS);
		phase->region = result->plan.regions[i / BENCH_STEPS];
		array_for_each_pointer(device, &result->devices) {
			struct bench_series *series = array_push(arena, &phase->series);

			series->device = device;
			series->latency = arena_new(arena, struct histogram);
		}
	}
}

int bench_result_add(struct bench_result *result, struct stage stage, size_t device,
		     const struct bench_tally *tally)
{
	struct bench_phase *phase;
	struct bench_series *series;

	if (stage.region >= result->plan.region_count || stage.step >= BENCH_STEPS ||
	    stage.run >= result->plan.runs || device >= result->devices.count)
		return -EPROTO;
	phase = &result->phases.items[stage.region * BENCH_STEPS + stage.step];
	series = &phase->series.items[device];
	if (stage.run != series->runs_ms.count || !tally->workers ||
	    tally->workers != series->device->workers)
		return -EPROTO;

	*array_push(&result->arena, &series->runs_ms) = tally->worker_ns / 1e6 / tally->workers;
	series->busy_ns += tally->end_ns - tally->start_ns;
	histogram_merge(series->latency, &tally->latency);
	bench_failures_merge(&series->failures, &tally->failures);
	bench_failures_merge(&phase->failures, &tally->failures);
	return 0;
}

bool bench_result_is_complete(const struct bench_result *result)
{
	array_for_each(phase, &result->phases)
		array_for_each(series, &phase->series)
			if (series->runs_ms.count != result->plan.runs)
				return false;
	return result->phases.count && result->devices.count;
}
