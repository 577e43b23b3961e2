// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The way from each device to each GPU, and whether ACS bends it through the root complex. */
#include "machine/collect/iommu.h"

#include "base/parse.h"
#include "base/text.h"
#include "machine/iommu/acs.h"

#define DEVICES "/sys/bus/pci/devices"

enum {
	CLASS_VGA = 0x0300,
	CLASS_3D = 0x0302,
	CLASS_OTHER_DISPLAY = 0x0380,
	CLASS_ACCELERATOR = 0x1200,
	VENDOR_AMD = 0x1002,
	VENDOR_NVIDIA = 0x10de,
};

struct placed_device {
	const char *pci;
	struct strings bridges; /* from the root port down */
	bool placed;
};

struct port {
	enum truth redirects;
	const char *reason;
};

struct topology {
	struct collector *collector;
	ARRAY(struct placed_device) gpus;
	struct map ports;
};

static bool is_gpu(struct collector *collector, const char *address)
{
	uint64_t class = collector_hex(collector, DEVICES "/%s/class", address).value >> 8, vendor;

	if (class != CLASS_VGA)
		return class == CLASS_3D || class == CLASS_OTHER_DISPLAY ||
		       class == CLASS_ACCELERATOR;
	/* Every server has a VGA device in its management controller. */
	vendor = collector_hex(collector, DEVICES "/%s/vendor", address).value;
	return vendor == VENDOR_NVIDIA || vendor == VENDOR_AMD;
}

static struct placed_device place(struct collector *collector, const char *address)
{
	struct placed_device device = { .pci = arena_strdup(collector->arena, address) };
	AUTO_FREE char *path = NULL;
	char *rest;

	device.placed = !collector_link(collector, &path, DEVICES "/%s", address);
	rest = path;
	for (const char *part; (part = strsep(&rest, "/"));)
		if (is_pci_address(part) && !streq(part, address))
			*array_push(collector->arena, &device.bridges) =
				arena_strdup(collector->arena, part);
	return device;
}

static void find_gpus(struct topology *topology)
{
	struct collector *collector = topology->collector;
	AUTO_LISTING struct listing devices = { 0 };

	collector_listing(collector, &devices, DEVICES);
	array_for_each_pointer(address, &devices)
		if (!map_get(&collector->machine->functions_by_name, address) &&
		    is_gpu(collector, address))
			*array_push(collector->arena, &topology->gpus) = place(collector, address);
}

/* Reading configuration space is slow and wakes a port up, so only ports on a path are read. */
static const struct port *port_at(struct topology *topology, const char *address)
{
	struct collector *collector = topology->collector;
	struct port *port = map_get(&topology->ports, address);
	AUTO_BUFFER struct buffer config = { 0 };
	int err;

	if (port)
		return port;
	port = arena_new(collector->arena, struct port);
	err = collector_read_bytes(collector, &config, DEVICES "/%s/config", address);
	if (!err)
		port->redirects = acs_redirects((unsigned char *)config.data, config.size);
	if (err)
		port->reason = collector_failure(collector, err);
	else if (config.size < 256) /* the kernel shows others the header only */
		port->reason = "needs root";
	else
		port->reason = "a port did not answer";
	map_put(&topology->ports, address, port);
	return port;
}

static void check_ports(struct topology *topology, const struct strings *bridges, size_t first,
			struct gpu_path *path)
{
	for (size_t i = first; i < bridges->count; i++) {
		const struct port *port = port_at(topology, bridges->items[i]);

		if (port->redirects == TRUTH_YES)
			*array_push(topology->collector->arena, &path->redirecting) =
				bridges->items[i];
		else if (port->redirects == TRUTH_UNKNOWN)
			path->reason = port->reason;
	}
}

static struct gpu_path trace_path(struct topology *topology, const struct placed_device *device,
				  const struct placed_device *gpu)
{
	struct gpu_path path = { .gpu = gpu->pci, .route = ROUTE_ROOT_COMPLEX };
	size_t shared = 0;

	if (!device->placed || !gpu->placed)
		return (struct gpu_path){ .gpu = gpu->pci,
					  .reason = "its place on the bus is unknown" };
	while (shared < device->bridges.count && shared < gpu->bridges.count &&
	       streq(device->bridges.items[shared], gpu->bridges.items[shared]))
		shared++;
	if (!shared)
		return path;
	/* Traffic turns round at the lowest bridge in common: what is above it has no say. */
	check_ports(topology, &device->bridges, shared - 1, &path);
	check_ports(topology, &gpu->bridges, shared, &path);
	if (path.redirecting.count)
		path.reason = NULL;
	if (path.reason)
		path.route = ROUTE_UNKNOWN;
	else
		path.route = path.redirecting.count ? ROUTE_REDIRECTED : ROUTE_DIRECT;
	return path;
}

void collect_gpu_paths(struct collector *collector, size_t first)
{
	const struct iommu_state *state = collector->machine->iommu;
	struct topology topology = { .collector = collector };

	if (first < state->devices.count)
		find_gpus(&topology);
	for (size_t i = first; topology.gpus.count && i < state->devices.count; i++) {
		struct iommu_device *device = state->devices.items[i];
		struct placed_device placed = place(collector, device->pci);

		array_for_each(gpu, &topology.gpus)
			if (!streq(gpu->pci, device->pci))
				*array_push(collector->arena, &device->gpu_paths) =
					trace_path(&topology, &placed, gpu);
	}
	map_release(&topology.ports);
}
