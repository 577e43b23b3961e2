/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What `trace verbs` saw. Everything in it lives in its arena. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/cleanup.h"
#include "base/histogram.h"
#include "base/map.h"

/* Whose calls, and of what. The texts are NULL if unknown; rdma_cm has no device. */
struct verb_site {
	uint64_t pid; /* 0 if unknown, and in a total */
	const char *command, *device, *verb;
};

/* Calls whose times fall into one bucket of a histogram. */
struct verb_slice {
	struct verb_site site;
	unsigned int bucket;
	uint64_t calls, errors, bytes, total_ns, max_ns;
};

struct verb_row {
	struct verb_site site;
	uint64_t calls, errors, bytes, total_ns, p50_ns, p99_ns, max_ns;
	const struct histogram *times; /* of a total */
};

struct firmware_row {
	const char *pci, *command;
	uint64_t calls, errors, wait_ns, service_ns, max_ns;
	uint64_t untimed;
};

struct verb_rows {
	struct verb_row *items;
	size_t count;
};

struct verbs_trace {
	struct arena arena;
	const char *kernel;
	const char *scope; /* "the host", "process 7 and its children" */
	double seconds;
	uint64_t lost_events, unfinished;
	/* By process, device and verb; by device and verb. The most time first, but waits last. */
	struct verb_rows verbs, totals;
	ARRAY(struct firmware_row) firmware; /* by function, then the most time first */
	bool has_queue;			     /* if not, the waits are counted as service */
	struct strings notes;

	ARRAY(struct verb_slice) slices; /* on the heap, until it is finished */
	struct map texts;
};

struct verb_event_line {
	struct verb_site site;
	int error;
	bool is_routine; /* healthy programs fail like this */
	uint64_t bytes, duration_ns;
	int64_t time_ns; /* from the start of the trace to the end of the call */
};

/* In any order. The texts are copied. */
void verbs_trace_add(struct verbs_trace *trace, struct verb_slice slice);
/* Makes the rows, and puts everything in order. */
void verbs_trace_finish(struct verbs_trace *trace);
void verbs_trace_release(struct verbs_trace *trace);
#define AUTO_VERBS_TRACE CLEANUP(verbs_trace_release)
