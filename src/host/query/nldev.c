// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/query/nldev.h"

#include <errno.h>
#include <sys/sysmacros.h>

#include "base/array.h"
#include "base/record.h"
#include "base/text.h"
#include "host/query/namespaces.h"
#include "host/query/tally.h"

enum {
	/* Too new for the headers of most distributions. */
	CMD_RES_CTX_GET = 22,
	RES_CTX = 86,
	DRIVER_DETAILS = 97,
	SUMMARY_ENTRY_MAX = 118,
};

/* SRQs are only counted: the dump of a large one never ends. */
static const struct {
	const char *name;
	uint16_t command, table;
} kinds[NLDEV_KINDS] = {
	[NLDEV_PD] = { "pd", RDMA_NLDEV_CMD_RES_PD_GET, ATTR(RES_PD) },
	[NLDEV_CQ] = { "cq", RDMA_NLDEV_CMD_RES_CQ_GET, ATTR(RES_CQ) },
	[NLDEV_QP] = { "qp", RDMA_NLDEV_CMD_RES_QP_GET, ATTR(RES_QP) },
	[NLDEV_CM_ID] = { "cm_id", RDMA_NLDEV_CMD_RES_CM_ID_GET, ATTR(RES_CM_ID) },
	[NLDEV_MR] = { "mr", RDMA_NLDEV_CMD_RES_MR_GET, ATTR(RES_MR) },
	[NLDEV_CTX] = { "ctx", CMD_RES_CTX_GET, RES_CTX },
	[NLDEV_SRQ] = { "srq" },
};

struct devices {
	struct buffer *out;
	const char *only;
	bool is_exclusive;
	struct arena arena;
	ARRAY(struct nldev) all;
};

struct tour {
	int home_fd;
	int (*visit)(struct nldev *nldev);
	struct buffer *out;
	struct tally visited; /* a namespace may be entered twice */
};

struct dump {
	uint16_t table;
	uint64_t left;
	bool cut_short;
	nldev_visit *visit;
	void *context;
};

void nldev_begin_record(const struct nldev *nldev, const char *type, enum nldev_kind kind)
{
	record_begin(nldev->out, type);
	record_text(nldev->out, "device", nldev->name);
	record_text(nldev->out, "kind", kinds[kind].name);
}

static struct nlmsghdr *start(struct netlink_request *request, const struct nldev *nldev,
			      uint16_t command, uint16_t flags, bool details)
{
	struct nlmsghdr *message =
		netlink_start(request, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), flags, 0);

	if (nldev)
		mnl_attr_put_u32(message, ATTR(DEV_INDEX), nldev->index);
	if (details)
		mnl_attr_put_u8(message, DRIVER_DETAILS, 1);
	return message;
}

int nldev_ask(const struct nldev *nldev, uint16_t command, uint16_t flags, bool details,
	      void (*reply)(const struct nlmsghdr *message, void *context), void *context)
{
	struct netlink_request request;

	return netlink_ask(nldev->socket, start(&request, nldev, command, flags, details), reply,
			   context);
}

static int on_count(const struct nlattr *entry, void *context)
{
	struct nldev *nldev = context;
	struct attributes found;

	netlink_parse_nest(entry, &found);
	for (enum nldev_kind kind = 0; kind < NLDEV_KINDS; kind++) {
		if (!streq(netlink_get_text(found.of[ATTR(RES_SUMMARY_ENTRY_NAME)]),
			   kinds[kind].name))
			continue;
		nldev->counted[kind] = netlink_get_number(found.of[ATTR(RES_SUMMARY_ENTRY_CURR)],
							  &nldev->counts[kind]);
		if (nldev->counted[kind])
			record_number(nldev->out, kinds[kind].name, nldev->counts[kind]);
		netlink_get_number(found.of[SUMMARY_ENTRY_MAX], &nldev->limits[kind]);
	}
	return MNL_CB_OK;
}

