/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The reports of many hosts, reduced to what can be compared. All of it lives in the arena. */
#pragma once

#include "base/map.h"
#include "machine/model/memory.h"

enum trait_kind {
	TRAIT_SETTING,	/* hosts that differ in it are not alike */
	TRAIT_PASSING,	/* shown between two reports, but comes and goes with the jobs */
	TRAIT_BYTES,	/* alike within the tolerance */
	TRAIT_IF_KNOWN, /* a setting that earlier reports lack, so that unknown is like any value */
	TRAIT_COUNT,	/* the same, but in a fleet it only matters if it stands out */
};

struct trait {
	const char *field;
	enum trait_kind kind;
	const char *text; /* NULL if unknown. For bytes, their method */
	struct fact bytes;
	uint64_t count;
	/* If that stands out, the highest of those that do not, on hosts with the same settings. */
	const char *towers_over;
	bool is_set;	 /* of words, each of which is a difference of its own */
	bool is_assumed; /* it is unknown, and `text` is that of the hosts that it is grouped with
			  */
};

/* A host itself, or one of its functions. Subjects of one sort list the same fields in order. */
struct subject {
	const char *name; /* NULL for the host */
	const char *hardware, *parked;
	ARRAY(struct trait) traits;
};

struct reclaimable_sum {
	uint64_t hosts, functions, known_bytes, unknown_functions;
	unsigned int methods; /* a bit for each method behind the known bytes */
};

struct fleet_totals {
	uint64_t hosts, functions, known_bytes, known_functions, unknown_functions;
	uint64_t bytes_by_method[METHOD_MEASURED + 1];
	unsigned int methods;
	bool lower_bound;
	uint64_t estimated_functions;
	struct fact estimate_low, estimate_high;
	struct reclaimable_sum idle, unused_rdma;
};

struct fleet_host {
	const char *source; /* the file as given */
	const char *name;   /* NULL if the report has none */
	size_t position;    /* among the inputs */
	struct subject system;
	ARRAY(struct subject) functions;
	struct fleet_totals totals;
	const struct group *group;
};

struct difference {
	const char *function; /* NULL for the host */
	struct trait expected, actual;
};

struct differences {
	struct difference *items;
	size_t count;
};

/* Hosts that are alike. The first stands for all. */
struct group {
	ARRAY(struct fleet_host *) hosts;
	size_t index;
	bool odd;
	const struct group *reference; /* the usual group that is nearest; NULL for the first */
	struct differences differences;
	uint64_t least_bytes, most_bytes; /* known, on one host */
};

struct outlier {
	const struct fleet_host *host;
	struct differences differences;
};

struct skipped_input {
	const char *source, *reason;
};

struct fleet {
	struct arena arena;
	struct map texts; /* so that ten thousand hosts share one copy of each */
	ARRAY(struct fleet_host *) hosts;
	ARRAY(struct skipped_input) skipped;
	double tolerance_percent;
	bool is_pair; /* the second report is held against the first */

	/* From fleet_compare(). */
	ARRAY(struct group *) groups; /* the largest first */
	ARRAY(struct outlier) outliers;
	struct fleet_totals totals;
	size_t repeated_hosts; /* reports with a host name that an earlier one has */
};
