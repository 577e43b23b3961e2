// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What matters for RDMA comes first, then what it means, then the registers. */
#include "iommu/print.h"

#include <inttypes.h>

#include "base/text.h"
#include "common/table.h"
#include "machine/iommu/decode.h"
#include "machine/iommu/meaning.h"

enum {
	PEERS_SHOWN = 2,
};

static const struct domain_words {
	const char *domain, *summary, *meaning;
} domain_words[] = {
	{ "DMA", "translated, strict", MEANS_STRICT " " MEANS_MERGING },
	{ "DMA-FQ", "translated, lazy", MEANS_LAZY " " MEANS_MERGING },
	{ "identity", "pass-through", MEANS_UNTRANSLATED },
	{ "none", "no IOMMU",
	  "The kernel sees no IOMMU for the device, though a hypervisor may have one. Mapping costs almost nothing, and scatter lists are not merged." },
	{ "unmanaged", "managed by a driver",
	  "A driver such as VFIO keeps the page tables itself." },
	{ "blocked", "blocked", "The device can do no DMA at all." },
};

static const char *domain_summary(const char *domain)
{
	for (size_t i = 0; i < ARRAY_SIZE(domain_words); i++)
		if (streq(domain_words[i].domain, domain))
			return domain_words[i].summary;
	return "unknown";
}

static void explain(FILE *out, const char *subject, const char *meaning)
{
	print_wrapped(out, "* ", "%s: %s", subject, meaning);
}

static void group_cell(struct libscols_line *row, size_t column, const struct iommu_device *device)
{
	AUTO_BUFFER struct buffer text = { 0 };

	if (!device->group.known) {
		table_cell(row, column, streq(device->domain, "none") ? "-" : "unknown");
		return;
	}
	buffer_printf(&text, "%" PRIu64, device->group.value);
	if (device->peers_known)
		buffer_puts(&text, device->peers.count ? ", with" : ", alone");
	for (size_t i = 0; i < device->peers.count && i < PEERS_SHOWN; i++)
		buffer_printf(&text, " %s", device->peers.items[i]);
	if (device->peers.count > PEERS_SHOWN)
		buffer_printf(&text, " and %zu more", device->peers.count - PEERS_SHOWN);
	table_cell(row, column, "%s", text.data);
}

static void render_devices(FILE *out, const struct iommu_state *state)
{
	static const char *const headings[] = { "FUNCTION", "RDMA", "DOMAIN",
						"DMA IS",   "UNIT", "GROUP" };
	AUTO_TABLE struct libscols_table *table = table_new(out);

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		table_column(table, headings[i], 0);
	array_for_each_pointer(device, &state->devices) {
		struct libscols_line *row = table_row(table, NULL);
		const char *no_unit = streq(device->domain, "none") ? "-" : "unknown";
		AUTO_BUFFER struct buffer names = { 0 };

		if (device->function)
			array_for_each_pointer(rdma, &device->function->rdma_devices)
				buffer_join(&names, ",", "%s", rdma->name);
		table_cell(row, 0, "%s", device->pci);
		table_cell(row, 1, "%s", names.size ? names.data : "-");
		table_cell(row, 2, "%s", device->domain ?: "unknown");
		table_cell(row, 3, "%s", domain_summary(device->domain));
		table_cell(row, 4, "%s", device->unit ? device->unit->name : no_unit);
		group_cell(row, 5, device);
	}
	table_print(table);
}

static bool has_domain(const struct iommu_state *state, const char *domain)
{
	array_for_each_pointer(device, &state->devices)
		if (streq(device->domain, domain))
			return true;
	return streq(state->default_domain, domain);
}

static void explain_domains(FILE *out, const struct iommu_state *state)
{
	bool shared = false, unknown = false;

	for (size_t i = 0; i < ARRAY_SIZE(domain_words); i++)
		if (has_domain(state, domain_words[i].domain))
			explain(out, domain_words[i].summary, domain_words[i].meaning);
	array_for_each_pointer(device, &state->devices) {
		shared |= device->peers.count > 0;
		unknown |= !device->domain;
	}
	if (shared)
		explain(out, "a shared group",
			"Its devices have one domain and are not isolated from each other. They change mode, or go to a virtual machine, together.");
	if (unknown)
		explain(out, "unknown",
			"The type of the IOMMU group could not be read, or is not in the capture.");
}

