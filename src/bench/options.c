// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>

#include "base/parse.h"
#include "base/text.h"
#include "bench/command.h"
#include "common/options.h"

#define MAX_REGION_BYTES (1024 * GIB)
#define MAX_TURNAROUND 1000

/* Which of two settings, such as small and huge pages, the sweep takes. */
struct choice {
	bool off, on;
};

struct parser {
	struct bench_args *args;
	ARRAY(uint64_t) sizes;
	struct choice huge, touched;
	bool sweeps, tunes_model;
};

static void add_size(struct parser *parser, uint64_t bytes)
{
	array_for_each(size, &parser->sizes)
		if (*size == bytes)
			return;
	*array_push(&parser->args->result.arena, &parser->sizes) = bytes;
}

/* 4K,1M or 4K..1M, which doubles. */
static int take_sizes(void *target, char *text)
{
	struct parser *parser = target;
	char *rest = arena_strdup(&parser->args->result.arena, text);

	for (char *item; (item = strsep(&rest, ","));) {
		char *dots = strstr(item, "..");
		uint64_t low, high;

		if (dots)
			*dots = '\0';
		if (parse_size(trim(item), &low) ||
		    parse_size(trim(dots ? dots + 2 : item), &high) || !low || low > high ||
		    high > MAX_REGION_BYTES)
			return fail(
				STATUS_USAGE,
				"--size takes sizes from 1 to 1T, as in 4K,2M or 4K..2M, not '%s'",
				text);
		for (; low < high; low *= 2)
			add_size(parser, low);
		add_size(parser, high);
	}
	return 0;
}

static int parse_choice(const char *option, const char *text, const char *off, const char *on,
			struct choice *choice)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;

	*choice = (struct choice){ 0 };
	for (const char *item; (item = strsep(&rest, ","));) {
		if (!streq(item, off) && !streq(item, on))
			return fail(STATUS_USAGE, "%s takes %s, %s or %s,%s, not '%s'", option, off,
				    on, off, on, text);
		*(streq(item, on) ? &choice->on : &choice->off) = true;
	}
	return 0;
}

static int take_pages(void *choice, char *text)
{
	return parse_choice("--pages", text, "small", "huge", choice);
}

static int take_touch(void *choice, char *text)
{
	return parse_choice("--touch", text, "no", "yes", choice);
}

static int take_scan(void *target, char *text)
{
	enum bench_scan *scan = target;

	for (*scan = BENCH_SCAN_FIXED; *scan <= BENCH_SCAN_ROTATING; ++*scan)
		if (streq(text, bench_scan_name(*scan)))
			return 0;
	return fail(STATUS_USAGE, "--model takes fixed or rotating, not '%s'", text);
}

static int take_turnaround(void *target, char *text)
{
	double *turnaround = target;

	if (!parse_decimal(text, turnaround) && *turnaround <= MAX_TURNAROUND)
		return 0;
	return fail(STATUS_USAGE, "--turnaround takes service times from 0 to %d, not '%s'",
		    MAX_TURNAROUND, text);
}

static int take_devices(void *target, char *text)
{
	struct bench_args *args = target;
	char *rest = arena_strdup(&args->result.arena, text);

	for (const char *name; (name = strsep(&rest, ","));)
		*array_push(&args->result.arena, &args->devices) = name;
	return 0;
}

static const char *find_conflict(const struct parser *parser)
{
	const struct bench_args *args = parser->args;
	const struct bench_plan *plan = &args->result.plan;

	if (parser->sweeps && plan->object != BENCH_MR)
		return "--size, --pages and --touch are for 'bench mr'";
	if (plan->model.scan && (args->devices.count || args->mpi || parser->sweeps))
		return "--model has no device and no memory: leave out --device, --mpi, --size, --pages and --touch";
	if (!plan->model.scan && parser->tunes_model)
		return "--vfs, --turnaround and --seed need --model";
	if (args->mpi && plan->procs)
		return "with --mpi each rank is a worker: give their number to mpirun or srun, not to --procs";
	return NULL;
}

static bool is_chosen(struct choice choice, bool value)
{
	return value ? choice.on : choice.off;
}

