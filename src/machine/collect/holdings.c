// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What each process holds on each device. host/query/queries.h describes the records. */
#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "machine/collect/contexts.h"
#include "machine/collect/processes.h"

/* Objects of one kind, made by one thread in one context. */
struct batch {
	enum rdma_kind kind;
	const struct process *process;
	struct context *context;
	uint64_t count, users;
	struct regions regions;
};

struct device_batches {
	struct device_contexts contexts;
	ARRAY(struct batch) batches;
	struct map holdings; /* by pid */
	bool listed[RDMA_KINDS];
};

/* The devices that one question is about. */
struct gathering {
	struct collector *collector;
	bool moved; /* to other network namespaces */
	ARRAY(struct device_batches *) devices;
	struct map by_name;
};

static bool parse_kind(const char *name, enum rdma_kind *kind)
{
	for (*kind = 0; *kind < RDMA_KINDS; ++*kind)
		if (streq(name, rdma_kind_name(*kind)))
			return true;
	return false;
}

static const struct process *if_living(const struct process *process)
{
	return process && !process->ended ? process : NULL;
}

static void take_batch(struct collector *collector, struct device_batches *device,
		       enum rdma_kind kind, const struct record *record)
{
	struct batch *batch = array_push(collector->arena, &device->batches);
	struct context *context =
		context_numbered(collector, &device->contexts, record_get(record, "context"));

	*batch = (struct batch){ kind,
				 if_living(collect_process(collector, record_get(record, "pid"))),
				 context };
	record_get_number(record, "count", &batch->count);
	record_get_number(record, "users", &batch->users);
	record_get_number(record, "bytes", &batch->regions.bytes);
	record_get_number(record, "on_demand_bytes", &batch->regions.on_demand_bytes);
	record_get_number(record, "implicit", &batch->regions.implicit);
	if (!context)
		return;
	if (kind == RDMA_CTX)
		context->creator = batch->process;
	context->user = context->user ?: batch->process;
	if (!batch->process)
		context->ownerless_bytes =
			add_saturating(context->ownerless_bytes, batch->regions.bytes);
}

static void take_records(struct gathering *gathering, char *records)
{
	struct record record;

	while (record_next(&records, &record)) {
		struct device_batches *device =
			map_get(&gathering->by_name, record_get(&record, "device"));
		struct holdings *holdings = device ? device->contexts.device->holdings : NULL;
		enum rdma_kind kind;

		if (device && gathering->moved)
			take_rdma_counts(device->contexts.device, &record);
		if (!device || !parse_kind(record_get(&record, "kind"), &kind))
			continue;
		if (record_is(&record, "object"))
			take_batch(gathering->collector, device, kind, &record);
		if (!record_is(&record, "listed"))
			continue;
		device->listed[kind] = true;
		holdings->unseen[kind] = NULL;
		holdings->cut_short[kind] = record_flag(&record, "cut_short");
		holdings->has_lengths |= kind == RDMA_MR;
		holdings->has_pd_users |= kind == RDMA_PD;
	}
}

/* Returns why that failed, or NULL. */
static const char *ask(struct gathering *gathering, const char *question, bool anyway,
		       enum rdma_kind first, enum rdma_kind second)
{
	AUTO_FREE char *records = NULL;
	int err = collector_query(gathering->collector, &records, "%s%s%s", question,
				  gathering->moved ? "/moved" : "", anyway ? "/anyway" : "");
	const char *reason = err ? collector_failure(gathering->collector, err) : NULL;

	if (err == -EOPNOTSUPP)
		reason =
			"on this kernel listing them can crash a device's teardown; --list-qps does it all the same";
	else if (err == -EBUSY)
		reason = "another run of rdmacost may be unbinding";
	array_for_each_pointer(device, &gathering->devices) {
		const char **unseen = device->contexts.device->holdings->unseen;

		unseen[first] = unseen[second] =
			reason ?: "there are too many to list, or that failed";
	}
	take_records(gathering, records);
	return reason;
}

static bool has_none(const struct rdma_device *device, enum rdma_kind kind)
{
	return device->counts[kind].known && !device->counts[kind].value;
}

/* What the verdict was drawn from: cm_ids, and all kinds in a sosreport or an older snapshot. */
static void add_verdict_objects(struct collector *collector, struct device_batches *batches)
{
	const struct rdma_device *device = batches->contexts.device;
	struct holdings *holdings = device->holdings;
	uint64_t seen[RDMA_KINDS] = { 0 };
	bool has_lengths = true;

	array_for_each(objects, &device->objects) {
		struct batch batch = { .process = if_living(objects->process),
				       .count = objects->count,
				       .regions = objects->regions };

		if (!parse_kind(objects->kind, &batch.kind) || batches->listed[batch.kind])
			continue;
		seen[batch.kind] = add_saturating(seen[batch.kind], batch.count);
		if (objects->module || streq(objects->listen, "any"))
			continue;
		has_lengths &= batch.kind != RDMA_MR || objects->has_lengths;
		*array_push(collector->arena, &batches->batches) = batch;
	}
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++) {
		bool is_whole =
			device->listed[kind] ||
			(device->counts[kind].known && seen[kind] >= device->counts[kind].value) ||
			(kind != RDMA_CM_ID && has_none(device, RDMA_CTX));

		if (is_whole || seen[kind])
			holdings->unseen[kind] = NULL;
		holdings->cut_short[kind] |= seen[kind] && !is_whole;
	}
	holdings->has_lengths |= has_lengths;
}

