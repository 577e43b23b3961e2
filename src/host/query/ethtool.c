// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <linux/ethtool.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <net/if.h>
#include <string.h>

#include "base/record.h"
#include "host/queries.h"
#include "host/query/netlink.h"

static struct nlmsghdr *start_generic(struct netlink_request *request, uint16_t family,
				      uint8_t command)
{
	struct nlmsghdr *message = netlink_start(request, family, 0, GENL_HDRLEN);

	*(struct genlmsghdr *)mnl_nlmsg_get_payload(message) =
		(struct genlmsghdr){ .cmd = command, .version = 1 };
	return message;
}

static void on_family(const struct nlmsghdr *message, void *family)
{
	struct attributes found;

	parse_message(message, GENL_HDRLEN, &found);
	attribute_number(found.of[CTRL_ATTR_FAMILY_ID], family);
}

static void on_link_state(const struct nlmsghdr *message, void *out)
{
	struct attributes found;
	uint64_t state;

	parse_message(message, GENL_HDRLEN, &found);
	if (!attribute_number(found.of[ETHTOOL_A_LINKSTATE_EXT_STATE], &state))
		return;
	record_begin(out, "cable");
	record_number(out, "absent", state == ETHTOOL_LINK_EXT_STATE_NO_CABLE);
	record_end(out);
}

int query_no_cable(const char *argument, struct buffer *out)
{
	AUTO_NETLINK struct mnl_socket *socket = NULL;
	struct netlink_request request;
	struct nlmsghdr *message = start_generic(&request, GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
	struct nlattr *header;
	uint64_t family = 0;
	int err;

	if (strlen(argument) >= IFNAMSIZ)
		return -EINVAL;
	mnl_attr_put_strz(message, CTRL_ATTR_FAMILY_NAME, ETHTOOL_GENL_NAME);
	err = netlink_open(NETLINK_GENERIC, &socket) ?:
		      netlink_ask(socket, message, on_family, &family);
	if (err)
		return err;
	message = start_generic(&request, (uint16_t)family, ETHTOOL_MSG_LINKSTATE_GET);
	header = mnl_attr_nest_start(message, ETHTOOL_A_LINKSTATE_HEADER);
	mnl_attr_put_strz(message, ETHTOOL_A_HEADER_DEV_NAME, argument);
	mnl_attr_nest_end(message, header);
	return netlink_ask(socket, message, on_link_state, out);
}
