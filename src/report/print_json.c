// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>

#include "base/buffer.h"
#include "machine/drivers/drivers.h"
#include "machine/model/policy.h"
#include "report/print.h"

static void put_id(struct json_object *object, const char *key, struct fact id)
{
	char text[24];

	snprintf(text, sizeof(text), "0x%04" PRIx64, id.value);
	json_put_text(object, key, id.known ? text : NULL);
}

static void fill_rdma_device(struct json_object *object, const struct rdma_device *device)
{
	struct json_object *ports, *counts, *limits;

	json_put_text(object, "name", device->name);
	json_put_text(object, "software_driver", device->software_driver);
	json_put_text(object, "node_guid", device->node_guid);
	ports = json_put_array(object, "ports");
	array_for_each(port, &device->ports) {
		struct json_object *item = json_append_object(ports);

		json_put_u64(item, "port", port->number);
		json_put_text(item, "state", port->state);
		json_put_text(item, "phys_state", port->phys_state);
		json_put_text(item, "link_layer", port->link_layer);
		json_put_text(item, "netdev", port->netdev);
		json_put_truth(item, "has_ipv4_gid", port->has_ipv4_gid);
		json_put_fact(item, "ipv4_gid_index", port->ipv4_gid_index);
	}
	counts = json_put_object(object, "objects");
	limits = json_put_object(object, "limits");
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++) {
		json_put_fact(counts, rdma_kind_name(kind), device->counts[kind]);
		json_put_fact(limits, rdma_kind_name(kind), device->limits[kind]);
	}
}

static void fill_netdev(struct json_object *object, const struct netdev *netdev)
{
	json_put_text(object, "name", netdev->name);
	json_put_truth(object, "up", netdev->up);
	json_put_truth(object, "carrier", netdev->carrier);
	json_put_fact(object, "mtu", netdev->mtu);
	json_put_fact(object, "ring_bytes", netdev->ring_bytes);
}

static void fill_use(struct json_object *object, const struct use *use)
{
	struct json_object *list;

	json_put_text(object, "rdma", verdict_name(use->rdma));
	json_put_text(object, "function", verdict_name(use->function));
	list = json_put_array(object, "evidence");
	array_for_each(evidence, &use->evidence) {
		struct json_object *item = json_append_object(list);

		json_put_text(item, "id", evidence_name(evidence->id));
		json_put_text(item, "verdict", verdict_name(evidence->verdict));
		json_put_text(item, "text", evidence->text);
	}
}

static void append_part(struct json_object *parts, const struct part *part)
{
	struct json_object *item = json_append_object(parts);

	json_put_text(item, "name", part->name);
	json_put_text(item, "method", method_name(part->method));
	json_put_u64(item, "bytes", part->bytes);
}

/* A reading that is not split up is one part, so that every method's figure stays visible. */
static void append_parts(struct json_object *parts, const struct memory *memory,
			 const struct reading *reading)
{
	size_t before = json_object_array_length(parts);

	array_for_each(part, &memory->parts)
		if (part->method == reading->method)
			append_part(parts, part);
	if (json_object_array_length(parts) == before && reading->bytes.known)
		append_part(parts,
			    &(struct part){ "total", reading->method, reading->bytes.value });
}

static void fill_reach(struct json_object *object, const struct memory *memory)
{
	const struct io_reach none = { fact_unknown(memory->no_table) };
	const struct io_reach *reach = memory->reach ?: &none;
	struct json_object *nodes;

	json_put_fact(object, "bytes", reach->bytes);
	json_put_fact(object, "pinned_bytes", reach->pinned_bytes);
	json_put_bool(object, "cut_short", reach->cut_short);
	json_put_text(object, "reason", reach->bytes.known ? NULL : reach->bytes.note);
	json_put_text(object, "shared_under",
		      memory->reach && io_reach_is_shared(reach) ? reach->devices.items[0] : NULL);
	json_put_bool(object, "in_totals", reach->in_totals);
	nodes = json_put_array(object, "nodes");
	array_for_each(node, &reach->nodes) {
		struct json_object *item = json_append_object(nodes);

		json_put_u64(item, "node", node->number);
		json_put_u64(item, "bytes", node->bytes);
	}
}

