// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Is RDMA in use? Known idle owners are allowed by name and type; all else is use. */
#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "machine/assess/assess.h"

/* These take a PD, CQs or an SRQ on every device as soon as they are loaded. */
#define PASSIVE_MODULES "ib_core", "ib_ipoib", STANDBY_MODULES

enum {
	MOST_IDLE_QPS = 4096, /* far above what mlx4 keeps for its VFs */
};

struct owner {
	const struct process *process;
	const char *module;
	uint64_t counts[RDMA_KINDS];
};

struct owners {
	ARRAY(struct owner *) all;
	struct map by_key;
};

static bool is_idle_kernel_object(const struct function *function,
				  const struct rdma_objects *objects)
{
	const struct nic_driver *nic = function->nic;
	bool is_own_driver = nic && streq(objects->module, nic->idle_owner);

	/* It keeps those of its first link until the device goes. */
	if (streq(objects->kind, "cq") && streq(objects->module, "smc"))
		return true;
	if (streq_any(objects->kind, "pd", "cq", "srq"))
		return is_own_driver || streq_any(objects->module, PASSIVE_MODULES);
	if (!streq(objects->kind, "qp"))
		return false;
	if (streq(objects->module, "ib_core"))
		return streq_any(objects->type, "SMI", "GSI");
	if (streq(objects->module, "ib_ipoib"))
		return streq(objects->type, "UD");
	return is_own_driver && words_have(nic->idle_qp_types, objects->type);
}

const char *describe_process(struct machine *machine, const struct process *process)
{
	return arena_printf(&machine->arena, "%s (pid %" PRIu64 ")", process->name ?: "a process",
			    process->pid);
}

static const char *describe_owner(struct machine *machine, const struct process *process,
				  const char *module)
{
	if (process)
		return describe_process(machine, process);
	if (module)
		return arena_printf(&machine->arena, "kernel module %s", module);
	return "a process that is exiting or outside this pid namespace";
}

static void count_for_owner(struct machine *machine, struct owners *owners,
			    const struct rdma_objects *objects)
{
	const char *key = describe_owner(machine, objects->process, objects->module);
	struct owner *owner = map_get(&owners->by_key, key);

	if (!owner) {
		owner = arena_new(&machine->arena, struct owner);
		*owner = (struct owner){ objects->process, objects->module };
		map_put(&owners->by_key, key, owner);
		*array_push(&machine->arena, &owners->all) = owner;
	}
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
		if (streq(objects->kind, rdma_kind_name(kind)))
			owner->counts[kind] = add_saturating(owner->counts[kind], objects->count);
}

static void describe_counts(struct buffer *text, const uint64_t *counts)
{
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
		if (counts[kind])
			buffer_join(text, ", ", "%" PRIu64 " %s", counts[kind],
				    rdma_kind_name(kind));
	if (!text->size)
		buffer_puts(text, "objects");
}

static void name_owner(struct machine *machine, const struct rdma_device *device,
		       const struct owner *owner)
{
	AUTO_BUFFER struct buffer held = { 0 };

	describe_counts(&held, owner->counts);
	/* In a tree that has lost its links, the module may be the function's own driver. */
	if (owner->module && device->function->pci && !device->function->driver) {
		add_evidence(machine, device->function, EVIDENCE_RDMA_USERS_UNKNOWN,
			     VERDICT_UNKNOWN,
			     "kernel module %s holds objects on %s, whose driver is unknown",
			     owner->module, device->name);
		return;
	}
	add_evidence(machine, device->function,
		     owner->module && !owner->process ? EVIDENCE_RDMA_KERNEL_USER :
							EVIDENCE_RDMA_PROCESS,
		     VERDICT_BUSY, "%s holds %s on %s",
		     describe_owner(machine, owner->process, owner->module), held.data,
		     device->name);
}

static void describe_regions(struct buffer *text, const struct holdings *holdings,
			     const struct holding *holding)
{
	struct fact pinned = holding->process ? holding->process->pinned_bytes : fact_unknown(NULL);
	uint64_t bytes = holding->regions.bytes;
	bool is_whole =
		holdings->has_lengths && !holdings->unseen[RDMA_MR] && !holding->regions_cut_short;

	if (bytes)
		buffer_printf(text, "%s%s registered", is_whole ? "" : "at least ",
			      format_bytes(bytes).text);
	/* What is registered beyond VmPin is a GPU's memory, or is not pinned. */
	if (pinned.known &&
	    (is_whole ? bytes - holding->orphaned_bytes > pinned.value : pinned.value > 0))
		buffer_join(text, ", ", "%s pinned", format_bytes(pinned.value).text);
	if (holding->regions.on_demand_bytes)
		buffer_join(text, ", ", "%s on demand",
			    format_bytes(holding->regions.on_demand_bytes).text);
	if (holding->orphaned == TRUTH_YES)
		buffer_join(text, ", ", "left by a process that has ended");
}

