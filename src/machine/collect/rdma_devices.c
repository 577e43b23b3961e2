// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* RDMA devices, their ports, and the function that each belongs to. */
#include <ctype.h>
#include <errno.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"
#include "machine/collect/functions.h"

enum {
	MOST_PORTS = 1024,
	MOST_LOWER_DEVICES = 4,
	/* The kernel fills a GID table from its start, so only removed addresses leave holes. */
	WIDEST_GID_HOLE = 16,
	MOST_GIDS = 1024,
};

static struct rdma_device *add_device(struct collector *collector, struct rdma_devices *all,
				      const char *name)
{
	struct rdma_device *device = map_get(&collector->machine->rdma_by_name, name);

	if (device)
		return device;
	device = arena_new(collector->arena, struct rdma_device);
	device->name = arena_strdup(collector->arena, name);
	device->path = arena_printf(collector->arena, "/sys/class/infiniband/%s", name);
	map_put(&collector->machine->rdma_by_name, device->name, device);
	*array_push(collector->arena, all) = device;
	return device;
}

static struct rdma_port *port_numbered(struct collector *collector, struct rdma_device *device,
				       const char *text)
{
	struct rdma_port *added;
	uint64_t number;

	if (!device || parse_u64(text, &number) || number > MOST_PORTS)
		return NULL;
	array_for_each(port, &device->ports)
		if (port->number == number)
			return port;
	added = array_push(collector->arena, &device->ports);
	added->number = (uint32_t)number;
	return added;
}

/* sysfs says "4: ACTIVE". */
static const char *state_name(struct collector *collector, const char *text)
{
	size_t length = 0;

	if (!text)
		return NULL;
	text += strspn(text, "0123456789: ");
	while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
	       (text[length] == ' ' && isalpha((unsigned char)text[length + 1])))
		length++;
	if (!length || (text[length] && text[length] != ' '))
		return NULL;
	return arena_memdup(collector->arena, text, length);
}

static const char *port_state(struct collector *collector, const char *text)
{
	const char *name = state_name(collector, text);

	return streq_any(name, "NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER") ? name :
											   NULL;
}

static void take_record(struct collector *collector, struct rdma_devices *all,
			const struct record *record)
{
	struct machine *machine = collector->machine;
	struct rdma_device *device = map_get(&machine->rdma_by_name, record_get(record, "device"));
	struct rdma_port *port;

	if (record_is(record, "rdma")) {
		machine->system.rdma_exclusive = streq(record_get(record, "netns"), "exclusive");
	} else if (record_is(record, "device") && record_get(record, "name")) {
		device = add_device(collector, all, record_get(record, "name"));
		device->protocol = field_text(collector, record, "protocol");
		device->firmware = field_text(collector, record, "firmware");
		device->node_guid = field_text(collector, record, "node_guid");
	} else if (record_is(record, "verbs") && device) {
		device->verbs_number = field_text(collector, record, "number");
	} else if (record_is(record, "port") &&
		   (port = port_numbered(collector, device, record_get(record, "port")))) {
		port->state = port_state(collector, record_get(record, "state"));
		port->phys_state = state_name(collector, record_get(record, "phys_state"));
		port->netdev = field_text(collector, record, "netdev");
	}
}

static void take_records(struct collector *collector, struct rdma_devices *all)
{
	AUTO_FREE char *copy = xstrdup(collector->rdma_records ?: "");
	struct record record;

	for (char *rest = copy; record_next(&rest, &record);)
		take_record(collector, all, &record);
}

static void read_netlink(struct collector *collector, struct rdma_devices *all)
{
	collector->rdma_records = collector_records(
		collector, &collector->machine->system.rdma_objects_unseen, "rdma");
	take_records(collector, all);
}

void recheck_rdma(struct collector *collector, struct rdma_device *device)
{
	collector->rdma_records = collector_records(collector, NULL, "rdma/%s", device->name);
	take_records(collector, &(struct rdma_devices){ 0 });
	retake_objects(collector, device);
	free(TAKE(collector->rdma_records));
}

static void read_port(struct collector *collector, const struct rdma_device *device,
		      struct rdma_port *port)
{
	AUTO_FREE char *path = xasprintf("%s/ports/%u", device->path, port->number);
	const char *layer = collector_text(collector, "%s/link_layer", path);
	AUTO_FREE char *netdev = NULL;

	port->link_layer =
		streq_any(layer, "InfiniBand", "Ethernet", "Unknown", "Unspecified") ? layer : NULL;
	/* Each of these reads is a firmware command, so none is repeated after netlink. */
	if (port->state)
		return;
	WITH_STAKES(collector, STAKES_NONE);
	port->state = port_state(collector, collector_text(collector, "%s/state", path));
	port->phys_state = state_name(collector, collector_text(collector, "%s/phys_state", path));
	if (!port->netdev && !collector_read(collector, &netdev, "%s/gid_attrs/ndevs/0", path) &&
	    *netdev)
		port->netdev = arena_strdup(collector->arena, netdev);
}

/* Both files show ib_core's cache, so no read here reaches firmware. */
static void find_ipv4_gid(struct collector *collector, const struct rdma_device *device,
			  struct rdma_port *port)
{
	WITH_STAKES(collector, STAKES_NONE);
	AUTO_FREE char *path = xasprintf("%s/ports/%u", device->path, port->number);
	unsigned int used = 0;

