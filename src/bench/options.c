// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>

#include "base/parse.h"
#include "base/text.h"
#include "bench/command.h"

#define MAX_REGION_BYTES (1024 * GIB)
#define MAX_TURNAROUND 1000

enum {
	OPTION_PROCS = OPTION_OWN,
	OPTION_COUNT,
	OPTION_RUNS,
	OPTION_DEVICE,
	OPTION_MPI,
	OPTION_SIZE,
	OPTION_PAGES,
	OPTION_TOUCH,
	OPTION_MODEL,
	OPTION_VFS,
	OPTION_TURNAROUND,
	OPTION_SEED,
};

static const struct option options[] = {
	{ "procs", required_argument, NULL, OPTION_PROCS },
	{ "count", required_argument, NULL, OPTION_COUNT },
	{ "runs", required_argument, NULL, OPTION_RUNS },
	{ "device", required_argument, NULL, OPTION_DEVICE },
	{ "mpi", no_argument, NULL, OPTION_MPI },
	{ "size", required_argument, NULL, OPTION_SIZE },
	{ "pages", required_argument, NULL, OPTION_PAGES },
	{ "touch", required_argument, NULL, OPTION_TOUCH },
	{ "model", required_argument, NULL, OPTION_MODEL },
	{ "vfs", required_argument, NULL, OPTION_VFS },
	{ "turnaround", required_argument, NULL, OPTION_TURNAROUND },
	{ "seed", required_argument, NULL, OPTION_SEED },
	{ "yes", no_argument, NULL, 'y' },
	{ 0 },
};

/* Which of two settings, such as small and huge pages, the sweep takes. */
struct choice {
	bool off, on;
};

struct parser {
	struct bench_request *request;
	ARRAY(uint64_t) sizes;
	struct choice huge, touched;
	bool sweeps, tunes_model;
};

static void add_size(struct parser *parser, uint64_t bytes)
{
	array_for_each(size, &parser->sizes)
		if (*size == bytes)
			return;
	*array_push(&parser->request->result.arena, &parser->sizes) = bytes;
}

/* 4K,1M or 4K..1M, which doubles. */
static int parse_sizes(struct parser *parser, const char *text)
{
	char *rest = arena_strdup(&parser->request->result.arena, text);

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

static int parse_scan(const char *text, enum bench_scan *scan)
{
	for (*scan = BENCH_SCAN_FIXED; *scan <= BENCH_SCAN_ROTATING; ++*scan)
		if (streq(text, bench_scan_name(*scan)))
			return 0;
	return fail(STATUS_USAGE, "--model takes fixed or rotating, not '%s'", text);
}

static int parse_turnaround(const char *text, double *turnaround)
{
	if (!parse_decimal(text, turnaround) && *turnaround <= MAX_TURNAROUND)
		return 0;
	return fail(STATUS_USAGE, "--turnaround takes service times from 0 to %d, not '%s'",
		    MAX_TURNAROUND, text);
}

static void add_devices(struct bench_request *request, const char *text)
{
	char *rest = arena_strdup(&request->result.arena, text);

	for (const char *name; (name = strsep(&rest, ","));)
		*array_push(&request->result.arena, &request->devices) = name;
}

static int take_option(struct parser *parser, int option)
{
	struct bench_request *request = parser->request;
	struct bench_plan *plan = &request->result.plan;

	parser->sweeps |= option == OPTION_SIZE || option == OPTION_PAGES || option == OPTION_TOUCH;
	parser->tunes_model |=
		option == OPTION_VFS || option == OPTION_TURNAROUND || option == OPTION_SEED;
	switch (option) {
	case OPTION_PROCS:
		return option_number("--procs", optarg, 1, BENCH_MAX_PROCS, &plan->procs);
	case OPTION_COUNT:
		return option_number("--count", optarg, 1, BENCH_MAX_COUNT, &plan->count);
	case OPTION_RUNS:
		return option_number("--runs", optarg, 1, BENCH_MAX_RUNS, &plan->runs);
	case OPTION_SIZE:
		return parse_sizes(parser, optarg);
	case OPTION_PAGES:
		return parse_choice("--pages", optarg, "small", "huge", &parser->huge);
	case OPTION_TOUCH:
		return parse_choice("--touch", optarg, "no", "yes", &parser->touched);
	case OPTION_MODEL:
		return parse_scan(optarg, &plan->model.scan);
	case OPTION_VFS:
		return option_number("--vfs", optarg, 1, BENCH_MAX_VFS, &plan->model.vfs);
	case OPTION_TURNAROUND:
		return parse_turnaround(optarg, &plan->model.turnaround);
	case OPTION_SEED:
		return option_number("--seed", optarg, 0, UINT32_MAX, &plan->model.seed);
	case OPTION_DEVICE:
		add_devices(request, optarg);
		return 0;
	case OPTION_MPI:
		request->mpi = true;
		return 0;
	case 'y':
		request->yes = true;
		return 0;
	default:
		return STATUS_USAGE;
	}
}

static const char *find_conflict(const struct parser *parser)
{
	const struct bench_request *request = parser->request;
	const struct bench_plan *plan = &request->result.plan;

	if (parser->sweeps && plan->object != BENCH_MR)
		return "--size, --pages and --touch are for 'bench mr'";
	if (plan->model.scan && (request->devices.count || request->mpi || parser->sweeps))
		return "--model has no device and no memory: leave out --device, --mpi, --size, --pages and --touch";
	if (!plan->model.scan && parser->tunes_model)
		return "--vfs, --turnaround and --seed need --model";
	if (request->mpi && plan->procs)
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
			struct bench_request *request)
{
	struct parser parser = { request, .huge.off = true, .touched.on = true };
	struct bench_plan *plan = &request->result.plan;
	const char *conflict;
	int option;

	*plan = (struct bench_plan){ .count = 500,
				     .runs = 5,
				     .model = { .vfs = 8, .seed = 1, .turnaround = 1.5 } };
	while ((option = next_option(command, argc, argv, "y", options, &request->output)) !=
	       OPTION_END)
		if (take_option(&parser, option))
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