static void name_holding(struct machine *machine, const struct rdma_device *device,
			 const struct holding *holding)
{
	const struct process *process = holding->process;
	AUTO_BUFFER struct buffer job = { 0 };
	AUTO_BUFFER struct buffer regions = { 0 };
	AUTO_BUFFER struct buffer held = { 0 };

	if (process)
		job_describe(&process->job, &job);
	describe_regions(&regions, device->holdings, holding);
	describe_counts(&held, holding->counts);
	add_evidence(machine, device->function, EVIDENCE_RDMA_PROCESS, VERDICT_BUSY,
		     "%s%s%s holds %s on %s%s%s", describe_owner(machine, process, NULL),
		     job.size ? " of " : "", buffer_text(&job), held.data, device->name,
		     regions.size ? ": " : "", buffer_text(&regions));
}

/* Whether the function has, or may have, an IP address to be reached by. */
static enum truth carries_ip(const struct function *function)
{
	enum truth carries = function->netdev_hidden ? TRUTH_UNKNOWN : TRUTH_NO;

	if (function->foreign_netdevs.count)
		return TRUTH_YES;
	array_for_each_pointer(netdev, &function->netdevs) {
		if (netdev->addresses.count || netdev->route_count || netdev->master ||
		    netdev->uppers.count || netdev->foreign_uppers.count)
			return TRUTH_YES;
		if (!netdev->addresses_known)
			carries = TRUTH_UNKNOWN;
	}
	return carries;
}

/* Whether a client could reach the function: by an IP address, or through InfiniBand's own CM. */
static bool is_reachable(const struct function *function)
{
	return carries_ip(function) != TRUTH_NO || function_has_infiniband(function);
}

/* A wildcard listener is cloned onto every device, wanted there or not. */
static void judge_listener(struct machine *machine, const struct rdma_device *device,
			   const struct rdma_objects *listener)
{
	const char *owner = describe_owner(machine, listener->process, listener->module);

	/* Storage clients drop idle connections. RDS listens as soon as it is loaded. */
	if (listener->module && !streq(listener->module, "rds_rdma") &&
	    is_reachable(device->function))
		add_evidence(machine, device->function, EVIDENCE_RDMA_STORAGE, VERDICT_UNKNOWN,
			     "%s serves over RDMA, and a client may connect through %s", owner,
			     device->name);
	else
		add_evidence(machine, device->function, EVIDENCE_RDMA_LISTENER, VERDICT_IDLE,
			     "%s listens on every RDMA device, %s included", owner, device->name);
}

/* Returns whether it has named a user. */
static bool judge_objects(struct machine *machine, const struct rdma_device *device)
{
	bool has_holdings = device->holdings && device->holdings->all.count;
	struct owners owners = { 0 };

	/* These were listed apart from the objects, and tell more of the same processes. */
	if (has_holdings)
		array_for_each_pointer(holding, &device->holdings->all)
			name_holding(machine, device, holding);
	array_for_each(objects, &device->objects) {
		if (streq(objects->listen, "any"))
			judge_listener(machine, device, objects);
		else if (!objects->module || !is_idle_kernel_object(device->function, objects))
			count_for_owner(machine, &owners, objects);
	}
	array_for_each_pointer(owner, &owners.all)
		if (owner->module || !has_holdings)
			name_owner(machine, device, owner);
	map_release(&owners.by_key);
	return owners.all.count || has_holdings;
}

static bool is_fully_listed(const struct rdma_device *device, enum rdma_kind kind)
{
	uint64_t listed = 0;

	/* Kernels before 5.13 track neither. */
	if (!device->counts[kind].known)
		return (kind == RDMA_CTX || kind == RDMA_SRQ) && device->counts[RDMA_QP].known;
	array_for_each(objects, &device->objects)
		if (streq(objects->kind, rdma_kind_name(kind)))
			listed = add_saturating(listed, objects->count);
	return (device->listed[kind] || !device->counts[kind].value) &&
	       listed >= device->counts[kind].value;
}

/*
 * Whether the owners of the PDs answer for objects of a kind that was not listed. An MR proves
 * use, so someone must have been named for it. A standby module's PD proves nothing.
 */
static bool is_covered_by_pds(const struct rdma_device *device, enum rdma_kind kind, bool named)
{
	if (device->listed[kind] || !device->counts[kind].known ||
	    !is_fully_listed(device, RDMA_PD))
		return false;
	if (kind == RDMA_QP)
		return !rdma_device_may_hide_use(device) &&
		       (named || device->counts[kind].value <= MOST_IDLE_QPS);
	return kind == RDMA_CQ || kind == RDMA_SRQ || (kind == RDMA_MR && named);
}

