// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/headroom.h"

#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "machine/assess/assess.h"
#include "machine/collect/collect.h"
#include "machine/model/holding.h"
#include "why/cause.h"
#include "why/memlock_origin.h"

static bool binds(const struct limit *limit)
{
	return limit->limit.known && limit->limit.value != NO_LIMIT && !limit->waived;
}

struct fact limit_left(const struct limit *limit)
{
	uint64_t used = limit->used.value, most = limit->limit.value;

	return (struct fact){ binds(limit) && limit->used.known, used < most ? most - used : 0 };
}

double limit_share(const struct limit *limit)
{
	if (!limit_left(limit).known)
		return -1;
	return limit->limit.value ? (double)limit->used.value / (double)limit->limit.value : 1;
}

const char *limit_unknown(const struct limit *limit)
{
	if (!limit->limit.known)
		return limit->limit.note;
	return limit->used.known ? NULL : limit->used.note;
}

static struct limit *add(struct headroom *headroom, struct machine *machine, struct limit limit)
{
	limit.tight =
		limit_left(&limit).known && is_near_limit(limit.used.value, limit.limit.value);
	if (limit.tight)
		limit.fix = cause_info(limit.cause)->fix;
	return memcpy(array_push(&machine->arena, &headroom->limits), &limit, sizeof(limit));
}

static void add_memlock(struct headroom *headroom, struct host *host, struct machine *machine,
			const struct process *process, const struct process *shown)
{
	struct limit *limit = add(headroom, machine,
				  (struct limit){ CAUSE_MEMLOCK, shown, .used = shown->pinned_bytes,
						  .limit = process->memlock_limit, .in_bytes = true,
						  .waived = shown->ignores_memlock == TRUTH_YES });
	struct memlock_origin origin;

	if (!binds(limit))
		return;
	origin = memlock_origin_of(host, machine, process->pid, limit->limit.value, NULL);
	limit->origin = origin.text;
	limit->tight |= limit->limit.value <= LOW_MEMLOCK;
	if (!limit->tight)
		return;
	limit->fix = origin.fix;
	if (shown == process)
		limit->command = memlock_command(&machine->arena, process);
}

static struct limit of_cgroup(enum cause cause, const struct process *process,
			      const struct cgroup_limit *set)
{
	return (struct limit){ cause,
			       process,
			       set->device,
			       set->resource,
			       set->cgroup,
			       set->used,
			       fact_known(set->limit, NULL),
			       set->refusals,
			       .in_bytes = !set->device };
}

/* Of the ancestors that limit the same thing, the one with least left refuses first. */
static bool is_outdone(const struct cgroup_limits *limits, size_t at)
{
	struct limit own = of_cgroup(CAUSE_UNKNOWN, NULL, limits->list.items[at]);

	for (size_t i = 0; i < limits->list.count; i++) {
		struct limit other = of_cgroup(CAUSE_UNKNOWN, NULL, limits->list.items[i]);
		uint64_t left = limit_left(&other).value;

		if ((!own.device ||
		     (streq(own.device, other.device) && streq(own.resource, other.resource) &&
		      streq(limits->list.items[at]->index ?: "",
			    limits->list.items[i]->index ?: ""))) &&
		    (left < limit_left(&own).value || (left == limit_left(&own).value && i < at)))
			return true;
	}
	return false;
}

static void add_cgroups(struct headroom *headroom, struct machine *machine, enum cause cause,
			const struct process *process, const struct cgroup_limits *limits)
{
	for (size_t i = 0; i < limits->list.count; i++) {
		const struct cgroup_limit *set = limits->list.items[i];
		const struct rdma_device *device = limited_device(machine, set);
		struct limit *limit;

		if (is_outdone(limits, i) && !fact_positive(set->refusals))
			continue;
		limit = add(headroom, machine, of_cgroup(cause, process, set));
		limit->device = device ? device->name : limit->device;
		limit->tight |= fact_positive(set->refusals);
		if (!limit->tight)
			continue;
		limit->fix = "Raise the limit in whatever made the cgroup.";
		limit->command = cgroup_limit_command(&machine->arena, set);
	}
	if (!limits->list.count)
		add(headroom, machine,
		    (struct limit){ cause, process, .in_bytes = cause == CAUSE_MEMORY_CGROUP,
				    .limit = limits->unseen ? fact_unknown(limits->unseen) :
							      fact_known(NO_LIMIT, NULL) });
}

