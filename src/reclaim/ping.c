// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/ping.h"

#include <errno.h>
#include <linux/rtnetlink.h>
#include <netdb.h>
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <poll.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "host/query/netlink.h"

enum {
	REQUESTS = 3,
	PATIENCE_MS = 1000,
};

/* The same for ICMP and ICMPv6. */
struct echo {
	uint8_t type, code;
	uint16_t checksum, id, sequence;
	int64_t token;
};

static void on_route(const struct nlmsghdr *message, void *local)
{
	*(bool *)local =
		((const struct rtmsg *)mnl_nlmsg_get_payload(message))->rtm_type == RTN_LOCAL;
}

static bool is_local(const struct peer *peer)
{
	const struct sockaddr_in6 *v6 = (const void *)&peer->address;
	const struct sockaddr_in *v4 = (const void *)&peer->address;
	AUTO_NETLINK struct mnl_socket *route = NULL;
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, RTM_GETROUTE, 0, sizeof(struct rtmsg));
	bool local = false;

	((struct rtmsg *)mnl_nlmsg_get_payload(message))->rtm_family = peer->address.ss_family;
	if (peer->address.ss_family == AF_INET6)
		mnl_attr_put(message, RTA_DST, sizeof(v6->sin6_addr), &v6->sin6_addr);
	else
		mnl_attr_put(message, RTA_DST, sizeof(v4->sin_addr), &v4->sin_addr);
	if (!netlink_open(NETLINK_ROUTE, &route))
		netlink_ask(route, message, on_route, &local);
	return local;
}

int peer_resolve(const char *name, struct peer *peer, struct error *error)
{
	struct addrinfo hints = { .ai_socktype = SOCK_RAW }, *found;
	int failure = getaddrinfo(name, NULL, &hints, &found);

	if (failure)
		return error_set(error, -EINVAL, "%s: %s", name, gai_strerror(failure));
	*peer = (struct peer){ .name = name, .size = found->ai_addrlen };
	memcpy(&peer->address, found->ai_addr, found->ai_addrlen);
	freeaddrinfo(found);
	peer->is_local = is_local(peer);
	return 0;
}

static uint16_t checksum(const struct echo *echo)
{
	uint16_t words[sizeof(*echo) / 2];
	uint32_t sum = 0;

	memcpy(words, echo, sizeof(words));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		sum += words[i];
	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}

static bool is_reply(int fd, bool v6, const struct echo *request)
{
	uint8_t packet[128];
	ssize_t size = recv(fd, packet, sizeof(packet), MSG_DONTWAIT);
	/* Only IPv4 hands a raw socket the IP header. */
	size_t start = v6 || size < 1 ? 0 : (packet[0] & 0xfU) * 4;
	struct echo reply;

	if (size < (ssize_t)(start + sizeof(reply)))
		return false;
	memcpy(&reply, packet + start, sizeof(reply));
	return reply.type == (v6 ? ICMP6_ECHO_REPLY : ICMP_ECHOREPLY) && reply.id == request->id &&
	       reply.token == request->token;
}

int peer_ping(const struct peer *peer)
{
	bool v6 = peer->address.ss_family == AF_INET6;
	AUTO_CLOSE int fd = socket(peer->address.ss_family, SOCK_RAW | SOCK_CLOEXEC,
				   v6 ? IPPROTO_ICMPV6 : IPPROTO_ICMP);
	struct pollfd readable = { .fd = fd, .events = POLLIN };
	struct echo request = {
		.type = v6 ? ICMP6_ECHO_REQUEST : ICMP_ECHO,
		.id = (uint16_t)getpid(),
		.token = monotonic_ns(),
	};

	/* Once connected, the socket hears this peer alone. */
	if (fd < 0 || connect(fd, (const struct sockaddr *)&peer->address, peer->size))
		return -errno;
	for (int i = 0; i < REQUESTS; i++) {
		int64_t deadline = monotonic_ms() + PATIENCE_MS, left;

		request.sequence = htons(i);
		request.checksum = 0;
		request.checksum = v6 ? 0 : checksum(&request);
		if (send(fd, &request, sizeof(request), 0) < 0)
			return -errno;
		while ((left = deadline - monotonic_ms()) > 0)
			if (poll(&readable, 1, (int)left) > 0 && is_reply(fd, v6, &request))
				return 0;
	}
	return -ETIMEDOUT;
}
