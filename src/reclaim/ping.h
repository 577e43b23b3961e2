/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* ICMP echo to the peers that the operator names. */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

#include "base/error.h"

struct peer {
	const char *name;
	struct sockaddr_storage address;
	socklen_t size;
	bool is_local; /* one of this host's own addresses, which answers whatever the fabric does
			*/
};

struct peers {
	struct peer *items;
	size_t count;
};

/* Once, before anything changes: the name server may be behind the link in question. */
int peer_resolve(const char *name, struct peer *peer, struct error *error);
/* 0 if it answers one of three requests, each within a second. */
int peer_ping(const struct peer *peer);