/* Objects that were counted but not listed. Some are proof enough. */
static void judge_counts(struct machine *machine, const struct rdma_device *device, bool named)
{
	bool unknown = false;

	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++) {
		uint64_t count = device->counts[kind].value;

		if (is_fully_listed(device, kind) || is_covered_by_pds(device, kind, named))
			continue;
		if (count > (kind == RDMA_CTX || kind == RDMA_MR ? 0 : MOST_IDLE_QPS))
			add_evidence(machine, device->function,
				     fact_positive(device->counts[RDMA_CTX]) ?
					     EVIDENCE_RDMA_PROCESS :
					     EVIDENCE_RDMA_KERNEL_USER,
				     VERDICT_BUSY, "%s has %" PRIu64 " %s in all", device->name,
				     count, rdma_kind_name(kind));
		else
			unknown = true;
	}
	if (unknown)
		add_evidence(machine, device->function, EVIDENCE_RDMA_USERS_UNKNOWN,
			     VERDICT_UNKNOWN, "the owners of RDMA objects are unknown (%s)",
			     machine->system.rdma_objects_unseen ?:
				     device->qps_unseen		 ?:
								   "not all were listed");
}

/* IPoIB looks the same on the device whether or not it is used, so its netdev decides. */
static void judge_ipoib(struct machine *machine, const struct rdma_device *device)
{
	enum truth carries = carries_ip(device->function);

	if (!rdma_device_has_owner(device, WORDS("ib_ipoib")))
		return;
	array_for_each_pointer(netdev, &device->function->netdevs)
		if (netdev->carrier == TRUTH_YES)
			carries = TRUTH_YES;
	if (carries == TRUTH_YES)
		add_evidence(machine, device->function, EVIDENCE_RDMA_KERNEL_USER, VERDICT_BUSY,
			     "kernel module ib_ipoib carries IP over %s", device->name);
	else if (carries == TRUTH_UNKNOWN || machine->system.namespaces_unseen)
		add_evidence(machine, device->function, EVIDENCE_RDMA_USERS_UNKNOWN,
			     VERDICT_UNKNOWN, "ib_ipoib may carry IP over %s", device->name);
}

static void judge_open_files(struct machine *machine, const struct rdma_device *device)
{
	array_for_each(holder, &device->holders)
		add_evidence(machine, device->function, EVIDENCE_RDMA_OPEN_FILE, VERDICT_BUSY,
			     "%s has %s open", describe_process(machine, holder->process),
			     holder->file);
}

/* Between connections a client owns nothing, and may come back on any device with an address. */
static void judge_storage(struct machine *machine, struct function *function)
{
	array_for_each(client, &machine->storage_clients) {
		if (client->connected || !is_reachable(function))
			continue;
		add_evidence(machine, function, EVIDENCE_RDMA_STORAGE, VERDICT_UNKNOWN,
			     "%s runs over RDMA and may reconnect here", client->text);
		return;
	}
}

static void judge_absence(struct machine *machine, struct function *function)
{
	const struct aux_device *aux = function_rdma_aux(function);

	if (function->rdma_hidden)
		add_evidence(machine, function, EVIDENCE_RDMA_HIDDEN, VERDICT_UNKNOWN,
			     "its RDMA device is in another network namespace");
	else if (aux && !(function->nic && function->nic->registers_no_device))
		add_evidence(machine, function, EVIDENCE_RDMA_HIDDEN, VERDICT_UNKNOWN,
			     "%s is bound, yet has registered no RDMA device", aux->name);
	else if (!machine->system.complete && !function->rdma_devices.count)
		add_evidence(machine, function, EVIDENCE_RDMA_USERS_UNKNOWN, VERDICT_UNKNOWN,
			     "the capture shows no RDMA device here, but is partial");
}

void assess_rdma_use(struct machine *machine, struct function *function)
{
	const char *unseen = function->use_unseen ?: machine->system.use_unseen;

	array_for_each_pointer(device, &function->rdma_devices) {
		judge_counts(machine, device, judge_objects(machine, device));
		judge_ipoib(machine, device);
		judge_open_files(machine, device);
	}
	if (function->rdma_hidden || !function_has_hardware_rdma(function))
		judge_absence(machine, function);
	if (function->rdma_devices.count) {
		judge_storage(machine, function);
		if (machine->system.holders_unseen)
			add_evidence(machine, function, EVIDENCE_RDMA_USERS_UNKNOWN,
				     VERDICT_UNKNOWN, "open device files are unknown (%s)",
				     machine->system.holders_unseen);
	}
	/* Without root that is no news. */
	if (unseen && !(machine->system.root == TRUTH_NO && function->use.rdma == VERDICT_UNKNOWN))
		add_evidence(machine, function, EVIDENCE_RDMA_USERS_UNKNOWN, VERDICT_UNKNOWN,
			     "a read that could show a user failed (%s)", unseen);
	if (function->use.rdma == VERDICT_IDLE)
		add_evidence(machine, function, EVIDENCE_RDMA_NO_USERS, VERDICT_IDLE, "%s",
			     function->rdma_devices.count ?
				     "no RDMA user: only what the kernel keeps on an idle device" :
				     "it has no RDMA device");
}
