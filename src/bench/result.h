/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A control-path benchmark: what was asked for, and what came of it. */
#pragma once

#include "base/array.h"
#include "base/cleanup.h"
#include "base/histogram.h"
#include "base/stats.h"
#include "machine/model/fact.h"

/* The slowest device may take this many times as long as the fastest. */
#define BENCH_FAIR_SPREAD 1.10
/* To be called fair, the spread's interval must also end by here. */
#define BENCH_FAIR_BOUND 1.20
#define BENCH_CONFIDENCE 0.95

enum {
	BENCH_MAX_PROCS = 65536,
	BENCH_MAX_COUNT = 10000000,
	BENCH_MAX_RUNS = 100,
	BENCH_MAX_REGIONS = 64,
	BENCH_MAX_VFS = 256,
	BENCH_MAX_CAUSES = 4,
	/* What the model's PF takes for a command. It sets the scale, and changes no ratio. */
	BENCH_MODEL_SERVICE_NS = 10000,
};

enum bench_object {
	BENCH_MR,
	BENCH_AH,
	BENCH_QP,
	BENCH_CQ,
	BENCH_PD,
	BENCH_OBJECTS
};
enum bench_step {
	BENCH_CREATE,
	BENCH_DESTROY,
	BENCH_STEPS
};
enum bench_scan {
	BENCH_NO_MODEL,
	BENCH_SCAN_FIXED,
	BENCH_SCAN_ROTATING
};

enum bench_verdict {
	BENCH_UNKNOWN, /* no two devices are peers, or calls failed */
	BENCH_FAIR,
	BENCH_INCONCLUSIVE,
	BENCH_UNFAIR,
};

/* The memory that is registered. Zeroed for other objects, and in the model. */
struct bench_region {
	uint64_t bytes;
	bool huge, touched;
};

struct bench_plan {
	enum bench_object object;
	uint64_t procs, count, runs;
	/* The points of the sweep: one at least. */
	struct bench_region regions[BENCH_MAX_REGIONS];
	size_t region_count;
	struct bench_model {
		enum bench_scan scan;
		uint64_t vfs, seed;
		double turnaround; /* in service times */
	} model;
};

/* What changes results, of one machine. */
struct bench_host {
	uint64_t id, workers;
	const char *name, *kernel;
	const char *boot_id; /* containers on one machine share it */
	struct fact cpus, page_size, huge_page_size, memlock; /* UINT64_MAX is no limit */
	bool ignores_memlock;
	struct strings variables; /* NAME=value */
};

struct bench_device {
	const char *name;
	const char *label;	       /* with its host, if there are several */
	const struct bench_host *host; /* NULL in the model and in a saved result */
	const char *driver, *pci, *iommu_domain;
	/* Devices are judged against those with the same text, such as "VFs of 0000:01:00.0". */
	const char *peers;    /* NULL for a PF, or what may be one: it is not judged */
	bool peers_are_local; /* the text means other devices on another machine */
	uint64_t workers;
};

/* Failed calls, with the first few errnos among them. */
struct bench_failures {
	uint64_t count;
	struct bench_cause {
		uint64_t code, count;
	} causes[BENCH_MAX_CAUSES];
};

/* One device in one phase, over all runs. */
struct bench_series {
	const struct bench_device *device;
	ARRAY(double) runs_ms; /* a worker's time for all its calls, averaged over the workers */
	struct histogram *latency; /* of the calls that succeeded; NULL in a saved result */
	struct bench_failures failures;
	uint64_t busy_ns; /* from the first worker's start to the last one's end, summed */

	/* From bench_judge(). */
	double mean_ms;
	struct interval interval_ms;
};

struct bench_phase {
	const char *name;
	struct bench_region region;
	ARRAY(struct bench_series) series;
	struct bench_failures failures;

	/* From bench_judge(): of the peers with the gravest verdict, or of all if there are none.
	 */
	const char *peers;
	const struct bench_series *slowest, *fastest;
	double spread, jain;
	struct interval spread_interval;
	enum bench_verdict verdict;
};

struct bench_result {
	struct arena arena;
	struct bench_plan plan;
	ARRAY(struct bench_host *) hosts;
	ARRAY(struct bench_device *) devices;
	ARRAY(struct bench_phase) phases; /* for each region, each step */
};

/* One device in two results. It may be missing from either. */
struct bench_change {
	const char *label;
	const struct bench_series *before, *after;
	double percent;
	struct interval interval; /* of `percent` */
};

struct bench_phase_change {
	const struct bench_phase *before, *after;
	ARRAY(struct bench_change) devices;
};

/* A setting, or a fact about a host. NULL where a result does not have it. */
struct bench_condition {
	const char *name, *before, *after;
};

struct bench_diff {
	struct arena arena;
	const char *before_source, *after_source;
	bool has_model;
	ARRAY(struct bench_phase_change) phases;
	ARRAY(struct bench_condition) conditions; /* those that differ */
	struct strings unmatched;		  /* the phases that only one result has */
};

const char *bench_object_name(enum bench_object object);
/* False if there is none of that name. */
bool bench_object_named(const char *name, enum bench_object *object);
/* "reg_mr" */
const char *bench_verb_name(enum bench_object object, enum bench_step step);
/* NULL for BENCH_NO_MODEL. */
const char *bench_scan_name(enum bench_scan scan);
const char *bench_verdict_name(enum bench_verdict verdict);
/* "reg_mr, 2.0 MiB, huge pages, touched", for the caller to free. */
NEVER_NULL char *bench_phase_title(const struct bench_phase *phase);
/* What commonly makes a verb fail with that errno, or NULL. */
const char *bench_failure_hint(enum bench_object object, uint64_t code);

void bench_failures_add(struct bench_failures *failures, uint64_t code, uint64_t count);
void bench_failures_merge(struct bench_failures *into, const struct bench_failures *from);
/* These are NAN where they have no meaning. */
double bench_calls_per_second(const struct bench_series *series);
double bench_seconds_per_gib(const struct bench_phase *phase, const struct histogram *latency);
/* The latencies of all the phase's devices together. */
void bench_phase_latency(const struct bench_phase *phase, struct histogram *latency);
/* Whether its verdict is graver, or the same with a wider spread. */
bool bench_phase_is_worse(const struct bench_phase *phase, const struct bench_phase *other);
/* The phase with the gravest verdict. */
const struct bench_phase *bench_worst_phase(const struct bench_result *result);

void bench_result_release(struct bench_result *result);
#define AUTO_BENCH_RESULT CLEANUP(bench_result_release)