void headroom_add_heir(struct headroom *headroom, struct host *host, struct machine *machine,
		       const struct process *process, const struct process *heir)
{
	const struct allowance *allowance = collect_allowance(host, machine, process);
	struct limit *mappings;

	add_memlock(headroom, host, machine, process, heir);
	mappings = add(
		headroom, machine,
		(struct limit){ CAUSE_MAP_COUNT, heir,
				.used = heir == process ? allowance->mappings : fact_unknown(NULL),
				.limit = machine->system.max_map_count });
	if (mappings->tight)
		mappings->command = map_count_command(&machine->arena, mappings->limit.value);
	add_cgroups(headroom, machine, CAUSE_MEMORY_CGROUP, heir, &allowance->memory);
	add_cgroups(headroom, machine, CAUSE_RDMA_CGROUP, heir, &allowance->rdma);
}

void headroom_add_process(struct headroom *headroom, struct host *host, struct machine *machine,
			  const struct process *process)
{
	headroom_add_heir(headroom, host, machine, process, process);
}

static void add_device(struct headroom *headroom, struct machine *machine,
		       const struct rdma_device *device)
{
	static const enum rdma_kind kinds[] = { RDMA_QP, RDMA_CQ, RDMA_MR, RDMA_PD, RDMA_SRQ };
	const char *unreached =
		device->name_abroad && device->holdings && !device->counts[RDMA_PD].known ?
			device->holdings->unseen[RDMA_PD] :
			NULL;
	const char *unknown =
		unreached ?:
			"only Linux 7.3 and later tell it without opening the device; see ibv_devinfo -v";

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct fact most = device->limits[kinds[i]], count = device->counts[kinds[i]];

		/* A maximum of 0 is a kind that the device does not offer. */
		if (most.known && !most.value)
			continue;
		add(headroom, machine,
		    (struct limit){
			    CAUSE_DEVICE_LIMIT, .device = device->name,
			    .resource = rdma_kind_name(kinds[i]),
			    .used = { count.known, count.value, count.known ? "netlink" : NULL },
			    .limit = most.known ? most : fact_unknown(unknown) });
	}
}

/* Pages are moved out of CMA before they are pinned, so what is free there does not help. */
static void add_memory(struct headroom *headroom, struct machine *machine)
{
	const struct system *system = &machine->system;
	uint64_t total = system->total_bytes.value, cma = system->cma_free_bytes.value;
	struct limit limit = { CAUSE_KERNEL_MEMORY, .resource = cma ? "outside CMA" : NULL,
			       .limit = fact_unknown("/proc/meminfo does not tell"),
			       .in_bytes = true };

	if (system->total_bytes.known && system->available_bytes.known && cma <= total &&
	    system->available_bytes.value <= total) {
		limit.used = fact_known(total - system->available_bytes.value, "meminfo");
		limit.limit = fact_known(total - cma, NULL);
	}
	add(headroom, machine, limit);
	array_for_each(finding, &machine->findings)
		if (streq(finding->id, "cma-blocks-pinning"))
			*array_push(&machine->arena, &headroom->notes) =
				arena_printf(&machine->arena, "%s %s", finding->text, finding->fix);
}

static void add_refusals(struct headroom *headroom, struct machine *machine)
{
	AUTO_FREE char *unseen = strings_join(&machine->refusals_unseen, ", ");
	struct arena *arena = &machine->arena;

	array_for_each(refusal, &machine->refusals)
		*array_push(arena, &headroom->refusals) = *refusal;
	array_for_each_pointer(function, &machine->functions) {
		headroom->asked_firmware |= !unseen && streq(function->driver, "mlx5_core");
		array_for_each(logged, &function->logged_refusals)
			*array_push(arena, &headroom->refusals) = (struct refusal){
				function, logged->command, fact_known(logged->count, "kernel log"),
				fact_known(logged->status, NULL), fact_known(logged->syndrome, NULL)
			};
	}
	if (unseen && !headroom->refusals.count)
		*array_push(arena, &headroom->notes) = arena_printf(
			arena, "What firmware refused on %s is unknown: it needs root and debugfs.",
			unseen);
}

void headroom_add_host(struct headroom *headroom, struct machine *machine)
{
	struct rdma_devices devices = machine_rdma_devices(&machine->arena, machine);

	array_for_each_pointer(device, &devices)
		add_device(headroom, machine, device);
	if (!devices.count)
		*array_push(&machine->arena, &headroom->notes) = "No RDMA device is seen.";
	add_memory(headroom, machine);
	add_refusals(headroom, machine);
}
