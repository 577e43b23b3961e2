// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <rdma/rdma_netlink.h>

#include "base/record.h"
#include "base/text.h"
#include "host/query/netlink.h"
#include "host/query/qp_dump.h"
#include "host/query/queries.h"
#include "host/query/tally.h"

#define ATTR(name) RDMA_NLDEV_ATTR_##name

enum {
	/* Too new for the headers of most distributions. */
	CMD_RES_CTX_GET = 22,
	RES_CTX = 86,
	DRIVER_DETAILS = 97,
	CMD_FRMR_POOLS_GET = 29,
	FRMR_POOLS = 105,
	POOL_KEY = 107,
	POOL_VENDOR_KEY = 110,
	POOL_BLOCKS = 111,
	POOL_SPARE = 112,
	POOL_USED = 114,

	CM_STATE_LISTEN = 8,
	/*
	 * The kernel starts each page of a dump from the first object, under the lock that creating
	 * one needs. Listing a large job's objects would stall it; their number proves use anyway.
	 */
	MOST_LISTED = 16384,
	MOST_QPS_LISTED = 64, /* each costs firmware a command */
};

/*
 * Each user has a context, a PD or a cm_id, and listing those asks no driver. The rest is only
 * counted: its dumps race with teardowns, and that of one large SRQ never ends.
 */
static const struct kind {
	const char *name;
	uint16_t command, table;
} kinds[] = {
	{ "pd", RDMA_NLDEV_CMD_RES_PD_GET, ATTR(RES_PD) },
	{ "cq" },
	{ "qp" },
	{ "cm_id", RDMA_NLDEV_CMD_RES_CM_ID_GET, ATTR(RES_CM_ID) },
	{ "mr" },
	{ "ctx", CMD_RES_CTX_GET, RES_CTX },
	{ "srq" },
};

/* Listed only when it is asked for by itself. */
static const struct kind qps = { "qp", RDMA_NLDEV_CMD_RES_QP_GET, ATTR(RES_QP) };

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

struct device {
	uint32_t index;
	const char *name;
	uint64_t counts[ARRAY_SIZE(kinds)];
	bool counted[ARRAY_SIZE(kinds)];
};

struct rdma_dump {
	struct mnl_socket *socket;
	struct buffer *out;
	const char *only; /* the name of the one device to look at, or NULL */
	struct arena arena;
	ARRAY(struct device) devices;
	/* What is being asked about just now. */
	struct device *device;
	const struct kind *kind;
	struct tally objects;
	int err; /* for a question that has no records to leave out */
};

static const char *look_up(const char *const *names, size_t count, const struct nlattr *attribute)
{
	uint64_t value;

	return netlink_get_number(attribute, &value) && value < count ? names[value] : NULL;
}

static void on_system(const struct nlmsghdr *message, void *context)
{
	const struct rdma_dump *dump = context;
	struct attributes found;
	uint64_t shared;

	netlink_parse(message, 0, &found);
	if (!netlink_get_number(found.of[RDMA_NLDEV_SYS_ATTR_NETNS_MODE], &shared))
		return;
	record_begin(dump->out, "rdma");
	record_text(dump->out, "netns", shared ? "shared" : "exclusive");
	record_end(dump->out);
}

static void on_device(const struct nlmsghdr *message, void *context)
{
	struct rdma_dump *dump = context;
	struct attributes found;
	uint64_t index, guid;
	const char *name;

	netlink_parse(message, 0, &found);
	name = netlink_get_text(found.of[ATTR(DEV_NAME)]);
	if (!name || (dump->only && !streq(name, dump->only)) ||
	    !netlink_get_number(found.of[ATTR(DEV_INDEX)], &index))
		return;
	*array_push(&dump->arena, &dump->devices) =
		(struct device){ (uint32_t)index, arena_strdup(&dump->arena, name) };
	record_begin(dump->out, "device");
	record_text(dump->out, "name", name);
	record_number(dump->out, "index", index);
	record_text(dump->out, "protocol", netlink_get_text(found.of[ATTR(DEV_PROTOCOL)]));
	record_text(dump->out, "firmware", netlink_get_text(found.of[ATTR(FW_VERSION)]));
	if (netlink_get_number(found.of[ATTR(NODE_GUID)], &guid))
		buffer_printf(dump->out, " node_guid=%04x:%04x:%04x:%04x", (uint16_t)(guid >> 48),
			      (uint16_t)(guid >> 32), (uint16_t)(guid >> 16), (uint16_t)guid);
	record_end(dump->out);
}

