// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/model/property.h"

#include <inttypes.h>
#include <stddef.h>

#include "base/alloc.h"
#include "base/units.h"
#include "machine/model/machine.h"

#define IN_FUNCTION(name) .member = offsetof(struct function, name)
#define IN_SYSTEM(name) .member = offsetof(struct system, name), .of_host = true

const struct property common_properties[] = {
	{ "model", PROPERTY_TEXT, "name from pci.ids", NULL, "MODEL", .exported = true,
	  IN_FUNCTION(model) },
	{ "driver", PROPERTY_TEXT, .compared = true, .exported = true, IN_FUNCTION(driver) },
	{ "driver_version", PROPERTY_TEXT, .compared = true, IN_FUNCTION(module_version) },
	{ "in_tree", PROPERTY_TRUTH, "did the driver come with the kernel?", NULL, "IN-TREE",
	  .compared = true, IN_FUNCTION(in_tree) },
	{ "firmware", PROPERTY_TEXT, "firmware version", NULL, "FIRMWARE", .compared = true,
	  .exported = true, IN_FUNCTION(firmware) },
	{ "numa_node", PROPERTY_NUMBER, "NUMA node", "NUMA node %s", "NUMA",
	  IN_FUNCTION(numa_node) },
	{ "msix_vectors", PROPERTY_NUMBER, "MSI-X vectors in use", "%s MSI-X vectors", "MSIX",
	  .compared = true, IN_FUNCTION(msix_vectors) },
	{ "iommu_domain", PROPERTY_TEXT, "IOMMU domain type", "IOMMU domain %s", "IOMMU",
	  .compared = true, IN_FUNCTION(iommu_domain) },
	{ "vfs", PROPERTY_NUMBER, "number of VFs", "%s VFs", "VFS", .compared = true,
	  IN_FUNCTION(vf_count) },
	{ "kept", PROPERTY_TRUTH, "does the site's policy keep its RDMA?", NULL, "KEPT",
	  .exported = true, IN_FUNCTION(kept) },
	{ "kernel", PROPERTY_TEXT, .compared = true, IN_SYSTEM(kernel) },
	{ "arch", PROPERTY_TEXT, .compared = true, IN_SYSTEM(arch) },
	{ "page_size", PROPERTY_BYTES, .compared = true, IN_SYSTEM(page_size) },
	{ "lockdown", PROPERTY_TEXT, .compared = true, IN_SYSTEM(lockdown) },
	{ "root", PROPERTY_TRUTH, .compared = true, IN_SYSTEM(root) },
	{ 0 },
};

const struct property granted_qps_property = {
	"granted_qps",	  PROPERTY_NUMBER, "QPs that the driver's tables have room for",
	"%s QPs granted", "QPS",	   .compared = true
};

const struct property msix_entries_property = { "msix_entries", PROPERTY_NUMBER,
						"entries in its MSI-X table, by a saved lspci",
						"room for %s MSI-X vectors" };

static struct property_values *values_of(const struct property *property, const void *owner)
{
	return property->of_host ? &((struct system *)owner)->properties :
				   &((struct function *)owner)->properties;
}

static struct property_value get_member(const struct property *property, const void *member)
{
	struct property_value value = { property };

	if (property->type == PROPERTY_TEXT) {
		value.text = *(const char *const *)member;
		value.fact.known = value.text;
	} else if (property->type == PROPERTY_TRUTH) {
		value.fact = fact_of_truth(*(const enum truth *)member);
	} else {
		value.fact = *(const struct fact *)member;
	}
	return value;
}

struct property_value property_get(const struct property *property, const void *owner)
{
	if (property->member)
		return get_member(property, (const char *)owner + property->member);
	array_for_each(value, values_of(property, owner))
		if (value->property == property)
			return *value;
	return (struct property_value){ property };
}

void property_set(struct arena *arena, const struct property *property, void *owner,
		  struct fact fact)
{
	*array_push(arena, values_of(property, owner)) = (struct property_value){ property, fact };
}

char *property_describe(const struct property_value *value)
{
	if (!value->fact.known)
		return xstrdup("unknown");
	switch (value->property->type) {
	case PROPERTY_NUMBER:
		return xasprintf("%" PRIu64, value->fact.value);
	case PROPERTY_BYTES:
		return xstrdup(format_bytes(value->fact.value).text);
	case PROPERTY_TRUTH:
		return xstrdup(truth_name(truth_of(value->fact.value)));
	default:
		return xstrdup(value->text);
	}
}
