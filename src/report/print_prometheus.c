// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The report in Prometheus' text format. An unknown figure has no sample. */
#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "config.h"
#include "machine/drivers/drivers.h"
#include "report/print.h"

enum metric {
	BUILD_INFO,
	FUNCTIONS,
	UNKNOWN_FUNCTIONS,
	UNREAD_SOURCES,
	CONTAINER_LACKS,
	UNEXPLAINED,
	ACCOUNT,
	FUNCTION_INFO,
	MEMORY,
	MEMORY_LOW,
	MEMORY_HIGH,
	MEMORY_PART,
	SHARED_TABLE,
	VF_SHARE,
	RECLAIMABLE,
	SAVED,
	PARKED_SINCE,
	VERDICT,
	PROCESSES,
	OBJECTS,
	OBJECT_LIMIT,
	CGROUPS,
	REGISTERED,
	PINNED,
	REGISTERED_IS_PARTIAL,
	PARKED,
	CAME_BACK,
	FINDINGS,
	METRIC_COUNT,
};

static const struct {
	const char *name, *help;
} metrics[METRIC_COUNT] = {
	[BUILD_INFO] = { "build_info", "The version of rdmacost that wrote these metrics." },
	[FUNCTIONS] = { "functions", "RDMA functions on the host." },
	[UNKNOWN_FUNCTIONS] = { "unknown_functions",
				"Functions whose memory is unknown or only estimated." },
	[UNREAD_SOURCES] = { "unread_sources", "Sources that could not be read." },
	[CONTAINER_LACKS] = { "container_lacks",
			      "Something of the host that rdmacost's container was not given." },
	[UNEXPLAINED] = { "host_unexplained_bytes",
			  "Memory that is in use, yet in no line of /proc/meminfo." },
	[ACCOUNT] = { "host_memory_bytes",
		      "A share of the host's memory. They add up to MemTotal." },
	[FUNCTION_INFO] = { "function_info", "What the function is." },
	[MEMORY] = { "function_memory_bytes", "Host memory that it holds, by the best method." },
	[MEMORY_LOW] = { "function_memory_low_bytes", "The low end of that figure or estimate." },
	[MEMORY_HIGH] = { "function_memory_high_bytes",
			  "The high end of that figure or estimate." },
	[MEMORY_PART] = { "function_memory_part_bytes",
			  "A share of one method's figure. Never add up different methods." },
	[SHARED_TABLE] = { "shared_table_bytes",
			   "What functions in one IOMMU group hold together. It covers their own figures." },
	[VF_SHARE] = { "function_vf_bytes",
		       "What a PF holds for one VF, as a part of its own memory." },
	[SAVED] = { "function_saved_bytes", "What parking it gave back." },
	[PARKED_SINCE] = { "function_parked_timestamp_seconds", "When it was parked." },
	[RECLAIMABLE] = { "function_reclaimable_bytes", "What parking it would give back." },
	[VERDICT] = { "function_verdict", "1 for the verdict on its use, 0 for the other two." },
	[PROCESSES] = { "function_rdma_processes",
			"Processes with objects on its RDMA devices, or with one open." },
	[OBJECTS] = { "device_objects", "RDMA objects of one kind on a device." },
	[OBJECT_LIMIT] = { "device_objects_limit", "How many of them the device allows." },
	[CGROUPS] = { "cgroups", "Cgroups that own RDMA objects." },
	[REGISTERED] = { "cgroup_registered_bytes",
			 "The lengths of its processes' regions, from RDMA netlink." },
	[PINNED] = { "cgroup_pinned_bytes", "The VmPin of its processes that own RDMA objects." },
	[REGISTERED_IS_PARTIAL] = { "cgroup_lower_bound",
				    "1 if it may have registered more than could be listed." },
	[PARKED] = { "function_parked", "1 if it is parked on purpose in this mode." },
	[CAME_BACK] = { "function_came_back", "1 if it should be parked, yet is bound again." },
	[FINDINGS] = { "findings", "Findings with this id and severity." },
};

struct sample {
	const char *labels;
	uint64_t value;
};

struct exposition {
	struct arena arena;
	struct family {
		ARRAY(struct sample *) samples;
		struct map by_labels;
	} families[METRIC_COUNT];
};

struct label {
	const char *name, *value; /* a NULL value leaves the label out */
};

#define LABELS(...) ((const struct label[]){ __VA_ARGS__, { 0 } })

static void append_label(struct buffer *text, const struct label *label)
{
	AUTO_FREE char *safe = text_printable(label->value);

	buffer_join(text, ",", "%s=\"", label->name);
	for (const char *at = safe; *at; at++) {
		if (*at == '"' || *at == '\\')
			buffer_puts(text, "\\");
		buffer_append(text, at, 1);
	}
	buffer_puts(text, "\"");
}

