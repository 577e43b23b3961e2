// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/saved_report.h"

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"
#include "machine/assess/assess.h"
#include "machine/drivers/drivers.h"
#include "machine/model/policy.h"

#define NOT_SAVED "not in the saved report"

struct reader {
	struct document_reader json;
	struct machine *machine;
	struct arena *arena; /* the machine's */
	struct map shared_tables;
};

static struct json_object *object_at(struct reader *reader, struct json_object *object,
				     const char *key)
{
	return document_member(&reader->json, object, key, json_type_object);
}

static const char *text_at(struct reader *reader, struct json_object *object, const char *key)
{
	return arena_strdup(reader->arena, document_string(&reader->json, object, key));
}

static const char *required_text(struct reader *reader, struct json_object *object, const char *key)
{
	document_required(&reader->json, object, key, json_type_string);
	return text_at(reader, object, key) ?: "";
}

static struct fact number_at(struct reader *reader, struct json_object *object, const char *key)
{
	return document_number(&reader->json, object, key);
}

static bool flag_at(struct reader *reader, struct json_object *object, const char *key)
{
	return document_truth(&reader->json, object, key) == TRUTH_YES;
}

static enum method method_at(struct reader *reader, struct json_object *object, const char *key)
{
	return document_method(&reader->json, key, document_string(&reader->json, object, key));
}

/* The place of its value among `names`, which are in the order of their enum. */
static int choice_at(struct reader *reader, struct json_object *object, const char *key,
		     const char *const *names)
{
	const char *name = document_string(&reader->json, object, key);

	for (int i = 0; names[i]; i++)
		if (streq(name, names[i]))
			return i;
	document_reject(&reader->json, key, name ? "has a value that is not known" : "is missing");
	return 0;
}

static enum verdict verdict_at(struct reader *reader, struct json_object *object, const char *key)
{
	return choice_at(reader, object, key, WORDS("idle", "unknown", "busy"));
}

static enum parked parked_at(struct reader *reader, struct json_object *object, const char *key)
{
	if (!document_string(&reader->json, object, key))
		return PARKED_NO;
	return PARKED_FUNCTION + choice_at(reader, object, key, WORDS("function", "rdma-only"));
}

static struct fact id_at(struct reader *reader, struct json_object *object, const char *key)
{
	struct fact id = { 0 };

	id.known = !parse_hex(document_string(&reader->json, object, key), &id.value);
	return id;
}

static struct strings texts_at(struct reader *reader, struct json_object *object, const char *key)
{
	struct json_object *list = document_member(&reader->json, object, key, json_type_array);
	struct strings texts = { 0 };

	for (size_t i = 0; list && i < json_object_array_length(list); i++) {
		struct json_object *item = json_object_array_get_idx(list, i);

		if (json_object_is_type(item, json_type_string))
			*array_push(reader->arena, &texts) =
				arena_strdup(reader->arena, json_object_get_string(item));
		else
			document_reject(&reader->json, key, "lists something that is no text");
	}
	return texts;
}

static void read_property(struct reader *reader, struct json_object *object,
			  const struct property *property, void *owner)
{
	void *member = (char *)owner + property->member;
	enum truth truth = TRUTH_UNKNOWN;
	struct fact fact;

	if (property->type == PROPERTY_TEXT) {
		*(const char **)member = text_at(reader, object, property->key);
		return;
	}
	if (property->type == PROPERTY_TRUTH)
		truth = document_truth(&reader->json, object, property->key);
	fact = property->type == PROPERTY_TRUTH ? fact_of_truth(truth) :
						  number_at(reader, object, property->key);
	if (!property->member)
		property_set(reader->arena, property, owner, fact);
	else if (property->type == PROPERTY_TRUTH)
		*(enum truth *)member = truth;
	else
		*(struct fact *)member = fact;
}

static void read_properties(struct reader *reader, struct json_object *object, bool of_host,
			    void *owner)
{
	array_for_each_pointer(property, all_properties())
		if (property->of_host == of_host)
			read_property(reader, object, property, owner);
}

