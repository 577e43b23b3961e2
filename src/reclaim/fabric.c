// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/fabric.h"

#include <errno.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/record.h"
#include "base/text.h"
#include "base/words.h"

#define RDMA_PORT "/sys/class/infiniband/%s/ports/%s"
/* Containers and guests come and go on these, whatever we do. */
#define FLEETING_KINDS "veth", "tun", "netkit", "macvtap"

enum {
	/* A table has up to 1024 entries, and fills from its start. */
	EMPTY_GIDS_IN_A_ROW = 16,
	CHECK_PATIENCE_MS = 2000,
	LIST_ATTEMPTS = 3, /* on a machine that is very busy, a listing can time out */
};

struct baseline {
	struct host *host;
	struct arena *arena;
	struct fabric *fabric;
	bool picks;
};

static bool is_listed(const struct strings *names, const char *name)
{
	array_for_each_pointer(listed, names)
		if (streq(listed, name))
			return true;
	return false;
}

static PRINTF_LIKE(3) void add_item(struct baseline *baseline, uint64_t count, const char *format,
				    ...)
{
	va_list arguments;

	va_start(arguments, format);
	*array_push(baseline->arena, &baseline->fabric->items) =
		(struct fabric_item){ arena_vprintf(baseline->arena, format, arguments), count };
	va_end(arguments);
}

static bool is_of_ignored_netdev(const struct baseline *baseline, const char *device,
				 const char *port, int index)
{
	AUTO_FREE char *netdev = NULL;
	int err = host_read(baseline->host, &netdev, RDMA_PORT "/gid_attrs/ndevs/%d", device, port,
			    index);

	return !err && is_listed(&baseline->fabric->ignored_netdevs, netdev);
}

static void add_gids(struct baseline *baseline, const char *device, const char *port)
{
	for (int index = 0, empty = 0; empty < EMPTY_GIDS_IN_A_ROW; index++) {
		AUTO_FREE char *gid = NULL;
		int err =
			host_read(baseline->host, &gid, RDMA_PORT "/gids/%d", device, port, index);

		empty = err || !gid[strspn(gid, "0:")] ? empty + 1 : 0;
		if (!empty && !is_of_ignored_netdev(baseline, device, port, index))
			add_item(baseline, 1, "GID %s of %s port %s", gid, device, port);
	}
}

static int add_rdma_device(struct baseline *baseline, const char *device)
{
	AUTO_LISTING struct listing ports = { 0 };
	int err = host_list(baseline->host, &ports, "/sys/class/infiniband/%s/ports", device);

	array_for_each_pointer(port, &ports) {
		AUTO_FREE char *state = NULL;

		err = host_read(baseline->host, &state, RDMA_PORT "/state", device, port) ?: err;
		if (!ends_with(state, "ACTIVE"))
			continue;
		add_item(baseline, 1, "the ACTIVE state of %s port %s", device, port);
		add_gids(baseline, device, port);
	}
	return err == -ENOENT || err == -ENODEV ? 0 : err;
}

struct link {
	const char *name, *index, *master, *lower;
	bool is_virtual, is_fleeting, has_carrier, is_related;
	uint64_t routes;
};

struct links {
	ARRAY(struct link *) all;
	struct map by_index;
};

static void read_links(struct arena *arena, char *records, struct links *links)
{
	struct record record;

	while (record_next(&records, &record)) {
		struct link *link = map_get(&links->by_index, record_get(&record, "index"));

		if (link && record_is(&record, "route"))
			record_get_number(&record, "count", &link->routes);
		if (!record_is(&record, "link"))
			continue;
		link = arena_new(arena, struct link);
		*link = (struct link){
			.name = record_get(&record, "name") ?: "",
			.index = record_get(&record, "index") ?: "",
			.master = record_get(&record, "master"),
			.lower = record_flag(&record, "lower_is_here") ?
					 record_get(&record, "lower") :
					 NULL,
			.is_virtual = record_get(&record, "kind") &&
				      !streq(record_get(&record, "kind"), "ipoib"),
			.is_fleeting = streq_any(record_get(&record, "kind"), FLEETING_KINDS),
			.has_carrier =
				record_flag(&record, "up") && record_flag(&record, "carrier"),
		};
		*array_push(arena, &links->all) = link;
		map_put(&links->by_index, link->index, link);
	}
}

/* Marks the netdevs that the steps touch, and then all that is built on a marked one. */
static void relate(const struct fabric *fabric, const struct links *links)
{
	bool grew = true;

	array_for_each_pointer(link, &links->all)
		link->is_related = is_listed(&fabric->touched_netdevs, link->name);
	while (grew) {
		grew = false;
		array_for_each_pointer(link, &links->all) {
			struct link *master = map_get(&links->by_index, link->master);
			const struct link *lower = map_get(&links->by_index, link->lower);

			if (lower && lower->is_related && !link->is_related)
				grew = link->is_related = true;
			if (master && link->is_related && !master->is_related)
				grew = master->is_related = true;
		}
	}
}

/* Before the first step it picks what that could harm. Afterwards it takes all, to compare. */
static void add_link(struct baseline *baseline, const struct link *link)
{
	struct fabric *fabric = baseline->fabric;
	bool counts = !baseline->picks || link->is_related;
	bool left_out = link->is_fleeting || is_listed(&fabric->spared_netdevs, link->name);

	if (left_out || (!counts && link->is_virtual))
		*array_push(baseline->arena, &fabric->ignored_netdevs) =
			arena_strdup(baseline->arena, link->name);
	else if (link->has_carrier)
		add_item(baseline, 1, "carrier on %s", link->name);
	if (!left_out && link->routes && (counts || fabric->takes_addresses))
		add_item(baseline, link->routes, "a route through %s", link->name);
}