static void on_summary(const struct nlmsghdr *message, void *context)
{
	struct nldev *nldev = context;
	struct attributes found;

	netlink_parse(message, 0, &found);
	if (!found.of[ATTR(RES_SUMMARY)])
		return;
	record_begin(nldev->out, "summary");
	record_text(nldev->out, "device", nldev->name);
	mnl_attr_parse_nested(found.of[ATTR(RES_SUMMARY)], on_count, nldev);
	record_end(nldev->out);
	for (enum nldev_kind kind = 0; kind < NLDEV_KINDS; kind++) {
		if (!nldev->limits[kind])
			continue;
		nldev_begin_record(nldev, "limit", kind);
		record_number(nldev->out, "max", nldev->limits[kind]);
		record_end(nldev->out);
	}
}

/* Kernels that do not know DRIVER_DETAILS hide nothing, but may refuse the attribute. */
void nldev_count(struct nldev *nldev)
{
	nldev->details =
		nldev_ask(nldev, RDMA_NLDEV_CMD_RES_GET, 0, true, on_summary, nldev) != -EINVAL;
	if (!nldev->details)
		nldev_ask(nldev, RDMA_NLDEV_CMD_RES_GET, 0, false, on_summary, nldev);
}

static int on_entry(const struct nlattr *entry, void *context)
{
	struct dump *dump = context;
	struct attributes found;

	dump->cut_short = !dump->left;
	if (dump->cut_short)
		return MNL_CB_STOP;
	dump->left--;
	netlink_parse_nest(entry, &found);
	dump->visit(&found, dump->context);
	return MNL_CB_OK;
}

static void on_entries(const struct nlmsghdr *message, void *context)
{
	struct dump *dump = context;
	struct attributes found;

	netlink_parse(message, 0, &found);
	if (found.of[dump->table])
		mnl_attr_parse_nested(found.of[dump->table], on_entry, dump);
}

int nldev_list(const struct nldev *nldev, enum nldev_kind kind, uint64_t most, nldev_visit *visit,
	       void *context)
{
	struct dump dump = { kinds[kind].table, most, false, visit, context };
	AUTO_NETLINK struct mnl_socket *socket = NULL;
	struct netlink_request request;

	if (!nldev->counted[kind])
		return -ENODATA;
	if (!nldev->counts[kind])
		return 0;
	/* Only closing its socket ends a dump early. */
	return netlink_open(NETLINK_RDMA, &socket) ?:
						     netlink_ask_until(socket,
								       start(&request, nldev, kinds[kind].command, NLM_F_DUMP,
									     nldev->details),
								       on_entries, &dump, &dump.cut_short);
}

static void on_system(const struct nlmsghdr *message, void *context)
{
	struct devices *devices = context;
	struct attributes found;
	uint64_t shared;

	netlink_parse(message, 0, &found);
	if (!netlink_get_number(found.of[RDMA_NLDEV_SYS_ATTR_NETNS_MODE], &shared))
		return;
	devices->is_exclusive = !shared;
	record_begin(devices->out, "rdma");
	record_text(devices->out, "netns", shared ? "shared" : "exclusive");
	record_end(devices->out);
}

static void on_device(const struct nlmsghdr *message, void *context)
{
	struct devices *devices = context;
	struct attributes found;
	uint64_t index, guid;
	const char *name;

	netlink_parse(message, 0, &found);
	name = netlink_get_text(found.of[ATTR(DEV_NAME)]);
	if (!name || (devices->only && !streq(name, devices->only)) ||
	    !netlink_get_number(found.of[ATTR(DEV_INDEX)], &index))
		return;
	*array_push(&devices->arena, &devices->all) =
		(struct nldev){ .out = devices->out,
				.index = (uint32_t)index,
				.name = arena_strdup(&devices->arena, name) };
	record_begin(devices->out, "device");
	record_text(devices->out, "name", name);
	record_number(devices->out, "index", index);
	record_text(devices->out, "protocol", netlink_get_text(found.of[ATTR(DEV_PROTOCOL)]));
	record_text(devices->out, "firmware", netlink_get_text(found.of[ATTR(FW_VERSION)]));
	if (netlink_get_number(found.of[ATTR(NODE_GUID)], &guid))
		buffer_printf(devices->out, " node_guid=%04x:%04x:%04x:%04x",
			      (uint16_t)(guid >> 48), (uint16_t)(guid >> 32),
			      (uint16_t)(guid >> 16), (uint16_t)guid);
	record_end(devices->out);
}

