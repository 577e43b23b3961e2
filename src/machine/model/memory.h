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
	METHOD_COMBINED,
	METHOD_IOMMU_TABLE,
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

struct node_share {
	uint64_t number, bytes;
};

/* The host pages that the I/O page table of one IOMMU group maps, each counted once. */
struct io_reach {
	struct fact bytes;	  /* the drivers' own. If unknown, the note says why */
	struct fact pinned_bytes; /* of processes, and no part of those */
	bool cut_short;		  /* by the deadline, which makes both lower bounds */
	ARRAY(struct node_share) nodes;
	uint64_t bytes_without_node;
	struct strings devices; /* that have a driver, whether or not they offer RDMA */
	bool in_totals;		/* it is shared, and stands there for its functions' own figures */
};

struct memory {
	ARRAY(struct reading) readings;
	ARRAY(struct part) parts;
	/* The best of the readings. If its bytes are unknown, their note says why. */
	struct reading best;
	const struct io_reach *reach;
	const char *no_table; /* why that is NULL */
};

const char *method_name(enum method method);
/* The reading of that method, or NULL. */
const struct reading *memory_reading(const struct memory *memory, enum method method);
/* The driver's own figure now: its tables, else its counter. The reading is NULL if neither is. */
const struct reading *memory_live_reading(const struct memory *memory);
struct fact memory_live_bytes(const struct memory *memory);
/* Whether the true figure may be any amount higher. */
bool reading_is_lower_bound(const struct reading *reading);
/* Whether the driver's figure has moved since a measurement was taken. */
bool memory_figure_moved(const struct memory *memory, const struct reading *reading);
/* Whether a lower bound that covers more than the driver's figure now lies clearly above it. */
bool memory_outgrew(const struct memory *memory, const struct reading *reading);
/* Either, or a change of the rings. The RDMA share depends only on the first. */
bool memory_reading_lapsed(const struct memory *memory, const struct reading *reading);
bool io_reach_is_shared(const struct io_reach *reach);
/* Whether the totals have a shared table in place of its own figure. */
bool memory_is_in_shared_total(const struct memory *memory);
bool reading_has_figure(const struct reading *reading);
/* "142.6 MiB", "1.2 to 2.8 GiB", "at least 5 MiB" or "unknown". A table has ">=" for the words. */
struct figure reading_figure(const struct reading *reading, bool for_table);
/* The figure with its method, for a sentence: "at least 142.6 MiB (counter)". */
const char *describe_memory(struct arena *arena, const struct reading *reading);
