// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* -v: all that is known, as one block to paste into a bug report. */
#include <inttypes.h>

#include "base/buffer.h"
#include "base/units.h"
#include "base/words.h"
#include "common/table.h"
#include "config.h"
#include "machine/drivers/drivers.h"
#include "report/print.h"

static PRINTF_LIKE(3) void field(FILE *out, const char *label, const char *format, ...)
{
	AUTO_FREE char *lead = xasprintf("  %-10s ", label);
	AUTO_FREE char *text = FORMAT_ARGUMENTS(format);

	print_wrapped(out, lead, "%s", text);
}

static const char *or_unknown(const char *text)
{
	return text ?: "unknown";
}

static struct figure formatted(const char *format, struct fact fact)
{
	struct figure figure = { "unknown" };

	if (fact.known)
		snprintf(figure.text, sizeof(figure.text), format, fact.value);
	return figure;
}

static struct figure number(struct fact fact)
{
	return formatted("%" PRIu64, fact);
}

static struct figure bytes(struct fact fact)
{
	return fact.known ? format_bytes(fact.value) : number(fact);
}

/* What is unknown is left out, except the members of an owner that `always` has them. */
static void add_phrases(struct buffer *text, bool of_host, const void *owner, bool always)
{
	array_for_each_pointer(property, all_properties()) {
		AUTO_FREE char *words = NULL;
		struct property_value value;

		if (property->of_host != of_host || !property->phrase)
			continue;
		value = property_get(property, owner);
		words = property_describe(&value);
		if (value.fact.known || (property->member && always))
			buffer_join(text, ", ", property->phrase, words);
	}
}

static void render_system(FILE *out, const struct machine *machine)
{
	const struct system *system = &machine->system;
	AUTO_BUFFER struct buffer facts = { 0 };

	fputc('\n', out);
	print_wrapped(out, "", "%s", system->hostname ?: "An unnamed host");
	field(out, "rdmacost", "%s, %s, root: %s, confined: %s", RDMACOST_VERSION,
	      system->live ? "live" : "from a capture", truth_name(system->root),
	      truth_name(system->container));
	field(out, "kernel", "%s on %s, %s pages, lockdown %s", or_unknown(system->kernel),
	      or_unknown(system->arch), bytes(system->page_size).text,
	      or_unknown(system->lockdown));
	field(out, "memory", "%s in all, %s available, %s unexplained",
	      bytes(system->total_bytes).text, bytes(system->available_bytes).text,
	      bytes(system->unexplained_bytes).text);
	add_phrases(&facts, true, system, true);
	if (facts.size)
		field(out, "drivers", "%s", facts.data);
	if (system->rdma_exclusive)
		field(out, "rdma", "each device shows in one network namespace only");
	array_for_each(client, &machine->storage_clients)
		field(out, "storage", "%s runs over RDMA", client->text);
	array_for_each(gap, &machine->gaps) {
		if (gap->count > 1)
			field(out, "not read", "%s and %" PRIu64 " like it: %s", gap->source,
			      gap->count - 1, gap->reason);
		else
			field(out, "not read", "%s: %s", gap->source, gap->reason);
	}
}

static void render_rdma_device(FILE *out, const struct rdma_device *device)
{
	AUTO_BUFFER struct buffer counts = { 0 };

	field(out, "rdma", "%s%s%s, protocol %s, firmware %s, GUID %s", device->name,
	      device->software_driver ? " by " : "", device->software_driver ?: "",
	      or_unknown(device->protocol), or_unknown(device->firmware),
	      or_unknown(device->node_guid));
	array_for_each(port, &device->ports) {
		field(out, "", "port %u: %s, %s, %s%s%s", port->number, or_unknown(port->state),
		      or_unknown(port->phys_state), or_unknown(port->link_layer),
		      port->netdev ? ", netdev " : "", port->netdev ?: "");
		if (port->has_ipv4_gid != TRUTH_UNKNOWN)
			field(out, "", "RoCE v2 IPv4 GID index: %s",
			      port->ipv4_gid_index.known ? number(port->ipv4_gid_index).text :
							   "none");
	}
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++)
		if (device->counts[kind].known)
			buffer_join(&counts, ", ", "%s %" PRIu64, rdma_kind_name(kind),
				    device->counts[kind].value);
	field(out, "", "objects: %s", or_unknown(counts.data));
}

