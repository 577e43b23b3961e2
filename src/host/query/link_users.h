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
int list_link_users(struct mnl_socket *route, const struct indexes *hardware, struct buffer *out);
/* Those that are bound to one link. The caller finds their holders, and frees `items`. */
int find_packet_sockets(struct packet_sockets *sockets);
void record_packet_sockets(const struct packet_sockets *sockets, struct buffer *out);
/* An `index` of 0 says that it may be on any link. The caller may add fields, and ends it. */
void begin_user(struct buffer *out, uint64_t index, const char *kind);
