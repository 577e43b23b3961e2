// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <netinet/in.h>

#include "base/record.h"
#include "base/text.h"
#include "host/query/nldev.h"
#include "host/query/qp_dump.h"
#include "host/query/queries.h"
#include "host/query/tally.h"

enum {
	/* Too new for the headers of most distributions. */
	CMD_FRMR_POOLS_GET = 29,
	FRMR_POOLS = 105,
	POOL_KEY = 107,
	POOL_VENDOR_KEY = 110,
	POOL_BLOCKS = 111,
	POOL_SPARE = 112,
	POOL_USED = 114,

	CM_STATE_LISTEN = 8,
	MOST_QPS_LISTED = 64, /* each costs firmware a command */
};

static const char *const port_states[] = {
	"NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER"
};
static const char *const phys_states[] = {
	NULL,
	"Sleep",
	"Polling",
	"Disabled",
	"PortConfigurationTraining",
	"LinkUp",
	"LinkErrorRecovery",
	"Phy Test",
};
static const char *const qp_types[] = {
	"SMI",		 "GSI", "RC",	      "UC",	 "UD",	    "RAW_IPV6",
	"RAW_ETHERTYPE", NULL,	"RAW_PACKET", "XRC_INI", "XRC_TGT",
};

struct listing_of_kind {
	enum nldev_kind kind;
	struct tally objects;
};

static const char *look_up(const char *const *names, size_t count, const struct nlattr *attribute)
{
	uint64_t value;

	return netlink_get_number(attribute, &value) && value < count ? names[value] : NULL;
}

static void on_port(const struct nlmsghdr *message, void *context)
{
	const struct nldev *nldev = context;
	struct attributes found;

	netlink_parse(message, 0, &found);
	record_begin(nldev->out, "port");
	record_text(nldev->out, "device", nldev->name);
	netlink_record_attribute(nldev->out, "port", found.of[ATTR(PORT_INDEX)]);
	record_text(nldev->out, "state",
		    look_up(port_states, ARRAY_SIZE(port_states), found.of[ATTR(PORT_STATE)]));
	record_text(nldev->out, "phys_state",
		    look_up(phys_states, ARRAY_SIZE(phys_states), found.of[ATTR(PORT_PHYS_STATE)]));
	record_text(nldev->out, "netdev", netlink_get_text(found.of[ATTR(NDEV_NAME)]));
	record_end(nldev->out);
}

static bool is_wildcard(const struct nlattr *address)
{
	union {
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} bound;

	if (!address)
		return true;
	if (mnl_attr_get_payload_len(address) < sizeof(bound))
		return false;
	memcpy(&bound, mnl_attr_get_payload(address), sizeof(bound));
	if (bound.v4.sin_family == AF_INET)
		return bound.v4.sin_addr.s_addr == INADDR_ANY;
	return bound.v6.sin6_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&bound.v6.sin6_addr);
}

static void on_object(const struct attributes *found, void *context)
{
	struct listing_of_kind *listing = context;
	AUTO_BUFFER struct buffer fields = { 0 };
	uint64_t state;

	netlink_record_attribute(&fields, "pid", found->of[ATTR(RES_PID)]);
	record_text(&fields, "module", netlink_get_text(found->of[ATTR(RES_KERN_NAME)]));
	if (listing->kind == NLDEV_QP)
		record_text(&fields, "type",
			    look_up(qp_types, ARRAY_SIZE(qp_types), found->of[ATTR(RES_TYPE)]) ?:
				    "DRIVER");
	if (listing->kind == NLDEV_CM_ID &&
	    netlink_get_number(found->of[ATTR(RES_STATE)], &state) && state == CM_STATE_LISTEN)
		record_text(&fields, "listen",
			    is_wildcard(found->of[ATTR(RES_SRC_ADDR)]) ? "any" : "address");
	tally_add(&listing->objects, buffer_text(&fields), NULL);
}

static void list_objects(struct nldev *nldev, enum nldev_kind kind, uint64_t most)
{
	struct listing_of_kind listing = { kind };
	int err;

	if (!nldev->counted[kind] || nldev->counts[kind] > most)
		return;
	err = nldev_list(nldev, kind, UINT64_MAX, on_object, &listing);
	array_for_each_pointer(item, &listing.objects.items) {
		nldev_begin_record(nldev, "object", kind);
		record_number(nldev->out, "count", item->count);
		buffer_puts(nldev->out, item->key);
		record_end(nldev->out);
	}
	tally_release(&listing.objects);
	if (!err) {
		nldev_begin_record(nldev, "listed", kind);
		record_end(nldev->out);
	}
}

/*
 * Each user has a context, a PD or a cm_id, and listing those asks no driver. A request that fails
 * leaves its records out, and the collector takes that for unknown.
 */
static int dump_users(struct nldev *nldev)
{
	nldev_ask(nldev, RDMA_NLDEV_CMD_PORT_GET, NLM_F_DUMP, false, on_port, nldev);
	nldev_count(nldev);
	list_objects(nldev, NLDEV_PD, NLDEV_MOST_LISTED);
	list_objects(nldev, NLDEV_CM_ID, NLDEV_MOST_LISTED);
	list_objects(nldev, NLDEV_CTX, NLDEV_MOST_LISTED);
	return 0;
}

static int dump_counts(struct nldev *nldev)
{
	nldev_count(nldev);
	return 0;
}

static int dump_qps(struct nldev *nldev)
{
	nldev_count(nldev);
	list_objects(nldev, NLDEV_QP, MOST_QPS_LISTED);
	return 0;
}

static int on_pool(const struct nlattr *entry, void *context)
{
	struct buffer *out = context;
	struct attributes found, key;

	netlink_parse_nest(entry, &found);
	netlink_parse_nest(found.of[POOL_KEY], &key);
	record_begin(out, "pool");
	netlink_record_attribute(out, "blocks", key.of[POOL_BLOCKS]);
	netlink_record_attribute(out, "vendor_key", key.of[POOL_VENDOR_KEY]);
	netlink_record_attribute(out, "spare", found.of[POOL_SPARE]);
	netlink_record_attribute(out, "used", found.of[POOL_USED]);
	record_end(out);
	return MNL_CB_OK;
}

static void on_pools(const struct nlmsghdr *message, void *out)
{
	struct attributes found;

	netlink_parse(message, 0, &found);
	if (found.of[FRMR_POOLS])
		mnl_attr_parse_nested(found.of[FRMR_POOLS], on_pool, out);
}

static int dump_pools(struct nldev *nldev)
{
	return nldev_ask(nldev, CMD_FRMR_POOLS_GET, NLM_F_DUMP, true, on_pools, nldev->out);
}

int query_rdma(const char *argument, struct buffer *out)
{
	return nldev_for_each(*argument ? argument : NULL, dump_users, out);
}

int query_rdma_counts(const char *argument, struct buffer *out)
{
	return nldev_for_each(NULL, dump_counts, out);
}

int query_rdma_qps(const char *argument, struct buffer *out)
{
	AUTO_FREE char *device = xstrdup(argument);
	AUTO_CLOSE int lock = -1;
	char *mode = device;

	strsep(&mode, "/");
	if (!streq(mode, "anyway") && !qp_dump_is_safe())
		return -EOPNOTSUPP;
	return qp_dump_lock(&lock) ?: nldev_for_each(device, dump_qps, out);
}

int query_rdma_pools(const char *argument, struct buffer *out)
{
	return nldev_for_each(argument, dump_pools, out);
}
