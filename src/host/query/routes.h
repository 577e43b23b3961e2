/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "host/query/netlink.h"

/* These append the `address` and `route` records of the "net" query. */
int list_addresses(struct mnl_socket *socket, struct buffer *out);
int list_routes(struct mnl_socket *socket, struct buffer *out);
