// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Each function's netdevs, and what the network stack has put on them in any namespace. */
#include <inttypes.h>
#include <net/if.h>

#include "base/text.h"
#include "base/units.h"
#include "machine/collect/processes.h"

enum {
	PERMANENT_ADDRESS = 0, /* NET_ADDR_PERM */
};

/* A link of our own namespace. Few are netdevs of ours, but any may be master to one. */
struct link {
	const char *name, *master, *lower;
	struct netdev *netdev;
	struct map uppers; /* of `netdev`, by name */
};

struct links {
	struct map by_index;
	ARRAY(struct link *) all;
};

static void read_link_state(struct collector *collector, struct netdev *netdev)
{
	struct fact flags = collector_hex(collector, "%s/flags", netdev->path), carrier;

	if (flags.known)
		netdev->up = truth_of(flags.value & IFF_UP);
	/* The kernel refuses to tell the carrier of a netdev that is down. */
	if (netdev->up == TRUTH_NO) {
		netdev->carrier = TRUTH_NO;
		return;
	}
	carrier = collector_number(collector, "%s/carrier", netdev->path);
	if (carrier.known && carrier.value <= 1)
		netdev->carrier = truth_of(carrier.value);
	else if (streq(collector_text(collector, "%s/operstate", netdev->path), "up"))
		netdev->carrier = TRUTH_YES;
}

static void read_cable(struct collector *collector, struct netdev *netdev)
{
	AUTO_FREE char *records = NULL;
	struct record record;

	WITH_STAKES(collector, STAKES_NONE);
	if (netdev->up == TRUTH_YES && netdev->carrier == TRUTH_NO &&
	    !collector_query(collector, &records, "no-cable/%s", netdev->name) &&
	    record_next(&(char *){ records }, &record))
		netdev->no_cable = field_truth(&record, "absent");
}

static void add_upper(struct collector *collector, struct netdev *netdev, const char *name)
{
	if (!streq(name, netdev->master))
		*array_push(collector->arena, &netdev->uppers) =
			arena_strdup(collector->arena, name);
}

static void read_netdev(struct collector *collector, struct netdev *netdev)
{
	AUTO_LISTING struct listing entries = { 0 };
	struct fact assigned;

	if (!collector_listing(collector, &entries, "%s", netdev->path))
		return;
	read_link_state(collector, netdev);
	read_cable(collector, netdev);
	netdev->index = collector_number(collector, "%s/ifindex", netdev->path);
	netdev->mtu = collector_number(collector, "%s/mtu", netdev->path);
	netdev->carrier_up_count = collector_number(collector, "%s/carrier_up_count", netdev->path);
	assigned = collector_number(collector, "%s/addr_assign_type", netdev->path);
	if (assigned.known) {
		WITH_STAKES(collector, STAKES_NEWER_USE);
		*(assigned.value == PERMANENT_ADDRESS ? &netdev->mac : &netdev->assigned_mac) =
			collector_text(collector, "%s/address", netdev->path);
	}
	if (listing_has(&entries, "master"))
		netdev->master =
			collector_link_name(collector, "%s/master", netdev->path) ?: "a master";
	array_for_each_pointer(name, &entries)
		if (starts_with(name, "upper_"))
			add_upper(collector, netdev, name + strlen("upper_"));
	WITH_STAKES(collector, STAKES_NONE);
	netdev->carrier_changes = collector_number(collector, "%s/carrier_changes", netdev->path);
}

static void add_netdev(struct collector *collector, struct function *function, const char *folder,
		       const char *name)
{
	struct netdev *netdev = map_get(&collector->machine->netdevs_by_name, name);

	for (size_t i = 0; netdev && i < function->netdevs.count; i++)
		if (function->netdevs.items[i] == netdev)
			return;
	if (!netdev) {
		netdev = arena_new(collector->arena, struct netdev);
		netdev->name = arena_strdup(collector->arena, name);
		netdev->path = arena_printf(collector->arena, "%s/net/%s", folder, name);
		map_put(&collector->machine->netdevs_by_name, netdev->name, netdev);
		collector->unseen = &function->use_unseen;
		read_netdev(collector, netdev);
		collector->unseen = NULL;
	}
	*array_push(collector->arena, &function->netdevs) = netdev;
}

