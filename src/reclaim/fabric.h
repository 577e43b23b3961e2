/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether the rest of the network is as well after a step as it was before the first. */
#pragma once

#include "reclaim/session.h"

struct fabric {
	/* What the planned steps are meant to take away. */
	struct strings spared_netdevs, spared_rdma;
	ARRAY(struct fabric_item {
		const char *text; /* "carrier on eth0" */
		uint64_t count;
	})
	items;
};

/* Notes links, routes and GIDs, and pings the peers. If one is silent, the plan is refused. */
bool fabric_note(struct session *session, const struct machine *machine, struct fabric *fabric);
/* Gives what is missing `patience_ms` to return. Appends to `losses` what does not. */
bool fabric_holds(struct session *session, const struct fabric *fabric, int64_t patience_ms,
		  struct strings *losses);
/* The check after a step. It sets the plan's verdict. */
bool fabric_check(struct session *session, const struct fabric *fabric);
