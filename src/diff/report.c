// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A report's JSON to traits and totals. */
#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "diff/fleet.h"
#include "machine/drivers/drivers.h"

struct reader {
	struct fleet *fleet;
	struct fleet_host *host;
	struct map findings; /* function name to struct finding_ids */
	struct document_reader json;
};

struct finding_ids {
	struct strings lasting, passing;
};

#define HOST_FINDINGS ""

/* A string, a number or a truth value, as JSON spells it. */
static const char *scalar(struct reader *reader, struct json_object *object, const char *key,
			  enum json_type type)
{
	return json_object_get_string(document_member(&reader->json, object, key, type));
}

static const char *keep(struct reader *reader, const char *text)
{
	struct fleet *fleet = reader->fleet;
	char *kept = map_get(&fleet->texts, text);

	if (text && !kept) {
		kept = arena_strdup(&fleet->arena, text);
		map_put(&fleet->texts, kept, kept);
	}
	return kept;
}

static struct trait *add_trait(struct reader *reader, struct subject *subject, const char *field,
			       enum trait_kind kind, const char *text)
{
	struct trait *trait = array_push(&reader->json.scratch, &subject->traits);

	*trait = (struct trait){ field, kind, keep(reader, text) };
	return trait;
}

/* Traits grow in the scratch arena, so that the fleet's holds no outgrown copies. */
static void keep_traits(struct reader *reader, struct subject *subject)
{
	size_t size = subject->traits.count * sizeof(struct trait);

	subject->traits.items =
		memcpy(arena_alloc(&reader->fleet->arena, size), subject->traits.items, size);
}

static void add_settings(struct reader *reader, struct subject *subject, struct json_object *object,
			 bool of_host)
{
	static const enum json_type types[] = {
		[PROPERTY_NUMBER] = json_type_int,
		[PROPERTY_BYTES] = json_type_int,
		[PROPERTY_TRUTH] = json_type_boolean,
		[PROPERTY_TEXT] = json_type_string,
	};

	array_for_each_pointer(property, all_properties())
		if (property->compared && property->of_host == of_host)
			add_trait(reader, subject, property->key, TRAIT_SETTING,
				  scalar(reader, object, property->key, types[property->type]));
}

static struct trait *add_list(struct reader *reader, struct subject *subject, const char *field,
			      enum trait_kind kind, const struct strings *words)
{
	AUTO_BUFFER struct buffer text = { 0 };

	array_for_each_pointer(word, words)
		buffer_join(&text, " ", "%s", word);
	return add_trait(reader, subject, field, kind, text.data ?: "none");
}

static const char *function_name(struct reader *reader, struct json_object *object, const char *key,
				 const char *fallback)
{
	const char *text = document_string(&reader->json, object, key) ?:
				   document_string(&reader->json, object, "pci");

	return text ?: fallback;
}

static void note_finding(struct reader *reader, struct json_object *finding)
{
	const char *id = document_string(&reader->json, finding, "id") ?: "unknown";
	const char *function = function_name(reader, finding, "function", HOST_FINDINGS);
	struct finding_ids *ids = map_get(&reader->findings, function);
	/* These two restate the verdicts, and their severity the bytes. */
	bool passes = streq(document_string(&reader->json, finding, "severity"), "info") ||
		      streq_any(id, "idle-function", "rdma-unused");

	if (!ids) {
		ids = arena_new(&reader->json.scratch, struct finding_ids);
		map_put(&reader->findings, function, ids);
	}
	*array_push(&reader->json.scratch, passes ? &ids->passing : &ids->lasting) = id;
}

static void sort_uniquely(struct strings *words)
{
	size_t kept = 0;

	array_sort(words, compare_names);
	array_for_each_pointer(word, words)
		if (!kept || !streq(word, words->items[kept - 1]))
			words->items[kept++] = word;
	words->count = kept;
}

