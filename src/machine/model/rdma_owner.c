// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/model/rdma_owner.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"
#include "base/units.h"
#include "machine/model/resident.h"

/* A process's holdings on all devices, shown or not: VmPin is one figure for them all. */
struct process_total {
	uint64_t own_bytes;
	size_t devices;
};

struct grouping {
	struct arena *arena;
	enum owner_key by;
	struct rdma_owners owners;
	struct map by_key, totals, members;
};

static const char *const key_names[] = { "process", "cgroup", "user", "device", "job" };

const char *owner_key_name(enum owner_key by)
{
	return key_names[by];
}

bool owner_key_parse(const char *name, enum owner_key *by)
{
	for (*by = 0; *by < ARRAY_SIZE(key_names); ++*by)
		if (streq(name, key_names[*by]))
			return true;
	return false;
}

static const char *number_key(struct grouping *grouping, uint64_t number)
{
	return arena_printf(grouping->arena, "%" PRIu64, number);
}

static struct process_total *total_of(struct grouping *grouping, const struct process *process)
{
	const char *pid = number_key(grouping, process->pid);
	struct process_total *total = map_get(&grouping->totals, pid);

	if (!total)
		map_put(&grouping->totals, pid,
			total = arena_new(grouping->arena, struct process_total));
	return total;
}

static void add_totals(struct grouping *grouping, const struct holdings *holdings)
{
	array_for_each_pointer(holding, &holdings->all) {
		struct process_total *total;

		if (!holding->process)
			continue;
		total = total_of(grouping, holding->process);
		total->devices++;
		total->own_bytes = add_saturating(total->own_bytes,
						  holding->regions.bytes - holding->orphaned_bytes);
	}
}

static const char *key_of(struct grouping *grouping, const struct rdma_device *device,
			  const struct process *process)
{
	if (grouping->by == BY_DEVICE)
		return device->name;
	if (!process)
		return "";
	if (grouping->by == BY_CGROUP)
		return process->cgroup ?: "";
	if (grouping->by == BY_JOB)
		return process->job.name ?: process->cgroup ?: "";
	if (grouping->by == BY_USER)
		return process->uid.known ? number_key(grouping, process->uid.value) : "";
	return number_key(grouping, process->pid);
}

static struct rdma_owner *owner_of(struct grouping *grouping, const char *key,
				   const struct process *first)
{
	struct rdma_owner *owner = map_get(&grouping->by_key, key);
	struct fact zero = fact_known(0, "netlink");

	if (owner)
		return owner;
	owner = arena_new(grouping->arena, struct rdma_owner);
	*owner = (struct rdma_owner){ key, .orphaned = TRUTH_NO };
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
		owner->objects[kind] = zero;
	owner->registered_bytes = owner->on_demand_bytes = owner->implicit_regions = zero;
	owner->other_pd_users = zero;
	owner->pinned_bytes = owner->unpinned_bytes = fact_known(0, "VmPin");
	if (first) {
		owner->process = grouping->by == BY_PROCESS ? first : NULL;
		owner->cgroup = first->cgroup;
		owner->job = first->job;
		owner->uid = first->uid;
	}
	map_put(&grouping->by_key, key, owner);
	return *array_push(grouping->arena, &grouping->owners) = owner;
}

/* One unknown term makes the sum unknown. */
static void add_to(struct fact *sum, const char *unseen, uint64_t value)
{
	if (sum->known)
		*sum = unseen ? fact_unknown(unseen) :
				fact_known(add_saturating(sum->value, value), sum->note);
}

static void keep_shared(struct rdma_owner *owner, const struct process *process)
{
	if (!process || !streq(owner->cgroup, process->cgroup)) {
		owner->cgroup = NULL;
		owner->job.part = owner->job.part_label = NULL;
	}
	if (!process || !streq(owner->job.name, process->job.name))
		owner->job = (struct job){ 0 };
	if (!process || !process->uid.known || process->uid.value != owner->uid.value)
		owner->uid = fact_unknown(NULL);
}

static bool is_new_member(struct grouping *grouping, const struct rdma_owner *owner,
			  const char *role, const struct process *process)
{
	const char *key =
		arena_printf(grouping->arena, "%s %" PRIu64 " %s", role, process->pid, owner->key);
	bool is_new = !map_get(&grouping->members, key);

	map_put(&grouping->members, key, grouping);
	return is_new;
}

static void add_process(struct grouping *grouping, struct rdma_owner *owner,
			const struct process *process)
{
	const struct process_total *total = process ? total_of(grouping, process) : NULL;
	const char *unseen = NULL;
	uint64_t pinned = process ? process->pinned_bytes.value : 0;

	keep_shared(owner, process);
	if (process && !is_new_member(grouping, owner, "process", process))
		return;
	if (!process || !process->pinned_bytes.known)
		unseen = "VmPin is out of sight";
	else if (grouping->by == BY_DEVICE && total->devices > 1)
		unseen = "VmPin is one figure for all the devices of a process";
	add_to(&owner->pinned_bytes, unseen, pinned);
	add_to(&owner->unpinned_bytes, unseen,
	       total ? total->own_bytes - MIN(total->own_bytes, pinned) : 0);
	if (process)
		*array_push(grouping->arena, &owner->processes) = process;
}