	for (unsigned int index = 0; index < used + WIDEST_GID_HOLE; index++) {
		AUTO_FREE char *type = NULL;
		AUTO_FREE char *gid = NULL;
		int err = collector_read(collector, &type, "%s/gid_attrs/types/%u", path, index);

		/* An empty entry gives EINVAL, and a copy of it is an empty file or none. */
		if (err == -EINVAL || err == -ENOENT || (!err && !*type))
			continue;
		if (err || index >= MOST_GIDS)
			return;
		used = index + 1;
		if (!streq(type, "RoCE v2"))
			continue;
		if (collector_read(collector, &gid, "%s/gids/%u", path, index))
			return;
		if (starts_with(gid, "0000:0000:0000:0000:0000:ffff:")) {
			port->has_ipv4_gid = TRUTH_YES;
			port->ipv4_gid_index = fact_known(index, "sysfs");
			return;
		}
	}
	if (used && collector->machine->system.complete)
		port->has_ipv4_gid = TRUTH_NO;
}

static void read_device(struct collector *collector, struct rdma_device *device)
{
	AUTO_LISTING struct listing ports = { 0 };

	if (!device->node_guid) {
		WITH_STAKES(collector, STAKES_NONE);
		device->firmware =
			device->firmware ?: collector_text(collector, "%s/fw_ver", device->path);
		device->node_guid = collector_text(collector, "%s/node_guid", device->path);
	}
	collector_listing(collector, &ports, "%s/ports", device->path);
	array_for_each_pointer(number, &ports)
		port_numbered(collector, device, number);
	array_for_each(port, &device->ports) {
		read_port(collector, device, port);
		if (!collector->figures_only && !collector->use_only &&
		    streq(port->state, "ACTIVE") && streq(port->link_layer, "Ethernet") &&
		    !streq(device->protocol, "iw"))
			find_ipv4_gid(collector, device, port);
	}
}

/* The only device below a VLAN or the like, for the caller to free. NULL below a bond of two. */
static char *only_lower_device(struct collector *collector, const char *netdev_path)
{
	AUTO_LISTING struct listing entries = { 0 };
	const char *lower = NULL;

	collector_listing(collector, &entries, "%s", netdev_path);
	array_for_each_pointer(name, &entries) {
		if (!starts_with(name, "lower_"))
			continue;
		if (lower)
			return NULL;
		lower = name + strlen("lower_");
	}
	return lower ? xstrdup(lower) : NULL;
}

static struct function *function_below_netdev(struct collector *collector, const char *netdev,
					      int depth)
{
	AUTO_FREE char *path = xasprintf("/sys/class/net/%s", netdev);
	struct function *function = function_above(collector, path);
	AUTO_FREE char *lower = NULL;

	if (function || depth == MOST_LOWER_DEVICES)
		return function;
	lower = only_lower_device(collector, path);
	return lower ? function_below_netdev(collector, lower, depth + 1) : NULL;
}

/* rxe and siw have no parent device, and only rxe names its netdev in sysfs. */
static struct function *place_software_device(struct collector *collector,
					      struct rdma_device *device)
{
	const char *netdev = collector_text(collector, "%s/parent", device->path);
	struct rdma_port *port = device->ports.count ? device->ports.items : NULL;
	AUTO_FREE char *target = NULL;

	if (netdev)
		device->software_driver = "rxe";
	else if (streq(device->protocol, "iw") &&
		 !collector_link(collector, &target, "%s", device->path) &&
		 strstr(target, "/virtual/"))
		device->software_driver = "siw";
	if (port) {
		port->netdev = port->netdev ?: netdev;
		netdev = port->netdev;
	}
	return netdev ? function_below_netdev(collector, netdev, 0) : NULL;
}

static void place_device(struct collector *collector, struct rdma_device *device)
{
	struct function *function = device->function ?: function_above(collector, device->path);

	function = function ?: place_software_device(collector, device);
	if (!function) {
		function = machine_add_function(collector->machine, device->name);
		if (!function->path)
			function->kind = FUNCTION_NOT_PCI;
	}
	device->function = function;
	*array_push(collector->arena, &function->rdma_devices) = device;
}

static void read_own_folder(struct collector *collector, struct rdma_devices *all,
			    struct function *function)
{
	AUTO_LISTING struct listing names = { 0 };

	if (!collector_listing(collector, &names, "%s/infiniband", function->path))
		return;
	function->rdma_hidden = !names.count;
	array_for_each_pointer(name, &names) {
		bool in_class = map_get(&collector->machine->rdma_by_name, name);
		struct rdma_device *device = add_device(collector, all, name);

		device->function = function;
		if (!in_class)
			device->path = arena_printf(collector->arena, "%s/infiniband/%s",
						    function->path, name);
	}
}

void collect_rdma_names(struct collector *collector, struct function *function)
{
	struct rdma_devices all = { 0 };

	read_own_folder(collector, &all, function);
	array_for_each_pointer(device, &all)
		*array_push(collector->arena, &function->rdma_devices) = device;
}

void collect_rdma_devices(struct collector *collector)
{
	AUTO_LISTING struct listing names = { 0 };
	struct rdma_devices all = { 0 };

	collector_listing(collector, &names, "/sys/class/infiniband");
	array_for_each_pointer(name, &names)
		if (*name != '.')
			add_device(collector, &all, name);
	if (!collector->figures_only)
		read_netlink(collector, &all);
	array_for_each_pointer(function, &collector->machine->functions)
		read_own_folder(collector, &all, function);
	collect_moved_devices(collector);
	array_for_each_pointer(device, &all) {
		const char *unseen = NULL;

		collector->unseen = &unseen;
		read_device(collector, device);
		collector->unseen = NULL;
		place_device(collector, device);
		device->function->use_unseen = device->function->use_unseen ?: unseen;
	}
}
