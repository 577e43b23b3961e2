// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/model/resident.h"

#include <sys/param.h>

#include "base/text.h"
#include "base/units.h"

#define SOURCE "iommu-table"
#define SOFTWARE "a software device maps nothing for DMA"

enum {
	CARD_LENGTH = sizeof("0000:00:00") - 1,
};

/* Packets and disk blocks in flight are in a table too. */
#define WORTH_A_ROW MIB

static struct fact table_of(const struct rdma_device *device)
{
	return device->software_driver ? fact_unknown(SOFTWARE) : device->function->resident_bytes;
}

static bool is_first_on_card(const struct machine *machine, const struct charged_pages *pages,
			     const struct page_share *share)
{
	for (const struct page_share *other = pages->shares.items; other < share; other++)
		if (machine_shows(machine, other->function) &&
		    !strncmp(other->function->name, share->function->name, CARD_LENGTH))
			return false;
	return true;
}

/* The tables overlap, so of only some of them the largest share is all that is certain. */
static void take_pages(const struct machine *machine, struct rdma_owner *owner,
		       const struct charged_pages *pages)
{
	uint64_t largest = 0;
	size_t shown = 0;

	array_for_each(share, &pages->shares) {
		if (!machine_shows(machine, share->function))
			continue;
		shown++;
		largest = MAX(largest, share->bytes);
		owner->cards += is_first_on_card(machine, pages, share);
		owner->resident_is_partial |= share->function->resident_cut_short;
	}
	if (!shown)
		return;
	if (shown < pages->shares.count) {
		owner->resident_bytes = fact_known(largest, SOURCE);
		owner->resident_is_partial |= shown > 1;
		return;
	}
	owner->resident_bytes = fact_known(pages->bytes, SOURCE);
	owner->unmapped_bytes = fact_known(pages->unmapped_bytes, SOURCE);
	owner->pages = pages;
}

static void check_tables(struct rdma_owner *owner)
{
	const char *reason = NULL;

	array_for_each_pointer(device, &owner->devices) {
		struct fact table = table_of(device);

		if (!table.known)
			reason = table.note ?: "not in the capture";
		owner->resident_is_partial |= !table.known || device->function->resident_cut_short;
	}
	if (owner->resident_bytes.known)
		return;
	owner->resident_bytes = fact_unknown(reason ?: "its pages are charged elsewhere");
	owner->resident_is_partial = false;
}

static uint64_t sum_of_shares(const struct charged_pages *pages)
{
	uint64_t sum = 0;

	array_for_each(share, &pages->shares)
		sum = add_saturating(sum, share->bytes);
	return sum;
}

/* Pages that their payer has not pinned itself may be anyone's: huge, shared or left behind. */
static uint64_t unclaimed_bytes(const struct all_charged_pages *all, const struct map *by_cgroup)
{
	uint64_t sum = 0;

	array_for_each(pages, all) {
		const struct rdma_owner *payer = map_get(by_cgroup, pages->cgroup);
		uint64_t mapped = sum_of_shares(pages);
		uint64_t claimed =
			payer ? add_saturating(payer->pinned_bytes.value, payer->orphaned_bytes) :
				0;

		sum = add_saturating(sum, mapped - MIN(mapped, claimed));
	}
	return sum;
}

/* One registration on each card is how a buffer is meant to be shared among them. */
static void count_repeats(struct rdma_owner *owner, uint64_t unclaimed)
{
	uint64_t pinned = MIN(owner->registered_bytes.value, owner->pinned_bytes.value);
	uint64_t mapped;

	if (!owner->pages || owner->resident_is_partial)
		return;
	mapped = add_saturating(sum_of_shares(owner->pages), unclaimed);
	/* Queues and the ends of buffers keep the ratio just below a whole number. */
	if (mapped && pinned / mapped)
		owner->repeats = pinned / mapped + (pinned % mapped >= mapped - mapped / 10);
	if (owner->repeats < 2)
		owner->repeats = 0;
}

/* `by_cgroup` has the owner that pays for each of `all`, if one does. */
static void add_resident(struct arena *arena, const struct machine *machine,
			 const struct all_charged_pages *all, const struct map *by_cgroup,
			 struct rdma_owners *owners)
{
	uint64_t unclaimed = unclaimed_bytes(all, by_cgroup);

