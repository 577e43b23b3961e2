// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/query/link_users.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tc_act/tc_mirred.h>
#include <linux/xdp_diag.h>
#include <net/if.h>
#include <sys/syscall.h>

#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "host/backend.h"

#define NETCONSOLE_TARGETS "/sys/kernel/config/netconsole"

enum {
	TCX_INGRESS = 46, /* BPF_TCX_INGRESS, from Linux 6.6 */
	TCX_EGRESS = 47,
};

void link_user_begin(struct buffer *out, uint64_t index, const char *kind)
{
	record_begin(out, "user");
	if (index)
		record_number(out, "index", index);
	record_text(out, "kind", kind);
}

static void record_user(struct buffer *out, uint64_t index, const char *kind)
{
	link_user_begin(out, index, kind);
	record_end(out);
}

static int unless_absent(int err)
{
	return err == -ENOENT ? 0 : err;
}

static void on_filter(const struct nlmsghdr *message, void *found)
{
	*(bool *)found = true;
}

static int has_filter(struct mnl_socket *route, uint32_t index, uint32_t hook, bool *found)
{
	struct netlink_request request;
	struct nlmsghdr *message =
		netlink_start(&request, RTM_GETTFILTER, NLM_F_DUMP, sizeof(struct tcmsg));

	*(struct tcmsg *)mnl_nlmsg_get_payload(message) =
		(struct tcmsg){ .tcm_ifindex = (int)index,
				.tcm_parent = TC_H_MAKE(TC_H_CLSACT, hook) };
	return netlink_ask(route, message, on_filter, found);
}

/* These programs hang on the link itself, and netlink does not list them. */
static int has_tcx_program(uint32_t index, uint32_t hook, bool *found)
{
	union bpf_attr attributes;

	memset(&attributes, 0, sizeof(attributes));
	attributes.query.target_fd = index;
	attributes.query.attach_type = hook;
	if (!syscall(SYS_bpf, BPF_PROG_QUERY, &attributes, sizeof(attributes))) {
		*found |= attributes.query.prog_cnt > 0;
		return 0;
	}
	/* An older kernel, or a link that has just gone. */
	return errno == EINVAL || errno == ENOSYS || errno == ENODEV ? 0 : unless_absent(-errno);
}

static int has_programs(struct mnl_socket *route, uint32_t index, bool *found, bool *denied)
{
	int err = has_tcx_program(index, TCX_INGRESS, found) ?:
			  has_tcx_program(index, TCX_EGRESS, found);

	*denied = err == -EPERM || err == -EACCES;
	if (!err || *denied)
		err = has_filter(route, index, TC_H_MIN_INGRESS, found) ?:
			      has_filter(route, index, TC_H_MIN_EGRESS, found);
	return err == -EOPNOTSUPP ? 0 : err;
}

static int list_filters(struct mnl_socket *route, const struct indexes *links, struct buffer *out)
{
	array_for_each(index, links) {
		bool found = false, denied;
		int err = has_programs(route, *index, &found, &denied);

		if (err)
			return err;
		/* Other users are told already that root would see more. */
		if (found || (denied && !geteuid()))
			record_user(out, *index, found ? "tc" : "tcx-denied");
	}
	return 0;
}

static void on_actions(const struct nlmsghdr *message, void *out)
{
	struct attributes found, action, options;
	const struct nlattr *entry;

	if (!netlink_parse(message, sizeof(struct tcamsg), &found) || !found.of[TCA_ROOT_TAB])
		return;
	mnl_attr_for_each_nested(entry, found.of[TCA_ROOT_TAB]) {
		const struct nlattr *target;
		struct tc_mirred mirred;

		netlink_parse_nest(entry, &action);
		netlink_parse_nest(action.of[TCA_ACT_OPTIONS], &options);
		target = options.of[TCA_MIRRED_PARMS];
		if (!target || mnl_attr_get_payload_len(target) < sizeof(mirred))
			continue;
		memcpy(&mirred, mnl_attr_get_payload(target), sizeof(mirred));
		if (mirred.ifindex)
			record_user(out, mirred.ifindex, "mirred");
	}
}

static int list_mirred_targets(struct mnl_socket *route, struct buffer *out)
{
	struct netlink_request request;
	struct nlmsghdr *message =
		netlink_start(&request, RTM_GETACTION, NLM_F_DUMP, sizeof(struct tcamsg));
	struct nlattr *table = mnl_attr_nest_start(message, TCA_ROOT_TAB);
	struct nlattr *first = mnl_attr_nest_start(message, 1);
	int err;

	mnl_attr_put_strz(message, TCA_ACT_KIND, "mirred");
	mnl_attr_nest_end(message, first);
	mnl_attr_nest_end(message, table);
	err = netlink_ask(route, message, on_actions, out);
	return err == -EOPNOTSUPP ? 0 : err;
}