static void add_findings(struct reader *reader, struct subject *subject)
{
	struct finding_ids none = { 0 };
	struct finding_ids *ids = map_get(&reader->findings, subject->name ?: HOST_FINDINGS);

	if (!ids)
		ids = &none;
	sort_uniquely(&ids->lasting);
	sort_uniquely(&ids->passing);
	add_list(reader, subject, "finding", TRAIT_SETTING, &ids->lasting)->is_set = true;
	add_list(reader, subject, "advice", TRAIT_PASSING, &ids->passing)->is_set = true;
}

static void add_links(struct reader *reader, struct subject *subject, struct json_object *function)
{
	struct json_objects devices = document_objects(&reader->json, function, "rdma_devices");
	struct json_objects netdevs = document_objects(&reader->json, function, "netdevs");
	struct strings states = { 0 }, mtus = { 0 };

	array_for_each_pointer(device, &devices) {
		struct json_objects ports = document_objects(&reader->json, device, "ports");

		array_for_each_pointer(port, &ports)
			*array_push(&reader->json.scratch, &states) = arena_printf(
				&reader->json.scratch, "%s/%s",
				document_string(&reader->json, port, "state") ?: "unknown",
				document_string(&reader->json, port, "link_layer") ?: "unknown");
	}
	array_for_each_pointer(netdev, &netdevs)
		*array_push(&reader->json.scratch, &mtus) =
			scalar(reader, netdev, "mtu", json_type_int) ?: "unknown";
	/* A switchdev PF has a netdev for each VF. */
	sort_uniquely(&mtus);
	add_list(reader, subject, "ports", TRAIT_SETTING, &states);
	add_list(reader, subject, "mtu", TRAIT_SETTING, &mtus);
}

/* NULL unless it is known of every active Ethernet port. */
static const char *gid_indexes(struct reader *reader, const struct json_objects *devices)
{
	struct document_reader *json = &reader->json;
	AUTO_BUFFER struct buffer text = { 0 };

	array_for_each_pointer(device, devices) {
		struct json_objects ports = document_objects(json, device, "ports");

		array_for_each_pointer(port, &ports) {
			if (document_truth(json, port, "has_ipv4_gid") != TRUTH_UNKNOWN)
				buffer_join(&text, " ", "%s",
					    scalar(reader, port, "ipv4_gid_index", json_type_int) ?:
						    "none");
			else if (streq(document_string(json, port, "state"), "ACTIVE") &&
				 streq(document_string(json, port, "link_layer"), "Ethernet"))
				return NULL;
		}
	}
	return keep(reader, text.data);
}

static void add_count(struct reader *reader, struct subject *subject,
		      const struct json_objects *devices, enum rdma_kind kind)
{
	struct document_reader *json = &reader->json;
	struct fact sum = { devices->count };
	char field[16], text[24];

	array_for_each_pointer(device, devices) {
		struct fact count = document_number(
			json, document_member(json, device, "objects", json_type_object),
			rdma_kind_name(kind));

		sum.known &= count.known;
		sum.value = add_saturating(sum.value, count.value);
	}
	snprintf(field, sizeof(field), "%s_count", rdma_kind_name(kind));
	snprintf(text, sizeof(text), "%" PRIu64, sum.value);
	add_trait(reader, subject, keep(reader, field), TRAIT_COUNT, sum.known ? text : NULL)
		->count = sum.value;
}

static void add_devices(struct reader *reader, struct subject *subject,
			struct json_object *function)
{
	struct document_reader *json = &reader->json;
	struct json_objects devices = document_objects(json, function, "rdma_devices");
	struct strings names = { 0 };

	array_for_each_pointer(device, &devices)
		*array_push(&json->scratch, &names) =
			document_string(json, device, "name") ?: "unknown";
	add_list(reader, subject, "rdma_devices", TRAIT_SETTING, &names);
	add_trait(reader, subject, "gid_index", TRAIT_IF_KNOWN, gid_indexes(reader, &devices));
	add_trait(reader, subject, "kept", TRAIT_IF_KNOWN,
		  scalar(reader, function, "kept", json_type_boolean));
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
		add_count(reader, subject, &devices, kind);
}

