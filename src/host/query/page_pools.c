// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <linux/genetlink.h>

#include "base/record.h"
#include "host/query/netlink.h"
#include "host/query/queries.h"

/* Of linux/netdev.h, which has them since Linux 6.8. */
enum {
	CMD_PAGE_POOL_GET = 5,
	POOL_IFINDEX = 2,
	POOL_INFLIGHT_MEM = 5,
	POOL_DETACH_TIME = 6,
	POOL_DMABUF = 7,
	POOL_IO_URING = 8,
};

static void on_pool(const struct nlmsghdr *message, void *out)
{
	struct attributes found;

	netlink_parse(message, GENL_HDRLEN, &found);
	/* A detached pool's pages wait in sockets, and the other two kinds are a program's memory.
	 */
	if (!found.of[POOL_IFINDEX] || found.of[POOL_DETACH_TIME] || found.of[POOL_DMABUF] ||
	    found.of[POOL_IO_URING])
		return;
	record_begin(out, "pool");
	netlink_record_attribute(out, "index", found.of[POOL_IFINDEX]);
	netlink_record_attribute(out, "bytes", found.of[POOL_INFLIGHT_MEM]);
	record_end(out);
}

int query_page_pools(const char *argument, struct buffer *out)
{
	AUTO_NETLINK struct mnl_socket *socket = NULL;
	struct netlink_request request;
	uint16_t family;
	int err = netlink_open_generic("netdev", &socket, &family);

	if (err)
		return err == -ENOENT ? -EOPNOTSUPP : err;
	return netlink_ask(socket,
			   netlink_start_generic(&request, family, CMD_PAGE_POOL_GET, NLM_F_DUMP),
			   on_pool, out);
}
