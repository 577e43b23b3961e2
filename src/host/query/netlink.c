// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/query/netlink.h"

#include <errno.h>
#include <linux/genetlink.h>
#include <string.h>

#include "base/record.h"
#include "base/text.h"

int netlink_open(int protocol, struct mnl_socket **socket)
{
	*socket = mnl_socket_open2(protocol, SOCK_CLOEXEC);
	return !*socket || mnl_socket_bind(*socket, 0, MNL_SOCKET_AUTOPID) ? -errno : 0;
}

struct nlmsghdr *netlink_start(struct netlink_request *request, uint16_t type, uint16_t flags,
			       size_t header_size)
{
	struct nlmsghdr *message;

	memset(request, 0, sizeof(*request));
	message = mnl_nlmsg_put_header(request->bytes);
	message->nlmsg_type = type;
	message->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	mnl_nlmsg_put_extra_header(message, header_size);
	return message;
}

/* A dump's own failure comes in its closing message, which mnl_cb_run() would take for success. */
static int closing_status(const struct nlmsghdr *message)
{
	int status = 0;

	if (mnl_nlmsg_get_payload_len(message) >= sizeof(status))
		memcpy(&status, mnl_nlmsg_get_payload(message), sizeof(status));
	return status < 0 ? status : 0;
}

int netlink_ask(struct mnl_socket *socket, struct nlmsghdr *request,
		void (*reply)(const struct nlmsghdr *message, void *context), void *context)
{
	return netlink_ask_until(socket, request, reply, context, &(bool){ false });
}

int netlink_ask_until(struct mnl_socket *socket, struct nlmsghdr *request,
		      void (*reply)(const struct nlmsghdr *message, void *context), void *context,
		      const bool *enough)
{
	static uint32_t sequence;
	alignas(struct nlmsghdr) char bytes[32 * KIB];
	bool inconsistent = false;

	request->nlmsg_seq = ++sequence;
	if (mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		return -errno;
	for (;;) {
		int left = (int)mnl_socket_recvfrom(socket, bytes, sizeof(bytes));

		if (left < 0 && errno != EINTR)
			return -errno;
		for (const struct nlmsghdr *message = (void *)bytes; mnl_nlmsg_ok(message, left);
		     message = mnl_nlmsg_next(message, &left)) {
			if (message->nlmsg_seq != request->nlmsg_seq)
				continue;
			inconsistent |= message->nlmsg_flags & NLM_F_DUMP_INTR;
			if (message->nlmsg_type == NLMSG_DONE || message->nlmsg_type == NLMSG_ERROR)
				return closing_status(message) ?: (inconsistent ? -EINTR : 0);
			if (message->nlmsg_type >= NLMSG_MIN_TYPE)
				reply(message, context);
			if (*enough)
				return -ECANCELED;
		}
	}
}

struct nlmsghdr *netlink_start_generic(struct netlink_request *request, uint16_t family,
				       uint8_t command, uint16_t flags)
{
	struct nlmsghdr *message = netlink_start(request, family, flags, GENL_HDRLEN);

	*(struct genlmsghdr *)mnl_nlmsg_get_payload(message) =
		(struct genlmsghdr){ .cmd = command, .version = 1 };
	return message;
}

struct family {
	const char *name;
	uint64_t id;
};

static void on_family(const struct nlmsghdr *message, void *context)
{
	struct family *family = context;
	struct attributes found;

	netlink_parse(message, GENL_HDRLEN, &found);
	if (streq(netlink_get_text(found.of[CTRL_ATTR_FAMILY_NAME]), family->name))
		netlink_get_number(found.of[CTRL_ATTR_FAMILY_ID], &family->id);
}

/* Asked by name for a family that it lacks, the kernel would run modprobe. */
int netlink_open_generic(const char *name, struct mnl_socket **socket, uint16_t *family)
{
	struct netlink_request request;
	struct nlmsghdr *message =
		netlink_start_generic(&request, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, NLM_F_DUMP);
	struct family wanted = { name };
	int err = netlink_open(NETLINK_GENERIC, socket);

	if (!err)
		err = netlink_ask(*socket, message, on_family, &wanted);
	*family = (uint16_t)wanted.id;
	return err ?: (wanted.id ? 0 : -ENOENT);
}

static int keep_attribute(const struct nlattr *attribute, void *context)
{
	struct attributes *found = context;

	if (mnl_attr_get_type(attribute) < ARRAY_SIZE(found->of))
		found->of[mnl_attr_get_type(attribute)] = attribute;
	return MNL_CB_OK;
}

bool netlink_parse(const struct nlmsghdr *message, size_t header_size, struct attributes *found)
{
	memset(found, 0, sizeof(*found));
	if (mnl_nlmsg_get_payload_len(message) < MNL_ALIGN(header_size))
		return false;
	mnl_attr_parse(message, (unsigned int)header_size, keep_attribute, found);
	return true;
}

void netlink_parse_nest(const struct nlattr *nest, struct attributes *found)
{
	memset(found, 0, sizeof(*found));
	if (nest)
		mnl_attr_parse_nested(nest, keep_attribute, found);
}

bool netlink_get_number(const struct nlattr *attribute, uint64_t *value)
{
	switch (attribute ? mnl_attr_get_payload_len(attribute) : 0) {
	case sizeof(uint8_t):
		*value = mnl_attr_get_u8(attribute);
		return true;
	case sizeof(uint16_t):
		*value = mnl_attr_get_u16(attribute);
		return true;
	case sizeof(uint32_t):
		*value = mnl_attr_get_u32(attribute);
		return true;
	case sizeof(uint64_t):
		*value = mnl_attr_get_u64(attribute);
		return true;
	default:
		return false;
	}
}

const char *netlink_get_text(const struct nlattr *attribute)
{
	if (!attribute || mnl_attr_validate(attribute, MNL_TYPE_NUL_STRING))
		return NULL;
	return mnl_attr_get_str(attribute);
}

void netlink_record_attribute(struct buffer *out, const char *key, const struct nlattr *number)
{
	uint64_t value;

	if (netlink_get_number(number, &value))
		record_number(out, key, value);
}
