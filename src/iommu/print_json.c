// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>

#include "iommu/print.h"
#include "machine/iommu/decode.h"

static void put_number(struct json_object *object, const char *key, struct fact fact)
{
	json_put_u64_or_null(object, key, fact.known, fact.value);
}

static void put_hex(struct json_object *object, const char *key, struct fact fact)
{
	AUTO_FREE char *text = fact.known ? xasprintf("0x%" PRIx64, fact.value) : NULL;

	json_put_text(object, key, text);
}

static void put_registers(struct json_object *object, const struct iommu_unit *unit)
{
	struct json_object *registers = json_put_object(object, "registers");
	struct json_object *fields = json_put_object(object, "fields");
	struct json_object *unknown = json_put_object(object, "unknown_bits");

	for (enum iommu_register which = 0; which < IOMMU_REGISTERS; which++) {
		const struct register_layout *layout = &iommu_layouts[which];
		struct fact word = unit->registers[which];
		struct json_object *numbers;

		if (layout->vendor != unit->vendor)
			continue;
		put_hex(registers, layout->name, word);
		for (const struct register_field *field = layout->fields; field->name; field++)
			json_put_u64_or_null(fields, field->name, word.known,
					     field_value(field, word.value));
		numbers = word.known ? json_put_array(unknown, layout->name) :
				       json_put(unknown, layout->name, NULL);
		for (uint64_t bits = iommu_unknown_bits(unit, which); bits; bits &= bits - 1)
			json_append(numbers,
				    must_exist(json_object_new_int(__builtin_ctzll(bits))));
	}
}

static void put_unit(struct json_object *object, const struct iommu_unit *unit)
{
	struct iommu_traits traits = iommu_traits(unit);
	struct strings flags = iommu_flags(unit);

	json_put_text(object, "name", unit->name);
	json_put_text(object, "vendor", iommu_vendor_name(unit->vendor));
	put_hex(object, "address", unit->address);
	json_put_text(object, "version", unit->version);
	json_put_truth(object, "caching_mode", traits.caching_mode);
	json_put_truth(object, "coherent_walks", traits.coherent_walks);
	json_put_truth(object, "pages_2m", traits.pages_2m);
	json_put_truth(object, "pages_1g", traits.pages_1g);
	put_number(object, "domains_supported", traits.domains_supported);
	put_number(object, "domains_used", unit->domains_used);
	put_number(object, "input_address_bits", unit->input_bits);
	put_number(object, "output_address_bits", unit->output_bits);
	put_registers(object, unit);
	json_put_texts(object, "flags", &flags);
	free(flags.items);
}

static void put_device(struct json_object *object, const struct iommu_device *device)
{
	static const char *const routes[] = {
		[ROUTE_DIRECT] = "direct",
		[ROUTE_REDIRECTED] = "redirected",
		[ROUTE_ROOT_COMPLEX] = "root-complex",
	};
	struct json_object *paths;

	json_put_text(object, "pci", device->pci);
	json_put_text(object, "domain", device->domain);
	json_put_truth(object, "translated", domain_translates(device->domain));
	json_put_text(object, "flush", domain_flush(device->domain));
	json_put_text(object, "unit", device->unit ? device->unit->name : NULL);
	put_number(object, "group", device->group);
	if (device->peers_known)
		json_put_texts(object, "group_peers", &device->peers);
	else
		json_put(object, "group_peers", NULL);
	paths = json_put_array(object, "gpus");
	array_for_each(path, &device->gpu_paths) {
		struct json_object *item = json_append_object(paths);

		json_put_text(item, "pci", path->gpu);
		json_put_text(item, "route", routes[path->route]);
		json_put_texts(item, "redirecting_ports", &path->redirecting);
		json_put_text(item, "reason", path->reason);
	}
}

static void put_fault(struct json_object *object, const struct iommu_fault *fault)
{
	json_put_text(object, "device", fault->device);
	json_put_text(object, "access", fault->access);
	json_put_text(object, "reason", fault->reason);
	json_put_text(object, "text", fault->text);
	json_put_u64(object, "count", fault->count);
	put_hex(object, "lowest_address", fault->lowest);
	put_hex(object, "highest_address", fault->highest);
}

struct json_object *iommu_json(const struct iommu_state *state)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	struct strings differences = iommu_differences(state, &arena);
	struct json_object *document = json_document("iommu"), *list;

	list = json_put_array(document, "functions");
	array_for_each_pointer(device, &state->devices)
		put_device(json_append_object(list), device);
	json_put_text(document, "default_domain", state->default_domain);
	list = json_put_array(document, "units");
	array_for_each_pointer(unit, &state->units)
		put_unit(json_append_object(list), unit);
	json_put_texts(document, "differences", &differences);
	list = state->has_log ? json_put_array(document, "faults") :
				json_put(document, "faults", NULL);
	array_for_each_pointer(fault, &state->faults)
		put_fault(json_append_object(list), fault);
	return document;
}
