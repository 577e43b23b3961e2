/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the files of the bench command share. */
#pragma once

#include "bench/progress.h"
#include "common/command.h"
#include "common/meter.h"

struct bench_args {
	struct bench_result result; /* the plan first, then what came of it */
	struct strings devices;	    /* as they were named; in the result's arena */
	bool yes, mpi;
	struct output output;
};

/* What the benchmark executable found on this machine. */
struct bench_site {
	struct strings devices;
	ARRAY(uint64_t) peers; /* the pids of this job */
	uint64_t host, workers;
};

enum {
	BENCH_WORKERS_PER_DEVICE = 4,
};

/* These say what went wrong and return the exit status, or 0. */
int bench_parse_options(const struct command *command, int argc, char **argv,
			struct bench_args *args);
/* Chooses the devices, and checks that they are free and that the plan fits the machine. */
int bench_draw_up_orders(const struct bench_args *args, const struct bench_site *site,
			 struct bench_result *orders);
/* Leaves the output open and the result filled in, unless another MPI rank has them. */
int bench_run_on_devices(struct bench_args *args);

struct bench_meter {
	const struct bench_plan *plan;
	struct meter line;
};

void bench_meter_show(struct bench_meter *meter, const struct progress *progress);