/* Samples with the same labels add up: node_exporter rejects a series that comes twice. */
static void add_sample(struct arena *arena, struct family *family, uint64_t value,
		       const struct label *labels)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct sample *sample;

	for (; labels && labels->name; labels++)
		if (labels->value && *labels->value)
			append_label(&text, labels);
	sample = map_get(&family->by_labels, buffer_text(&text));
	if (!sample) {
		sample = arena_new(arena, struct sample);
		sample->labels = arena_strdup(arena, text.data);
		map_put(&family->by_labels, sample->labels, sample);
		*array_push(arena, &family->samples) = sample;
	}
	sample->value = add_saturating(sample->value, value);
}

static void add(struct exposition *all, enum metric metric, uint64_t value,
		const struct label *labels)
{
	add_sample(&all->arena, &all->families[metric], value, labels);
}

static void add_fact(struct exposition *all, enum metric metric, struct fact fact,
		     const struct label *labels)
{
	if (fact.known)
		add(all, metric, fact.value, labels);
}

static void add_info(struct exposition *all, const struct function *function)
{
	AUTO_BUFFER struct buffer devices = { 0 };
	AUTO_BUFFER struct buffer netdevs = { 0 };
	ARRAY(struct label) labels = { 0 };

	array_for_each_pointer(device, &function->rdma_devices)
		buffer_join(&devices, ",", "%s", device->name);
	array_for_each_pointer(netdev, &function->netdevs)
		buffer_join(&netdevs, ",", "%s", netdev->name);
	*array_push(NULL, &labels) = (struct label){ "function", function->name };
	*array_push(NULL, &labels) = (struct label){ "type", function_kind_name(function) };
	*array_push(NULL, &labels) = (struct label){ "parent", function->parent_name };
	array_for_each_pointer(property, all_properties())
		if (property->exported && !property->of_host && property->type == PROPERTY_TEXT)
			*array_push(NULL, &labels) =
				(struct label){ property->key,
						property_get(property, function).text };
	*array_push(NULL, &labels) = (struct label){ "rdma_devices", devices.data };
	*array_push(NULL, &labels) = (struct label){ "netdevs", netdevs.data };
	array_push(NULL, &labels);
	add(all, FUNCTION_INFO, 1, labels.items);
	free(labels.items);
}

static void add_part(struct exposition *all, const struct function *function,
		     const struct part *part)
{
	add(all, MEMORY_PART, part->bytes,
	    LABELS({ "function", function->name }, { "method", method_name(part->method) },
		   { "part", part->name }));
}

static void add_parts(struct exposition *all, const struct function *function,
		      const struct reading *reading)
{
	bool is_split = false;

	array_for_each(part, &function->memory.parts) {
		if (part->method == reading->method) {
			add_part(all, function, part);
			is_split = true;
		}
	}
	if (!is_split && reading->bytes.known)
		add_part(all, function,
			 &(struct part){ "total", reading->method, reading->bytes.value });
}

static void add_memory(struct exposition *all, const struct function *function)
{
	const struct reading *best = &function->memory.best;
	const struct label *labels =
		LABELS({ "function", function->name }, { "method", method_name(best->method) });

	add_fact(all, MEMORY, best->bytes, labels);
	add_fact(all, MEMORY_LOW, best->low, labels);
	add_fact(all, MEMORY_HIGH, best->high, labels);
	array_for_each(reading, &function->memory.readings)
		add_parts(all, function, reading);
	array_for_each(share, &function->vf_shares)
		add_fact(all, VF_SHARE, share->bytes,
			 LABELS({ "function", function->name }, { "vf", share->pci }));
	add_fact(all, SAVED, function->saving.bytes,
		 LABELS({ "function", function->name },
			{ "method", method_name(function->saving.method) }));
}

static void add_objects(struct exposition *all, const struct function *function,
			const struct rdma_device *device)
{
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++) {
		const struct label *labels =
			LABELS({ "function", function->name }, { "device", device->name },
			       { "kind", rdma_kind_name(kind) });

		add_fact(all, OBJECTS, device->counts[kind], labels);
		add_fact(all, OBJECT_LIMIT, device->limits[kind], labels);
	}
}

static void add_use(struct exposition *all, const struct function *function)
{
	struct label name = { "function", function->name };

	for (enum verdict verdict = VERDICT_IDLE; verdict <= VERDICT_BUSY; verdict++) {
		struct label value = { "verdict", verdict_name(verdict) };

		add(all, VERDICT, function->use.function == verdict,
		    LABELS(name, { "scope", "function" }, value));
		add(all, VERDICT, function->use.rdma == verdict,
		    LABELS(name, { "scope", "rdma" }, value));
	}
	add_fact(all, PROCESSES, function->rdma_processes, LABELS(name));
	array_for_each_pointer(device, &function->rdma_devices)
		add_objects(all, function, device);
	for (enum parked mode = PARKED_FUNCTION; mode <= PARKED_RDMA_ONLY; mode++)
		add(all, PARKED, function->parked == mode && !function->parked_came_back,
		    LABELS(name, { "mode", parked_name(mode) }));
	add_fact(all, PARKED_SINCE, function->parked_since, LABELS(name));
	add(all, CAME_BACK, function->parked_came_back, LABELS(name));
}

