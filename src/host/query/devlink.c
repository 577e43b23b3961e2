// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <linux/devlink.h>
#include <linux/genetlink.h>

#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "host/query/netlink.h"
#include "host/query/queries.h"

enum {
	TYPE_STRING = 5, /* NLA_STRING and NLA_FLAG, which the kernel does not export */
	TYPE_FLAG = 6,
};

struct dump {
	const char *pci;
	struct buffer *out;
};

static void record_value(struct buffer *out, const struct attributes *param,
			 const struct nlattr *entry)
{
	uint64_t mode, type = 0;
	struct attributes found;
	const struct nlattr *data;

	netlink_parse_nest(entry, &found);
	if (!netlink_get_number(found.of[DEVLINK_ATTR_PARAM_VALUE_CMODE], &mode) ||
	    mode > DEVLINK_PARAM_CMODE_DRIVERINIT)
		return;
	netlink_get_number(param->of[DEVLINK_ATTR_PARAM_TYPE], &type);
	data = found.of[DEVLINK_ATTR_PARAM_VALUE_DATA];
	record_begin(out, "param");
	record_text(out, "name", netlink_get_text(param->of[DEVLINK_ATTR_PARAM_NAME]));
	record_text(out, "cmode", mode == DEVLINK_PARAM_CMODE_RUNTIME ? "runtime" : "driverinit");
	if (type == TYPE_FLAG)
		record_text(out, "value", data ? "true" : "false");
	else if (type == TYPE_STRING)
		record_text(out, "value", netlink_get_text(data));
	else
		netlink_record_attribute(out, "value", data);
	record_end(out);
}

static void on_param(const struct nlmsghdr *message, void *context)
{
	const struct dump *dump = context;
	struct attributes found, param;
	const struct nlattr *entry;

	netlink_parse(message, GENL_HDRLEN, &found);
	netlink_parse_nest(found.of[DEVLINK_ATTR_PARAM], &param);
	/* Older kernels dump every device's, whichever was asked for. */
	if (!streq(netlink_get_text(found.of[DEVLINK_ATTR_DEV_NAME]), dump->pci) ||
	    !param.of[DEVLINK_ATTR_PARAM_VALUES_LIST])
		return;
	mnl_attr_for_each_nested(entry, param.of[DEVLINK_ATTR_PARAM_VALUES_LIST])
		record_value(dump->out, &param, entry);
}

int query_devlink_params(const char *argument, struct buffer *out)
{
	AUTO_NETLINK struct mnl_socket *socket = NULL;
	struct netlink_request request;
	struct nlmsghdr *message;
	uint16_t family;
	int err;

	if (!is_pci_address(argument))
		return -EINVAL;
	err = netlink_open_generic(DEVLINK_GENL_NAME, &socket, &family);
	if (err)
		return err;
	message = netlink_start_generic(&request, family, DEVLINK_CMD_PARAM_GET, NLM_F_DUMP);
	mnl_attr_put_strz(message, DEVLINK_ATTR_BUS_NAME, "pci");
	mnl_attr_put_strz(message, DEVLINK_ATTR_DEV_NAME, argument);
	return netlink_ask(socket, message, on_param, &(struct dump){ argument, out });
}
