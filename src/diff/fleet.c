// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Which groups are odd, how they differ, and what all hosts add up to. */
#include "diff/fleet.h"

#include <sys/param.h>

#include "base/units.h"

enum {
	ODD_FRACTION = 4,     /* a group is odd up to a quarter of the largest */
	MOST_REFERENCES = 16, /* so that a fleet of many groups still takes linear time */
};

static void add_to(uint64_t *sum, uint64_t more)
{
	*sum = add_saturating(*sum, more);
}

static void add_reclaimable(struct reclaimable_sum *sum, const struct reclaimable_sum *more)
{
	add_to(&sum->hosts, more->hosts);
	add_to(&sum->functions, more->functions);
	add_to(&sum->known_bytes, more->known_bytes);
	add_to(&sum->unknown_functions, more->unknown_functions);
	sum->methods |= more->methods;
}

/* A sum of ranges has an end only if each of them has. */
static void add_range_end(struct fact *sum, struct fact end, bool is_first)
{
	sum->known = end.known && (is_first || sum->known);
	add_to(&sum->value, end.value);
}

void totals_add(struct fleet_totals *sum, const struct fleet_totals *more)
{
	if (more->estimated_functions) {
		add_range_end(&sum->estimate_low, more->estimate_low, !sum->estimated_functions);
		add_range_end(&sum->estimate_high, more->estimate_high, !sum->estimated_functions);
	}
	add_to(&sum->estimated_functions, more->estimated_functions);
	add_to(&sum->hosts, more->hosts);
	add_to(&sum->functions, more->functions);
	add_to(&sum->known_bytes, more->known_bytes);
	add_to(&sum->known_functions, more->known_functions);
	add_to(&sum->unknown_functions, more->unknown_functions);
	for (size_t method = 0; method < ARRAY_SIZE(sum->bytes_by_method); method++)
		add_to(&sum->bytes_by_method[method], more->bytes_by_method[method]);
	sum->methods |= more->methods;
	sum->lower_bound |= more->lower_bound;
	add_reclaimable(&sum->idle, &more->idle);
	add_reclaimable(&sum->unused_rdma, &more->unused_rdma);
}

static void sum_hosts(struct fleet *fleet)
{
	CLEANUP(map_release) struct map names = { 0 };

	array_for_each_pointer(host, &fleet->hosts) {
		totals_add(&fleet->totals, &host->totals);
		if (map_get(&names, host->name))
			fleet->repeated_hosts++;
		else if (host->name)
			map_put(&names, host->name, host);
	}
}

static const struct group *nearest_usual_group(const struct fleet *fleet, const struct group *group)
{
	const struct group *nearest = fleet->groups.items[0];
	CLEANUP(arena_release) struct arena scratch = { 0 };
	size_t fewest = SIZE_MAX;

	for (size_t i = 0; i < MIN(group->index, MOST_REFERENCES); i++) {
		const struct group *other = fleet->groups.items[i];
		struct differences found;

		if (other->odd || other->hosts.count == 1)
			break;
		found = host_differences(fleet, &scratch, other->hosts.items[0],
					 group->hosts.items[0]);
		if (found.count < fewest) {
			fewest = found.count;
			nearest = other;
		}
	}
	return nearest;
}

static struct differences held_against_reference(struct fleet *fleet, const struct fleet_host *host)
{
	return host_differences(fleet, &fleet->arena, host->group->reference->hosts.items[0], host);
}

static void describe_group(struct fleet *fleet, size_t index)
{
	struct group *group = fleet->groups.items[index];
	size_t size = group->hosts.count, largest = fleet->groups.items[0]->hosts.count;

	group->index = index;
	group->odd = size < largest && (size == 1 || size * ODD_FRACTION <= largest);
	group->least_bytes = UINT64_MAX;
	array_for_each_pointer(host, &group->hosts) {
		host->group = group;
		group->least_bytes = MIN(group->least_bytes, host->totals.known_bytes);
		group->most_bytes = MAX(group->most_bytes, host->totals.known_bytes);
	}
	if (index) {
		group->reference = nearest_usual_group(fleet, group);
		group->differences = held_against_reference(fleet, group->hosts.items[0]);
	}
}

static void add_outlier(struct fleet *fleet, const struct fleet_host *host,
			struct differences differences)
{
	if (differences.count)
		*array_push(&fleet->arena, &fleet->outliers) =
			(struct outlier){ host, differences };
}

void fleet_compare(struct fleet *fleet)
{
	struct fleet_host **hosts = fleet->hosts.items;

	sum_hosts(fleet);
	fleet_form_groups(fleet);
	for (size_t index = 0; index < fleet->groups.count; index++)
		describe_group(fleet, index);
	if (fleet->is_pair)
		add_outlier(fleet, hosts[1],
			    host_differences(fleet, &fleet->arena, hosts[0], hosts[1]));
	array_for_each_pointer(host, &fleet->hosts)
		if (host->group->odd)
			add_outlier(fleet, host, held_against_reference(fleet, host));
}

void fleet_release(struct fleet *fleet)
{
	map_release(&fleet->texts);
	arena_release(&fleet->arena);
}