static void add_objects(struct rdma_owner *owner, const struct holdings *holdings,
			const struct holding *holding)
{
	const char *no_lengths = holdings->unseen[RDMA_MR]     ?:
					 holdings->has_lengths ? NULL :
								 "not in the capture";
	const char *no_users = holdings->unseen[RDMA_MR] ?: holdings->unseen[RDMA_PD];
	uint64_t regions = holding->counts[RDMA_MR];

	if (!holdings->has_pd_users || holdings->cut_short[RDMA_MR])
		no_users = "the regions were not all listed";
	if (holding->may_hold_more)
		no_users = "some owners are in doubt";
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++) {
		add_to(&owner->objects[kind], holdings->unseen[kind], holding->counts[kind]);
		owner->cut_short[kind] |= holdings->cut_short[kind] || holding->may_hold_more;
	}
	add_to(&owner->other_pd_users, no_users,
	       holding->pd_users - MIN(holding->pd_users, regions));
	add_to(&owner->registered_bytes, no_lengths, holding->regions.bytes);
	add_to(&owner->on_demand_bytes, no_lengths, holding->regions.on_demand_bytes);
	add_to(&owner->implicit_regions, no_lengths, holding->regions.implicit);
}

static void add_holding(struct grouping *grouping, const struct rdma_device *device,
			const struct holding *holding)
{
	struct rdma_owner *owner =
		owner_of(grouping, key_of(grouping, device, holding->process), holding->process);

	if (!owner->devices.count || owner->devices.items[owner->devices.count - 1] != device)
		*array_push(grouping->arena, &owner->devices) = device;
	add_process(grouping, owner, holding->process);
	add_objects(owner, device->holdings, holding);
	if (owner->orphaned != TRUTH_YES && holding->orphaned != TRUTH_NO)
		owner->orphaned = holding->orphaned;
	owner->orphaned_bytes = add_saturating(owner->orphaned_bytes, holding->orphaned_bytes);
	array_for_each_pointer(keeper, &holding->keepers)
		if (is_new_member(grouping, owner, "keeper", keeper))
			*array_push(grouping->arena, &owner->keepers) = keeper;
}

static void add_device(struct grouping *grouping, const struct rdma_device *device,
		       struct fact only_uid)
{
	const struct holdings *holdings = device->holdings;

	if (!grouping->owners.unseen && holdings->unseen[RDMA_PD] && holdings->unseen[RDMA_CTX])
		grouping->owners.unseen = holdings->unseen[RDMA_PD];
	array_for_each_pointer(holding, &holdings->all) {
		struct fact uid = holding->process ? holding->process->uid : fact_unknown(NULL);

		if (!only_uid.known || (uid.known && uid.value == only_uid.value))
			add_holding(grouping, device, holding);
	}
}

/* All of an owner's objects of a kind may lie beyond the cut, and none seen is then not none. */
static void doubt_zeros(struct rdma_owner *owner)
{
	struct fact beyond = fact_unknown("the list was cut short, or some owners are in doubt");
	struct fact *sums[] = { &owner->registered_bytes, &owner->on_demand_bytes,
				&owner->implicit_regions, &owner->unpinned_bytes };

	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
		if (owner->cut_short[kind] && !owner->objects[kind].value)
			owner->objects[kind] = beyond;
	for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
		if (owner->cut_short[RDMA_MR] && !sums[i]->value)
			*sums[i] = beyond;
	if (!owner->registered_bytes.known)
		owner->unpinned_bytes = owner->registered_bytes;
}

uint64_t rdma_owner_size(const struct rdma_owner *owner)
{
	return MAX(MAX(owner->registered_bytes.value, owner->pinned_bytes.value),
		   owner->resident_bytes.value);
}

static int compare_owners(const void *left, const void *right)
{
	const struct rdma_owner *a = *(struct rdma_owner *const *)left;
	const struct rdma_owner *b = *(struct rdma_owner *const *)right;

	if (rdma_owner_size(a) != rdma_owner_size(b))
		return rdma_owner_size(a) > rdma_owner_size(b) ? -1 : 1;
	return compare_names(&a->key, &b->key);
}

static bool has_moved_device(const struct machine *machine, const struct function *function)
{
	array_for_each_pointer(device, &machine->moved_devices)
		if (device->function == function)
			return true;
	return false;
}

static const char *find_hidden_device(struct arena *arena, const struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions)
		if (function->rdma_hidden && machine_shows(machine, function) &&
		    !has_moved_device(machine, function))
			return arena_printf(arena,
					    "the RDMA device of %s is in another network namespace",
					    function->name);
	return NULL;
}

struct rdma_owners rdma_owners_by(struct arena *arena, const struct machine *machine,
				  enum owner_key by, struct fact only_uid)
{
	struct rdma_devices devices = machine_rdma_devices(arena, machine);
	struct grouping grouping = { arena, by };

	array_for_each_pointer(device, &devices)
		if (device->holdings)
			add_totals(&grouping, device->holdings);
	array_for_each_pointer(device, &devices) {
		if (!machine_shows(machine, device->function))
			continue;
		if (device->holdings)
			add_device(&grouping, device, only_uid);
		else
			grouping.owners.unseen = "not in the capture";
	}
	if (!grouping.owners.unseen)
		grouping.owners.unseen = find_hidden_device(arena, machine);
	array_for_each_pointer(owner, &grouping.owners)
		doubt_zeros(owner);
	if (by == BY_CGROUP)
		add_resident_by_cgroup(arena, machine, &grouping.owners);
	if (by == BY_JOB)
		add_resident_by_job(arena, machine, &grouping.owners);
	if (by == BY_DEVICE)
		add_resident_by_device(&grouping.owners);
	array_sort(&grouping.owners, compare_owners);
	map_release(&grouping.by_key);
	map_release(&grouping.totals);
	map_release(&grouping.members);
	return grouping.owners;
}
