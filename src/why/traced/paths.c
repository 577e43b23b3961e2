// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Failures to find a way to the peer: GIDs, routes and neighbours. */
#include <arpa/inet.h>
#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "why/traced/rules.h"

#define PORT "/sys/class/infiniband/%s/ports/%" PRIu32

enum {
	MOST_GIDS_READ = 256, /* a request has 8 bits for the index */
	MOST_GIDS_SHOWN = 8,
};

struct address {
	char text[INET6_ADDRSTRLEN];
	bool is_ipv4;
};

static struct address address_of(const void *gid)
{
	struct address address;
	struct in6_addr raw;

	memcpy(&raw, gid, sizeof(raw));
	address.is_ipv4 = IN6_IS_ADDR_V4MAPPED(&raw);
	inet_ntop(address.is_ipv4 ? AF_INET : AF_INET6, raw.s6_addr + (address.is_ipv4 ? 12 : 0),
		  address.text, sizeof(address.text));
	return address;
}

/* The driver's own table is not asked, only the kernel's copy. */
static const char *advise_gids(const struct failed_call *call, uint32_t port)
{
	const char *device = call->user.device;
	AUTO_BUFFER struct buffer list = { 0 };

	for (unsigned int index = 0, shown = 0;
	     device && index < MOST_GIDS_READ && shown < MOST_GIDS_SHOWN; index++) {
		AUTO_FREE char *type = NULL, *gid = NULL;
		struct in6_addr raw;

		if (host_read(call->host, &type, PORT "/gid_attrs/types/%u", device, port, index) ||
		    host_read(call->host, &gid, PORT "/gids/%u", device, port, index) ||
		    inet_pton(AF_INET6, gid, &raw) != 1)
			continue;
		buffer_join(&list, ", ", "%u (%s, %s)", index, address_of(&raw).text, type);
		shown++;
	}
	if (!list.size)
		return NULL;
	return arena_printf(call->arena,
			    "Pick an index of the peer's family and RoCE version. The port has %s.",
			    list.data);
}

static bool fits_empty_gid(const struct failed_call *call)
{
	return failed_at(call, SEEN_GID, call->seen->evidence.gid.error);
}

static void explain_empty_gid(const struct failed_call *call, struct failure *failure)
{
	const struct verb_evidence *evidence = &call->seen->evidence;

	failure->text =
		arena_printf(call->arena, "GID index %" PRIu32 " of %s port %" PRIu32 " %s.",
			     evidence->gid.index, device_of(call), evidence->gid.port,
			     evidence->gid.error == ENODATA ? "is empty" : "does not exist");
	failure->fix = advise_gids(call, evidence->gid.port);
}

const struct rule rule_empty_gid = { CAUSE_GID, fits_empty_gid, explain_empty_gid };

/* The kernel's check is inlined, but it always refuses this on RoCE. iWARP is no "CA". */
static bool fits_no_gid(const struct failed_call *call)
{
	const struct verb_request *request = &call->seen->request;
	AUTO_FREE char *layer = NULL;
	AUTO_FREE char *type = NULL;

	return request->has_path && !request->is_global && call->seen->call.error == EINVAL &&
	       call->user.device &&
	       !host_read(call->host, &layer, PORT "/link_layer", call->user.device,
			  (uint32_t)request->port) &&
	       streq(layer, "Ethernet") &&
	       !host_read(call->host, &type, "/sys/class/infiniband/%s/node_type",
			  call->user.device) &&
	       ends_with(type, ": CA");
}

static void explain_no_gid(const struct failed_call *call, struct failure *failure)
{
	failure->text = arena_printf(
		call->arena,
		"the address has no GID (is_global is 0), and %s port %u is RoCE, which needs one.",
		device_of(call), call->seen->request.port);
	failure->fix = advise_gids(call, call->seen->request.port);
}

const struct rule rule_no_gid = { CAUSE_GID, fits_no_gid, explain_no_gid };

static bool fits_route(const struct failed_call *call)
{
	return failed_at(call, SEEN_ROUTE, call->seen->evidence.route.error);
}

static bool fits_gid_family(const struct failed_call *call)
{
	const struct verb_evidence *evidence = &call->seen->evidence;

	return fits_route(call) && address_of(evidence->route.source).is_ipv4 !=
					   address_of(evidence->route.destination).is_ipv4;
}

static void explain_gid_family(const struct failed_call *call, struct failure *failure)
{
	const struct verb_evidence *evidence = &call->seen->evidence;
	struct address source = address_of(evidence->route.source);

	failure->text = arena_printf(
		call->arena, "its own GID, %s, is IPv%d, and the peer's, %s, is IPv%d.",
		source.text, source.is_ipv4 ? 4 : 6, address_of(evidence->route.destination).text,
		source.is_ipv4 ? 6 : 4);
	failure->fix = advise_gids(call, call->seen->request.port);
}

const struct rule rule_gid_family = { CAUSE_GID, fits_gid_family, explain_gid_family };

static void explain_route(const struct failed_call *call, struct failure *failure)
{
	const struct verb_evidence *evidence = &call->seen->evidence;
	struct address source = address_of(evidence->route.source);
	struct address peer = address_of(evidence->route.destination);

	if (evidence->route.error == ETIMEDOUT)
		failure->text = arena_printf(
			call->arena,
			"from %s, neither %s nor a gateway to it answered a neighbour request within a second.",
			source.text, peer.text);
	else
		failure->text =
			arena_printf(call->arena, "there is no route from %s to %s (%s).",
				     source.text, peer.text, strerror((int)evidence->route.error));
	failure->fix = arena_printf(
		call->arena,
		"Check that the peer is up, and that `ip route get %s` leaves by the netdev of %s. If another GID's netdev does, pick that GID.",
		peer.text, device_of(call));
}

const struct rule rule_route = { CAUSE_ROUTE, fits_route, explain_route };

static bool fits_cm_route(const struct failed_call *call)
{
	uint32_t error = call->seen->call.error;

	return call->seen->request.cm_event == CM_EVENT_ADDR_ERROR &&
	       (error == ETIMEDOUT || error == ENETUNREACH || error == EHOSTUNREACH);
}

static void explain_cm_route(const struct failed_call *call, struct failure *failure)
{
	failure->text =
		failure->error == ETIMEDOUT ?
			"neither the peer nor a gateway answered a neighbour request in time." :
			"there is no route to the peer.";
}

const struct rule rule_cm_route = { CAUSE_ROUTE, fits_cm_route, explain_cm_route };