static void find_netdevs(struct collector *collector, struct function *function)
{
	AUTO_LISTING struct listing names = { 0 };

	if (function->path && collector_listing(collector, &names, "%s/net", function->path))
		function->netdev_hidden = !names.count;
	array_for_each_pointer(name, &names)
		if (*name != '.')
			add_netdev(collector, function, function->path, name);
	if (function->netdevs.count)
		return;
	/* A netdev that hangs deeper, as virtio's does, or on no function at all. */
	array_for_each_pointer(rdma, &function->rdma_devices)
		array_for_each(port, &rdma->ports)
			if (port->netdev)
				add_netdev(collector, function, "/sys/class", port->netdev);
}

static void take_own_link(struct collector *collector, struct links *links,
			  const struct record *record)
{
	struct link *link = arena_new(collector->arena, struct link);
	const char *index = field_text(collector, record, "index");
	struct netdev *netdev;
	uint64_t number;

	link->name = field_text(collector, record, "name");
	if (!link->name || !record_get_number(record, "index", &number))
		return;
	link->master = field_text(collector, record, "master");
	if (record_flag(record, "lower_is_here"))
		link->lower = field_text(collector, record, "lower");
	map_put(&links->by_index, index, link);
	*array_push(collector->arena, &links->all) = link;

	netdev = map_get(&collector->machine->netdevs_by_name, link->name);
	/* After nsenter or unshare, sysfs may show another namespace than netlink does. */
	if (!netdev || (netdev->index.known && netdev->index.value != number))
		return;
	link->netdev = netdev;
	netdev->is_ipoib = streq(record_get(record, "kind"), "ipoib");
	netdev->addresses_known = !record_flag(record, "no_addresses");
	netdev->routes_known = !record_flag(record, "no_routes");
	netdev->up = netdev->up ?: field_truth(record, "up");
	if (!netdev->carrier)
		netdev->carrier =
			netdev->up == TRUTH_NO ? TRUTH_NO : field_truth(record, "carrier");
}

static struct netdev *netdev_at(const struct links *links, const char *index)
{
	const struct link *link = map_get(&links->by_index, index);

	return link ? link->netdev : NULL;
}

static void take_foreign_link(struct collector *collector, const struct links *links,
			      const struct record *record)
{
	struct function *function =
		map_get(&collector->machine->functions_by_name, record_get(record, "parent"));
	struct netdev *lower = netdev_at(links, record_get(record, "lower"));
	struct strings *list = NULL;

	if (function)
		list = &function->foreign_netdevs;
	else if (lower && record_flag(record, "lower_is_here"))
		list = &lower->foreign_uppers;
	if (list)
		*array_push(collector->arena, list) = arena_printf(
			collector->arena, "%s in namespace %s",
			record_get(record, "name") ?: "a netdev", record_get(record, "namespace"));
}

static void take_walk(struct collector *collector, const struct record *record)
{
	struct system *system = &collector->machine->system;
	uint64_t unreadable;

	if (!record_get_number(record, "unreadable", &unreadable))
		return;
	system->namespaces_unseen =
		unreadable ?
			arena_printf(collector->arena,
				     "%" PRIu64 " of the processes or namespaces refused a look",
				     unreadable) :
			NULL;
}

static void take_user(struct collector *collector, struct netdev *netdev,
		      const struct record *record)
{
	struct link_user user = { field_text(collector, record, "kind") };

	if (!user.kind || (!netdev && record_get(record, "index")))
		return;
	record_get_number(record, "protocol", &user.protocol);
	user.process = collect_process(collector, record_get(record, "pid"));
	*array_push(collector->arena,
		    netdev ? &netdev->users : &collector->machine->unplaced_users) = user;
}

static void take_record(struct collector *collector, struct links *links,
			const struct record *record)
{
	struct netdev *netdev = netdev_at(links, record_get(record, "index"));

	if (record_is(record, "link") && record_get(record, "namespace")) {
		take_foreign_link(collector, links, record);
	} else if (record_is(record, "link")) {
		take_own_link(collector, links, record);
	} else if (record_is(record, "walk")) {
		take_walk(collector, record);
	} else if (record_is(record, "user")) {
		take_user(collector, netdev, record);
	} else if (record_is(record, "address") && netdev && !record_flag(record, "automatic")) {
		*array_push(collector->arena, &netdev->addresses) =
			field_text(collector, record, "address") ?: "an address";
	} else if (record_is(record, "route") && netdev) {
		uint64_t count = 1;

		record_get_number(record, "count", &count);
		netdev->route_count = add_saturating(netdev->route_count, count);
		netdev->first_route = netdev->first_route ?: field_text(collector, record, "first");
	}
}

