// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/link.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <string.h>

#include "base/parse.h"
#include "host/query/netlink.h"

struct address_search {
	unsigned index;
	struct buffer *found;
};

static void ignore_reply(const struct nlmsghdr *message, void *context)
{
}

static int talk(struct nlmsghdr *request,
		void (*reply)(const struct nlmsghdr *message, void *context), void *context)
{
	AUTO_NETLINK struct mnl_socket *route = NULL;

	return netlink_open(NETLINK_ROUTE, &route) ?: netlink_ask(route, request, reply, context);
}

static int set_link(const char *name, unsigned change, unsigned flags, uint32_t mtu)
{
	struct netlink_request message;
	struct nlmsghdr *header =
		netlink_start(&message, RTM_SETLINK, NLM_F_ACK, sizeof(struct ifinfomsg));
	struct ifinfomsg *link = mnl_nlmsg_get_payload(header);

	link->ifi_index = (int)if_nametoindex(name);
	link->ifi_change = change;
	link->ifi_flags = flags;
	if (mtu)
		mnl_attr_put_u32(header, IFLA_MTU, mtu);
	return link->ifi_index ? talk(header, ignore_reply, NULL) : -ENODEV;
}

int link_set_up(const char *name, bool up)
{
	return set_link(name, IFF_UP, up ? IFF_UP : 0, 0);
}

int link_set_mtu(const char *name, uint32_t mtu)
{
	return set_link(name, 0, 0, mtu);
}

static void note_address(const struct nlmsghdr *message, void *context)
{
	const struct ifaddrmsg *address = mnl_nlmsg_get_payload(message);
	struct address_search *search = context;
	char text[INET6_ADDRSTRLEN];
	const struct nlattr *local;
	struct attributes found;

	if (!parse_message(message, sizeof(*address), &found) ||
	    address->ifa_index != search->index || !(address->ifa_flags & IFA_F_PERMANENT) ||
	    address->ifa_scope != RT_SCOPE_UNIVERSE)
		return;
	local = found.of[IFA_LOCAL] ?: found.of[IFA_ADDRESS];
	if (local &&
	    inet_ntop(address->ifa_family, mnl_attr_get_payload(local), text, sizeof(text)))
		buffer_join(search->found, " ", "%s/%u", text, address->ifa_prefixlen);
}

int link_static_addresses(const char *name, struct buffer *addresses)
{
	struct address_search search = { if_nametoindex(name), addresses };
	struct netlink_request message;
	struct nlmsghdr *header =
		netlink_start(&message, RTM_GETADDR, NLM_F_DUMP, sizeof(struct ifaddrmsg));

	return search.index ? talk(header, note_address, &search) : -ENODEV;
}

int link_add_address(const char *name, const char *address)
{
	struct netlink_request message;
	struct nlmsghdr *header = netlink_start(&message, RTM_NEWADDR, NLM_F_ACK | NLM_F_CREATE,
						sizeof(struct ifaddrmsg));
	struct ifaddrmsg *request = mnl_nlmsg_get_payload(header);
	const char *slash = strchrnul(address, '/');
	AUTO_FREE char *host = xmemdup(address, slash - address);
	struct in6_addr bytes;
	uint64_t prefix;

	request->ifa_family = strchr(host, ':') ? AF_INET6 : AF_INET;
	if (!*slash || parse_u64(slash + 1, &prefix) || prefix > 128 ||
	    inet_pton(request->ifa_family, host, &bytes) != 1)
		return -EINVAL;
	request->ifa_prefixlen = prefix;
	request->ifa_index = if_nametoindex(name);
	mnl_attr_put(header, IFA_LOCAL, request->ifa_family == AF_INET ? 4 : 16, &bytes);
	return request->ifa_index ? talk(header, ignore_reply, NULL) : -ENODEV;
}
