// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Registered and pinned bytes by cgroup, in few enough rows to be time series. */
#include "base/text.h"
#include "base/units.h"
#include "machine/assess/assess.h"
#include "machine/model/rdma_owner.h"

struct rests {
	struct cgroup_memory *items;
	size_t count;
};

static struct cgroup_memory row_of(const struct rdma_owner *owner)
{
	return (struct cgroup_memory){
		.cgroup = *owner->key ? owner->key : CGROUP_UNKNOWN,
		.job = *owner->key ? owner->job.name : NULL,
		.registered_bytes = owner->registered_bytes,
		.pinned_bytes = owner->pinned_bytes,
		.lower_bound = owner->cut_short[RDMA_MR],
	};
}

static void add_to_rest(struct cgroup_memory *rest, const struct cgroup_memory *row)
{
	struct fact *registered = &rest->registered_bytes, *pinned = &rest->pinned_bytes;

	registered->known |= row->registered_bytes.known;
	registered->value = add_saturating(registered->value, row->registered_bytes.value);
	rest->lower_bound |= row->lower_bound || !row->registered_bytes.known;
	if (pinned->known && row->pinned_bytes.known)
		pinned->value = add_saturating(pinned->value, row->pinned_bytes.value);
	else
		*pinned = fact_unknown(NULL);
}

/* A job with a cgroup for each of many tasks keeps its name. */
static struct cgroup_memory *rest_of(struct machine *machine, struct rests *rests, const char *job)
{
	struct cgroup_memory *nameless = NULL;

	array_for_each(rest, rests) {
		if (streq(rest->job, job))
			return rest;
		nameless = rest->job ? nameless : rest;
	}
	if (rests->count - !!nameless == MOST_OTHER_JOBS)
		job = NULL;
	if (!job && nameless)
		return nameless;
	*array_push(&machine->arena, rests) =
		(struct cgroup_memory){ CGROUP_OTHER, job, .pinned_bytes = fact_known(0, NULL) };
	return &rests->items[rests->count - 1];
}

void assess_cgroups(struct machine *machine)
{
	struct rdma_owners owners =
		rdma_owners_by(&machine->arena, machine, BY_CGROUP, fact_unknown(NULL));
	struct rests rests = { 0 };
	bool all_are_placed = !owners.unseen;
	size_t placed = 0;

	machine->cgroups.count = 0;
	array_for_each_pointer(owner, &owners) {
		struct cgroup_memory row = row_of(owner);

		all_are_placed &= *owner->key && !owner->cut_short[RDMA_CTX];
		if (*owner->key && ++placed > MOST_CGROUPS)
			add_to_rest(rest_of(machine, &rests, row.job), &row);
		else
			*array_push(&machine->arena, &machine->cgroups) = row;
	}
	array_for_each(rest, &rests)
		*array_push(&machine->arena, &machine->cgroups) = *rest;
	machine->cgroup_count = all_are_placed ? fact_known(placed, NULL) : fact_unknown(NULL);
}
