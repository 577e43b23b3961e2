// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <linux/devlink.h>
#include <linux/genetlink.h>

#include "base/array.h"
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

static struct nlmsghdr *start(struct netlink_request *request, uint16_t family, uint8_t command,
			      uint16_t flags, const char *pci)
{
	struct nlmsghdr *message = netlink_start_generic(request, family, command, flags);

	mnl_attr_put_strz(message, DEVLINK_ATTR_BUS_NAME, "pci");
	mnl_attr_put_strz(message, DEVLINK_ATTR_DEV_NAME, pci);
	return message;
}

static int open_devlink(const char *pci, struct mnl_socket **socket, uint16_t *family)
{
	return is_pci_address(pci) ? netlink_open_generic(DEVLINK_GENL_NAME, socket, family) :
				     -EINVAL;
}

int query_devlink_params(const char *argument, struct buffer *out)
{
	AUTO_NETLINK struct mnl_socket *socket = NULL;
	struct netlink_request request;
	uint16_t family;
	int err = open_devlink(argument, &socket, &family);

	return err   ?:
		       netlink_ask(
			       socket,
			       start(&request, family, DEVLINK_CMD_PARAM_GET, NLM_F_DUMP, argument),
			       on_param, &(struct dump){ argument, out });
}

struct vf_port {
	uint64_t index, vf;
};

struct icm_dump {
	struct mnl_socket *socket;
	uint16_t family;
	const char *pci;
	struct buffer *out;
	ARRAY(struct vf_port) ports;
	const struct vf_port *port; /* being asked about; NULL for the function itself */
	bool named, found;	    /* the figure's name has just come; so has the figure */
};

/* A diagnosis is a flat run of names and values, which may go on in the next message. */
static int on_item(const struct nlattr *item, void *context)
{
	struct icm_dump *dump = context;

	if (mnl_attr_get_type(item) == DEVLINK_ATTR_FMSG_OBJ_NAME)
		dump->named = streq(netlink_get_text(item), "icm_consumption");
	if (mnl_attr_get_type(item) != DEVLINK_ATTR_FMSG_OBJ_VALUE_DATA || !dump->named)
		return MNL_CB_OK;
	dump->found = true;
	record_begin(dump->out, "icm");
	netlink_record_attribute(dump->out, "pages", item);
	if (dump->port)
		record_number(dump->out, "vf", dump->port->vf);
	record_end(dump->out);
	return MNL_CB_OK;
}

static void on_diagnosis(const struct nlmsghdr *message, void *dump)
{
	struct attributes found;

	netlink_parse(message, GENL_HDRLEN, &found);
	if (found.of[DEVLINK_ATTR_FMSG])
		mnl_attr_parse_nested(found.of[DEVLINK_ATTR_FMSG], on_item, dump);
}

static int diagnose(struct icm_dump *dump)
{
	struct netlink_request request;
	struct nlmsghdr *message =
		start(&request, dump->family, DEVLINK_CMD_HEALTH_REPORTER_DIAGNOSE, 0, dump->pci);

	mnl_attr_put_strz(message, DEVLINK_ATTR_HEALTH_REPORTER_NAME, "vnic");
	if (dump->port)
		mnl_attr_put_u32(message, DEVLINK_ATTR_PORT_INDEX, (uint32_t)dump->port->index);
	return netlink_ask(dump->socket, message, on_diagnosis, dump);
}

/* A switch also has ports for the VFs of another host, as on a DPU, and of another PF. */
static void on_port(const struct nlmsghdr *message, void *context)
{
	struct icm_dump *dump = context;
	uint64_t external = 0, pf = 0;
	struct attributes found;
	struct vf_port port;

	netlink_parse(message, GENL_HDRLEN, &found);
	netlink_get_number(found.of[DEVLINK_ATTR_PORT_EXTERNAL], &external);
	netlink_get_number(found.of[DEVLINK_ATTR_PORT_PCI_PF_NUMBER], &pf);
	if (streq(netlink_get_text(found.of[DEVLINK_ATTR_DEV_NAME]), dump->pci) && !external &&
	    pf == (uint64_t)(strchr(dump->pci, '.')[1] - '0') &&
	    netlink_get_number(found.of[DEVLINK_ATTR_PORT_INDEX], &port.index) &&
	    netlink_get_number(found.of[DEVLINK_ATTR_PORT_PCI_VF_NUMBER], &port.vf))
		*array_push(NULL, &dump->ports) = port;
}

int query_devlink_icm(const char *argument, struct buffer *out)
{
	AUTO_NETLINK struct mnl_socket *socket = NULL;
	struct icm_dump dump = { .pci = argument, .out = out };
	struct netlink_request request;
	int err = open_devlink(argument, &socket, &dump.family);

	dump.socket = socket;
	err = err ?: diagnose(&dump);
	if (err || !dump.found)
		return err;
	/* A port that fails leaves its record out. */
	netlink_ask(socket,
		    start(&request, dump.family, DEVLINK_CMD_PORT_GET, NLM_F_DUMP, argument),
		    on_port, &dump);
	array_for_each(port, &dump.ports) {
		dump.port = port;
		diagnose(&dump);
	}
	free(dump.ports.items);
	return 0;
}
