// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What each function is: its ids, driver, interrupts and children. */
#include <errno.h>
#include <inttypes.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"
#include "machine/collect/functions.h"
#include "machine/drivers/drivers.h"

struct module {
	const char *name, *version;
	enum truth in_tree;
};

/* Thousands of functions share a few modules and models. */
struct lookups {
	struct map modules, models;
};

static const struct module *read_module(struct collector *collector, struct lookups *lookups,
					const char *name)
{
	struct module *module = map_get(&lookups->modules, name);
	AUTO_FREE char *taint = NULL;

	if (module)
		return module;
	WITH_STAKES(collector, STAKES_NONE);
	module = arena_new(collector->arena, struct module);
	module->name = arena_strdup(collector->arena, name);
	module->version = collector_text(collector, "/sys/module/%s/version", name);
	if (!collector_read(collector, &taint, "/sys/module/%s/taint", name))
		module->in_tree = truth_of(!strchr(taint, 'O'));
	map_put(&lookups->modules, module->name, module);
	return module;
}

static void read_driver(struct collector *collector, struct lookups *lookups,
			struct function *function)
{
	const struct module *module;

	/* The link goes at the start of an unbind. While that lasts, the journal has named it. */
	function->driver =
		collector_link_name(collector, "%s/driver", function->path) ?: function->driver;
	if (!function->driver)
		return;
	function->nic = nic_driver_named(function->driver);
	function->module = collector_link_name(collector, "%s/driver/module", function->path);
	module = read_module(collector, lookups, function->module ?: function->driver);
	function->module_version = module->version;
	function->in_tree = function->driver_in_tree = module->in_tree;
	if (!function->nic)
		return;
	module = read_module(collector, lookups, function->nic->rdma_module);
	function->rdma_in_tree = module->in_tree;
	if (module->in_tree == TRUTH_NO) {
		function->in_tree = TRUTH_NO;
		function->module_version = module->version ?: function->module_version;
	}
}

static void read_model(struct collector *collector, struct lookups *lookups,
		       struct function *function)
{
	AUTO_FREE char *records = NULL;
	struct record record;
	char ids[40];

	if (collector->use_only || !function->vendor_id.known || !function->device_id.known)
		return;
	snprintf(ids, sizeof(ids), "%04" PRIx64 ":%04" PRIx64, function->vendor_id.value,
		 function->device_id.value);
	function->model = map_get(&lookups->models, ids);
	if (function->model)
		return;
	WITH_STAKES(collector, STAKES_NONE);
	records = collector_records(collector, NULL, "pci-name/%s", ids);
	if (record_next(&(char *){ records }, &record))
		function->model = field_text(collector, &record, "device");
	if (!function->model)
		function->model = arena_printf(collector->arena, "Device %s", ids);
	map_put(&lookups->models, arena_strdup(collector->arena, ids), (void *)function->model);
}

static struct fact read_numa_node(struct collector *collector, const struct function *function)
{
	const char *text = collector_text(collector, "%s/numa_node", function->path);
	uint64_t node;

	if (!parse_u64(text, &node))
		return fact_known(node, "sysfs");
	return fact_unknown(streq(text, "-1") ? "the firmware names none" : NULL);
}

/* lspci shows whether MSI-X is on, and how many vectors there is room for, but not those in use. */
static struct fact read_saved_msix(struct collector *collector, struct function *function,
				   const struct listing *entries)
{
	struct fact enabled = { 0 };

	if (listing_has(entries, "msix_entries")) {
		enabled = collector_number(collector, "%s/msix_enabled", function->path);
		property_set(collector->arena, &msix_entries_property, function,
			     collector_number(collector, "%s/msix_entries", function->path));
	}
	return enabled.known && !enabled.value ? fact_known(0, "lspci") :
						 fact_unknown("not in the capture");
}

/* On old kernels a vector is a folder. */
static const char *read_vector_mode(struct collector *collector, const struct function *function,
				    const char *vector)
{
	AUTO_FREE char *path = xasprintf("%s/msi_irqs/%s", function->path, vector);
	AUTO_FREE char *mode = NULL;

	return collector_text(collector, "%s%s", path,
			      collector_read(collector, &mode, "%s", path) == -EISDIR ? "/mode" :
											"");
}