static void fill_memory(struct json_object *object, const struct function *function)
{
	const struct reading *best = &function->memory.best;
	struct reading rdma = function_rdma_reading(function);
	struct json_object *parts;

	json_put_fact(object, "bytes", best->bytes);
	json_put_text(object, "method", method_name(best->method));
	json_put_fact(object, "low_bytes", best->low);
	json_put_fact(object, "high_bytes", best->high);
	json_put_bool(object, "lower_bound", reading_is_lower_bound(best));
	json_put_fact(object, "rdma_bytes", rdma.bytes);
	json_put_text(object, "rdma_method", method_name(rdma.method));
	json_put_fact(object, "rdma_low_bytes", rdma.low);
	json_put_fact(object, "rdma_high_bytes", rdma.high);
	json_put_bool(object, "holds_no_tables", function->holds_no_tables);
	json_put_fact(object, "noise_bytes", best->noise_bytes);
	json_put_text(object, "source", best->source);
	json_put_text(object, "reason", best->bytes.known ? NULL : best->bytes.note);
	parts = json_put_array(object, "parts");
	array_for_each(reading, &function->memory.readings)
		append_parts(parts, &function->memory, reading);
	fill_reach(json_put_object(object, "iommu_table"), &function->memory);
}

static void put_properties(struct json_object *object, bool of_host, const void *owner)
{
	array_for_each_pointer(property, all_properties()) {
		struct property_value value;

		if (property->of_host != of_host)
			continue;
		value = property_get(property, owner);
		if (!value.fact.known || property->type == PROPERTY_TEXT)
			json_put_text(object, property->key, value.text);
		else if (property->type == PROPERTY_TRUTH)
			json_put_bool(object, property->key, value.fact.value);
		else
			json_put_u64(object, property->key, value.fact.value);
	}
}

static void put_identity(struct json_object *object, const struct function *function)
{
	json_put_text(object, "name", function->name);
	json_put_text(object, "pci", function->pci);
	json_put_text(object, "type", function_kind_name(function));
	json_put_text(object, "parent", function->parent_name);
	put_id(object, "vendor_id", function->vendor_id);
	put_id(object, "device_id", function->device_id);
	put_properties(object, false, function);
}

static void put_saving(struct json_object *parent, const struct function *function)
{
	struct json_object *object;

	if (!function->parked) {
		json_put_text(parent, "saving", NULL);
		return;
	}
	object = json_put_object(parent, "saving");
	json_put_fact(object, "bytes", function->saving.bytes);
	json_put_text(object, "method", method_name(function->saving.method));
	json_put_bool(object, "lower_bound", reading_is_lower_bound(&function->saving));
	json_put_fact(object, "since", function->parked_since);
}

static void fill_vf_shares(struct json_object *list, const struct function *function)
{
	array_for_each(share, &function->vf_shares) {
		struct json_object *item = json_append_object(list);

		json_put_text(item, "pci", share->pci);
		json_put_u64(item, "bytes", share->bytes.value);
		json_put_text(item, "source", share->bytes.note);
	}
}

struct json_object *function_json(const struct function *function)
{
	struct json_object *object = json_new_object(), *list;

	put_identity(object, function);
	json_put_text(object, "parked", parked_name(function->parked));
	json_put_bool(object, "parked_persistently", function->parked_persistently);
	json_put_bool(object, "parked_came_back", function->parked_came_back);
	put_saving(object, function);
	json_put_text(object, "can_park", parked_name(function->can_park));
	json_put_fact(object, "rdma_processes", function->rdma_processes);
	list = json_put_array(object, "rdma_devices");
	array_for_each_pointer(device, &function->rdma_devices)
		fill_rdma_device(json_append_object(list), device);
	list = json_put_array(object, "netdevs");
	array_for_each_pointer(netdev, &function->netdevs)
		fill_netdev(json_append_object(list), netdev);
	fill_use(json_put_object(object, "use"), &function->use);
	fill_memory(json_put_object(object, "memory"), function);
	fill_vf_shares(json_put_array(object, "vf_shares"), function);
	return object;
}

struct json_object *finding_json(const struct finding *finding)
{
	struct json_object *object = json_new_object();
	AUTO_BUFFER struct buffer fix = { 0 };

	if (finding->fix)
		buffer_puts(&fix, finding->fix);
	if (finding->command)
		buffer_join(&fix, " ", "%s", finding->command);
	json_put_text(object, "id", finding->id);
	json_put_text(object, "severity", severity_name(finding->severity));
	json_put_text(object, "pci", finding->function ? finding->function->pci : NULL);
	json_put_text(object, "function", finding->function ? finding->function->name : NULL);
	json_put_text(object, "text", finding->text);
	json_put_text(object, "fix", fix.data);
	json_put_text(object, "command", finding->command);
	json_put_fact(object, "reclaimable_bytes",
		      (struct fact){ finding->comes_back, finding->bytes });
	json_put_text(object, "reclaimable_how", finding->comes_back);
	json_put_truth(object, "reclaimable_at_most",
		       finding->comes_back ? truth_of(finding->at_most) : TRUTH_UNKNOWN);
	return object;
}