static void read_system(struct reader *reader, struct json_object *host, struct json_object *totals)
{
	struct json_object *account = object_at(reader, totals, "account");
	struct system *system = &reader->machine->system;

	system->hostname = text_at(reader, host, "name");
	read_properties(reader, host, true, system);
	system->complete = flag_at(reader, host, "complete");
	system->reconstruction = text_at(reader, host, "reconstruction");
	system->total_bytes = number_at(reader, host, "total_bytes");
	system->container_lacks = texts_at(reader, host, "container_lacks");
	system->unexplained_bytes = number_at(reader, totals, "unexplained_bytes");
	system->unexplained_bytes.note = text_at(reader, totals, "unexplained_reason") ?: NOT_SAVED;
	for (enum share share = 0; share < SHARE_COUNT; share++)
		system->shares[share] = number_at(reader, account, share_name(share));
}

static void read_port(struct reader *reader, struct json_object *object, struct rdma_port *port)
{
	port->number = (uint32_t)number_at(reader, object, "port").value;
	port->state = text_at(reader, object, "state");
	port->phys_state = text_at(reader, object, "phys_state");
	port->link_layer = text_at(reader, object, "link_layer");
	port->netdev = text_at(reader, object, "netdev");
	port->has_ipv4_gid = document_truth(&reader->json, object, "has_ipv4_gid");
	port->ipv4_gid_index = number_at(reader, object, "ipv4_gid_index");
}

static void read_rdma_device(struct reader *reader, struct json_object *object,
			     struct function *function)
{
	struct json_objects ports = document_objects(&reader->json, object, "ports");
	struct rdma_device *device = arena_new(reader->arena, struct rdma_device);

	device->name = required_text(reader, object, "name");
	device->software_driver = text_at(reader, object, "software_driver");
	device->node_guid = text_at(reader, object, "node_guid");
	device->firmware = device->software_driver ? NULL : function->firmware;
	device->function = function;
	array_for_each_pointer(port, &ports)
		read_port(reader, port, array_push(reader->arena, &device->ports));
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++) {
		const char *key = rdma_kind_name(kind);

		device->counts[kind] = number_at(reader, object_at(reader, object, "objects"), key);
		device->limits[kind] = number_at(reader, object_at(reader, object, "limits"), key);
	}
	*array_push(reader->arena, &function->rdma_devices) = device;
	map_put(&reader->machine->rdma_by_name, device->name, device);
}

static void read_netdev(struct reader *reader, struct json_object *object,
			struct function *function)
{
	struct netdev *netdev = arena_new(reader->arena, struct netdev);

	netdev->name = required_text(reader, object, "name");
	netdev->up = document_truth(&reader->json, object, "up");
	netdev->carrier = document_truth(&reader->json, object, "carrier");
	netdev->mtu = number_at(reader, object, "mtu");
	netdev->ring_bytes = number_at(reader, object, "ring_bytes");
	*array_push(reader->arena, &function->netdevs) = netdev;
}

/* Evidence that only a later version knows is passed over. The verdicts still hold it. */
static void read_use(struct reader *reader, struct json_object *object, struct use *use)
{
	struct json_objects list = document_objects(&reader->json, object, "evidence");

	use->rdma = verdict_at(reader, object, "rdma");
	use->function = verdict_at(reader, object, "function");
	array_for_each_pointer(item, &list) {
		const char *name = document_string(&reader->json, item, "id");

		for (enum evidence_id id = 0; id < EVIDENCE_COUNT; id++)
			if (streq(name, evidence_name(id)))
				*array_push(reader->arena, &use->evidence) =
					(struct evidence){ id, verdict_at(reader, item, "verdict"),
							   required_text(reader, item, "text") };
	}
}

static struct reading *reading_by(struct reader *reader, struct memory *memory, enum method method)
{
	struct reading *added;

	array_for_each(reading, &memory->readings)
		if (reading->method == method)
			return reading;
	added = array_push(reader->arena, &memory->readings);
	added->method = method;
	return added;
}

static void read_part(struct reader *reader, struct json_object *object, struct memory *memory)
{
	struct part part = { required_text(reader, object, "name"),
			     method_at(reader, object, "method"),
			     number_at(reader, object, "bytes").value };
	struct reading *reading = reading_by(reader, memory, part.method);

	reading->bytes = fact_known(add_saturating(reading->bytes.value, part.bytes), NULL);
	if (part.method != METHOD_MEASURED)
		reading->low = reading->bytes;
	if (!streq(part.name, "total"))
		*array_push(reader->arena, &memory->parts) = part;
}

