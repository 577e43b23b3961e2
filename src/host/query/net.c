// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <linux/net_namespace.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <sched.h>

#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "host/query/link_users.h"
#include "host/query/namespaces.h"
#include "host/query/queries.h"
#include "host/query/routes.h"
#include "host/query/tally.h"

enum {
	ATTEMPTS = 4, /* for a dump that a change interrupts */
	NO_ID = -1,
	PARENT_DEV_NAME = 56, /* IFLA_PARENT_DEV_NAME, from Linux 5.16 */
};

struct ids {
	int32_t *items;
	size_t count;
};

struct net_scan {
	struct mnl_socket *home;
	int home_fd;
	struct buffer *out;
	struct ids unvisited; /* our ids of the namespaces that the walk has not reached yet */
	struct packet_sockets packet_sockets;
};

struct link_dump {
	struct buffer *out;
	const char *label; /* NULL at home */
	int32_t home_id;   /* the id by which that namespace knows ours */
	bool saw_foreign_lower;
	struct indexes *hardware; /* at home */
};

static int32_t id_in(const struct nlattr *attribute)
{
	uint64_t id;

	return netlink_get_number(attribute, &id) ? (int32_t)id : NO_ID;
}

/* A VXLAN names the link below it in an attribute of its own. */
static const struct nlattr *lower_of(const struct attributes *link, const struct attributes *info)
{
	struct attributes vxlan;

	if (!streq(netlink_get_text(info->of[IFLA_INFO_KIND]), "vxlan"))
		return link->of[IFLA_LINK];
	netlink_parse_nest(info->of[IFLA_INFO_DATA], &vxlan);
	return vxlan.of[IFLA_VXLAN_LINK];
}

static bool has_xdp_program(const struct attributes *link)
{
	struct attributes xdp;
	uint64_t mode;

	netlink_parse_nest(link->of[IFLA_XDP], &xdp);
	return netlink_get_number(xdp.of[IFLA_XDP_ATTACHED], &mode) && mode != XDP_ATTACHED_NONE;
}

static void on_link(const struct nlmsghdr *message, void *context)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	struct attributes found, info;
	struct link_dump *dump = context;
	const struct nlattr *lower, *lower_in;
	bool lower_is_here;

	if (!netlink_parse(message, sizeof(*header), &found))
		return;
	lower_in = found.of[IFLA_LINK_NETNSID];
	dump->saw_foreign_lower |= lower_in != NULL;
	lower_is_here = dump->label ? lower_in && id_in(lower_in) == dump->home_id : !lower_in;
	netlink_parse_nest(found.of[IFLA_LINKINFO], &info);
	lower = lower_of(&found, &info);
	/* Of another namespace's links, only hardware and what sits on ours can matter. */
	if (dump->label && !lower_is_here && !found.of[PARENT_DEV_NAME])
		return;
	record_begin(dump->out, "link");
	record_text(dump->out, "namespace", dump->label);
	record_text(dump->out, "name", netlink_get_text(found.of[IFLA_IFNAME]));
	record_number(dump->out, "index", (uint32_t)header->ifi_index);
	record_text(dump->out, "kind", netlink_get_text(info.of[IFLA_INFO_KIND]));
	record_number(dump->out, "up", !!(header->ifi_flags & IFF_UP));
	netlink_record_attribute(dump->out, "carrier", found.of[IFLA_CARRIER]);
	netlink_record_attribute(dump->out, "master", found.of[IFLA_MASTER]);
	netlink_record_attribute(dump->out, "lower", lower);
	if (lower && lower_is_here)
		record_number(dump->out, "lower_is_here", 1);
	record_text(dump->out, "parent", netlink_get_text(found.of[PARENT_DEV_NAME]));
	record_end(dump->out);
	if (!dump->hardware || info.of[IFLA_INFO_KIND])
		return;
	*array_push(NULL, dump->hardware) = (uint32_t)header->ifi_index;
	if (has_xdp_program(&found)) {
		link_user_begin(dump->out, (uint32_t)header->ifi_index, "xdp");
		record_end(dump->out);
	}
}

static int list_links(struct mnl_socket *socket, int32_t target, struct link_dump *dump)
{
	size_t start = dump->out->size;
	struct netlink_request request;
	struct nlmsghdr *message =
		netlink_start(&request, RTM_GETLINK, NLM_F_DUMP, sizeof(struct ifinfomsg));
	int err = -EINTR;

	/* Statistics would be fetched from each driver. */
	mnl_attr_put_u32(message, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	if (target != NO_ID)
		mnl_attr_put_u32(message, IFLA_TARGET_NETNSID, (uint32_t)target);
	for (int attempt = 0; err == -EINTR && attempt < ATTEMPTS; attempt++) {
		buffer_truncate(dump->out, start);
		err = netlink_ask(socket, message, on_link, dump);
	}
	return err;
}

static void on_id(const struct nlmsghdr *message, void *context)
{
	struct attributes found;

	if (netlink_parse(message, sizeof(struct rtgenmsg), &found))
		*array_push(NULL, (struct ids *)context) = id_in(found.of[NETNSA_NSID]);
}

/* The id by which the socket's namespace knows another. A dump of any namespace uses these. */
static int32_t id_of(struct mnl_socket *socket, int namespace_fd)
{
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, RTM_GETNSID, 0, sizeof(struct rtgenmsg));
	struct ids ids = { 0 };
	int32_t id;

	mnl_attr_put_u32(message, NETNSA_FD, (uint32_t)namespace_fd);
	id = !netlink_ask(socket, message, on_id, &ids) && ids.count ? ids.items[0] : NO_ID;
	free(ids.items);
	return id;
}

