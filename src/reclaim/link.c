// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/link.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <rdma/rdma_netlink.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"
#include "host/query/routes.h"

struct address_search {
	unsigned index;
	struct arena *arena;
	struct strings *found;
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
	return link->ifi_index ? talk(header, ignore_reply, NULL) : -errno;
}

int link_set_up(const char *name, bool up)
{
	return set_link(name, IFF_UP, up ? IFF_UP : 0, 0);
}

int link_set_mtu(const char *name, uint32_t mtu)
{
	return set_link(name, 0, 0, mtu);
}

static void put_address(struct buffer *out, const char *lead, int family,
			const struct nlattr *address)
{
	char text[INET6_ADDRSTRLEN];

	if (address && inet_ntop(family, mnl_attr_get_payload(address), text, sizeof(text)))
		buffer_printf(out, "%s%s", lead, text);
}

static void note_address(const struct nlmsghdr *message, void *context)
{
	const struct ifaddrmsg *address = mnl_nlmsg_get_payload(message);
	struct address_search *search = context;
	const struct nlattr *local, *peer;
	AUTO_BUFFER struct buffer text = { 0 };
	struct buffer *out = &text;
	struct attributes found;

	if (!netlink_parse(message, sizeof(*address), &found) ||
	    address->ifa_index != search->index || !(address->ifa_flags & IFA_F_PERMANENT) ||
	    address_is_automatic(address, &found))
		return;
	peer = found.of[IFA_ADDRESS];
	local = found.of[IFA_LOCAL] ?: peer;
	if (!local)
		return;
	put_address(out, "", address->ifa_family, local);
	buffer_printf(out, "/%u", address->ifa_prefixlen);
	if (peer && memcmp(mnl_attr_get_payload(peer), mnl_attr_get_payload(local),
			   mnl_attr_get_payload_len(local)) != 0)
		put_address(out, ";peer:", address->ifa_family, peer);
	put_address(out, ";broadcast:", address->ifa_family, found.of[IFA_BROADCAST]);
	if (address->ifa_family == AF_INET && address->ifa_scope != RT_SCOPE_UNIVERSE)
		buffer_printf(out, ";scope:%u", address->ifa_scope);
	*array_push(search->arena, search->found) = arena_strdup(search->arena, text.data);
}

int link_static_addresses(const char *name, struct arena *arena, struct strings *addresses)
{
	struct address_search search = { if_nametoindex(name), arena, addresses };
	struct netlink_request message;
	struct nlmsghdr *header =
		netlink_start(&message, RTM_GETADDR, NLM_F_DUMP, sizeof(struct ifaddrmsg));

	return search.index ? talk(header, note_address, &search) : -errno;
}

static bool add_attribute(struct nlmsghdr *header, uint16_t type, const char *text)
{
	const struct ifaddrmsg *request = mnl_nlmsg_get_payload(header);
	struct in6_addr bytes;

	return inet_pton(request->ifa_family, text, &bytes) == 1 &&
	       mnl_attr_put_check(header, sizeof(struct netlink_request), type,
				  request->ifa_family == AF_INET ? 4 : 16, &bytes);
}

static bool add_detail(struct nlmsghdr *header, char *detail)
{
	struct ifaddrmsg *request = mnl_nlmsg_get_payload(header);
	const char *name = strsep(&detail, ":");
	uint64_t scope;

	if (detail && streq_any(name, "peer", "broadcast"))
		return add_attribute(header, streq(name, "peer") ? IFA_ADDRESS : IFA_BROADCAST,
				     detail);
	if (!streq(name, "scope") || parse_u64(detail, &scope))
		return false;
	request->ifa_scope = (uint8_t)scope;
	return true;
}

int link_add_address(const char *name, const char *address)
{
	struct netlink_request message;
	struct nlmsghdr *header = netlink_start(&message, RTM_NEWADDR, NLM_F_ACK | NLM_F_CREATE,
						sizeof(struct ifaddrmsg));
	struct ifaddrmsg *request = mnl_nlmsg_get_payload(header);
	AUTO_FREE char *host = xstrdup(address);
	char *rest = host;
	uint64_t prefix;

	strsep(&rest, "/");
	request->ifa_family = strchr(host, ':') ? AF_INET6 : AF_INET;
	if (parse_u64(strsep(&rest, ";"), &prefix) || prefix > 128 ||
	    !add_attribute(header, IFA_LOCAL, host))
		return -EINVAL;
	while (rest)
		if (!add_detail(header, strsep(&rest, ";")))
			return -EINVAL;
	request->ifa_prefixlen = prefix;
	request->ifa_index = if_nametoindex(name);
	return request->ifa_index ? talk(header, ignore_reply, NULL) : -errno;
}

int link_rename_rdma(uint32_t index, const char *name)
{
	AUTO_NETLINK struct mnl_socket *rdma = NULL;
	struct netlink_request message;
	struct nlmsghdr *header =
		netlink_start(&message, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_SET), 0, 0);

	mnl_attr_put_u32(header, RDMA_NLDEV_ATTR_DEV_INDEX, index);
	if (!mnl_attr_put_strz_check(header, sizeof(message), RDMA_NLDEV_ATTR_DEV_NAME, name))
		return -EINVAL;
	return netlink_open(NETLINK_RDMA, &rdma) ?: netlink_ask(rdma, header, ignore_reply, NULL);
}