static void on_xdp_socket(const struct nlmsghdr *message, void *out)
{
	struct xdp_diag_info info;
	struct attributes found;
	const struct nlattr *bound;

	netlink_parse(message, sizeof(struct xdp_diag_msg), &found);
	bound = found.of[XDP_DIAG_INFO];
	if (!bound || mnl_attr_get_payload_len(bound) < sizeof(info))
		return;
	memcpy(&info, mnl_attr_get_payload(bound), sizeof(info));
	if (info.ifindex)
		record_user(out, info.ifindex, "xsk");
}

static int has_xdp_sockets(bool *found)
{
	AUTO_BUFFER struct buffer protocols = { 0 };
	int err = fetch_file_at(AT_FDCWD, "/proc/self/net/protocols", 0, &protocols);

	/* The columns are the protocol, the size of a socket, and their number. */
	for_each_line(line, protocols.data)
		if (streq(next_word(&line), "XDP") && next_word(&line))
			*found = !streq(next_word(&line), "0");
	return err;
}

/* Asking where they are loads a module, so that waits until there are some. */
static int list_xdp_sockets(struct buffer *out)
{
	AUTO_NETLINK struct mnl_socket *diag = NULL;
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, SOCK_DIAG_BY_FAMILY, NLM_F_DUMP,
						 sizeof(struct xdp_diag_req));
	bool found = false;
	int err = has_xdp_sockets(&found);

	*(struct xdp_diag_req *)mnl_nlmsg_get_payload(message) =
		(struct xdp_diag_req){ .sdiag_family = AF_XDP, .xdiag_show = XDP_SHOW_INFO };
	if (found && (netlink_open(NETLINK_SOCK_DIAG, &diag) ||
		      netlink_ask(diag, message, on_xdp_socket, out)))
		record_user(out, 0, "xsk");
	return err;
}

static int read_target(const char *target, struct buffer *out)
{
	AUTO_FREE char *enabled_path = xasprintf(NETCONSOLE_TARGETS "/%s/enabled", target);
	AUTO_FREE char *name_path = xasprintf(NETCONSOLE_TARGETS "/%s/dev_name", target);
	AUTO_BUFFER struct buffer enabled = { 0 };
	AUTO_BUFFER struct buffer name = { 0 };
	int err = fetch_file_at(AT_FDCWD, enabled_path, 0, &enabled) ?:
			  fetch_file_at(AT_FDCWD, name_path, 0, &name);

	/* The name is the one at the time of enabling. If no link has it now, any may be meant. */
	if (!err && *enabled.data == '1')
		record_user(out, if_nametoindex(trim(name.data)), "netconsole");
	return unless_absent(err);
}

/* Only targets made in configfs can be read back, and not those given as a parameter. */
static int list_netconsole(struct buffer *out)
{
	AUTO_BUFFER struct buffer arguments = { 0 };
	AUTO_BUFFER struct buffer targets = { 0 };
	int err = unless_absent(fetch_list_at(AT_FDCWD, NETCONSOLE_TARGETS, 0, &targets)) ?:
			  fetch_file_at(AT_FDCWD, "/proc/cmdline", 0, &arguments);
	char *rest = targets.data;

	if (err || access("/sys/module/netconsole", F_OK))
		return err;
	if (strstr(arguments.data, "netconsole=") ||
	    (!targets.size && !access("/sys/module/netconsole/initstate", F_OK)))
		record_user(out, 0, "netconsole");
	for (const char *target; !err && (target = strsep(&rest, "/")) && *target;)
		err = read_target(target, out);
	return err;
}

int link_users_list(struct mnl_socket *route, const struct indexes *hardware, struct buffer *out)
{
	int err = list_filters(route, hardware, out) ?: list_mirred_targets(route, out);

	return err ?: list_xdp_sockets(out) ?: list_netconsole(out);
}

int packet_sockets_find(struct packet_sockets *sockets)
{
	enum {
		PROTOCOL = 3,
		INDEX = 4,
		INODE = 8,
		COLUMNS,
	};
	AUTO_BUFFER struct buffer table = { 0 };
	int err = fetch_file_at(AT_FDCWD, "/proc/self/net/packet", 0, &table);

	for_each_line(line, table.data) {
		struct packet_socket socket = { 0 };
		const char *columns[COLUMNS];

		for (int i = 0; i < COLUMNS; i++)
			columns[i] = next_word(&line);
		if (!parse_hex(columns[PROTOCOL], &socket.protocol) &&
		    !parse_u64(columns[INDEX], &socket.index) && socket.index &&
		    !parse_u64(columns[INODE], &socket.inode))
			*array_push(NULL, sockets) = socket;
	}
	return unless_absent(err);
}

void packet_sockets_record(const struct packet_sockets *sockets, struct buffer *out)
{
	array_for_each(socket, sockets) {
		link_user_begin(out, socket->index, "packet");
		record_number(out, "protocol", socket->protocol);
		if (socket->pid)
			record_number(out, "pid", socket->pid);
		record_end(out);
	}
}