static int list_foreign_links(const struct net_scan *scan, struct mnl_socket *socket,
			      int32_t target, const char *label)
{
	struct link_dump dump = { scan->out, label, id_of(socket, scan->home_fd) };
	size_t start = scan->out->size;
	int err = list_links(socket, target, &dump);

	/* The kernel hands out ids as it needs them, so that dump may have made ours. */
	if (err || dump.home_id != NO_ID || !dump.saw_foreign_lower)
		return err;
	buffer_truncate(scan->out, start);
	dump.home_id = id_of(socket, scan->home_fd);
	return list_links(socket, target, &dump);
}

static int open_socket(void *socket)
{
	return netlink_open(NETLINK_ROUTE, socket);
}

static int visit_namespace(int fd, const char *label, void *context)
{
	AUTO_NETLINK struct mnl_socket *socket = NULL;
	struct net_scan *scan = context;
	int32_t id = id_of(scan->home, fd);
	int err;

	array_for_each(unvisited, &scan->unvisited)
		if (*unvisited == id)
			*unvisited = NO_ID;
	err = namespace_work_in(fd, scan->home_fd, open_socket, &socket);
	return err ?: list_foreign_links(scan, socket, NO_ID, label);
}

static void visit_socket(uint64_t inode, const char *pid, void *context)
{
	struct net_scan *scan = context;

	array_for_each(socket, &scan->packet_sockets)
		if (socket->inode == inode)
			parse_u64(pid, &socket->pid);
}

static void list_other_namespaces(struct net_scan *scan)
{
	struct namespace_walk walk = { visit_namespace, visit_socket, scan };
	int32_t own_id = id_of(scan->home, scan->home_fd);
	struct netlink_request request;

	walk.unreadable += !!netlink_ask(
		scan->home,
		netlink_start(&request, RTM_GETNSID, NLM_F_DUMP, sizeof(struct rtgenmsg)), on_id,
		&scan->unvisited);
	namespaces_walk(&walk);
	/* One that only a socket keeps alive is in no process's view, but has an id if we gave it a
	 * link. */
	array_for_each(id, &scan->unvisited) {
		AUTO_FREE char *label = xasprintf("with id %d", *id);
		int err = *id == NO_ID || *id == own_id ?
				  -EINVAL :
				  list_foreign_links(scan, scan->home, *id, label);

		walk.found += !err;
		walk.unreadable += err && err != -EINVAL;
	}
	free(scan->unvisited.items);
	record_begin(scan->out, "walk");
	record_number(scan->out, "namespaces", walk.found);
	record_number(scan->out, "unreadable", walk.unreadable);
	record_end(scan->out);
}

static int list_home(struct mnl_socket *socket, struct indexes *hardware, struct buffer *out)
{
	struct link_dump dump = { out, .hardware = hardware };
	size_t start = out->size;
	int err = -EINTR;

	for (int attempt = 0; err == -EINTR && attempt < ATTEMPTS; attempt++) {
		buffer_truncate(out, start);
		if (hardware)
			hardware->count = 0;
		err = list_links(socket, NO_ID, &dump)		 ?:
			      routes_list_addresses(socket, out) ?:
								   routes_list(socket, out);
	}
	return err;
}

static int list_all(struct mnl_socket *socket, struct buffer *out)
{
	AUTO_CLOSE int home_fd = namespace_open_home();
	struct net_scan scan = { socket, home_fd, out };
	struct indexes hardware = { 0 };
	int err = list_home(socket, &hardware, out)		  ?:
			  link_users_list(socket, &hardware, out) ?:
			  packet_sockets_find(&scan.packet_sockets);

	if (!err && home_fd >= 0)
		list_other_namespaces(&scan);
	packet_sockets_record(&scan.packet_sockets, out);
	free(scan.packet_sockets.items);
	free(hardware.items);
	return err;
}

int query_net(const char *argument, struct buffer *out)
{
	AUTO_NETLINK struct mnl_socket *socket = NULL;
	int err = netlink_open(NETLINK_ROUTE, &socket);

	if (err)
		return err;
	return streq(argument, "home") ? list_home(socket, NULL, out) : list_all(socket, out);
}