/* Reports that do not name it had the share from a measurement or from the driver's tables. */
static enum method rdma_method(struct reader *reader, struct json_object *object,
			       const struct memory *memory)
{
	if (document_string(&reader->json, object, "rdma_method"))
		return method_at(reader, object, "rdma_method");
	if (!number_at(reader, object, "rdma_bytes").known)
		return METHOD_UNKNOWN;
	if (memory->best.method == METHOD_MEASURED)
		return METHOD_MEASURED;
	return memory_reading(memory, METHOD_DRIVER_TABLES) ? METHOD_DRIVER_TABLES :
							      METHOD_MEASURED;
}

static void read_rdma_share(struct reader *reader, struct json_object *object,
			    struct memory *memory)
{
	enum method method = rdma_method(reader, object, memory);
	struct reading *reading;

	if (!method)
		return;
	reading = reading_by(reader, memory, method);
	reading->rdma_bytes = number_at(reader, object, "rdma_bytes");
	if (method != METHOD_ESTIMATE)
		return;
	reading->low = number_at(reader, object, "rdma_low_bytes");
	reading->high = number_at(reader, object, "rdma_high_bytes");
}

static struct io_reach *add_reach(struct reader *reader, struct json_object *object)
{
	struct json_objects nodes = document_objects(&reader->json, object, "nodes");
	struct io_reach *reach = arena_new(reader->arena, struct io_reach);

	reach->bytes = number_at(reader, object, "bytes");
	reach->bytes.note = text_at(reader, object, "reason") ?: NOT_SAVED;
	reach->pinned_bytes = number_at(reader, object, "pinned_bytes");
	reach->cut_short = flag_at(reader, object, "cut_short");
	reach->in_totals = flag_at(reader, object, "in_totals");
	array_for_each_pointer(node, &nodes)
		*array_push(reader->arena, &reach->nodes) =
			(struct node_share){ number_at(reader, node, "node").value,
					     number_at(reader, node, "bytes").value };
	*array_push(reader->arena, &reader->machine->reaches) = reach;
	return reach;
}

static void read_reach(struct reader *reader, struct json_object *object, struct function *function)
{
	const char *first = text_at(reader, object, "shared_under");
	struct io_reach *reach = map_get(&reader->shared_tables, first);

	if (!reach) {
		reach = add_reach(reader, object);
		*array_push(reader->arena, &reach->devices) = first ?: function->name;
	}
	if (first)
		map_put(&reader->shared_tables, first, reach);
	if (first && !streq(first, function->name))
		*array_push(reader->arena, &reach->devices) = function->name;
	function->memory.reach = reach;
}

/* Only RDMA functions are saved, so a table that is not in the totals may have more devices. */
static void widen_shared_tables(struct reader *reader)
{
	array_for_each_pointer(reach, &reader->machine->reaches)
		if (map_get(&reader->shared_tables, reach->devices.items[0]) == reach &&
		    (!reach->in_totals || reach->devices.count == 1))
			*array_push(reader->arena, &reach->devices) = "perhaps others";
}

static void read_memory(struct reader *reader, struct json_object *object,
			struct function *function)
{
	struct json_objects parts = document_objects(&reader->json, object, "parts");
	struct memory *memory = &function->memory;
	struct reading *best = &memory->best;

	best->method = method_at(reader, object, "method");
	best->bytes = number_at(reader, object, "bytes");
	best->bytes.note = text_at(reader, object, "reason") ?: NOT_SAVED;
	best->low = number_at(reader, object, "low_bytes");
	best->high = number_at(reader, object, "high_bytes");
	best->noise_bytes = number_at(reader, object, "noise_bytes");
	best->source = text_at(reader, object, "source");
	if (best->bytes.known != (best->method > METHOD_ESTIMATE))
		document_reject(&reader->json, "bytes", "does not fit its method");
	array_for_each_pointer(part, &parts)
		read_part(reader, part, memory);
	if (best->method)
		*reading_by(reader, memory, best->method) = *best;
	read_rdma_share(reader, object, memory);
	read_reach(reader, object_at(reader, object, "iommu_table"), function);
	function->holds_no_tables = flag_at(reader, object, "holds_no_tables");
}