static bool has_advice(struct reader *reader, const struct subject *function, const char *id)
{
	struct finding_ids *ids = map_get(&reader->findings, function->name);

	if (ids)
		array_for_each_pointer(other, &ids->passing)
			if (streq(other, id))
				return true;
	return false;
}

/* As in the report's totals, it replaces its functions' own figures. One of them stands for it. */
static bool add_shared_table(struct reader *reader, struct subject *subject,
			     struct json_object *memory, struct trait *trait)
{
	struct json_object *table =
		document_member(&reader->json, memory, "iommu_table", json_type_object);
	struct fleet_totals one = { .functions = 1,
				    .known_functions = 1,
				    .methods = 1U << METHOD_IOMMU_TABLE };

	if (!json_object_get_boolean(
		    document_member(&reader->json, table, "in_totals", json_type_boolean)))
		return false;
	document_required(&reader->json, table, "bytes", json_type_int);
	document_required(&reader->json, table, "shared_under", json_type_string);
	if (streq(document_string(&reader->json, table, "shared_under"), subject->name)) {
		trait->text = keep(reader, method_name(METHOD_IOMMU_TABLE));
		trait->bytes = document_number(&reader->json, table, "bytes");
		one.known_bytes = one.bytes_by_method[METHOD_IOMMU_TABLE] = trait->bytes.value;
	}
	totals_add(&reader->host->totals, &one);
	return true;
}

static void add_memory(struct reader *reader, struct subject *subject, struct json_object *memory)
{
	enum method method = document_method(&reader->json, "method",
					     document_string(&reader->json, memory, "method"));
	struct trait *trait =
		add_trait(reader, subject, "memory", TRAIT_BYTES, method_name(method));
	struct fact bytes = document_number(&reader->json, memory, "bytes");
	struct fleet_totals one = { .functions = 1, .known_bytes = bytes.value };

	if (bytes.known != (method > METHOD_ESTIMATE))
		document_reject(&reader->json, "bytes", "does not fit its method");
	trait->bytes = bytes;
	if (add_shared_table(reader, subject, memory, trait))
		return;
	one.known_functions = bytes.known;
	one.bytes_by_method[method] = bytes.value;
	one.methods = bytes.known ? 1U << method : 0;
	one.idle.methods = has_advice(reader, subject, "idle-function") ? one.methods : 0;
	if (has_advice(reader, subject, "rdma-unused") &&
	    document_number(&reader->json, memory, "rdma_bytes").known)
		one.unused_rdma.methods = one.methods;
	one.estimated_functions = method == METHOD_ESTIMATE;
	one.estimate_low = document_number(&reader->json, memory, "low_bytes");
	one.estimate_high = document_number(&reader->json, memory, "high_bytes");
	totals_add(&reader->host->totals, &one);
}

static const char *read_hardware(struct reader *reader, struct json_object *function)
{
	const char *vendor = document_string(&reader->json, function, "vendor_id");
	const char *device = document_string(&reader->json, function, "device_id");

	/* Not the model's name, which depends on each host's pci.ids. */
	if (vendor && device)
		return arena_printf(&reader->json.scratch, "%s:%s", vendor, device);
	return document_string(&reader->json, function, "type") ?: "present";
}