/* sysfs has named the uppers already, or an earlier look has. */
static void join_upper(struct collector *collector, struct link *lower, const char *name)
{
	if (!lower->uppers.count)
		array_for_each_pointer(upper, &lower->netdev->uppers)
			map_put(&lower->uppers, upper, lower);
	if (!map_get(&lower->uppers, name))
		add_upper(collector, lower->netdev, name);
	map_put(&lower->uppers, name, lower);
}

static void join_links(struct collector *collector, const struct links *links)
{
	array_for_each_pointer(link, &links->all) {
		const struct link *master = map_get(&links->by_index, link->master);
		struct link *lower = map_get(&links->by_index, link->lower);

		if (link->netdev && link->master && !link->netdev->master)
			link->netdev->master = master ? master->name : "a master";
		if (lower && lower->netdev && lower->netdev != link->netdev)
			join_upper(collector, lower, link->name);
	}
	array_for_each_pointer(link, &links->all)
		map_release(&link->uppers);
}

static void take_records(struct collector *collector, char *records)
{
	struct links links = { 0 };
	struct record record;

	while (record_next(&records, &record))
		take_record(collector, &links, &record);
	join_links(collector, &links);
	map_release(&links.by_index);
}

static void read_network_stack(struct collector *collector)
{
	struct system *system = &collector->machine->system;
	AUTO_FREE char *records = NULL;

	system->namespaces_unseen = system->root == TRUTH_NO ? "needs root" :
				    system->complete	     ? "may not enter them" :
							       "not in the capture";
	records = collector_records(collector, &system->namespaces_unseen, "net");
	take_records(collector, records);
	if (system->container == TRUTH_YES)
		system->namespaces_unseen = "run inside a container";
}

/* It costs firmware a dozen commands, so only a port that could be taken for unwired is asked. */
static void read_link_losses(struct collector *collector, const struct function *function)
{
	struct netdev *netdev = function->netdevs.count == 1 ? function->netdevs.items[0] : NULL;
	AUTO_FREE char *records = NULL;
	struct record record;
	uint64_t count;

	if (!function->nic || !function->nic->link_loss_statistic ||
	    function->kind != FUNCTION_PHYSICAL || !netdev || netdev->is_ipoib ||
	    netdev->carrier != TRUTH_NO)
		return;
	WITH_STAKES(collector, STAKES_NEWER_USE);
	records = collector_records(collector, NULL, "statistic/%s/%s", netdev->name,
				    function->nic->link_loss_statistic);
	if (record_next(&(char *){ records }, &record) &&
	    record_get_number(&record, "value", &count))
		netdev->link_losses = fact_known(count, "firmware");
}

void recheck_network(struct collector *collector)
{
	AUTO_FREE char *records = collector_records(collector, NULL, "net/home");

	array_for_each_pointer(function, &collector->machine->functions)
		array_for_each_pointer(netdev, &function->netdevs)
			netdev->addresses.count = netdev->route_count = 0;
	take_records(collector, records);
}

void recheck_carriers(struct collector *collector, const struct function *function)
{
	array_for_each_pointer(netdev, &function->netdevs)
		read_link_state(collector, netdev);
}

void collect_hidden_uppers(struct collector *collector, struct function *function)
{
	AUTO_LISTING struct listing names = { 0 };

	if (function->path)
		collector_listing(collector, &names, "%s/net", function->path);
	array_for_each_pointer(name, &names) {
		AUTO_FREE char *records = collector_records(collector, NULL, "uppers/%s", name);
		struct record record;
		uint64_t count;

		if (record_next(&(char *){ records }, &record) &&
		    record_get_number(&record, "foreign", &count))
			function->hidden_uppers += count;
		else
			function->uppers_unasked = true;
	}
}

void collect_own_netdevs(struct collector *collector, struct function *function)
{
	find_netdevs(collector, function);
	recheck_network(collector);
}

void collect_netdev_names(struct collector *collector)
{
	array_for_each_pointer(function, &collector->machine->functions)
		find_netdevs(collector, function);
}

void collect_netdevs(struct collector *collector)
{
	collect_netdev_names(collector);
	if (collector->machine->functions.count)
		read_network_stack(collector);
	array_for_each_pointer(function, &collector->machine->functions) {
		collector->unseen = &function->link_unseen;
		read_link_losses(collector, function);
	}
	collector->unseen = NULL;
}