static void add_path_row(struct libscols_table *table, const struct iommu_device *device,
			 const struct gpu_path *path)
{
	struct libscols_line *row = table_row(table, NULL);
	AUTO_BUFFER struct buffer ports = { 0 };

	array_for_each_pointer(port, &path->redirecting)
		buffer_join(&ports, " ", "%s", port);
	table_cell(row, 0, "%s", device->pci);
	table_cell(row, 1, "%s", path->gpu);
	if (path->route == ROUTE_REDIRECTED) {
		table_cell(row, 2, "redirected by ACS at %s", ports.data);
		table_tone(row, 2, TONE_WARNING);
	} else if (path->route == ROUTE_DIRECT) {
		table_cell(row, 2, "direct: no port redirects");
	} else {
		table_cell(row, 2, "unknown: %s", path->reason);
	}
}

static void render_gpu_paths(FILE *out, const struct iommu_state *state)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);
	bool redirected = false, any_far = false;

	table_column(table, "FUNCTION", 0);
	table_column(table, "GPU", 0);
	table_column(table, "PATH", 0);
	array_for_each_pointer(device, &state->devices) {
		const struct gpu_path *last_far = NULL;
		struct libscols_line *row;
		size_t far = 0;

		array_for_each(path, &device->gpu_paths) {
			redirected |= path->route == ROUTE_REDIRECTED;
			if (path->route != ROUTE_ROOT_COMPLEX) {
				add_path_row(table, device, path);
			} else {
				last_far = path;
				far++;
			}
		}
		if (!last_far)
			continue;
		any_far = true;
		row = table_row(table, NULL);
		table_cell(row, 0, "%s", device->pci);
		if (far == 1)
			table_cell(row, 1, "%s", last_far->gpu);
		else
			table_cell(row, 1, "%zu %s", far,
				   far < device->gpu_paths.count ? "others" : "GPUs");
		table_cell(row, 2, "through the root complex");
	}
	if (scols_table_is_empty(table))
		return;
	fputc('\n', out);
	table_print(table);
	if (redirected || any_far)
		fputc('\n', out);
	if (redirected)
		explain(out, "redirected", MEANS_REDIRECTED);
	if (any_far)
		explain(out, "through the root complex",
			"They share no PCIe switch, so their traffic crosses the CPU whatever ACS does.");
}

static const char *large_page_words(struct iommu_traits traits)
{
	if (traits.pages_2m == TRUTH_UNKNOWN)
		return "unknown";
	if (traits.pages_1g == TRUTH_YES)
		return traits.pages_2m == TRUTH_YES ? "2 MiB, 1 GiB" : "1 GiB";
	return traits.pages_2m == TRUTH_YES ? "2 MiB" : "none";
}

static void add_unit_row(struct libscols_table *table, const struct iommu_state *state,
			 size_t index)
{
	const struct iommu_unit *unit = state->units.items[index];
	struct libscols_line *row = table_row(table, NULL);
	AUTO_FREE char *label = iommu_unit_label(state, index);
	struct iommu_traits traits = iommu_traits(unit);

	table_cell(row, 0, "%s", label);
	table_cell(row, 1, "%s", iommu_vendor_name(unit->vendor));
	table_cell(row, 2, "%s", truth_name(traits.caching_mode));
	table_cell(row, 3, "%s", truth_name(traits.coherent_walks));
	table_cell(row, 4, "%s", large_page_words(traits));
	if (!traits.domains_supported.known)
		table_cell(row, 5, "unknown");
	else if (unit->domains_used.known)
		table_cell(row, 5, "%" PRIu64 " of %" PRIu64, unit->domains_used.value,
			   traits.domains_supported.value);
	else
		table_cell(row, 5, "unknown of %" PRIu64, traits.domains_supported.value);
}

static void render_units(FILE *out, const struct iommu_state *state)
{
	static const char *const headings[] = { "UNIT",		  "VENDOR",	 "CACHING MODE",
						"COHERENT WALKS", "LARGE PAGES", "DOMAINS USED" };
	AUTO_TABLE struct libscols_table *table = table_new(out);

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		table_column(table, headings[i], 0);
	for (size_t i = 0; i < state->units.count; i++)
		add_unit_row(table, state, i);
	table_print(table);
}

