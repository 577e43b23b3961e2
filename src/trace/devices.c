// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/devices.h"

#include <errno.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"
#include "host/locate.h"
#include "machine/collect/collect.h"
#include "machine/model/iommu.h"

/* rxe and siw have no hardware, and the drivers built on rdmavt copy with the CPU. */
static bool bypasses_dma_api(struct host *host, const char *name)
{
	AUTO_FREE char *path = NULL;
	AUTO_FREE char *netdev = NULL;
	AUTO_FREE char *driver = NULL;

	if (strchr(name, '/') || host_link(host, &path, "/sys/class/infiniband/%s", name))
		return false;
	return strstr(path, "/devices/virtual/") ||
	       !host_read(host, &netdev, "/sys/class/infiniband/%s/parent", name) ||
	       (!host_link(host, &driver, "/sys/class/infiniband/%s/device/driver", name) &&
		streq_any(last_component(driver), "hfi1", "ib_qib"));
}

static bool note_if_bypassing(struct host *host, const char *name, struct dma_trace *trace)
{
	if (!bypasses_dma_api(host, name))
		return false;
	dma_trace_note(
		trace,
		"%s never reaches the DMA API: its driver copies with the CPU, so there are no mappings to trace.",
		name);
	return true;
}

static bool is_platform_device(struct host *host, const char *name)
{
	AUTO_FREE char *target = NULL;

	return !strchr(name, '/') &&
	       !host_link(host, &target, "/sys/bus/platform/devices/%s", name);
}

int dma_trace_choose_devices(struct host *host, const struct strings *names,
			     struct dma_trace *trace, struct strings *chosen, struct error *error)
{
	AUTO_LISTING struct listing rdma_devices = { 0 };

	if (!names->count && !host_list(host, &rdma_devices, "/sys/class/infiniband"))
		array_for_each_pointer(name, &rdma_devices)
			note_if_bypassing(host, name, trace);
	array_for_each_pointer(name, names) {
		bool bypassing = note_if_bypassing(host, name, trace);
		AUTO_FREE char *address = bypassing ? NULL : host_locate_pci(host, name);

		if (!address && !bypassing && !is_platform_device(host, name))
			return error_set(
				error, -ENODEV,
				"'%s' is no PCI address, and no RDMA device, netdev or disk on a PCI function",
				name);
		*array_push(&trace->arena, chosen) = arena_strdup(&trace->arena, address ?: name);
	}
	return 0;
}

void dma_trace_add_domains(struct host *host, struct dma_trace *trace)
{
	AUTO_MACHINE struct machine *machine = collect(host);

	array_for_each_pointer(device, &trace->devices) {
		const char *name = device->all.name;

		if (is_pci_address(name))
			device->domain = arena_strdup(
				&trace->arena, collect_iommu_device(host, machine, name)->domain);
	}
}