static void on_port(const struct nlmsghdr *message, void *context)
{
	const struct rdma_dump *dump = context;
	struct attributes found;

	netlink_parse(message, 0, &found);
	record_begin(dump->out, "port");
	record_text(dump->out, "device", dump->device->name);
	netlink_record_attribute(dump->out, "port", found.of[ATTR(PORT_INDEX)]);
	record_text(dump->out, "state",
		    look_up(port_states, ARRAY_SIZE(port_states), found.of[ATTR(PORT_STATE)]));
	record_text(dump->out, "phys_state",
		    look_up(phys_states, ARRAY_SIZE(phys_states), found.of[ATTR(PORT_PHYS_STATE)]));
	record_text(dump->out, "netdev", netlink_get_text(found.of[ATTR(NDEV_NAME)]));
	record_end(dump->out);
}

static int on_count(const struct nlattr *entry, void *context)
{
	const struct rdma_dump *dump = context;
	struct device *device = dump->device;
	struct attributes found;

	netlink_parse_nest(entry, &found);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!streq(netlink_get_text(found.of[ATTR(RES_SUMMARY_ENTRY_NAME)]), kinds[i].name))
			continue;
		device->counted[i] = netlink_get_number(found.of[ATTR(RES_SUMMARY_ENTRY_CURR)],
							&device->counts[i]);
		if (device->counted[i])
			record_number(dump->out, kinds[i].name, device->counts[i]);
	}
	return MNL_CB_OK;
}

static void on_summary(const struct nlmsghdr *message, void *context)
{
	struct rdma_dump *dump = context;
	struct attributes found;

	netlink_parse(message, 0, &found);
	if (!found.of[ATTR(RES_SUMMARY)])
		return;
	record_begin(dump->out, "summary");
	record_text(dump->out, "device", dump->device->name);
	mnl_attr_parse_nested(found.of[ATTR(RES_SUMMARY)], on_count, dump);
	record_end(dump->out);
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

static int on_object(const struct nlattr *entry, void *context)
{
	struct rdma_dump *dump = context;
	AUTO_BUFFER struct buffer fields = { 0 };
	struct attributes found;
	uint64_t state;

	netlink_parse_nest(entry, &found);
	netlink_record_attribute(&fields, "pid", found.of[ATTR(RES_PID)]);
	record_text(&fields, "module", netlink_get_text(found.of[ATTR(RES_KERN_NAME)]));
	if (streq(dump->kind->name, "qp"))
		record_text(&fields, "type",
			    look_up(qp_types, ARRAY_SIZE(qp_types), found.of[ATTR(RES_TYPE)]) ?:
				    "DRIVER");
	if (streq(dump->kind->name, "cm_id") &&
	    netlink_get_number(found.of[ATTR(RES_STATE)], &state) && state == CM_STATE_LISTEN)
		record_text(&fields, "listen",
			    is_wildcard(found.of[ATTR(RES_SRC_ADDR)]) ? "any" : "address");
	tally_add(&dump->objects, buffer_text(&fields), NULL);
	return MNL_CB_OK;
}

static void on_objects(const struct nlmsghdr *message, void *context)
{
	struct rdma_dump *dump = context;
	struct attributes found;

	netlink_parse(message, 0, &found);
	if (found.of[dump->kind->table])
		mnl_attr_parse_nested(found.of[dump->kind->table], on_object, dump);
}

static int ask(struct rdma_dump *dump, uint16_t command, uint16_t flags, bool details,
	       void (*reply)(const struct nlmsghdr *, void *))
{
	struct netlink_request request;
	struct nlmsghdr *message =
		netlink_start(&request, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags, 0);

	if (dump->device)
		mnl_attr_put_u32(message, ATTR(DEV_INDEX), dump->device->index);
	if (details)
		mnl_attr_put_u8(message, DRIVER_DETAILS, 1);
	return netlink_ask(dump->socket, message, reply, dump);
}

/* Kernels that do not know DRIVER_DETAILS hide nothing, but may refuse the attribute. */
static int ask_with_details(struct rdma_dump *dump, uint16_t command, uint16_t flags,
			    void (*reply)(const struct nlmsghdr *, void *))
{
	int err = ask(dump, command, flags, true, reply);

	if (err != -EINVAL)
		return err;
	tally_release(&dump->objects);
	return ask(dump, command, flags, false, reply);
}

static void begin_kind(const struct rdma_dump *dump, const char *type)
{
	record_begin(dump->out, type);
	record_text(dump->out, "device", dump->device->name);
	record_text(dump->out, "kind", dump->kind->name);
}

static void list_objects(struct rdma_dump *dump, uint64_t count)
{
	int err = count ? ask_with_details(dump, dump->kind->command, NLM_F_DUMP, on_objects) : 0;

	array_for_each_pointer(item, &dump->objects.items) {
		begin_kind(dump, "object");
		record_number(dump->out, "count", item->count);
		buffer_puts(dump->out, item->key);
		record_end(dump->out);
	}
	tally_release(&dump->objects);
	if (!err) {
		begin_kind(dump, "listed");
		record_end(dump->out);
	}
}

/* A request that fails leaves its records out, and the collector takes that for unknown. */
static void dump_users(struct rdma_dump *dump)
{
	const struct device *device = dump->device;

	ask(dump, RDMA_NLDEV_CMD_PORT_GET, NLM_F_DUMP, false, on_port);
	ask_with_details(dump, RDMA_NLDEV_CMD_RES_GET, 0, on_summary);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		dump->kind = &kinds[i];
		if (kinds[i].command && device->counted[i] && device->counts[i] <= MOST_LISTED)
			list_objects(dump, device->counts[i]);
	}
}

