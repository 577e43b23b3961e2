/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What reclaim, restore or measure means to do, and what came of it. A zeroed plan is empty. */
#pragma once

#include "machine/model/stored.h"

enum result {
	RESULT_PLANNED,
	RESULT_DONE,
	RESULT_REFUSED,
	RESULT_ROLLED_BACK,
	RESULT_STUCK,
	RESULT_FAILED,
};

struct guard {
	const char *id, *text;
	const char *way_out; /* may be NULL */
};

struct guards {
	struct guard *items;
	size_t count;
};

/* The change in free memory across one action. */
struct saving {
	bool known;
	int64_t bytes, available_bytes;
	uint64_t noise_bytes;
};

struct step {
	const char *name;
	const char *pci; /* NULL if it has no address of its own */
	enum parked action;
	enum result result;
	bool named;		/* so it need not be wholly idle */
	bool already_parked;	/* before this run */
	struct strings allowed; /* the guards that may be waived */
	struct guards guards, waived;
	struct parking *before;	   /* the function as it was last judged */
	struct parking *displaced; /* from the journal, by that */
	struct reading predicted;
	struct saving freed;
	struct saving rdma_freed; /* of measure */
	struct measurement measurement;
	const char *link_state, *link_counts; /* when the watch on its links began */
	bool link_moved;
	bool refusal_shown; /* with the plan, so the result need not repeat it */
	bool announced;	    /* a change to it was begun */
	/* How long before the unbind the last look began, and its last part. */
	struct fact look_age_ns, recheck_age_ns;
	const char *error;
	struct strings differences, notes;
};

enum fabric_result {
	FABRIC_NOT_CHECKED,
	FABRIC_LINK_STATE_ONLY,
	FABRIC_PASSED,
	FABRIC_LOST,
};

struct plan {
	struct arena arena;
	ARRAY(struct step) steps;
	bool all_or_nothing;
	bool persistent;	 /* what is parked is to stay parked */
	bool weighing;		 /* each step is undone again, so it must be bound now */
	struct guard obstacle;	 /* bars the whole run, if it has an id */
	struct guards unchecked; /* left to a real run */
	enum fabric_result fabric;
	struct strings losses, files, removed, notes;
	const char *error;
	bool needs_person;
};

const char *result_name(enum result result);
const char *fabric_result_name(enum fabric_result result);
size_t plan_count(const struct plan *plan, enum result result);
/* Whether a refusal stops the whole run. */
bool plan_is_refused(const struct plan *plan);
/* Whether there is a step to take and nothing stops it. */
bool plan_can_run(const struct plan *plan);
bool saving_is_noise(const struct saving *saving);
/* Adds the text to the list, unless it is there. */
PRINTF_LIKE(3) void plan_add_line(struct plan *plan, struct strings *list, const char *format, ...);
void plan_release(struct plan *plan);
#define AUTO_PLAN CLEANUP(plan_release)