static int lay_out_sweep(struct parser *parser, struct bench_plan *plan)
{
	if (plan->object != BENCH_MR || plan->model.scan) {
		plan->region_count = 1;
		return 0;
	}
	if (!parser->sizes.count)
		add_size(parser, 4 * KIB);
	for (int kind = 0; kind < 4; kind++) {
		bool huge = kind / 2, touched = !(kind % 2);

		if (!is_chosen(parser->huge, huge) || !is_chosen(parser->touched, touched))
			continue;
		if (plan->region_count + parser->sizes.count > BENCH_MAX_REGIONS)
			return fail(STATUS_USAGE,
				    "--size, --pages and --touch may make %d combinations at most",
				    BENCH_MAX_REGIONS);
		array_for_each(size, &parser->sizes)
			plan->regions[plan->region_count++] =
				(struct bench_region){ *size, huge, touched };
	}
	return 0;
}

int bench_parse_options(const struct command *command, int argc, char **argv,
			struct bench_args *args)
{
	struct parser parser = { args, .huge.off = true, .touched.on = true };
	struct bench_plan *plan = &args->result.plan;
	const struct option_row options[] = {
		{ "procs", 0, "N", "workers, spread over the devices (4 a device)",
		  .number = &plan->procs, 1, BENCH_MAX_PROCS },
		{ "count", 0, "N", "objects that each creates and then destroys (500)",
		  .number = &plan->count, 1, BENCH_MAX_COUNT },
		{ "runs", 0, "N", "repeats, with rotated launch order (5)", .number = &plan->runs,
		  1, BENCH_MAX_RUNS },
		{ "device", 0, "NAME", "use this device; may be repeated (all)",
		  .take = take_devices, args },
		{ "yes", 'y', NULL, "run on a device that others may be using", .set = &args->yes },
		{ "mpi", 0, NULL, "be one worker of a job under mpirun or srun",
		  .set = &args->mpi },
		{ "verbose", 'v', NULL, "add histograms, and a sweep's tables by device",
		  .set = &args->verbose },
		{ "size", 0, "SIZES", "of a region: 64K, 4K,2M or 4K..1G, which doubles (4K)",
		  .set = &parser.sweeps, .take = take_sizes, &parser },
		{ "pages", 0, "KINDS", "small, huge or small,huge (small)", .set = &parser.sweeps,
		  .take = take_pages, &parser.huge },
		{ "touch", 0, "WHEN", "write to the memory first: yes, no or yes,no (yes)",
		  .set = &parser.sweeps, .take = take_touch, &parser.touched },
		{ "model", 0, "SCAN", "no device, but a model of a PF: fixed or rotating",
		  .take = take_scan, &plan->model.scan },
		{ "vfs", 0, "N", "the model's VFs (8)", .set = &parser.tunes_model,
		  .number = &plan->model.vfs, 1, BENCH_MAX_VFS },
		{ "turnaround", 0, "X", "service times before a VF can post again (1.5)",
		  .set = &parser.tunes_model, .take = take_turnaround, &plan->model.turnaround },
		{ "seed", 0, "N", "of the model's jitter (1)", .set = &parser.tunes_model,
		  .number = &plan->model.seed, 0, UINT32_MAX },
		{ 0 },
	};
	const char *conflict;

	*plan = (struct bench_plan){ .count = 500,
				     .runs = 5,
				     .model = { .vfs = 8, .seed = 1, .turnaround = 1.5 } };
	if (options_parse(command, options, &args->output, argc, argv))
		return STATUS_USAGE;
	if (optind == argc)
		return fail_usage(command, "name what to measure: mr, ah, qp, cq or pd");
	if (!bench_object_named(argv[optind], &plan->object))
		return fail_usage(command, "bench measures mr, ah, qp, cq or pd, not '%s'",
				  argv[optind]);
	if (optind + 1 < argc)
		return fail_usage(command, "unexpected '%s'; name devices with --device",
				  argv[optind + 1]);
	conflict = find_conflict(&parser);
	return conflict ? fail_usage(command, "%s", conflict) : lay_out_sweep(&parser, plan);
}