static void render_reading(FILE *out, const struct memory *memory, const struct reading *reading)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct arena arena = { 0 };

	if (reading->bytes.known || reading->method == METHOD_ESTIMATE)
		buffer_puts(&text, describe_memory(&arena, reading));
	else
		buffer_printf(&text, "%s: %s", method_name(reading->method),
			      reading->bytes.note ?: "no figure for the whole function");
	if (reading->bytes.known)
		buffer_printf(&text, ", %" PRIu64 " bytes", reading->bytes.value);
	array_for_each(part, &memory->parts)
		if (part->method == reading->method)
			buffer_printf(&text, "; %s %s", part->name, format_bytes(part->bytes).text);
	if (reading->rdma_bytes.known)
		buffer_printf(&text, "; RDMA share %s", bytes(reading->rdma_bytes).text);
	if (reading->noise_bytes.known)
		buffer_printf(&text, "; noise %s", bytes(reading->noise_bytes).text);
	if (reading->source)
		buffer_printf(&text, "; source: %s", reading->source);
	if (memory_reading_lapsed(memory, reading))
		buffer_printf(&text, "; lapsed, as %s since",
			      reading->queues_changed ? "its rings may have changed" :
			      memory_figure_moved(memory, reading) ?
							"the driver's figure has moved" :
							"it has come to hold more");
	field(out, "memory", "%s", text.data);
	arena_release(&arena);
}

static void render_reach(FILE *out, const struct memory *memory)
{
	const struct io_reach *reach = memory->reach;
	AUTO_FREE char *devices = NULL;

	if (!reach || !reach->bytes.known) {
		field(out, "I/O table", "not read: %s",
		      reach ? reach->bytes.note : memory->no_table);
		return;
	}
	devices = io_reach_is_shared(reach) ? strings_join(&reach->devices, ", ") : NULL;
	field(out, "I/O table", "maps %s of the kernel's and %s of processes%s%s%s",
	      bytes(reach->bytes).text, bytes(reach->pinned_bytes).text,
	      reach->cut_short ? ", as far as it was read by the deadline" : "",
	      devices ? "; shared by " : "", devices ?: "");
}

static void render_identity(FILE *out, const struct function *function)
{
	AUTO_BUFFER struct buffer facts = { 0 };

	if (function->pci)
		buffer_printf(&facts, "%s:%s", formatted("%04" PRIx64, function->vendor_id).text,
			      formatted("%04" PRIx64, function->device_id).text);
	add_phrases(&facts, false, function, function->pci);
	if (facts.size)
		field(out, function->pci ? "pci" : "facts", "%s", facts.data);
	if (function->parent_name)
		field(out, "parent", "%s", function->parent_name);
	field(out, "driver", "%s%s%s, in-tree: %s", function->driver ?: "none known",
	      function->module_version ? " " : "", function->module_version ?: "",
	      truth_name(function->in_tree));
	if (function->parked)
		field(out, "parked", "%s%s", parked_name(function->parked),
		      function->parked_persistently ? ", across boots" : "");
	array_for_each(aux, &function->aux_devices)
		field(out, "auxiliary", "%s, driver %s", aux->name, aux->driver ?: "none");
}

static void render_function(FILE *out, const struct function *function)
{
	fputc('\n', out);
	print_wrapped(out, "", "%s%s%s", function->name, function->model ? ": " : "",
		      function->model ?: "");
	render_identity(out, function);
	array_for_each_pointer(device, &function->rdma_devices)
		render_rdma_device(out, device);
	array_for_each_pointer(netdev, &function->netdevs)
		field(out, "netdev", "%s, up: %s, carrier: %s, carrier changes: %s, MTU %s%s%s",
		      netdev->name, truth_name(netdev->up), truth_name(netdev->carrier),
		      number(netdev->carrier_changes).text, number(netdev->mtu).text,
		      netdev->ring_bytes.known ? ", page pools " : "",
		      netdev->ring_bytes.known ? bytes(netdev->ring_bytes).text : "");
	array_for_each(reading, &function->memory.readings)
		render_reading(out, &function->memory, reading);
	if (!function->memory.readings.count)
		field(out, "memory", "unknown: %s", function->memory.best.bytes.note);
	if (function->pci)
		render_reach(out, &function->memory);
	field(out, "use", "RDMA %s, function %s", verdict_name(function->use.rdma),
	      verdict_name(function->use.function));
	array_for_each(evidence, &function->use.evidence)
		field(out, "", "[%s] %s", evidence_name(evidence->id), evidence->text);
}

void render_details(FILE *out, const struct machine *machine)
{
	render_system(out, machine);
	array_for_each_pointer(function, &machine->functions)
		if (machine_shows(machine, function))
			render_function(out, function);
}
