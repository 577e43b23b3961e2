/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Requests and replies over libmnl. */
#pragma once

#include <libmnl/libmnl.h>
#include <stdalign.h>

#include "base/buffer.h"

DEFINE_CLEANUP(struct mnl_socket *, mnl_socket_close)
#define AUTO_NETLINK CLEANUP(mnl_socket_close_pointer)

struct netlink_request {
	alignas(struct nlmsghdr) char bytes[256];
};

/* Attributes by type. Those of newer kernels, beyond the table, are left out. */
struct attributes {
	const struct nlattr *of[192];
};

int netlink_open(int protocol, struct mnl_socket **socket);
/* `header_size` is that of the family's own header, which is zeroed. */
struct nlmsghdr *netlink_start(struct netlink_request *request, uint16_t type, uint16_t flags,
			       size_t header_size);
/*
 * Calls `reply` for each message of the answer. A dump that the kernel marks as inconsistent gives
 * -EINTR. After any error the socket is still fit for the next request.
 */
int netlink_ask(struct mnl_socket *socket, struct nlmsghdr *request,
		void (*reply)(const struct nlmsghdr *message, void *context), void *context);
/* The same, but once `reply` sets `*enough` it gives -ECANCELED, and the socket must be closed. */
int netlink_ask_until(struct mnl_socket *socket, struct nlmsghdr *request,
		      void (*reply)(const struct nlmsghdr *message, void *context), void *context,
		      const bool *enough);
/* Opens generic netlink and looks a family up. -ENOENT if the kernel has none of that name. */
int netlink_open_generic(const char *name, struct mnl_socket **socket, uint16_t *family);
struct nlmsghdr *netlink_start_generic(struct netlink_request *request, uint16_t family,
				       uint8_t command, uint16_t flags);

/* False if the message is shorter than its family's header. */
bool netlink_parse(const struct nlmsghdr *message, size_t header_size, struct attributes *found);
void netlink_parse_nest(const struct nlattr *nest, struct attributes *found);
/* An unsigned attribute of any width. False if it is absent or has no such width. */
bool netlink_get_number(const struct nlattr *attribute, uint64_t *value);
/* NULL if it is absent or unterminated. */
const char *netlink_get_text(const struct nlattr *attribute);
/* Adds a field to the record, if the attribute is there. */
void netlink_record_attribute(struct buffer *out, const char *key, const struct nlattr *number);
