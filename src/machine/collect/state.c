// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What reclaim and measure have left on the machine, checked against what is bound now. */
#include <errno.h>

#include "base/text.h"
#include "machine/collect/collector.h"
#include "machine/model/stored.h"

#define PCI_DEVICE "/sys/bus/pci/devices/%s"

static bool read_stored(struct collector *collector, const char *path, struct buffer *text)
{
	int err = collector_read_bytes(collector, text, "%s", path);

	if (err && err != -ENOENT && err != -ENODATA)
		collector_add_gap(collector, path, collector_failure(collector, err));
	return !err;
}

static struct parkings read_state_file(struct collector *collector, enum state_file which)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct parkings parkings = { 0 };
	struct error error;

	if (read_stored(collector, state_path(which), &text) &&
	    parkings_parse(collector->arena, which, &text, &parkings, &error))
		collector_add_gap(collector, state_path(which),
				  arena_strdup(collector->arena, error.text));
	return parkings;
}

enum binding {
	UNBOUND,
	UNBINDING,
	BOUND,
};

/* The link to the driver goes before its remove() starts, and the name in uevent after it ends. */
static enum binding read_binding_at(struct collector *collector, const struct parking *entry,
				    const char *device)
{
	AUTO_FREE char *uevent = NULL;
	int err;

	if (collector_link_name(collector, "%s/driver", device))
		return BOUND;
	if (entry->phase == PHASE_PARKED)
		return UNBOUND;
	err = collector_read(collector, &uevent, "%s/uevent", device);
	if (err == -ENOENT || err == -ENODATA)
		return UNBOUND;
	/* On some kernels that read waits for the lock that the unbind holds. */
	return err || strstr(uevent, "DRIVER=") ? UNBINDING : UNBOUND;
}

static enum binding read_binding(struct collector *collector, const struct parking *entry)
{
	AUTO_FREE char *function = xasprintf(PCI_DEVICE, entry->pci);
	AUTO_LISTING struct listing children = { 0 };
	enum binding binding = UNBOUND;

	if (entry->action == PARKED_FUNCTION)
		return read_binding_at(collector, entry, function);
	collector_list(collector, &children, "%s", function);
	array_for_each_pointer(child, &children) {
		AUTO_FREE char *aux = xasprintf("%s/%s", function, child);

		if (binding == UNBOUND && aux_has_stem(child, &entry->aux_stems))
			binding = read_binding_at(collector, entry, aux);
	}
	return binding;
}

static bool is_present(struct collector *collector, const struct parking *entry)
{
	struct fact vendor = collector_hex(collector, PCI_DEVICE "/vendor", entry->pci);
	struct fact device = collector_hex(collector, PCI_DEVICE "/device", entry->pci);

	return vendor.known && vendor.value == entry->vendor_id && device.value == entry->device_id;
}

/* The entries of STATE_PARKED, by what can identify them. parking_same() has the last word. */
struct persisted {
	struct arena arena;
	size_t count;
	struct map by_id[PARKED_RDMA_ONLY + 1]; /* for each action, of struct parkings */
	struct parkings rules;			/* for whole drivers */
};

static void persisted_release(struct persisted *persisted)
{
	for (size_t i = 0; i < ARRAY_SIZE(persisted->by_id); i++)
		map_release(&persisted->by_id[i]);
	arena_release(&persisted->arena);
}

static void index_entry(struct persisted *persisted, struct parking *entry, const char *id)
{
	struct map *by_id = &persisted->by_id[entry->action];
	struct parkings *alike = map_get(by_id, id);

	if (!id)
		return;
	if (!alike) {
		alike = arena_new(&persisted->arena, struct parkings);
		map_put(by_id, id, alike);
	}
	*array_push(&persisted->arena, alike) = entry;
}

static void read_persisted(struct collector *collector, struct persisted *persisted)
{
	struct parkings entries = read_state_file(collector, STATE_PARKED);

	persisted->count = entries.count;
	array_for_each_pointer(entry, &entries) {
		if (!entry->pci)
			*array_push(&persisted->arena, &persisted->rules) = entry;
		index_entry(persisted, entry, entry->pci);
		index_entry(persisted, entry, entry->mac);
		index_entry(persisted, entry, entry->guid);
	}
}

static bool is_persisted(const struct persisted *persisted, const struct parking *like,
			 enum parked action)
{
	const char *const ids[] = { like->pci, like->mac, like->guid };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		const struct parkings *alike = map_get(&persisted->by_id[action], ids[i]);

		if (alike && parkings_find(alike, like))
			return true;
	}
	return false;
}