static void on_verbs_file(const struct nlmsghdr *message, void *context)
{
	struct attributes found;

	netlink_parse(message, 0, &found);
	netlink_get_number(found.of[ATTR(CHARDEV)], context);
}

/* Returns its number, or NULL. */
static const char *find_verbs_file(struct arena *arena, const struct nldev *nldev)
{
	struct netlink_request request;
	struct nlmsghdr *message = start(&request, nldev, RDMA_NLDEV_CMD_GET_CHARDEV, 0, false);
	uint64_t number = 0;

	mnl_attr_put_strz(message, ATTR(CHARDEV_TYPE), "uverbs");
	/* Asking would load ib_uverbs. */
	if (access("/sys/class/infiniband_verbs", F_OK) ||
	    netlink_ask(nldev->socket, message, on_verbs_file, &number))
		return NULL;
	return arena_printf(arena, "%u:%u", major(number), minor(number));
}

static void record_verbs_file(const struct nldev *nldev, const char *number)
{
	record_begin(nldev->out, "verbs");
	record_text(nldev->out, "device", nldev->name);
	record_text(nldev->out, "number", number);
	record_number(nldev->out, "index", nldev->index);
	record_end(nldev->out);
}

/* `moved` is set in another namespace, and has the devices that were visited so far. */
static int visit_devices(const char *only, struct tally *moved, int (*visit)(struct nldev *nldev),
			 struct buffer *out)
{
	AUTO_NETLINK struct mnl_socket *socket = NULL;
	struct devices devices = { out, only };
	struct netlink_request request;
	int err;

	/* Opening the socket would load ib_core. */
	if (access("/sys/class/infiniband", F_OK))
		return -errno;
	err = netlink_open(NETLINK_RDMA, &socket);
	if (err)
		return err;
	if (!moved)
		netlink_ask(socket, start(&request, NULL, RDMA_NLDEV_CMD_SYS_GET, 0, false),
			    on_system, &devices);
	err = netlink_ask(socket, start(&request, NULL, RDMA_NLDEV_CMD_GET, NLM_F_DUMP, false),
			  on_device, &devices);
	array_for_each(nldev, &devices.all) {
		const char *number;

		nldev->socket = socket;
		number = moved || devices.is_exclusive ? find_verbs_file(&devices.arena, nldev) :
							 NULL;
		if (moved && (!number || !tally_add(moved, number, NULL)))
			continue;
		nldev->name = moved ? number : nldev->name;
		if (number)
			record_verbs_file(nldev, number);
		err = visit(nldev) ?: err;
	}
	arena_release(&devices.arena);
	return err;
}

int nldev_for_each(const char *only, int (*visit)(struct nldev *nldev), struct buffer *out)
{
	return visit_devices(only, NULL, visit, out);
}

static int visit_moved(void *context)
{
	struct tour *tour = context;

	return visit_devices(NULL, &tour->visited, tour->visit, tour->out);
}

static int enter_namespace(int fd, const char *label, void *context)
{
	const struct tour *tour = context;

	return namespace_work_in(fd, tour->home_fd, visit_moved, context);
}

int nldev_for_each_moved(int (*visit)(struct nldev *nldev), struct buffer *out)
{
	AUTO_CLOSE int home_fd = namespace_open_home();
	struct tour tour = { home_fd, visit, out };

	if (home_fd < 0)
		return home_fd;
	namespaces_walk(&(struct namespace_walk){ enter_namespace, .context = &tour });
	tally_release(&tour.visited);
	return 0;
}
