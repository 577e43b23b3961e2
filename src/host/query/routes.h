/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <linux/if_addr.h>

#include "host/query/netlink.h"

/* These append the `address` and `route` records of the "net" query. */
/* Whether it is the IPv6 link-local address that any link gets, rather than one set by hand. */
bool address_is_automatic(const struct ifaddrmsg *header, const struct attributes *found);
int routes_list_addresses(struct mnl_socket *socket, struct buffer *out);
int routes_list(struct mnl_socket *socket, struct buffer *out);
