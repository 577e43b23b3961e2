// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * rdmacost-bench-mpi: each rank is one worker. A host's first rank leads it, and rank 0 reports.
 * MPI's default error handler ends the job, so no call is checked.
 */
#include <limits.h>
#include <mpi.h>
#include <time.h>

#include "base/hash.h"
#include "base/text.h"
#include "bench/pool.h"
#include "bench/programs/channel.h"
#include "bench/programs/verbs.h"

enum {
	NAP_NS = 1000000,
};

struct rank {
	int channel;
	MPI_Comm host;
	struct bench_result orders;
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
static int meet(int value)
{
	MPI_Request request;
	int least, done;

	MPI_Iallreduce(&value, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
	while (MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), !done)
		nanosleep(&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	return least;
}

/* Whether all is well everywhere. If not, the first rank that has a `failure` tells of it. */
static bool all_well(const struct rank *rank, const char *failure)
{
	int self = rank_in(MPI_COMM_WORLD), first = meet(failure ? self : INT_MAX);

	if (first == self)
		channel_send_error(rank->channel, failure);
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

/* Moves everyone's lines to rank 0's rdmacost. */
static void report(const struct rank *rank, struct buffer *lines)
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
	buffer_release(lines);
	buffer_puts(lines, all);
	channel_send(rank->channel, lines);
}

/*
 * Ranks on one machine are one host if they have the same name, devices and options. Containers
 * and namespaces differ in the first two. Appends a `peer` line for each rank on the machine.
 */
static MPI_Comm find_host(const char *options, struct buffer *lines)
{
	char name[HOST_NAME_MAX + 1] = "";
	struct identity {
		uint64_t pid, hash;
	} self = { getpid() };
	AUTO_FREE struct identity *all = NULL;
	AUTO_FREE char *traits = NULL;
	MPI_Comm machine, host;
	int first_alike = 0;

	gethostname(name, HOST_NAME_MAX);
	traits = xasprintf("%s\n%s\n%s", name, buffer_text(lines), options);
	self.hash = hash_bytes(traits, strlen(traits), 0);
	MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
	all = xcalloc(size_of(machine), sizeof(*all));
	MPI_Allgather(&self, 2, MPI_UINT64_T, all, 2, MPI_UINT64_T, machine);
	for (int i = size_of(machine) - 1; i >= 0; i--) {
		if (all[i].hash == self.hash)
			first_alike = i;
		record_begin(lines, "peer");
		record_number(lines, "pid", all[i].pid);
		record_end(lines);
	}
	MPI_Comm_split(machine, first_alike, 0, &host);
	MPI_Comm_free(&machine);
	return host;
}

static bool plans_agree(const struct bench_plan *plan)
{
	AUTO_BUFFER struct buffer own = { 0 }, first = { 0 };

	wire_put_plan(&own, plan);
	wire_put_plan(&first, plan);
	broadcast_text(MPI_COMM_WORLD, &first);
	return streq(own.data, first.data);
}

static bool take_orders(struct rank *rank, const char *options)
{
	AUTO_BUFFER struct buffer lines = { 0 }, text = { 0 };
	struct role role = { .host = rank_in(MPI_COMM_WORLD), .reports = !rank_in(MPI_COMM_WORLD) };
	const char *failure = NULL;

	verbs_list_devices(&lines);
	rank->host = find_host(options, &lines);
	role.leads = !rank_in(rank->host);
	role.workers = size_of(rank->host);
	channel_ask(rank->channel, &lines, role, &text);
	/* An rdmacost that calls the run off has said why, and gives the job its exit status. */
	if (!meet(!role.leads || text.size))
		return false;

	buffer_puts(&lines, buffer_text(&text));
	broadcast_text(rank->host, &text);
	if (wire_get_orders(buffer_text(&text), &rank->orders))
		failure = "rdmacost and rdmacost-bench-mpi do not understand each other";
	if (!plans_agree(&rank->orders.plan))
		failure =
			"all ranks need the same object, --count, --runs, --size, --pages and --touch";
	if (!all_well(rank, failure))
		return false;
	report(rank, &lines);
	return true;
}

static void report_tallies(const struct rank *rank, struct stage stage,
			   const struct bench_tally *own)
{
	const struct bench_result *orders = &rank->orders;
	size_t workers = rank_in(rank->host) ? 0 : orders->plan.procs;
	AUTO_FREE struct bench_tally *all = xcalloc(workers + 1, sizeof(*all));
	AUTO_FREE struct bench_tally *by_device =
		xcalloc(orders->devices.count, sizeof(*by_device));
	struct buffer lines = { 0 };
	struct job job;

	MPI_Gather(own, sizeof(*own), MPI_BYTE, all, sizeof(*own), MPI_BYTE, 0, rank->host);
	for (size_t i = 0; i < workers; i++)
		tally_merge(&by_device[pool_job_at(orders, stage, i, &job)], &all[i]);
	for (size_t i = 0; workers && i < orders->devices.count; i++)
		wire_put_tally(&lines, stage, orders->devices.items[i], &by_device[i]);
	report(rank, &lines);
}

/* The word to start comes from another rank in each run, so no host is always first to hear it. */
static void start_together(const struct bench_plan *plan, struct stage stage)
{
	int word = 0;

	MPI_Barrier(MPI_COMM_WORLD);
	MPI_Bcast(&word, 1, MPI_INT, (int)launch_rotation(plan, stage.run, size_of(MPI_COMM_WORLD)),
		  MPI_COMM_WORLD);
}

static bool run_once(struct rank *rank, struct stage stage)
{
	const struct bench_plan *plan = &rank->orders.plan;
	struct bench_tally tallies[BENCH_STEPS] = { 0 };
	struct worker worker;
	struct error error;
	struct job job;
	bool well;
	int err;

	pool_job_at(&rank->orders, stage, rank_in(rank->host), &job);
	err = worker_open(&worker, verbs_workload(plan->object), &job, &error);
	well = all_well(rank, err ? error.text : NULL);
	for (stage.step = 0; well && stage.step < BENCH_STEPS; stage.step++) {
		channel_send_progress(&rank->channel, &(struct progress){ stage });
		start_together(plan, stage);
		worker_run(&worker, stage.step, &tallies[stage.step]);
		meet(0);
	}
	if (!err)
		worker_close(&worker);
	for (stage.step = 0; well && stage.step < BENCH_STEPS; stage.step++)
		report_tallies(rank, stage, &tallies[stage.step]);
	return well;
}

int main(int argc, char **argv)
{
	struct rank rank = { .channel = channel_open(argc, argv) };
	const struct bench_plan *plan = &rank.orders.plan;
	struct buffer line = { 0 };
	bool well;

	MPI_Init(NULL, NULL);
	well = take_orders(&rank, argv[2]);
	for (uint64_t i = 0; well && i < plan->runs * plan->region_count; i++)
		well = run_once(&rank,
				(struct stage){ i % plan->region_count, i / plan->region_count });
	if (!well) {
		buffer_puts(&line, "called-off\n");
		channel_send(rank.channel, &line);
	}
	bench_result_release(&rank.orders);
	MPI_Comm_free(&rank.host);
	MPI_Finalize();
	return EXIT_SUCCESS;
}