static void read_function(struct reader *reader, struct json_object *function)
{
	struct subject *subject = array_push(&reader->fleet->arena, &reader->host->functions);
	struct json_object *use =
		document_required(&reader->json, function, "use", json_type_object);

	subject->name = keep(reader, function_name(reader, function, "name", "unnamed"));
	subject->hardware = keep(reader, read_hardware(reader, function));
	subject->parked = keep(reader, document_string(&reader->json, function, "parked") ?: "no");
	add_trait(reader, subject, "hardware", TRAIT_SETTING, subject->hardware);
	add_trait(reader, subject, "address", TRAIT_PASSING, subject->name);
	add_trait(reader, subject, "parked", TRAIT_SETTING, subject->parked);
	add_memory(reader, subject,
		   document_required(&reader->json, function, "memory", json_type_object));
	add_settings(reader, subject, function, false);
	add_links(reader, subject, function);
	add_devices(reader, subject, function);
	add_trait(reader, subject, "use", TRAIT_SETTING,
		  document_string(&reader->json, use, "function"));
	add_trait(reader, subject, "rdma_use", TRAIT_PASSING,
		  document_string(&reader->json, use, "rdma"));
	add_findings(reader, subject);
	keep_traits(reader, subject);
}

static void read_system(struct reader *reader, struct json_object *system)
{
	struct subject *subject = &reader->host->system;

	reader->host->name = keep(reader, document_string(&reader->json, system, "name"));
	add_settings(reader, subject, system, true);
	add_findings(reader, subject);
	keep_traits(reader, subject);
}

static void read_reclaimable(struct reader *reader, struct json_object *totals, const char *key,
			     struct reclaimable_sum *sum)
{
	struct json_object *object =
		document_required(&reader->json, totals, key, json_type_object);
	struct json_object *methods =
		document_member(&reader->json, object, "methods", json_type_array);

	/* For a report that does not list them, its functions' methods have stood in. */
	if (methods)
		sum->methods = 0;
	for (size_t i = 0; methods && i < json_object_array_length(methods); i++) {
		const char *name = json_object_get_string(json_object_array_get_idx(methods, i));

		sum->methods |= 1U << document_method(&reader->json, "methods", name);
	}
	sum->functions = document_number(&reader->json, object, "functions").value;
	sum->hosts = sum->functions > 0;
	sum->known_bytes = document_number(&reader->json, object, "known_bytes").value;
	sum->unknown_functions = document_number(&reader->json, object, "unknown_functions").value;
}

static void read_totals(struct reader *reader, struct json_object *object)
{
	struct fleet_totals *totals = &reader->host->totals;

	totals->hosts = 1;
	totals->unknown_functions =
		document_number(&reader->json, object, "unknown_functions").value;
	totals->lower_bound = json_object_get_boolean(
		document_member(&reader->json, object, "lower_bound", json_type_boolean));
	read_reclaimable(reader, object, "idle", &totals->idle);
	read_reclaimable(reader, object, "unused_rdma", &totals->unused_rdma);
}

static void read_report(struct reader *reader, struct json_object *report)
{
	struct json_objects findings = document_objects(&reader->json, report, "findings");
	struct json_objects functions = document_objects(&reader->json, report, "functions");

	document_required(&reader->json, report, "functions", json_type_array);
	array_for_each_pointer(finding, &findings)
		note_finding(reader, finding);
	read_system(reader, document_member(&reader->json, report, "host", json_type_object));
	array_for_each_pointer(function, &functions)
		if (!reader->json.err)
			read_function(reader, function);
	read_totals(reader, document_required(&reader->json, report, "totals", json_type_object));
}

int fleet_add_report(struct fleet *fleet, const char *source, struct json_object *report,
		     struct error *error)
{
	struct fleet_host *host = arena_new(&fleet->arena, struct fleet_host);
	struct reader reader = { .fleet = fleet, .host = host, .json.error = error };

	if (!streq(document_kind(report), "report"))
		return error_set(error, -EINVAL, "a result of '%s', not a report",
				 document_kind(report) ?: "something else");
	read_report(&reader, report);
	map_release(&reader.findings);
	arena_release(&reader.json.scratch);
	if (reader.json.err)
		return reader.json.err;
	host->source = arena_strdup(&fleet->arena, source);
	host->position = fleet->hosts.count;
	*array_push(&fleet->arena, &fleet->hosts) = host;
	return 0;
}
