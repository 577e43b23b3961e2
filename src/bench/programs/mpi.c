// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * rdmacost-bench-mpi: each rank is one worker. A host's first rank leads it, and rank 0 reports.
 * MPI's default error handler ends the job, so no call is checked.
 */
#include <inttypes.h>
#include <limits.h>
#include <mpi.h>
#include <time.h>

#include "base/hash.h"
#include "base/text.h"
#include "bench/pool.h"
#include "bench/programs/main.h"
#include "bench/programs/verbs.h"
#include "bench/wire.h"

enum {
	NAP_NS = 1000000,
};

struct rank {
	struct bench_args *args;   /* rank 0 gathers the whole result there */
	struct bench_meter *meter; /* NULL but in rank 0 */
	MPI_Comm host;
	struct bench_result local; /* the plan, and this host with its devices */
	int status; /* not 0 only where a failure was told, so that the launcher passes it on */
};

static int rank_in(MPI_Comm group)
{
	int rank;

	MPI_Comm_rank(group, &rank);
	return rank;
}

static int size_of(MPI_Comm group)
{
	int size;

	MPI_Comm_size(group, &size);
	return size;
}

/*
 * A barrier that gives the least of all ranks' values. MPI's own barrier spins, which would take
 * CPU time from the workers that are still being timed.
 */
