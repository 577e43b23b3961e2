/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the files of the bench command share. */
#pragma once

#include "bench/progress.h"
#include "common/command.h"
#include "host/host.h"

struct bench_args {
	struct bench_result result; /* the plan first, then what came of it */
	struct strings devices;	    /* as they were named; in the result's arena */
	bool yes, mpi, verbose;
	struct output output;
};

/* What the job has on this host. */
struct bench_scope {
	struct strings devices; /* that libibverbs lists */
	/* The rest is zero without MPI. */
	ARRAY(uint64_t) peers; /* the pids of the ranks */
	uint64_t host_id, workers;
};

enum {
	BENCH_WORKERS_PER_DEVICE = 4,
};

extern const struct command command_bench;

void bench_args_release(struct bench_args *args);

/* How many tasks mpirun or srun started along with this one; 1 without a launcher. */
uint64_t bench_launched_tasks(void);

/* These say what went wrong and return the exit status, or 0. */
int bench_parse_options(const struct command *command, int argc, char **argv,
			struct bench_args *args);
/* Runs the benchmark executable with these arguments, and waits for it. */
int bench_exec(bool mpi, char **argv);
/*
 * Adds this host and the chosen devices to a result that has its plan. Checks that they are free,
 * and that the plan fits the machine.
 */
int bench_admit(struct host *host, const struct bench_args *args, const struct bench_scope *scope,
		struct bench_result *result);
/* Opens the output unless it is open. */
int bench_print_result(struct bench_args *args);