	array_for_each(pages, all) {
		struct rdma_owner *payer = map_get(by_cgroup, pages->cgroup);
		struct rdma_owner row = { .cgroup = pages->cgroup };

		take_pages(machine, payer ?: &row, pages);
		if (payer || row.resident_bytes.value < WORTH_A_ROW)
			continue;
		row.key = pages->cgroup ?: arena_printf(arena, "pages %td", pages - all->items);
		row.job = job_of_cgroup(arena, pages->cgroup);
		payer = *array_push(arena, owners) = arena_new(arena, struct rdma_owner);
		*payer = row;
	}
	array_for_each_pointer(owner, owners) {
		check_tables(owner);
		count_repeats(owner, unclaimed);
		/* What it has pinned beyond its own pages may be those that another pays for. */
		if (owner->pages && unclaimed >= WORTH_A_ROW &&
		    owner->pinned_bytes.value >
			    add_saturating(sum_of_shares(owner->pages), WORTH_A_ROW))
			owner->resident_is_partial = true;
	}
}

void add_resident_by_cgroup(struct arena *arena, const struct machine *machine,
			    struct rdma_owners *owners)
{
	CLEANUP(map_release) struct map by_cgroup = { 0 };

	array_for_each_pointer(owner, owners)
		if (owner->cgroup)
			map_put(&by_cgroup, owner->cgroup, owner);
	add_resident(arena, machine, &machine->charged_pages, &by_cgroup, owners);
}

/* A page has one payer, so the cgroups of a job add up. */
static void add_pages(struct arena *arena, struct charged_pages *sum,
		      const struct charged_pages *pages)
{
	sum->bytes = add_saturating(sum->bytes, pages->bytes);
	sum->unmapped_bytes = add_saturating(sum->unmapped_bytes, pages->unmapped_bytes);
	array_for_each(share, &pages->shares) {
		struct page_share *same = NULL;

		array_for_each(other, &sum->shares)
			same = other->function == share->function ? other : same;
		if (same)
			same->bytes = add_saturating(same->bytes, share->bytes);
		else
			*array_push(arena, &sum->shares) = *share;
	}
}

void add_resident_by_job(struct arena *arena, const struct machine *machine,
			 struct rdma_owners *owners)
{
	CLEANUP(map_release) struct map by_key = { 0 };
	CLEANUP(map_release) struct map by_cgroup = { 0 };
	CLEANUP(map_release) struct map sums = { 0 };
	CLEANUP(map_release) struct map of_several = { 0 };
	struct all_charged_pages all = { arena_alloc(arena, machine->charged_pages.count *
								    sizeof(*all.items)) };

	array_for_each_pointer(owner, owners)
		map_put(&by_key, owner->key, owner);
	array_for_each(pages, &machine->charged_pages) {
		const char *key = job_of_cgroup(arena, pages->cgroup).name ?: pages->cgroup;
		struct rdma_owner *payer = map_get(&by_key, key);
		struct charged_pages *sum = map_get(&sums, key);

		if (!sum) {
			sum = &all.items[all.count++];
			*sum = (struct charged_pages){ pages->cgroup, pages->uncharged };
		} else {
			map_put(&of_several, key, sum);
			/* The topmost stands for them, as it may pay for other jobs too. */
			if (strlen(pages->cgroup) < strlen(sum->cgroup))
				sum->cgroup = pages->cgroup;
		}
		if (key)
			map_put(&sums, key, sum);
		if (payer)
			map_put(&by_cgroup, sum->cgroup, payer);
		add_pages(arena, sum, pages);
	}
	add_resident(arena, machine, &all, &by_cgroup, owners);
	/* The row of a job that has ended is so far named after one of its cgroups. */
	array_for_each_pointer(owner, owners) {
		if (owner->devices.count || !owner->job.name)
			continue;
		owner->key = owner->job.name;
		if (map_get(&of_several, owner->key))
			owner->cgroup = owner->job.part = owner->job.part_label = NULL;
	}
}

void add_resident_by_device(struct rdma_owners *owners)
{
	array_for_each_pointer(owner, owners) {
		const struct rdma_device *device = owner->devices.items[0];

		owner->resident_bytes = table_of(device);
		owner->resident_is_partial =
			owner->resident_bytes.known && device->function->resident_cut_short;
	}
}