static int barrier_min(int value)
{
	MPI_Request request;
	int least, done;

	MPI_Iallreduce(&value, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
	while (MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), !done)
		nanosleep(&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	return least;
}

/* Whether no rank has failed. Of those that have a `failure`, the first tells of it. */
static bool all_ok(struct rank *rank, const char *failure)
{
	int self = rank_in(MPI_COMM_WORLD), first = barrier_min(failure ? self : INT_MAX);

	if (first != INT_MAX && rank->meter)
		meter_clear(&rank->meter->line);
	if (first == self)
		rank->status = fail(STATUS_FAILED, "%s", failure);
	return first == INT_MAX;
}

/* Replaces everyone's text with that of the group's first rank. */
static void broadcast_text(MPI_Comm group, struct buffer *text)
{
	int size = (int)text->size;
	AUTO_FREE char *copy = NULL;

	MPI_Bcast(&size, 1, MPI_INT, 0, group);
	copy = rank_in(group) ? xcalloc(size + 1, 1) : xstrdup(buffer_text(text));
	MPI_Bcast(copy, size, MPI_CHAR, 0, group);
	buffer_release(text);
	buffer_puts(text, copy);
}

/* Adds everyone's lines to rank 0's result. What it cannot read is found missing at the end. */
static void gather(const struct rank *rank, struct buffer *lines)
{
	int ranks = size_of(MPI_COMM_WORLD), size = (int)lines->size, total = 0;
	AUTO_FREE int *sizes = xcalloc(ranks, sizeof(*sizes));
	AUTO_FREE int *offsets = xcalloc(ranks, sizeof(*offsets));
	AUTO_FREE char *all = NULL;

	MPI_Gather(&size, 1, MPI_INT, sizes, 1, MPI_INT, 0, MPI_COMM_WORLD);
	for (int i = 0; i < ranks; i++) {
		offsets[i] = total;
		total += sizes[i];
	}
	all = xcalloc(total + 1, 1);
	MPI_Gatherv(buffer_text(lines), size, MPI_CHAR, all, sizes, offsets, MPI_CHAR, 0,
		    MPI_COMM_WORLD);
	bench_wire_get(all, &rank->args->result);
}

/*
 * Ranks on one machine are one host if they have the same name, devices and options. Containers
 * and namespaces differ in the first two. Notes each rank on the machine as a peer.
 */
static MPI_Comm find_host(struct bench_args *args, struct bench_scope *scope)
{
	char name[HOST_NAME_MAX + 1] = "";
	struct identity {
		uint64_t pid, hash;
	} self = { getpid() };
	AUTO_FREE struct identity *all = NULL;
	AUTO_BUFFER struct buffer traits = { 0 };
	MPI_Comm machine, host;
	int first_alike = 0;

	gethostname(name, HOST_NAME_MAX);
	bench_wire_put_plan(&traits, &args->result.plan);
	buffer_printf(&traits, "\n%s", name);
	array_for_each_pointer(device, &scope->devices)
		buffer_printf(&traits, "\nfound %s", device);
	array_for_each_pointer(device, &args->devices)
		buffer_printf(&traits, "\nnamed %s", device);
	self.hash = hash_bytes(traits.data, traits.size, 0);
	MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
	all = xcalloc(size_of(machine), sizeof(*all));
	MPI_Allgather(&self, 2, MPI_UINT64_T, all, 2, MPI_UINT64_T, machine);
	for (int i = size_of(machine) - 1; i >= 0; i--) {
		if (all[i].hash == self.hash)
			first_alike = i;
		*array_push(&args->result.arena, &scope->peers) = all[i].pid;
	}
	MPI_Comm_split(machine, first_alike, 0, &host);
	MPI_Comm_free(&machine);
	return host;
}

static bool plans_agree(const struct bench_plan *plan)
{
	AUTO_BUFFER struct buffer own = { 0 }, first = { 0 };

	bench_wire_put_plan(&own, plan);
	bench_wire_put_plan(&first, plan);
	broadcast_text(MPI_COMM_WORLD, &first);
	return streq(own.data, first.data);
}

/* Each host's first rank admits the plan, and tells the others and rank 0 of the devices. */
static bool admit(struct rank *rank, struct host *host, struct bench_scope *scope)
{
	AUTO_BUFFER struct buffer lines = { 0 }, copy = { 0 };
	struct bench_result *local = &rank->local;
	bool leads = !rank_in(rank->host);
	const char *failure = NULL;

	scope->host_id = rank_in(MPI_COMM_WORLD);
	scope->workers = local->plan.procs = size_of(rank->host);
	if (leads)
		rank->status = bench_admit(host, rank->args, scope, local);
	if (!rank->status && !rank_in(MPI_COMM_WORLD))
		rank->status = bench_check_output(&rank->args->output);
	if (!barrier_min(!rank->status))
		return false;

	if (leads)
		bench_wire_put_host(&lines, local);
	buffer_puts(&copy, buffer_text(&lines));
	broadcast_text(rank->host, &copy);
	if (!leads && (bench_wire_get(buffer_text(&copy), local) || !local->devices.count))
		failure = "the ranks run different versions of rdmacost";
	if (!plans_agree(&local->plan))
		failure =
			"all ranks need the same object, --count, --runs, --size, --pages and --touch";
	if (!all_ok(rank, failure))
		return false;
	gather(rank, &lines);
	return true;
}

static void gather_tallies(const struct rank *rank, struct stage stage,
			   const struct bench_tally *own)
{
	const struct bench_result *local = &rank->local;
	size_t workers = rank_in(rank->host) ? 0 : local->plan.procs;
	AUTO_FREE struct bench_tally *all = xcalloc(workers + 1, sizeof(*all));
	AUTO_FREE struct bench_tally *by_device = xcalloc(local->devices.count, sizeof(*by_device));
	AUTO_BUFFER struct buffer lines = { 0 };
	struct job job;

	MPI_Gather(own, sizeof(*own), MPI_BYTE, all, sizeof(*own), MPI_BYTE, 0, rank->host);
	for (size_t i = 0; i < workers; i++)
		bench_tally_merge(&by_device[bench_pool_job_at(local, stage, i, &job)], &all[i]);
	for (size_t i = 0; workers && i < local->devices.count; i++)
		bench_wire_put_tally(&lines, stage, local->devices.items[i], &by_device[i]);
	gather(rank, &lines);
}

/* Another rank broadcasts the start in each run, so that no host always gets it first. */
static void start_together(const struct bench_plan *plan, struct stage stage)
{
	int word = 0;

	MPI_Barrier(MPI_COMM_WORLD);
	MPI_Bcast(&word, 1, MPI_INT,
		  (int)bench_launch_rotation(plan, stage.run, size_of(MPI_COMM_WORLD)),
		  MPI_COMM_WORLD);
}

static bool run_once(struct rank *rank, struct stage stage)
{
	const struct bench_plan *plan = &rank->local.plan;
	struct bench_tally tallies[BENCH_STEPS] = { 0 };
	struct worker worker;
	struct error error;
	struct job job;
	bool ok;
	int err;

	bench_pool_job_at(&rank->local, stage, rank_in(rank->host), &job);
	err = bench_worker_open(&worker, bench_verbs_workload(plan->object), &job, &error);
	ok = all_ok(rank, err ? error.text : NULL);
	for (stage.step = 0; ok && stage.step < BENCH_STEPS; stage.step++) {
		bench_meter_show(rank->meter, &(struct progress){ stage });
		start_together(plan, stage);
		bench_worker_run(&worker, stage.step, &tallies[stage.step]);
		barrier_min(0);
	}
	if (!err)
		bench_worker_close(&worker);
	for (stage.step = 0; ok && stage.step < BENCH_STEPS; stage.step++)
		gather_tallies(rank, stage, &tallies[stage.step]);
	return ok;
}

int bench_measure(struct bench_args *args, struct bench_scope *scope, struct bench_meter *meter)
{
	const struct bench_plan *plan = &args->result.plan;
	struct rank rank = { args, .local.plan = *plan };
	struct host *host = host_open_live(NULL);
	uint64_t unused, tasks = bench_launched_tasks();
	bool ok;

	/* The first read forks the reader, and some fabrics forbid a fork after MPI_Init(). */
	host_read_u64(host, &unused, "/proc/sys/kernel/pid_max");
	MPI_Init(NULL, NULL);
	if (tasks > 1 && size_of(MPI_COMM_WORLD) == 1) {
		host_close(host);
		MPI_Finalize();
		return fail(STATUS_FAILED,
			    "the launcher started %" PRIu64
			    " tasks, but MPI sees a world of one, so "
			    "they share no PMI. Use srun --mpi=pmix, or this MPI's own mpirun",
			    tasks);
	}
	rank.meter = rank_in(MPI_COMM_WORLD) ? NULL : meter;
	rank.host = find_host(args, scope);
	ok = admit(&rank, host, scope);
	host_close(host);
	for (uint64_t i = 0; ok && i < plan->runs * plan->region_count; i++)
		ok = run_once(&rank,
			      (struct stage){ i % plan->region_count, i / plan->region_count });
	if (ok && !rank_in(MPI_COMM_WORLD) && bench_wire_finish_result(&args->result))
		rank.status = fail(STATUS_FAILED, "the ranks' results do not fit together");
	bench_result_release(&rank.local);
	MPI_Comm_free(&rank.host);
	MPI_Finalize();
	return rank.status;
}
