// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/simulate.h"

#include <sys/param.h>

#include "base/hash.h"
#include "bench/arbiter.h"

/* Service and turnaround times vary evenly by this share, either way. */
#define JITTER 0.1
#define NEVER UINT64_MAX

enum {
	PASSES_PER_NOTICE = 1 << 16,
};

/* A VF has one command outstanding. Its workers take turns, as they would on its mutex. */
struct vf {
	uint64_t posts_at, served;
	uint64_t *returned_at; /* when each worker's last call ended */
	struct bench_tally tally;
};

struct simulation {
	const struct bench_plan *plan;
	struct bench_meter *meter;
	struct progress progress;
	struct arbiter arbiter;
	struct vf *vfs;
	uint64_t now, draws;
};

static uint64_t jittered_ns(struct simulation *simulation, double service_times)
{
	uint8_t counter[sizeof(simulation->draws)];
	double uniform;

	/* Byte by byte, so that a seed gives the same result on any machine. */
	for (size_t i = 0; i < sizeof(counter); i++)
		counter[i] = (uint8_t)(simulation->draws >> 8 * i);
	simulation->draws++;
	uniform = hash_bytes(counter, sizeof(counter), simulation->plan->model.seed) / 0x1p64;
	return (uint64_t)(service_times * BENCH_MODEL_SERVICE_NS *
			  (1 + JITTER * (2 * uniform - 1)));
}

static void serve(struct simulation *simulation, struct vf *vf)
{
	const struct bench_plan *plan = simulation->plan;
	uint64_t *returned_at = &vf->returned_at[vf->served++ % vf->tally.workers];

	simulation->now += jittered_ns(simulation, 1);
	simulation->progress.done++;
	histogram_add(&vf->tally.latency, simulation->now - *returned_at);
	vf->tally.worker_ns += simulation->now - *returned_at;
	vf->tally.end_ns = *returned_at = simulation->now;
	if (vf->served < vf->tally.workers * plan->count)
		vf->posts_at = simulation->now + jittered_ns(simulation, plan->model.turnaround);
	else
		vf->posts_at = NEVER;
}

/* The bitmap is read once: a VF that posts during the pass waits for the next. */
static void run_pass(struct simulation *simulation)
{
	struct vf_bitmap pending = { 0 };
	size_t order[BENCH_MAX_VFS], count;
	uint64_t first_post = NEVER;

	for (size_t i = 0; i < simulation->arbiter.vfs; i++)
		first_post = MIN(first_post, simulation->vfs[i].posts_at);
	simulation->now = MAX(simulation->now, first_post);
	for (size_t i = 0; i < simulation->arbiter.vfs; i++)
		if (simulation->vfs[i].posts_at <= simulation->now)
			vf_bitmap_set(&pending, i);

	count = bench_arbiter_pass(&simulation->arbiter, &pending, order);
	for (size_t i = 0; i < count; i++)
		serve(simulation, &simulation->vfs[order[i]]);
}

/* The VFs post their first commands in launch order, within one service time. */
static void launch(struct simulation *simulation, struct arena *arena)
{
	const struct bench_plan *plan = simulation->plan;
	size_t vfs = plan->model.vfs;

	simulation->now = simulation->progress.done = 0;
	simulation->vfs = arena_alloc(arena, vfs * sizeof(*simulation->vfs));
	for (size_t position = 0; position < vfs; position++) {
		size_t i = bench_launch_device(plan, simulation->progress.stage.run, position, vfs,
					       vfs);
		struct vf *vf = &simulation->vfs[i];

		vf->posts_at = position * BENCH_MODEL_SERVICE_NS / vfs;
		vf->tally.workers = bench_device_workers(i, plan->procs, vfs);
		vf->returned_at = arena_alloc(arena, vf->tally.workers * sizeof(*vf->returned_at));
	}
}

static int run_stage(struct simulation *simulation, struct bench_result *result)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	const struct progress *progress = &simulation->progress;
	int err = 0;

	launch(simulation, &arena);
	for (uint64_t pass = 0; progress->done < progress->total; pass++) {
		run_pass(simulation);
		if (pass % PASSES_PER_NOTICE == 0)
			bench_meter_show(simulation->meter, progress);
	}
	for (size_t i = 0; !err && i < simulation->arbiter.vfs; i++)
		err = bench_result_add(result, progress->stage, i, &simulation->vfs[i].tally);
	return err;
}

int bench_simulate(struct bench_result *result, struct bench_meter *meter)
{
	const struct bench_plan *plan = &result->plan;
	struct simulation simulation = {
		.plan = plan,
		.meter = meter,
		.progress.total = plan->procs * plan->count,
		.arbiter = { plan->model.scan, plan->model.vfs },
	};
	int err = 0;

	for (size_t i = 0; i < plan->model.vfs; i++) {
		struct bench_device *device = arena_new(&result->arena, struct bench_device);

		device->name = device->label = arena_printf(&result->arena, "vf%zu", i);
		device->peers = "VFs of the model";
		device->workers = bench_device_workers(i, plan->procs, plan->model.vfs);
		*array_push(&result->arena, &result->devices) = device;
	}
	bench_result_prepare(result);
	for (uint64_t i = 0; !err && i < plan->runs * BENCH_STEPS; i++) {
		simulation.progress.stage = (struct stage){ 0, i / BENCH_STEPS, i % BENCH_STEPS };
		err = run_stage(&simulation, result);
	}
	return err;
}