static void read_parking(struct reader *reader, struct json_object *object,
			 struct function *function)
{
	struct json_object *saving = object_at(reader, object, "saving");

	function->parked = parked_at(reader, object, "parked");
	function->parked_persistently = flag_at(reader, object, "parked_persistently");
	function->parked_came_back = flag_at(reader, object, "parked_came_back");
	function->can_park = parked_at(reader, object, "can_park");
	if (!saving)
		return;
	function->saving.method = method_at(reader, saving, "method");
	function->saving.bytes = number_at(reader, saving, "bytes");
	if (flag_at(reader, saving, "lower_bound"))
		function->saving.low = function->saving.bytes;
	function->parked_since = number_at(reader, saving, "since");
}

static void read_identity(struct reader *reader, struct json_object *object,
			  struct function *function)
{
	function->pci = text_at(reader, object, "pci");
	if (function->pci && !is_pci_address(function->pci))
		document_reject(&reader->json, "pci", "is no PCI address");
	function->kind = choice_at(reader, object, "type", WORDS("pf", "vf", "sf", "other"));
	function->parent_name = text_at(reader, object, "parent");
	function->vendor_id = id_at(reader, object, "vendor_id");
	function->device_id = id_at(reader, object, "device_id");
	read_properties(reader, object, false, function);
}

static void read_function(struct reader *reader, struct json_object *object)
{
	struct document_reader *json = &reader->json;
	struct json_objects devices = document_objects(json, object, "rdma_devices");
	struct json_objects netdevs = document_objects(json, object, "netdevs");
	struct json_objects shares = document_objects(json, object, "vf_shares");
	const char *name = required_text(reader, object, "name");
	struct function *function;

	if (map_get(&reader->machine->functions_by_name, name)) {
		document_reject(json, "functions", "lists one twice");
		return;
	}
	function = machine_add_function(reader->machine, name);
	read_identity(reader, object, function);
	read_parking(reader, object, function);
	array_for_each_pointer(device, &devices)
		read_rdma_device(reader, device, function);
	array_for_each_pointer(netdev, &netdevs)
		read_netdev(reader, netdev, function);
	read_use(reader, document_required(json, object, "use", json_type_object), &function->use);
	function->rdma_processes = number_at(reader, object, "rdma_processes");
	read_memory(reader, document_required(json, object, "memory", json_type_object), function);
	array_for_each_pointer(share, &shares)
		*array_push(reader->arena, &function->vf_shares) =
			(struct vf_share){ required_text(reader, share, "pci"),
					   fact_known(number_at(reader, share, "bytes").value,
						      required_text(reader, share, "source")) };
	if (function->can_park && !function->pci)
		document_reject(json, "can_park", "is set for what has no PCI address");
}

static void join_families(struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions) {
		struct function *parent =
			map_get(&machine->functions_by_name, function->parent_name);

		if (!parent || parent->parent_name)
			continue;
		function->parent = parent;
		*array_push(&machine->arena, &parent->children) = function;
	}
}

/* Before functions had keys for these, only their findings told. */
static void infer_from(const struct finding *finding, struct function *function)
{
	if (streq(finding->id, "parked-came-back"))
		function->parked_came_back = true;
	if (!function->pci || !starts_with(finding->command, "rdmacost reclaim "))
		return;
	if (streq(finding->id, "idle-function") && !function->parked)
		function->can_park = PARKED_FUNCTION;
	else if (streq(finding->id, "rdma-unused"))
		function->can_park = PARKED_RDMA_ONLY;
}

/* In JSON the fix ends with the command. */
static const char *fix_alone(struct reader *reader, const char *fix, const char *command)
{
	if (!command || !ends_with(fix, command))
		return fix;
	fix = trim(arena_memdup(reader->arena, fix, strlen(fix) - strlen(command)));
	return *fix ? fix : NULL;
}