static void fill_host(struct json_object *object, const struct system *system)
{
	json_put_text(object, "name", system->hostname);
	put_properties(object, true, system);
	json_put_bool(object, "complete", system->complete);
	json_put_text(object, "reconstruction", system->reconstruction);
	json_put_fact(object, "total_bytes", system->total_bytes);
	json_put_texts(object, "container_lacks", &system->container_lacks);
}

static void fill_reclaimable(struct json_object *object, const struct reclaimable *reclaimable)
{
	struct json_object *methods;

	json_put_u64(object, "functions", reclaimable->functions.count);
	json_put_u64(object, "known_bytes", reclaimable->known_bytes);
	methods = json_put_array(object, "methods");
	for (enum method method = METHOD_COUNTER; method <= METHOD_MEASURED; method++)
		if (reclaimable->methods & 1U << method)
			json_append(methods, json_text(method_name(method)));
	json_put_u64(object, "unknown_functions", reclaimable->unknown_functions);
	json_put_text(object, "command", reclaimable->command);
}

static void put_share(const char *name, uint64_t bytes, void *account)
{
	json_put_u64(account, name, bytes);
}

static void fill_totals(struct json_object *object, const struct machine *machine)
{
	const struct totals *totals = &machine->totals;

	json_put_u64(object, "known_bytes", totals->known_bytes);
	json_put_u64(object, "unknown_functions", totals->unknown_functions);
	json_put_bool(object, "lower_bound", totals->lower_bound);
	json_put_fact(object, "estimate_low_bytes", totals->estimate_low);
	json_put_fact(object, "estimate_high_bytes", totals->estimate_high);
	json_put_fact(object, "unexplained_bytes", machine->system.unexplained_bytes);
	json_put_text(object, "unexplained_reason",
		      machine->system.unexplained_bytes.known ?
			      NULL :
			      machine->system.unexplained_bytes.note);
	account_for_each(machine, put_share, json_put_object(object, "account"));
	json_put_u64(object, "saved_bytes", totals->saved_bytes);
	fill_reclaimable(json_put_object(object, "idle"), &totals->idle);
	fill_reclaimable(json_put_object(object, "unused_rdma"), &totals->unused_rdma);
}

static void fill_cgroups(struct json_object *object, const struct machine *machine)
{
	struct json_object *largest;

	json_put_fact(object, "count", machine->cgroup_count);
	largest = json_put_array(object, "largest");
	array_for_each(row, &machine->cgroups) {
		struct json_object *item = json_append_object(largest);

		json_put_text(item, "cgroup", row->cgroup);
		json_put_text(item, "job", row->job);
		json_put_fact(item, "registered_bytes", row->registered_bytes);
		json_put_fact(item, "pinned_bytes", row->pinned_bytes);
		json_put_bool(item, "lower_bound", row->lower_bound);
	}
}

static struct json_object *build_function(const void *context, size_t index)
{
	const struct machine *machine = context;
	const struct function *function = machine->functions.items[index];

	return machine_shows(machine, function) ? function_json(function) : NULL;
}

static struct json_object *build_finding(const void *findings, size_t index)
{
	return finding_json((const struct finding *)findings + index);
}

struct json_object *report_json(const struct machine *machine)
{
	struct json_object *document = json_document("report");
	struct json_object *ignored, *gaps;

	fill_host(json_put_object(document, "host"), &machine->system);
	json_put_lazy_array(document, "functions", machine->functions.count, build_function,
			    machine);
	fill_totals(json_put_object(document, "totals"), machine);
	fill_cgroups(json_put_object(document, "cgroups"), machine);
	json_put_lazy_array(document, "findings", machine->findings.count, build_finding,
			    machine->findings.items);
	ignored = json_put_array(document, "ignored_findings");
	if (machine->policy)
		array_for_each(finding, &machine->policy->ignored_findings)
			json_append(ignored, finding_json(finding));
	gaps = json_put_array(document, "not_read");
	array_for_each(gap, &machine->gaps) {
		struct json_object *item = json_append_object(gaps);

		json_put_text(item, "source", gap->source);
		json_put_text(item, "reason", gap->reason);
		json_put_u64(item, "count", gap->count);
	}
	return document;
}