static void add_reclaimable(struct exposition *all, const struct totals *totals)
{
	array_for_each_pointer(function, &totals->idle.functions)
		add_fact(all, RECLAIMABLE, function->memory.best.bytes,
			 LABELS({ "function", function->name },
				{ "method", method_name(function->memory.best.method) },
				{ "mode", parked_name(PARKED_FUNCTION) }));
	array_for_each_pointer(function, &totals->unused_rdma.functions)
		add_fact(all, RECLAIMABLE, function_rdma_bytes(function),
			 LABELS({ "function", function->name },
				{ "method", method_name(function_rdma_reading(function).method) },
				{ "mode", parked_name(PARKED_RDMA_ONLY) }));
}

static void add_shared_table(struct exposition *all, const struct io_reach *reach)
{
	AUTO_FREE char *functions = strings_join(&reach->devices, ",");

	add(all, SHARED_TABLE, reach->bytes.value, LABELS({ "functions", functions }));
}

static void add_share(const char *name, uint64_t bytes, void *all)
{
	add(all, ACCOUNT, bytes, LABELS({ "share", name }));
}

static void add_cgroup(struct exposition *all, const struct cgroup_memory *row)
{
	/* Prometheus has its own use for a label called "job". */
	const struct label *labels = LABELS({ "cgroup", row->cgroup }, { "workload", row->job });

	add_fact(all, REGISTERED, row->registered_bytes, labels);
	add_fact(all, PINNED, row->pinned_bytes, labels);
	if (row->lower_bound)
		add(all, REGISTERED_IS_PARTIAL, 1, labels);
}

static void add_host(struct exposition *all, const struct machine *machine)
{
	add(all, BUILD_INFO, 1, LABELS({ "version", RDMACOST_VERSION }));
	add(all, FUNCTIONS, 0, NULL);
	add(all, UNKNOWN_FUNCTIONS, machine->totals.unknown_functions, NULL);
	add(all, UNREAD_SOURCES, 0, NULL);
	array_for_each(gap, &machine->gaps)
		add(all, UNREAD_SOURCES, gap->count, NULL);
	array_for_each_pointer(what, &machine->system.container_lacks)
		add(all, CONTAINER_LACKS, 1, LABELS({ "what", what }));
	add_fact(all, UNEXPLAINED, machine->system.unexplained_bytes, NULL);
	account_for_each(machine, add_share, all);
	array_for_each_pointer(reach, &machine->reaches)
		if (reach->in_totals)
			add_shared_table(all, reach);
	add_reclaimable(all, &machine->totals);
	add_fact(all, CGROUPS, machine->cgroup_count, NULL);
	array_for_each(row, &machine->cgroups)
		add_cgroup(all, row);
	array_for_each(finding, &machine->findings)
		add(all, FINDINGS, 1,
		    LABELS({ "function", finding->function ? finding->function->name : NULL },
			   { "id", finding->id },
			   { "severity", severity_name(finding->severity) }));
}

static void print_family(FILE *out, const char *name, const char *help, struct family *family)
{
	map_release(&family->by_labels);
	if (!family->samples.count)
		return;
	fprintf(out, "# HELP rdmacost_%s %s\n", name, help);
	fprintf(out, "# TYPE rdmacost_%s gauge\n", name);
	array_for_each_pointer(sample, &family->samples) {
		fprintf(out, "rdmacost_%s", name);
		if (*sample->labels)
			fprintf(out, "{%s}", sample->labels);
		fprintf(out, " %" PRIu64 "\n", sample->value);
	}
}

static void print_property(FILE *out, struct arena *arena, const struct machine *machine,
			   const struct property *property)
{
	struct family family = { 0 };
	struct fact fact = property->of_host ? property_get(property, &machine->system).fact :
					       fact_unknown(NULL);

	if (fact.known)
		add_sample(arena, &family, fact.value, NULL);
	array_for_each_pointer(function, &machine->functions) {
		if (property->of_host || !machine_shows(machine, function))
			continue;
		fact = property_get(property, function).fact;
		if (fact.known)
			add_sample(arena, &family, fact.value,
				   LABELS({ "function", function->name }));
	}
	print_family(out,
		     arena_printf(arena, "%s_%s", property->of_host ? "host" : "function",
				  property->key),
		     property->help, &family);
}

void render_report_prometheus(FILE *out, const struct machine *machine)
{
	struct exposition all = { 0 };

	add_host(&all, machine);
	array_for_each_pointer(function, &machine->functions) {
		if (!machine_shows(machine, function))
			continue;
		add(&all, FUNCTIONS, 1, NULL);
		add_info(&all, function);
		add_memory(&all, function);
		add_use(&all, function);
	}
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		print_family(out, metrics[metric].name, metrics[metric].help,
			     &all.families[metric]);
	array_for_each_pointer(property, all_properties())
		if (property->exported && property->type != PROPERTY_TEXT)
			print_property(out, &all.arena, machine, property);
	arena_release(&all.arena);
}