static void dump_qps(struct rdma_dump *dump)
{
	const struct device *device = dump->device;

	ask_with_details(dump, RDMA_NLDEV_CMD_RES_GET, 0, on_summary);
	dump->kind = &qps;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (streq(kinds[i].name, qps.name) && device->counted[i] &&
		    device->counts[i] <= MOST_QPS_LISTED)
			list_objects(dump, device->counts[i]);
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

static void on_pools(const struct nlmsghdr *message, void *context)
{
	const struct rdma_dump *dump = context;
	struct attributes found;

	netlink_parse(message, 0, &found);
	if (found.of[FRMR_POOLS])
		mnl_attr_parse_nested(found.of[FRMR_POOLS], on_pool, dump->out);
}

static void dump_pools(struct rdma_dump *dump)
{
	dump->err = ask(dump, CMD_FRMR_POOLS_GET, NLM_F_DUMP, true, on_pools);
}

static int dump_devices(const char *only, void (*dump_device)(struct rdma_dump *dump),
			struct buffer *out)
{
	AUTO_NETLINK struct mnl_socket *socket = NULL;
	struct rdma_dump dump = { .out = out, .only = only };
	int err;

	/* Opening the socket would load ib_core. */
	if (access("/sys/class/infiniband", F_OK))
		return -errno;
	err = netlink_open(NETLINK_RDMA, &socket);
	if (err)
		return err;
	dump.socket = socket;
	ask(&dump, RDMA_NLDEV_CMD_SYS_GET, 0, false, on_system);
	err = ask(&dump, RDMA_NLDEV_CMD_GET, NLM_F_DUMP, false, on_device);
	array_for_each(device, &dump.devices) {
		dump.device = device;
		dump_device(&dump);
	}
	arena_release(&dump.arena);
	return err ?: dump.err;
}

int query_rdma(const char *argument, struct buffer *out)
{
	return dump_devices(*argument ? argument : NULL, dump_users, out);
}

int query_rdma_qps(const char *argument, struct buffer *out)
{
	AUTO_FREE char *device = xstrdup(argument);
	AUTO_CLOSE int lock = -1;
	char *mode = device;
	int err;

	strsep(&mode, "/");
	if (!streq(mode, "anyway") && !qp_dump_is_safe())
		return -EOPNOTSUPP;
	err = qp_dump_lock(&lock);
	return err ?: dump_devices(device, dump_qps, out);
}

int query_rdma_pools(const char *argument, struct buffer *out)
{
	return dump_devices(argument, dump_pools, out);
}
