/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The memory of one function. Collectors add readings; assess/memory.c picks the figure. */
#pragma once

#include "base/array.h"
#include "base/units.h"
#include "machine/model/fact.h"

/* Worst first. */
enum method {
	METHOD_UNKNOWN,
	METHOD_ESTIMATE,
	METHOD_COUNTER,
	METHOD_DRIVER_TABLES,
	METHOD_MEASURED,
};

/* One method's figure for all that the function holds, its VFs' share included. */
struct reading {
	enum method method;
	struct fact bytes; /* unknown for an estimate, and for a method that failed: the note says
			      why */
	struct fact low, high;
	struct fact rdma_bytes; /* the share that leaves with the RDMA device alone */
	struct fact noise_bytes;
	/* Of a measurement: the driver's live figure at the time. It lapses once that moves. */
	struct fact live_bytes;
	bool queues_changed; /* since a measurement, which lapses with that too */
	const char *source;  /* for people: "mlx5 firmware pages" */
};

/* A share of one reading. The parts of one method add up to its bytes. */
struct part {
	const char *name; /* "own", "vfs", "sfs", "slack"... */
	enum method method;
	uint64_t bytes;
};

struct memory {
	ARRAY(struct reading) readings;
	ARRAY(struct part) parts;
	/* The best of the readings. If its bytes are unknown, their note says why. */
	struct reading best;
};

const char *method_name(enum method method);
/* The reading of that method, or NULL. */
const struct reading *memory_reading(const struct memory *memory, enum method method);
/* The driver's own figure now: its tables, else its counter. */
struct fact memory_live_bytes(const struct memory *memory);
/* Whether the true figure may be any amount higher. */
bool reading_is_lower_bound(const struct reading *reading);
/* Whether the driver's figure has moved since a measurement was taken. */
bool memory_figure_moved(const struct memory *memory, const struct reading *reading);
/* That, or a change of the rings, which the RDMA share does not depend on. */
bool memory_reading_lapsed(const struct memory *memory, const struct reading *reading);
bool reading_has_figure(const struct reading *reading);
/* "142.6 MiB", "1.2 to 2.8 GiB", "at least 5 MiB" or "unknown". A table has ">=" for the words. */
struct figure reading_figure(const struct reading *reading, bool for_table);
/* The figure with its method, for a sentence: "at least 142.6 MiB (counter)". */
const char *describe_memory(struct arena *arena, const struct reading *reading);
