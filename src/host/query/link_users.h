/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What uses a link without an address on it, as the `user` records of the "net" query. */
#pragma once

#include "base/array.h"
#include "host/query/netlink.h"

struct indexes {
	uint32_t *items;
	size_t count;
};

struct packet_sockets {
	struct packet_socket {
		uint64_t inode, index, protocol;
		uint64_t pid; /* 0 until a holder is found */
	} * items;
	size_t count;
};

/* tc, AF_XDP and netconsole. `hardware` lists the links whose own filters matter. */
int link_users_list(struct mnl_socket *route, const struct indexes *hardware, struct buffer *out);
/* Those that are bound to one link. The caller finds their holders, and frees `items`. */
int packet_sockets_find(struct packet_sockets *sockets);
void packet_sockets_record(const struct packet_sockets *sockets, struct buffer *out);
/* An `index` of 0 says that it may be on any link. The caller may add fields, and ends it. */
void link_user_begin(struct buffer *out, uint64_t index, const char *kind);