static struct holding *holding_of(struct collector *collector, struct device_batches *device,
				  const struct process *process)
{
	const char *pid = process ? arena_printf(collector->arena, "%" PRIu64, process->pid) : "";
	struct holding *holding = map_get(&device->holdings, pid);

	if (holding)
		return holding;
	holding = arena_new(collector->arena, struct holding);
	*holding = (struct holding){ process, .orphaned = process ? TRUTH_NO : TRUTH_UNKNOWN };
	map_put(&device->holdings, pid, holding);
	return *array_push(collector->arena, &device->contexts.device->holdings->all) = holding;
}

static void add_batch(struct collector *collector, struct device_batches *device,
		      const struct batch *batch)
{
	struct context *adopter = batch->process ? NULL : batch->context;
	struct holding *holding =
		holding_of(collector, device, adopter ? adopter->owner : batch->process);
	struct regions *sum = &holding->regions;

	holding->counts[batch->kind] = add_saturating(holding->counts[batch->kind], batch->count);
	holding->pd_users = add_saturating(holding->pd_users, batch->users);
	sum->bytes = add_saturating(sum->bytes, batch->regions.bytes);
	sum->on_demand_bytes = add_saturating(sum->on_demand_bytes, batch->regions.on_demand_bytes);
	sum->implicit = add_saturating(sum->implicit, batch->regions.implicit);
	if (!adopter || adopter->orphaned == TRUTH_NO)
		return;
	if (holding->orphaned != TRUTH_YES)
		holding->orphaned = adopter->orphaned;
	if (adopter->orphaned == TRUTH_YES)
		holding->orphaned_bytes =
			add_saturating(holding->orphaned_bytes, batch->regions.bytes);
	array_for_each_pointer(keeper, &adopter->keepers) {
		struct holding *suspect =
			adopter->owner ? NULL : holding_of(collector, device, keeper);

		*array_push(collector->arena, &holding->keepers) = keeper;
		if (!suspect)
			continue;
		suspect->may_hold_more = true;
		if (suspect->orphaned == TRUTH_NO)
			suspect->orphaned = TRUTH_UNKNOWN;
	}
	adopter->keepers.count = 0;
}

static int compare_holdings(const void *left, const void *right)
{
	const struct holding *a = *(struct holding *const *)left;
	const struct holding *b = *(struct holding *const *)right;

	if (holding_size(a) != holding_size(b))
		return holding_size(a) > holding_size(b) ? -1 : 1;
	if (!a->process || !b->process)
		return !a->process - !b->process;
	return (a->process->pid > b->process->pid) - (a->process->pid < b->process->pid);
}

static void sort_holdings(struct holdings *holdings)
{
	array_for_each_pointer(holding, &holdings->all)
		holding->regions_cut_short = holdings->cut_short[RDMA_MR] || holding->may_hold_more;
	array_sort(&holdings->all, compare_holdings);
}

static void add_device(struct gathering *gathering, struct rdma_device *device)
{
	struct collector *collector = gathering->collector;
	struct device_batches *batches = arena_new(collector->arena, struct device_batches);

	batches->contexts.device = device;
	device->holdings = arena_new(collector->arena, struct holdings);
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
		device->holdings->unseen[kind] =
			collector->machine->system.rdma_objects_unseen ?: "they were not listed";
	map_put(&gathering->by_name, gathering->moved ? device->verbs_number : device->name,
		batches);
	*array_push(collector->arena, &gathering->devices) = batches;
}

static bool may_be_used(const struct gathering *gathering)
{
	array_for_each_pointer(device, &gathering->devices)
		if (!has_none(device->contexts.device, RDMA_CTX))
			return !gathering->collector->machine->system.rdma_objects_unseen;
	return false;
}

static void explain_unreached(struct collector *collector, struct rdma_device *device,
			      const char *reason)
{
	const char *text =
		arena_printf(collector->arena, "%s is in another network namespace (%s)",
			     device->name, reason ?: "which could not be found or entered");

	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
		device->holdings->unseen[kind] = text;
}

static void gather(struct gathering *gathering, bool with_queues, struct all_contexts *contexts)
{
	struct collector *collector = gathering->collector;
	const char *reason = NULL;

	if (may_be_used(gathering))
		reason = ask(gathering, "rdma-owners", false, RDMA_PD, RDMA_MR);
	if (may_be_used(gathering) && with_queues)
		ask(gathering, "rdma-queues", collector->lists_qps, RDMA_CQ, RDMA_QP);
	array_for_each_pointer(device, &gathering->devices) {
		if (gathering->moved && !device->contexts.device->counts[RDMA_PD].known)
			explain_unreached(collector, device->contexts.device, reason);
		add_verdict_objects(collector, device);
		*array_push(collector->arena, contexts) = &device->contexts;
	}
	map_release(&gathering->by_name);
}

static void fold_batches(const struct gathering *gathering)
{
	array_for_each_pointer(device, &gathering->devices) {
		array_for_each(batch, &device->batches)
			add_batch(gathering->collector, device, batch);
		sort_holdings(device->contexts.device->holdings);
		map_release(&device->holdings);
		map_release(&device->contexts.by_number);
	}
}

void collect_holdings(struct collector *collector, bool with_queues)
{
	struct gathering here = { collector }, elsewhere = { collector, .moved = true };
	struct all_contexts contexts = { 0 };

	WITH_STAKES(collector, STAKES_NONE);
	array_for_each_pointer(function, &collector->machine->functions)
		array_for_each_pointer(device, &function->rdma_devices)
			add_device(&here, device);
	array_for_each_pointer(device, &collector->machine->moved_devices)
		add_device(&elsewhere, device);
	gather(&here, with_queues, &contexts);
	gather(&elsewhere, with_queues, &contexts);
	find_context_owners(collector, &contexts);
	fold_batches(&here);
	fold_batches(&elsewhere);
	collect_pod_names(collector);
}
