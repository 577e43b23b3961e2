// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/collect/iommu.h"

#include "base/parse.h"
#include "base/text.h"
#include "machine/iommu/decode.h"
#include "machine/iommu/log.h"

#define UNITS "/sys/class/iommu"
#define DEVICES "/sys/bus/pci/devices"

static void read_intel(struct collector *collector, struct iommu_unit *unit)
{
	AUTO_FREE char *folder = xasprintf(UNITS "/%s/intel-iommu", unit->name);

	unit->registers[INTEL_CAP] = collector_hex(collector, "%s/cap", folder);
	unit->registers[INTEL_ECAP] = collector_hex(collector, "%s/ecap", folder);
	unit->address = collector_hex(collector, "%s/address", folder);
	unit->version = collector_text(collector, "%s/version", folder);
	unit->domains_supported = collector_number(collector, "%s/domains_supported", folder);
	unit->domains_used = collector_number(collector, "%s/domains_used", folder);
}

static void read_amd(struct collector *collector, struct iommu_unit *unit)
{
	const char *features =
		collector_text(collector, UNITS "/%s/amd-iommu/features", unit->name);

	unit->registers[AMD_CAP] = collector_hex(collector, UNITS "/%s/amd-iommu/cap", unit->name);
	if (features && iommu_set_amd_features(unit, features))
		collector_add_gap(collector, "amd-iommu/features", "garbled or not readable");
}

static struct iommu_unit *unit_named(struct collector *collector, const char *name)
{
	struct iommu_state *state = collector->machine->iommu;
	struct iommu_unit *unit;

	array_for_each_pointer(known, &state->units)
		if (streq(known->name, name))
			return known;
	unit = arena_new(collector->arena, struct iommu_unit);
	unit->name = arena_strdup(collector->arena, name);
	unit->vendor = iommu_vendor_of(name);
	if (unit->vendor == IOMMU_INTEL)
		read_intel(collector, unit);
	else if (unit->vendor == IOMMU_AMD)
		read_amd(collector, unit);
	return *array_push(collector->arena, &state->units) = unit;
}

static void read_group(struct collector *collector, struct iommu_device *device)
{
	const char *number = collector_link_name(collector, DEVICES "/%s/iommu_group", device->pci);
	const char *unit = collector_link_name(collector, DEVICES "/%s/iommu", device->pci);
	AUTO_LISTING struct listing members = { 0 };

	device->unit = unit ? unit_named(collector, unit) : NULL;
	device->group.known = !parse_u64(number, &device->group.value);
	device->peers_known =
		number && collector_listing(collector, &members, DEVICES "/%s/iommu_group/devices",
					    device->pci);
	array_for_each_pointer(member, &members)
		if (!streq(member, device->pci))
			*array_push(collector->arena, &device->peers) =
				arena_strdup(collector->arena, member);
}

static const char *read_domain(struct collector *collector, const char *address)
{
	AUTO_LISTING struct listing entries = { 0 };

	if (!collector_listing(collector, &entries, DEVICES "/%s", address))
		return NULL;
	if (!listing_has(&entries, "iommu_group"))
		return collector->machine->system.complete ? "none" : NULL;
	return collector_text(collector, DEVICES "/%s/iommu_group/type", address);
}

static struct iommu_device *add_device(struct collector *collector, const char *address,
				       const struct function *function)
{
	struct iommu_device *device = arena_new(collector->arena, struct iommu_device);

	device->pci = arena_strdup(collector->arena, address);
	device->function = function;
	device->domain = function ? function->iommu_domain : read_domain(collector, address);
	if (!streq(device->domain, "none"))
		read_group(collector, device);
	return *array_push(collector->arena, &collector->machine->iommu->devices) = device;
}

void collect_iommu(struct collector *collector)
{
	struct machine *machine = collector->machine;
	AUTO_LISTING struct listing units = { 0 };

	machine->iommu = arena_new(collector->arena, struct iommu_state);
	machine->iommu->has_devices = true;
	collector_listing(collector, &units, UNITS);
	array_for_each_pointer(name, &units)
		unit_named(collector, name);
	array_for_each_pointer(function, &machine->functions)
		if (function->pci)
			add_device(collector, function->pci, function);
	collect_gpu_paths(collector, 0);
}

/*
 * The log does not say which unit serves a device, nor which domain its group has. A group keeps
 * the default while a NIC's driver is bound, but AMD's driver overrides that for devices with
 * PASIDs.
 */
static void apply_log(struct machine *machine, struct iommu_device *device)
{
	const struct iommu_state *state = machine->iommu;
	struct function *function = map_get(&machine->functions_by_name, device->pci);

	if (!device->group.known) {
		if (function && streq(state->default_domain, "none"))
			device->domain = function->iommu_domain = state->default_domain;
		return;
	}
	if (state->units.count == 1)
		device->unit = state->units.items[0];
	if (!device->domain && function && function->nic && state->units.count &&
	    !streq(state->default_domain, "none") &&
	    (state->units.items[0]->vendor != IOMMU_AMD ||
	     streq(state->default_domain, "identity")))
		device->domain = function->iommu_domain = state->default_domain;
}

void collect_logged_iommu(struct collector *collector, struct buffer *log)
{
	struct iommu_state *state = collector->machine->iommu, logged = { 0 };
	struct error error;

	if (state->units.count || iommu_parse_log(log, collector->arena, &logged, &error) ||
	    (!logged.units.count && !streq(logged.default_domain, "none")))
		return;
	state->units = logged.units;
	state->default_domain = logged.default_domain;
	array_for_each_pointer(device, &state->devices)
		apply_log(collector->machine, device);
}

struct iommu_device *collect_iommu_device(struct host *host, struct machine *machine,
					  const char *address)
{
	struct collector collector = { host, machine, &machine->arena, .stakes = STAKES_NONE };
	struct iommu_device *added;

	array_for_each_pointer(device, &machine->iommu->devices)
		if (streq(device->pci, address))
			return device;
	added = add_device(&collector, address, NULL);
	collect_gpu_paths(&collector, machine->iommu->devices.count - 1);
	return added;
}
