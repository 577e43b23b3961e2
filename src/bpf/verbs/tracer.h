/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The tracer of verbs, under `trace verbs` and `why`. Only builds where HAVE_BPF is 1 have it. */
#pragma once

#include <rdma/ib_user_verbs.h>

#include "base/array.h"
#include "base/cleanup.h"
#include "base/error.h"
#include "bpf/verbs/shared.h"

/* What a group of hooks can see. */
enum sight {
	SIGHT_VERBS = 1 << 0,
	SIGHT_CM = 1 << 1,
	SIGHT_ORPHANS = 1 << 2,
	SIGHT_FIRMWARE = 1 << 3,
	SIGHT_QUEUE = 1 << 4,
	SIGHT_MEMLOCK = 1 << 5,
	SIGHT_PINS = 1 << 6,
	SIGHT_RDMA_CGROUP = 1 << 7,
	SIGHT_MEMORY = 1 << 8,
	SIGHT_MAPPINGS = 1 << 9,
	SIGHT_PATHS = 1 << 10,
	SIGHT_POOLS = 1 << 11,
};

/* Whose call it was. Each is NULL if it is unknown; rdma_cm has no device. */
struct verb_user {
	const char *command, *device;
	const struct ib_uverbs_query_device_resp *limits; /* if a watched program asked for them */
};

struct verbs_options {
	uint64_t pid; /* only this process and its descendants, unless it is 0 */
	int cgroup;   /* only what is in this open folder, unless it is negative */
	bool profiles;
	/* Optional. A success is passed as a failure if it exceeded memlock by privilege. */
	void (*on_call)(const struct verb_call *call, struct verb_user user, void *context);
	void (*on_failure)(const struct verb_failure *failure, struct verb_user user,
			   void *context);
	void *context;
};

struct verbs_outcome {
	uint64_t lost_events;
	uint64_t unfinished; /* entries less exits */
	struct strings notes;
};

struct verbs_tracer;

/* The options must outlive the tracer. */
int verbs_tracer_attach(const struct verbs_options *options, struct verbs_tracer **attached,
			struct error *error);
/* The sights that were wanted, and that this kernel does not allow. */
unsigned int verbs_tracer_blind(const struct verbs_tracer *tracer);
/* Whenever this is readable, drain the tracer. */
int verbs_tracer_events(const struct verbs_tracer *tracer);
void verbs_tracer_drain(void *tracer);
/* Detaches. The notes go to `arena`. */
struct verbs_outcome verbs_tracer_finish(struct verbs_tracer *tracer, struct arena *arena);

/* These step through a finished profile. Start with `*started` false. */
bool verbs_tracer_next_cell(struct verbs_tracer *tracer, bool *started, struct verb_cell *cell,
			    struct verb_sums *sums);
bool verbs_tracer_next_command(struct verbs_tracer *tracer, bool *started, struct firmware_key *key,
			       struct firmware_sums *sums);
/* It lasts as long as the tracer. */
struct verb_user verbs_tracer_user(struct verbs_tracer *tracer, uint32_t pid, uint32_t device);

void verbs_tracer_free(struct verbs_tracer *tracer);
DEFINE_CLEANUP(struct verbs_tracer *, verbs_tracer_free)
#define AUTO_VERBS_TRACER CLEANUP(verbs_tracer_free_pointer)