static int add_network(struct baseline *baseline)
{
	CLEANUP(arena_release) struct arena scratch = { 0 };
	AUTO_FREE char *records = NULL;
	int err = host_query(baseline->host, &records, "net/home");
	struct links links = { 0 };

	read_links(&scratch, records, &links);
	relate(baseline->fabric, &links);
	array_for_each_pointer(link, &links.all)
		add_link(baseline, link);
	map_release(&links.by_index);
	return err;
}

static int baseline_take(struct baseline *baseline)
{
	AUTO_LISTING struct listing devices = { 0 };
	int err = -EAGAIN;

	for (int attempt = 0; err && attempt < LIST_ATTEMPTS; attempt++)
		err = add_network(baseline);
	err = err ?: host_list(baseline->host, &devices, "/sys/class/infiniband");
	array_for_each_pointer(device, &devices)
		if (!is_listed(&baseline->fabric->spared_rdma, device))
			err = add_rdma_device(baseline, device) ?: err;
	return err == -ENOENT ? 0 : err;
}

static void spare(struct plan *plan, struct fabric *fabric, const struct function *function,
		  enum parked action)
{
	array_for_each_pointer(rdma, &function->rdma_devices)
		if (action == PARKED_FUNCTION || !rdma->software_driver)
			plan_add_line(plan, &fabric->spared_rdma, "%s", rdma->name);
	array_for_each_pointer(netdev, &function->netdevs) {
		if (action != PARKED_FUNCTION && !netdev->is_ipoib)
			continue;
		plan_add_line(plan, &fabric->spared_netdevs, "%s", netdev->name);
		array_for_each_pointer(upper, &netdev->uppers)
			if (!streq(upper, netdev->master))
				plan_add_line(plan, &fabric->spared_netdevs, "%s", upper);
	}
}

bool fabric_take_baseline(struct session *session, const struct machine *machine,
			  struct fabric *fabric)
{
	struct plan *plan = session->plan;
	struct baseline baseline = { session->host, &plan->arena, fabric, true };
	int err;

	array_for_each(step, &plan->steps) {
		const struct function *function = machine_find(machine, step->name);

		if (!function || step->result != RESULT_PLANNED)
			continue;
		spare(plan, fabric, function, step->action);
		array_for_each_pointer(netdev, &function->netdevs) {
			if (step->action != PARKED_FUNCTION && !netdev->is_ipoib)
				continue;
			plan_add_line(plan, &fabric->touched_netdevs, "%s", netdev->name);
			fabric->takes_addresses |= netdev->addresses.count > 0;
		}
	}
	/* VFs and subfunctions pass to guests and containers at any time. Their PF is watched. */
	array_for_each_pointer(function, &machine->functions)
		if (function->parent)
			spare(plan, fabric, function, PARKED_FUNCTION);
	err = baseline_take(&baseline);
	if (err) {
		plan->error = arena_printf(&plan->arena, "cannot list links and routes: %s",
					   strerror(-err));
		return false;
	}
	array_for_each(peer, &session->peers) {
		err = peer_ping(peer);
		if (!err)
			continue;
		plan_refuse(plan, GUARD_PEER_SILENT, "Name a peer that answers.",
			    "%s does not answer a ping even now: %s", peer->name, strerror(-err));
		return false;
	}
	return true;
}

static void find_losses(struct session *session, const struct fabric *before,
			struct strings *losses)
{
	struct fabric now = { before->spared_netdevs, before->spared_rdma };
	CLEANUP(arena_release) struct arena scratch = { 0 };
	CLEANUP(map_release) struct map by_text = { 0 };
	int err = baseline_take(&(struct baseline){ session->host, &scratch, &now });

	if (err) {
		plan_add_line(session->plan, losses, "sight of the links and routes (%s)",
			      strerror(-err));
		return;
	}
	array_for_each(item, &now.items)
		map_put(&by_text, item->text, item);
	array_for_each(item, &before->items) {
		const struct fabric_item *same = map_get(&by_text, item->text);

		if (!same || same->count < item->count)
			*array_push(&session->plan->arena, losses) = item->text;
	}
	array_for_each(peer, &session->peers)
		if (peer_ping(peer))
			plan_add_line(session->plan, losses, "the answer of %s to a ping",
				      peer->name);
}

static bool fabric_holds(struct session *session, const struct fabric *fabric, int64_t patience_ms,
			 struct strings *losses)
{
	int64_t deadline = monotonic_ms() + patience_ms;

	for (;;) {
		losses->count = 0;
		find_losses(session, fabric, losses);
		if (!losses->count || monotonic_ms() >= deadline)
			return !losses->count;
		sleep_ms(500);
	}
}

static bool has_remote_peer(const struct session *session)
{
	array_for_each(peer, &session->peers)
		if (!peer->is_local)
			return true;
	return false;
}

bool fabric_check(struct session *session, const struct fabric *fabric)
{
	struct plan *plan = session->plan;

	if (!fabric_holds(session, fabric, CHECK_PATIENCE_MS, &plan->losses))
		plan->fabric = FABRIC_LOST;
	else
		plan->fabric = has_remote_peer(session) ? FABRIC_PASSED : FABRIC_LINK_STATE_ONLY;
	return plan->fabric != FABRIC_LOST;
}

void fabric_await_recovery(struct session *session, const struct fabric *fabric)
{
	struct plan *plan = session->plan;
	struct strings still_lost = { 0 };

	if (plan->fabric != FABRIC_LOST || plan->needs_person ||
	    fabric_holds(session, fabric, session->timeout_ms, &still_lost))
		return;
	plan->needs_person = true;
	array_for_each_pointer(loss, &still_lost)
		plan_add_line(plan, &plan->notes, "The rollback did not bring back %s.", loss);
}