static void mark_parked(struct collector *collector, const struct parking *entry,
			const struct persisted *persisted)
{
	struct function *function = collect_pci_function(collector, entry->pci);
	enum binding binding = read_binding(collector, entry);

	if (entry->phase == PHASE_STUCK)
		collector_add_gap(collector, entry->pci,
				  "its driver did not answer in time; see rdmacost-reclaim(1)");
	if (binding == UNBINDING) {
		function->unbinding = entry->action;
		function->driver = entry->driver;
		return;
	}
	if (binding == BOUND) {
		function->parked_came_back = entry->phase == PHASE_PARKED;
		return;
	}
	function->parked = entry->action;
	function->parked_since = entry->since;
	function->parked_driver = entry->driver;
	array_for_each_pointer(name, &entry->rdma_names)
		*array_push(collector->arena, &function->parked_names) = name;
	array_for_each(netdev, &entry->netdevs)
		*array_push(collector->arena, &function->parked_names) = netdev->name;
	if (entry->saved.known)
		function->saving = (struct reading){ entry->saved_by, entry->saved };
	if (entry->saved_by != METHOD_MEASURED)
		function->saving.low = entry->saved;
	/* An entry has a link wait only if the boot unit parked it, perhaps by a driver's rule. */
	function->parked_persistently = is_persisted(persisted, entry, entry->action) ||
					(entry->link_wait_ms && persisted->count);
}

void collect_parked(struct collector *collector)
{
	/* A run that changes the machine reads the journal itself. */
	WITH_STAKES(collector, STAKES_NONE);
	struct parkings journal = read_state_file(collector, STATE_JOURNAL);
	CLEANUP(persisted_release) struct persisted persisted = { 0 };

	if (!journal.count)
		return;
	read_persisted(collector, &persisted);
	array_for_each_pointer(entry, &journal)
		if (entry->phase != PHASE_RAISED && entry->phase != PHASE_RELEASED &&
		    is_present(collector, entry))
			mark_parked(collector, entry, &persisted);
}

static void mark_came_back(struct function *function, const struct persisted *persisted)
{
	CLEANUP(arena_release) struct arena scratch = { 0 };
	const struct parking *like;
	bool whole, rdma_only;

	if (!persisted->count || function->parked || !function->driver || !function->pci)
		return;
	like = parking_describe(&scratch, function, PARKED_FUNCTION);
	whole = is_persisted(persisted, like, PARKED_FUNCTION);
	rdma_only = is_persisted(persisted, like, PARKED_RDMA_ONLY);
	function->parked_persistently |= whole || rdma_only;
	function->parked_came_back |= whole || (rdma_only && function_rdma_aux(function));
	/* A rule for a whole driver is meant to pass over the functions that are in use. */
	array_for_each_pointer(rule, &persisted->rules)
		function->parked_persistently |= parking_covers(rule, function);
}

static bool has_queues(struct collector *collector, const struct function *function,
		       const char *then)
{
	const char *now = collect_function_queues(collector->host, collector->arena, function);

	return streq(now, then) && !strstr(now, "unknown");
}

/* Whether a method that takes in the Ethernet side too has found more. */
static bool holds_more_than(const struct function *function, struct fact bytes)
{
	array_for_each(reading, &function->memory.readings)
		if (!reading->rdma_bytes.known && reading->bytes.value > bytes.value)
			return true;
	return false;
}

static void add_measurement(struct collector *collector, struct function *function,
			    const struct measurement *stored)
{
	struct fact live = memory_live_bytes(&function->memory);
	struct reading reading = {
		.method = METHOD_MEASURED,
		.bytes = stored->bytes,
		.rdma_bytes = stored->rdma_bytes,
		.noise_bytes = stored->noise_bytes,
		.live_bytes = stored->live_bytes,
		.source = "free memory across an unbind",
	};

	if (stored->bytes.known && stored->queues &&
	    !has_queues(collector, function, stored->queues))
		reading.queues_changed = true;
	/* The RDMA part alone stands for the function only if no figure covers more than it. */
	if (!stored->bytes.known && ((live.known && !function_rdma_bytes(function).known) ||
				     holds_more_than(function, stored->rdma_bytes))) {
		reading.bytes = fact_unknown("only the RDMA part was measured");
	} else if (!stored->bytes.known) {
		reading.bytes = reading.low = stored->rdma_bytes;
		reading.source = "free memory across an unbind of the RDMA part";
	}
	*array_push(collector->arena, &function->memory.readings) = reading;
}

void collect_state(struct collector *collector)
{
	CLEANUP(persisted_release) struct persisted persisted = { 0 };
	struct machine *machine = collector->machine;
	AUTO_BUFFER struct buffer text = { 0 };
	struct measurements measurements = { 0 };
	struct error error;

	read_persisted(collector, &persisted);
	array_for_each_pointer(function, &machine->functions)
		mark_came_back(function, &persisted);
	if (read_stored(collector, MEASUREMENTS_PATH, &text) &&
	    measurements_parse(collector->arena, &text, &measurements, &error))
		collector_add_gap(collector, MEASUREMENTS_PATH,
				  arena_strdup(collector->arena, error.text));
	array_for_each(stored, &measurements) {
		struct function *function = machine_find(machine, stored->pci);

		if (function && !function->parked &&
		    (!stored->rdma_bytes.known || function_has_hardware_rdma(function)) &&
		    streq(stored->conditions,
			  measurement_conditions(collector->arena, &machine->system, function)))
			add_measurement(collector, function, stored);
	}
}