static void explain_units(FILE *out, const struct iommu_state *state)
{
	bool caching[TRUTH_YES + 1] = { 0 }, coherent[TRUTH_YES + 1] = { 0 };
	bool large[TRUTH_YES + 1] = { 0 }, domains = false, bare_smmu = false;

	array_for_each_pointer(unit, &state->units) {
		struct iommu_traits traits = iommu_traits(unit);

		caching[traits.caching_mode] = coherent[traits.coherent_walks] = true;
		large[traits.pages_2m] = true;
		domains |= unit->domains_used.known;
		bare_smmu |= unit->vendor == IOMMU_ARM && !unit->registers[ARM_FEATURES].known;
	}
	if (caching[TRUTH_YES])
		explain(out, "caching mode", MEANS_CACHING_MODE);
	if (caching[TRUTH_NO])
		explain(out, "no caching mode", "A new mapping needs no IOTLB flush.");
	if (coherent[TRUTH_NO])
		explain(out, "walks not coherent", MEANS_INCOHERENT);
	if (coherent[TRUTH_YES])
		explain(out, "coherent walks", "Page table updates need no cache flush.");
	if (large[TRUTH_YES])
		explain(out, "large pages", "A region on huge pages takes fewer IOTLB entries.");
	if (large[TRUTH_NO])
		explain(out, "no large pages",
			"Even a region on huge pages is mapped 4 KiB at a time, which is slow to set up and misses the IOTLB more.");
	if (domains)
		explain(out, "domains",
			"Each translated group takes one, so they limit the number of virtual functions.");
	if (bare_smmu)
		explain(out, "an SMMU",
			"Its features are in the kernel's log only: dmesg | rdmacost iommu --log -");
}

static void render_faults(FILE *out, const struct iommu_state *state)
{
	static const char *const headings[] = { "DEVICE", "ACCESS", "FAULTS", "ADDRESSES",
						"REASON" };
	AUTO_TABLE struct libscols_table *table = table_new(out);

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		table_column(table, headings[i], i == 2 ? SCOLS_FL_RIGHT : 0);
	array_for_each_pointer(fault, &state->faults) {
		struct libscols_line *row = table_row(table, NULL);

		table_cell(row, 0, "%s", fault->device);
		table_cell(row, 1, "%s", fault->access ?: "unknown");
		table_cell(row, 2, "%" PRIu64, fault->count);
		if (!fault->lowest.known)
			table_cell(row, 3, "-");
		else if (fault->lowest.value == fault->highest.value)
			table_cell(row, 3, "0x%" PRIx64, fault->lowest.value);
		else
			table_cell(row, 3, "0x%" PRIx64 " to 0x%" PRIx64, fault->lowest.value,
				   fault->highest.value);
		table_cell(row, 4, "%s%s%s", fault->reason ?: "unknown", fault->text ? " " : "",
			   fault->text ?: "");
	}
	table_print(table);
	fputc('\n', out);
	explain(out, "a fault",
		"The IOMMU refused an access, most often to an address that was never mapped for the device, or is no longer. The kernel limits how many it logs, so there may have been more.");
}

void render_iommu(FILE *out, const struct iommu_state *state, bool verbose)
{
	if (state->devices.count) {
		render_devices(out, state);
		fputc('\n', out);
	} else if (state->has_devices) {
		print_wrapped(
			out, "",
			"No RDMA function was found. Name any PCI device to see its translation.");
	} else if (!state->units.count) {
		print_wrapped(out, "", "The log has no IOMMU registers.");
	} else {
		print_wrapped(
			out, "",
			"Registers show what a unit can do, not whether it translates for a device.");
	}
	if (state->default_domain)
		print_wrapped(out, "", "The log's default domain is %s (%s).",
			      state->default_domain, domain_summary(state->default_domain));
	explain_domains(out, state);
	render_gpu_paths(out, state);
	if (state->faults.count) {
		fputc('\n', out);
		render_faults(out, state);
	}
	if (!state->units.count && !state->has_devices)
		return;
	fputc('\n', out);
	if (!state->units.count) {
		print_wrapped(
			out, "",
			has_domain(state, "none") ?
				"/sys/class/iommu lists no unit." :
				"No IOMMU unit is known: /sys/class/iommu is empty or was not captured.");
		return;
	}
	render_units(out, state);
	fputc('\n', out);
	explain_units(out, state);
	render_iommu_registers(out, state, verbose);
}