static void read_finding(struct reader *reader, struct json_object *object, struct finding *finding)
{
	const char *name = document_string(&reader->json, object, "function");
	struct function *function = map_get(&reader->machine->functions_by_name, name);
	struct fact bytes = number_at(reader, object, "reclaimable_bytes");

	finding->id = required_text(reader, object, "id");
	finding->severity =
		choice_at(reader, object, "severity", WORDS("info", "warning", "critical"));
	finding->function = function;
	finding->text = required_text(reader, object, "text");
	finding->command = text_at(reader, object, "command");
	finding->fix = fix_alone(reader, text_at(reader, object, "fix"), finding->command);
	if (function)
		infer_from(finding, function);
	if (!bytes.known)
		return;
	finding->bytes = bytes.value;
	finding->comes_back = text_at(reader, object, "reclaimable_how") ?:
				      arena_printf(reader->arena, "by the fix for %s", finding->id);
	finding->at_most = document_truth(&reader->json, object, "reclaimable_at_most") != TRUTH_NO;
}

static void read_findings(struct reader *reader, struct json_object *report)
{
	struct json_objects shown = document_objects(&reader->json, report, "findings");
	struct json_objects ignored = document_objects(&reader->json, report, "ignored_findings");
	struct machine *machine = reader->machine;

	machine->policy = arena_new(reader->arena, struct policy);
	array_for_each_pointer(finding, &shown)
		read_finding(reader, finding, array_push(reader->arena, &machine->findings));
	array_for_each_pointer(finding, &ignored)
		read_finding(reader, finding,
			     array_push(reader->arena, &machine->policy->ignored_findings));
}

static void read_gaps(struct reader *reader, struct json_object *report)
{
	struct json_objects gaps = document_objects(&reader->json, report, "not_read");

	array_for_each_pointer(gap, &gaps)
		*array_push(reader->arena, &reader->machine->gaps) =
			(struct gap){ required_text(reader, gap, "source"),
				      required_text(reader, gap, "reason"),
				      .count = number_at(reader, gap, "count").value };
}

static void read_cgroups(struct reader *reader, struct json_object *object)
{
	struct json_objects rows = document_objects(&reader->json, object, "largest");

	reader->machine->cgroup_count = number_at(reader, object, "count");
	array_for_each_pointer(row, &rows)
		*array_push(reader->arena, &reader->machine->cgroups) = (struct cgroup_memory){
			.cgroup = required_text(reader, row, "cgroup"),
			.job = text_at(reader, row, "job"),
			.registered_bytes = number_at(reader, row, "registered_bytes"),
			.pinned_bytes = number_at(reader, row, "pinned_bytes"),
			.lower_bound = flag_at(reader, row, "lower_bound"),
		};
}

static void read_report(struct reader *reader, struct json_object *report)
{
	struct document_reader *json = &reader->json;
	struct json_object *totals = document_required(json, report, "totals", json_type_object);
	struct json_objects functions = document_objects(json, report, "functions");
	struct machine *machine = reader->machine;

	document_required(json, report, "functions", json_type_array);
	read_system(reader, object_at(reader, report, "host"), totals);
	array_for_each_pointer(function, &functions)
		read_function(reader, function);
	read_cgroups(reader, object_at(reader, report, "cgroups"));
	read_findings(reader, report);
	read_gaps(reader, report);
	if (json->err)
		return;
	join_families(machine);
	widen_shared_tables(reader);
	/* The report may be of some devices only, and a bare `reclaim` would take others too. */
	sum_totals(machine);
	if (machine->totals.idle.command)
		machine->totals.idle.command =
			text_at(reader, object_at(reader, totals, "idle"), "command") ?:
				machine->totals.idle.command;
}

int saved_report_read(struct json_object *report, struct machine **machine, struct error *error)
{
	struct reader reader = { .json.error = error, .machine = machine_new() };

	reader.arena = &reader.machine->arena;
	read_report(&reader, report);
	map_release(&reader.shared_tables);
	arena_release(&reader.json.scratch);
	if (reader.json.err)
		machine_free(reader.machine);
	else
		*machine = reader.machine;
	return reader.json.err;
}

static size_t keep_shown(const struct machine *machine, struct finding *findings, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (!findings[i].function || machine_shows(machine, findings[i].function))
			findings[kept++] = findings[i];
	return kept;
}

void saved_report_select(struct machine *machine)
{
	struct policy *policy = machine->policy;

	machine->has_selection = true;
	machine->findings.count =
		keep_shown(machine, machine->findings.items, machine->findings.count);
	policy->ignored_findings.count =
		keep_shown(machine, policy->ignored_findings.items, policy->ignored_findings.count);
	sum_totals(machine);
}
