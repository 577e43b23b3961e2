/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether the rest of the network is as well after a step as it was before the first. */
#pragma once

#include "reclaim/session.h"

struct fabric {
	/* What the planned steps are meant to take away. */
	struct strings spared_netdevs, spared_rdma;
	struct strings touched_netdevs; /* those that the steps themselves take */
	bool takes_addresses;		/* which a route through any link may have as its source */
	struct strings ignored_netdevs; /* the spared, and virtual ones that lean on none of ours */
	ARRAY(struct fabric_item {
		const char *text; /* "carrier on eth0" */
		uint64_t count;
	})
	items;
};

/* Notes links, routes and GIDs, and pings the peers. If one is silent, the plan is refused. */
bool fabric_take_baseline(struct session *session, const struct machine *machine,
			  struct fabric *fabric);
/* After a rollback: waits for what was lost. If it stays away, the plan needs a person. */
void fabric_await_recovery(struct session *session, const struct fabric *fabric);
/* The check after a step. It sets the plan's verdict. */
bool fabric_check(struct session *session, const struct fabric *fabric);
