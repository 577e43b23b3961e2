// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/result.h"

#include <errno.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"

static const struct {
	const char *name, *verbs[BENCH_STEPS];
} objects[BENCH_OBJECTS] = {
	[BENCH_MR] = { "mr", { "reg_mr", "dereg_mr" } },
	[BENCH_AH] = { "ah", { "create_ah", "destroy_ah" } },
	[BENCH_QP] = { "qp", { "create_qp", "destroy_qp" } },
	[BENCH_CQ] = { "cq", { "create_cq", "destroy_cq" } },
	[BENCH_PD] = { "pd", { "alloc_pd", "dealloc_pd" } },
};

const char *bench_object_name(enum bench_object object)
{
	return objects[object].name;
}

bool bench_object_named(const char *name, enum bench_object *object)
{
	for (enum bench_object i = 0; i < BENCH_OBJECTS; i++) {
		if (streq(name, objects[i].name)) {
			*object = i;
			return true;
		}
	}
	return false;
}

const char *bench_verb_name(enum bench_object object, enum bench_step step)
{
	return objects[object].verbs[step];
}

const char *bench_scan_name(enum bench_scan scan)
{
	static const char *const names[] = { NULL, "fixed", "rotating" };

	return names[scan];
}

const char *bench_verdict_name(enum bench_verdict verdict)
{
	static const char *const names[] = { "unknown", "fair", "inconclusive", "unfair" };

	return names[verdict];
}

char *bench_phase_title(const struct bench_phase *phase)
{
	const struct bench_region *region = &phase->region;

	if (!region->bytes)
		return xstrdup(phase->name);
	return xasprintf("%s, %s, %s pages, %s", phase->name, format_bytes(region->bytes).text,
			 region->huge ? "huge" : "small",
			 region->touched ? "touched" : "untouched");
}

const char *bench_failure_hint(enum bench_object object, uint64_t code)
{
	switch (code) {
	case ENOMEM:
		return object == BENCH_AH || object == BENCH_PD ?
			       "the device or the host ran out of room; lower --count or --procs" :
			       "the memlock limit (ulimit -l), the device or the host ran out of room";
	case EAGAIN:
		return "the rdma cgroup's limit (rdma.max) was reached, or the firmware is busy";
	case EBUSY:
	case ENOSPC:
		return "the device's table of these objects is full, or the object is in use";
	case EINVAL:
		return "the device refused the request; some drivers say this when a table is full";
	case EPERM:
	case EACCES:
		return "the memlock limit (ulimit -l) is 0, or a security policy forbids it";
	case EOPNOTSUPP:
	case ENOSYS:
		return "the device does not offer this verb";
	case EIO:
	case ENODEV:
		return "the device was reset or removed; see the kernel log";
	case ETIMEDOUT:
		return "the firmware, or the lookup of an address, did not answer";
	default:
		return NULL;
	}
}

static void add_cause(struct bench_failures *failures, uint64_t code, uint64_t count)
{
	for (size_t i = 0; i < BENCH_MAX_CAUSES; i++) {
		struct bench_cause *cause = &failures->causes[i];

		if (!cause->count || cause->code == code) {
			*cause = (struct bench_cause){ code, cause->count + count };
			return;
		}
	}
}

void bench_failures_add(struct bench_failures *failures, uint64_t code, uint64_t count)
{
	failures->count += count;
	add_cause(failures, code, count);
}

void bench_failures_merge(struct bench_failures *into, const struct bench_failures *from)
{
	into->count += from->count;
	for (size_t i = 0; i < BENCH_MAX_CAUSES && from->causes[i].count; i++)
		add_cause(into, from->causes[i].code, from->causes[i].count);
}

double bench_calls_per_second(const struct bench_series *series)
{
	return series->busy_ns ? series->latency->count * 1e9 / series->busy_ns : NAN;
}

double bench_seconds_per_gib(const struct bench_phase *phase, const struct histogram *latency)
{
	return phase->region.bytes ? histogram_mean(latency) / 1e9 * GIB / phase->region.bytes :
				     NAN;
}

void bench_phase_latency(const struct bench_phase *phase, struct histogram *latency)
{
	memset(latency, 0, sizeof(*latency));
	array_for_each(series, &phase->series)
		histogram_merge(latency, series->latency);
}

bool bench_phase_is_worse(const struct bench_phase *phase, const struct bench_phase *other)
{
	/* A result is fair only if every phase is known to be. */
	static const int gravity[] = {
		[BENCH_FAIR] = 0, [BENCH_INCONCLUSIVE] = 1, [BENCH_UNKNOWN] = 2, [BENCH_UNFAIR] = 3
	};
	int graver = gravity[phase->verdict] - gravity[other->verdict];

	return graver > 0 || (!graver && phase->spread > other->spread);
}

const struct bench_phase *bench_worst_phase(const struct bench_result *result)
{
	const struct bench_phase *worst = result->phases.items;

	array_for_each(phase, &result->phases)
		if (bench_phase_is_worse(phase, worst))
			worst = phase;
	return worst;
}

void bench_result_release(struct bench_result *result)
{
	arena_release(&result->arena);
}