static struct fact count_msix(struct collector *collector, struct function *function,
			      const struct listing *entries)
{
	AUTO_LISTING struct listing vectors = { 0 };
	const char *mode;

	if (!listing_has(entries, "msi_irqs"))
		return collector->machine->system.complete ?
			       fact_known(0, "sysfs") :
			       read_saved_msix(collector, function, entries);
	if (!collector_listing(collector, &vectors, "%s/msi_irqs", function->path) ||
	    !vectors.count)
		return fact_unknown(NULL);
	mode = read_vector_mode(collector, function, vectors.items[0]);
	if (!streq_any(mode, "msi", "msix"))
		return fact_unknown(NULL);
	return fact_known(streq(mode, "msix") ? vectors.count : 0, "sysfs");
}

static struct fact count_vfs(struct collector *collector, const struct function *function,
			     const struct listing *entries)
{
	uint64_t count = 0;

	array_for_each_pointer(name, entries)
		count += starts_with(name, "virtfn");
	/* On a running machine, sriov_numvfs takes the lock that a stuck unbind holds. */
	if (count || collector->machine->system.complete)
		return fact_known(count, "sysfs");
	return collector_number(collector, "%s/sriov_numvfs", function->path);
}

static const char *read_iommu_domain(struct collector *collector, const struct function *function,
				     const struct listing *entries)
{
	const char *type;

	if (!listing_has(entries, "iommu_group"))
		return collector->machine->system.complete ? "none" : NULL;
	type = collector_text(collector, "%s/iommu_group/type", function->path);
	return streq_any(type, "DMA", "DMA-FQ", "identity", "unmanaged", "blocked") ? type : NULL;
}

static void read_pci(struct collector *collector, struct function *function,
		     const struct listing *entries)
{
	function->vendor_id = collector_hex(collector, "%s/vendor", function->path);
	function->device_id = collector_hex(collector, "%s/device", function->path);
	function->vf_count = count_vfs(collector, function, entries);
	if (listing_has(entries, "physfn")) {
		function->kind = FUNCTION_VIRTUAL;
		function->parent_name = collector_link_name(collector, "%s/physfn", function->path);
	}
	WITH_STAKES(collector, STAKES_NONE);
	function->class_code = collector_hex(collector, "%s/class", function->path);
	function->numa_node = read_numa_node(collector, function);
	function->msix_vectors = count_msix(collector, function, entries);
	function->iommu_domain = read_iommu_domain(collector, function, entries);
}

/* An unlisted driver may call its RDMA device anything, but that device's module needs ib_core. */
static bool is_bound_to_rdma_module(struct collector *collector, const struct function *function,
				    const struct aux_device *aux)
{
	const char *module;

	if (function->nic)
		return function->nic->other_rdma_aux &&
		       starts_with(aux->name, function->nic->other_rdma_aux);
	if (!aux->driver || !function_has_hardware_rdma(function))
		return false;
	module = collector_link_name(collector, "%s/%s/driver/module", function->path, aux->name);
	return module && !streq(module, function->module) &&
	       collector_link_name(collector, "/sys/module/ib_core/holders/%s", module);
}

static void read_aux_devices(struct collector *collector, struct function *function,
			     const struct listing *entries)
{
	array_for_each_pointer(name, entries) {
		struct aux_device *aux;

		if (!is_aux_name(name))
			continue;
		aux = array_push(collector->arena, &function->aux_devices);
		aux->name = arena_strdup(collector->arena, name);
		aux->driver = collector_link_name(collector, "%s/%s/driver", function->path, name);
		aux->is_rdma =
			is_rdma_aux_name(name) || is_bound_to_rdma_module(collector, function, aux);
	}
}

static void read_function(struct collector *collector, struct lookups *lookups,
			  struct function *function)
{
	AUTO_LISTING struct listing entries = { 0 };

	if (!collector_listing(collector, &entries, "%s", function->path))
		return;
	if (function->pci)
		read_pci(collector, function, &entries);
	else
		function->vf_count = fact_known(0, "a subfunction has none");
	read_model(collector, lookups, function);
	read_driver(collector, lookups, function);
	read_aux_devices(collector, function, &entries);
	function->has_ptp_clock = listing_has(&entries, "ptp");
	function->has_fwctl = listing_has(&entries, "fwctl");
}

void collect_function_details(struct collector *collector)
{
	struct lookups lookups = { 0 };

	array_for_each_pointer(function, &collector->machine->functions) {
		collector->unseen = &function->use_unseen;
		if (function->path)
			read_function(collector, &lookups, function);
		collector->unseen = NULL;
		array_for_each_pointer(rdma, &function->rdma_devices) {
			if (!rdma->software_driver)
				function->firmware = function->firmware ?: rdma->firmware;
			else if (!function->path)
				function->driver = rdma->software_driver;
		}
	}
	map_release(&lookups.modules);
	map_release(&lookups.models);
}
