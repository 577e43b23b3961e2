// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>

#include "base/text.h"
#include "machine/assess/assess.h"
#include "machine/iommu/decode.h"
#include "machine/iommu/meaning.h"

enum {
	DOMAINS_WARNING_PERCENT = 90,
};

static const char *trace_command(struct machine *machine, const struct iommu_device *device)
{
	AUTO_FREE char *address = text_shell_word(device->pci);

	return arena_printf(&machine->arena, "rdmacost trace dma --device %s --seconds 10",
			    address);
}

/* Whether mapping is a real cost depends on the workload, so each of these says to measure. */
static void find_mapping_costs(struct machine *machine, const struct iommu_device *device)
{
	struct iommu_traits traits = iommu_traits(device->unit);
	struct finding *finding;

	if (traits.caching_mode == TRUTH_YES) {
		finding = add_finding(
			machine, device->function, "iommu-caching-mode", SEVERITY_WARNING,
			"DMA goes through an IOMMU in caching mode. " MEANS_CACHING_MODE);
		finding->fix =
			"Measure it under load. Register memory once and reuse it, or give the guest no virtual IOMMU if it needs none.";
		finding->command = trace_command(machine, device);
	} else if (streq(device->domain, "DMA")) {
		finding = add_finding(machine, device->function, "iommu-strict", SEVERITY_INFO,
				      "The IOMMU flushes strictly. " MEANS_STRICT);
		finding->fix =
			"Measure it under load. If unmapping is slow, iommu.strict=0 batches the flushes and keeps list merging, but leaves freed memory reachable for a moment.";
		finding->command = trace_command(machine, device);
	}
	if (traits.coherent_walks == TRUTH_NO) {
		finding = add_finding(machine, device->function, "iommu-incoherent", SEVERITY_INFO,
				      "The IOMMU's page walks are not coherent. " MEANS_INCOHERENT);
		finding->fix = "Measure it under load.";
		finding->command = trace_command(machine, device);
	}
}

static bool is_listed(const struct strings *list, const char *text)
{
	array_for_each_pointer(item, list)
		if (streq(item, text))
			return true;
	return false;
}

static void find_redirection(struct machine *machine, const struct iommu_device *device)
{
	AUTO_BUFFER struct buffer gpus = { 0 };
	AUTO_BUFFER struct buffer ports = { 0 };
	struct strings seen = { 0 };
	struct finding *finding;

	array_for_each(path, &device->gpu_paths) {
		if (path->route == ROUTE_REDIRECTED)
			buffer_join(&gpus, ", ", "%s", path->gpu);
		array_for_each_pointer(port, &path->redirecting) {
			if (is_listed(&seen, port))
				continue;
			*array_push(&machine->arena, &seen) = port;
			buffer_join(&ports, ";", "%s", port);
		}
	}
	if (!gpus.size)
		return;
	finding = add_finding(machine, device->function, "acs-redirect", SEVERITY_WARNING,
			      "ACS redirects the path to GPU %s. " MEANS_REDIRECTED, gpus.data);
	finding->fix = arena_printf(
		&machine->arena,
		"If no device below these ports goes to a virtual machine, boot with pci=disable_acs_redir=%s. That ends the isolation between them.",
		ports.data);
}

static void find_few_domains(struct machine *machine, const struct iommu_unit *unit)
{
	struct fact supported = iommu_traits(unit).domains_supported, used = unit->domains_used;

	if (!fact_positive(supported) || !used.known ||
	    100 * (double)used.value < DOMAINS_WARNING_PERCENT * (double)supported.value)
		return;
	add_finding(machine, NULL, "iommu-domains", SEVERITY_WARNING,
		    "IOMMU %s has %" PRIu64 " of its %" PRIu64
		    " domains in use. Each new virtual function needs one.",
		    unit->name, used.value, supported.value);
}

void find_iommu(struct machine *machine)
{
	if (!machine->iommu)
		return;
	array_for_each_pointer(device, &machine->iommu->devices) {
		const struct function *function = device->function;

		/* A virtual function shares its parent's lot, and soft RDMA maps nothing. */
		if (!function || !function_has_hardware_rdma(function) ||
		    (function->parent && !function->selected))
			continue;
		if (domain_flush(device->domain))
			find_mapping_costs(machine, device);
		find_redirection(machine, device);
	}
	array_for_each_pointer(unit, &machine->iommu->units)
		find_few_domains(machine, unit);
}
