// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/query/routes.h"

#include <arpa/inet.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/nexthop.h>
#include <linux/rtnetlink.h>

#include "base/record.h"
#include "host/query/tally.h"

struct prefix {
	char text[INET6_ADDRSTRLEN + sizeof("/128")];
	bool link_local, multicast; /* in IPv6 */
};

static struct prefix read_prefix(int family, const struct nlattr *attribute, unsigned int length)
{
	size_t size = family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
	struct prefix prefix = { "default" };
	char text[INET6_ADDRSTRLEN];
	struct in6_addr address;

	if (!attribute)
		return prefix;
	if ((family != AF_INET && family != AF_INET6) ||
	    mnl_attr_get_payload_len(attribute) != size)
		return (struct prefix){ "non-IP" };
	memcpy(&address, mnl_attr_get_payload(attribute), size);
	inet_ntop(family, &address, text, sizeof(text));
	snprintf(prefix.text, sizeof(prefix.text), "%s/%u", text, length & 0xff);
	prefix.link_local = family == AF_INET6 && IN6_IS_ADDR_LINKLOCAL(&address);
	prefix.multicast = family == AF_INET6 && IN6_IS_ADDR_MULTICAST(&address);
	return prefix;
}

bool address_is_automatic(const struct ifaddrmsg *header, const struct attributes *found)
{
	enum {
		PROTOCOL = 11, /* IFA_PROTO and IFAPROT_KERNEL_LL, from Linux 5.18 */
		KERNEL_LINK_LOCAL = 3,
	};
	const struct nlattr *address = found->of[IFA_LOCAL] ?: found->of[IFA_ADDRESS];
	uint64_t protocol = 0, flags = 0;
	const uint8_t *bytes;

	if (!read_prefix(header->ifa_family, address, 0).link_local)
		return false;
	bytes = mnl_attr_get_payload(address);
	netlink_get_number(found->of[PROTOCOL], &protocol);
	netlink_get_number(found->of[IFA_FLAGS], &flags);
	/* NetworkManager makes its own, with no prefix route. Older kernels show only by the form.
	 */
	return protocol == KERNEL_LINK_LOCAL ||
	       flags & (IFA_F_STABLE_PRIVACY | IFA_F_NOPREFIXROUTE) ||
	       (bytes[11] == 0xff && bytes[12] == 0xfe);
}

static void on_address(const struct nlmsghdr *message, void *context)
{
	const struct ifaddrmsg *header = mnl_nlmsg_get_payload(message);
	struct buffer *out = context;
	struct attributes found;
	struct prefix prefix;

	if (!netlink_parse(message, sizeof(*header), &found))
		return;
	prefix = read_prefix(header->ifa_family, found.of[IFA_LOCAL] ?: found.of[IFA_ADDRESS],
			     header->ifa_prefixlen);
	record_begin(out, "address");
	record_number(out, "index", header->ifa_index);
	record_text(out, "address", prefix.text);
	if (address_is_automatic(header, &found))
		record_number(out, "automatic", 1);
	record_end(out);
}

int routes_list_addresses(struct mnl_socket *socket, struct buffer *out)
{
	struct netlink_request request;

	return netlink_ask(
		socket, netlink_start(&request, RTM_GETADDR, NLM_F_DUMP, sizeof(struct ifaddrmsg)),
		on_address, out);
}

static void count_route(struct tally *routes, uint64_t index, const char *destination)
{
	char key[24];

	snprintf(key, sizeof(key), "%" PRIu64, index);
	tally_add(routes, key, destination);
}

static void count_next_hops(struct tally *routes, const struct nlattr *hops,
			    const char *destination)
{
	const char *at = mnl_attr_get_payload(hops), *end = at + mnl_attr_get_payload_len(hops);
	struct rtnexthop hop;

	for (; end - at >= (ptrdiff_t)sizeof(hop); at += RTNH_ALIGN(hop.rtnh_len)) {
		memcpy(&hop, at, sizeof(hop));
		if (hop.rtnh_len < sizeof(hop))
			return;
		count_route(routes, (uint32_t)hop.rtnh_ifindex, destination);
	}
}

static void on_route(const struct nlmsghdr *message, void *context)
{
	const struct rtmsg *header = mnl_nlmsg_get_payload(message);
	struct attributes found;
	struct prefix prefix;
	uint64_t index;

	if (!netlink_parse(message, sizeof(*header), &found) || (header->rtm_flags & RTM_F_CLONED))
		return;
	prefix = read_prefix(header->rtm_family, found.of[RTA_DST], header->rtm_dst_len);
	/* IPv6 gives these to every link that is up. Older kernels mark the multicast one as
	 * "boot". */
	if ((prefix.link_local && header->rtm_protocol == RTPROT_KERNEL) ||
	    (prefix.multicast && header->rtm_table == RT_TABLE_LOCAL))
		return;
	if (netlink_get_number(found.of[RTA_OIF], &index))
		count_route(context, index, prefix.text);
	if (found.of[RTA_MULTIPATH])
		count_next_hops(context, found.of[RTA_MULTIPATH], prefix.text);
}

/* A route through a next-hop object need not name its link. */
static void on_next_hop(const struct nlmsghdr *message, void *context)
{
	struct attributes found;
	uint64_t index;

	if (netlink_parse(message, sizeof(struct nhmsg), &found) &&
	    netlink_get_number(found.of[NHA_OIF], &index))
		count_route(context, index, "nexthop");
}

int routes_list(struct mnl_socket *socket, struct buffer *out)
{
	AUTO_TALLY struct tally routes = { 0 };
	struct netlink_request request;
	int err = netlink_ask(
		socket, netlink_start(&request, RTM_GETROUTE, NLM_F_DUMP, sizeof(struct rtmsg)),
		on_route, &routes);

	if (err)
		return err;
	err = netlink_ask(socket,
			  netlink_start(&request, RTM_GETNEXTHOP, NLM_F_DUMP, sizeof(struct nhmsg)),
			  on_next_hop, &routes);
	array_for_each_pointer(item, &routes.items) {
		record_begin(out, "route");
		record_text(out, "index", item->key);
		record_number(out, "count", item->count);
		record_text(out, "first", item->first);
		record_end(out);
	}
	return err == -EOPNOTSUPP ? 0 : err;
}
