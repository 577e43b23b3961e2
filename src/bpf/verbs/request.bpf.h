/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Reads what a program asked for from its own memory, by the layouts in include/uapi/rdma. That is
 * done when the call ends: the kernel has paged the request in by then, and it is not timed.
 */
#pragma once

#include "bpf/verbs/kernel.bpf.h"
#include "bpf/verbs/shared.h"

#define RDMA_VERBS_IOCTL 0xc0181b01U
#define WRITE_IS_EXTENDED 0x80000000U
#define METHOD(object, method) ((__u32)(object) << 16 | (method))

enum {
	INVOKE_WRITE = METHOD(0, 0),
	QUERY_GID_ENTRY = METHOD(0, 6),
	CREATE_CQ = METHOD(3, 0),
	CREATE_QP = METHOD(4, 0),
	DESTROY_QP = METHOD(4, 1),
	CREATE_SRQ = METHOD(5, 0),
	REG_DMABUF_MR = METHOD(7, 4),
	REG_MR = METHOD(7, 5),
	MLX5_DEVX_OTHER = METHOD(0x1000, 0x1000),
	MLX5_UMEM_REG = METHOD(0x1002, 0x1000),

	MOST_ATTRIBUTES = 16,
	WANTED_ATTRIBUTES = 3,
	NO_ATTRIBUTE = 0xffff,
	QP_MASK_PATH = 1 << 7,
	REREG_TRANSLATION = 1 << 0,
};

struct ioctl_header {
	__u16 length, object, method, attributes;
	__u64 reserved;
	__u32 driver, more_reserved;
};

struct ioctl_attribute {
	__u16 id, length, flags, reserved;
	__u64 data; /* a pointer, unless it fits */
};

struct parsed {
	struct verb_id verb;
	bool is_ioctl, is_extended, has_no_file;
	__u64 response;
	struct verb_request request;
};

#define READ_USER(target, address) \
	bpf_probe_read_user(&(target), sizeof(target), (const void *)(address))

static __always_inline void read_capacities(struct verb_request *request, __u64 address)
{
	bpf_probe_read_user(&request->send_wr, 5 * sizeof(__u32), (const void *)address);
}

/* Both layouts of a path end alike. */
static __always_inline void read_path(struct verb_request *request, __u64 is_global_at)
{
	__u8 tail[2];

	request->has_path = !READ_USER(tail, is_global_at);
	request->is_global = tail[0];
	request->port = tail[1];
}

static __always_inline void parse_command(struct parsed *parsed, __u32 command, __u64 body)
{
	struct verb_request *request = &parsed->request;
	/* An extended request lacks the pointer to the response that starts the others. */
	__u64 fields = command & WRITE_IS_EXTENDED ? body : body + 8;
	__u32 flags = 0;

	parsed->verb = (struct verb_id){ DOOR_WRITE, .method = command & 0xff };
	parsed->is_extended = command & WRITE_IS_EXTENDED;
	switch (command & 0xff) {
	case WRITE_REREG_MR:
		if (!READ_USER(flags, fields + 4) && flags & REREG_TRANSLATION)
			bpf_probe_read_user(&request->address, 16, (const void *)fields + 8);
		break;
	case WRITE_REG_MR:
		bpf_probe_read_user(&request->address, 16, (const void *)fields);
		break;
	case WRITE_CREATE_CQ:
		READ_USER(request->cqe, fields + 8);
		break;
	case WRITE_RESIZE_CQ:
		READ_USER(request->cqe, fields + 4);
		break;
	case WRITE_CREATE_QP:
		read_capacities(request, fields + 24);
		break;
	case WRITE_CREATE_SRQ:
		READ_USER(request->recv_wr, fields + 12);
		READ_USER(request->recv_sge, fields + 16);
		break;
	case WRITE_CREATE_AH:
		read_path(request, fields + 45);
		break;
	case WRITE_MODIFY_QP:
		if (!READ_USER(flags, body + 68) && flags & QP_MASK_PATH)
			read_path(request, body + 30);
		break;
	default:
		break;
	}
}

/* The ids of the attributes that say what a method was asked for. False if none does. */
static __always_inline bool choose_attributes(__u32 method, __u32 driver, __u16 *ids)
{
#define WANT(first, second, third) (ids[0] = (first), ids[1] = (second), ids[2] = (third), true)
	switch (method) {
	case INVOKE_WRITE:
		return WANT(0, 1, 2); /* request, response, command */
	case CREATE_CQ:
		return WANT(1, NO_ATTRIBUTE, NO_ATTRIBUTE); /* entries */
	case CREATE_QP:
		return WANT(8, NO_ATTRIBUTE, NO_ATTRIBUTE); /* capacities */
	case CREATE_SRQ:
		return WANT(5, 6, NO_ATTRIBUTE); /* requests, their entries */
	case REG_DMABUF_MR:
		return WANT(NO_ATTRIBUTE, 3, 5); /* length, file */
	case REG_MR:
		return WANT(4, 5, NO_ATTRIBUTE); /* address, length */
	case MLX5_UMEM_REG:
		return driver == DRIVER_MLX5 && WANT(0x1001, 0x1002, NO_ATTRIBUTE);
	default:
		return false;
	}
#undef WANT
}

struct attributes {
	__u16 ids[WANTED_ATTRIBUTES];
	__u64 values[WANTED_ATTRIBUTES];
};

/*
 * Not static, so that the verifier checks it once and does not follow what it stores. Otherwise
 * each order in which the attributes might come is a path through the whole program.
 */
int read_attributes(__u64 address, __u64 count, struct attributes *wanted);

__noinline int read_attributes(__u64 address, __u64 count, struct attributes *wanted)
{
	struct ioctl_attribute attribute;

	for (__u64 i = 0, found = 0; wanted && i < MOST_ATTRIBUTES && i < count; i++) {
		if (found == WANTED_ATTRIBUTES ||
		    READ_USER(attribute, address + i * sizeof(attribute)))
			break;
		for (int which = 0; which < WANTED_ATTRIBUTES; which++) {
			if (attribute.id == wanted->ids[which]) {
				wanted->values[which] = attribute.data;
				found++;
				break;
			}
		}
	}
	return 0;
}

static __always_inline void parse_ioctl(struct parsed *parsed, __u64 argument)
{
	struct verb_request *request = &parsed->request;
	struct attributes wanted;
	const __u64 *values = wanted.values;
	struct ioctl_header header;
	__u32 method;

	if (READ_USER(header, argument))
		return;
	method = METHOD(header.object, header.method);
	parsed->is_ioctl = true;
	parsed->verb = (struct verb_id){ DOOR_METHOD, 0, header.object, header.method };
	if ((header.object | header.method) >= FIRST_DRIVER_ID)
		parsed->verb.driver = header.driver;
	__builtin_memset(&wanted, 0, sizeof(wanted));
	if (!choose_attributes(method, header.driver, wanted.ids))
		return;
	read_attributes(argument + sizeof(header), header.attributes, &wanted);
	if (method == INVOKE_WRITE) {
		parsed->response = values[1];
		parse_command(parsed, values[2], values[0]);
	} else if (method == CREATE_CQ) {
		request->cqe = values[0];
	} else if (method == CREATE_QP) {
		read_capacities(request, values[0]);
	} else if (method == CREATE_SRQ) {
		request->recv_wr = values[0];
		request->recv_sge = values[1];
	} else {
		request->address = values[0];
		request->bytes = values[1];
		parsed->has_no_file = (int)values[2] < 0;
	}
}

struct write_header {
	__u32 command, sizes;
	__u64 response; /* if the command has one */
};

static __always_inline void parse_write(struct parsed *parsed, __u64 buffer)
{
	struct write_header header;

	/* The shortest request has only 12 bytes. */
	if (READ_USER(header, buffer) && READ_USER(header.command, buffer))
		return;
	parsed->response = header.response;
	parse_command(parsed, header.command,
		      buffer + (header.command & WRITE_IS_EXTENDED ? 24 : 8));
}

static __always_inline void parse_cm(struct parsed *parsed, __u64 buffer, bool succeeded)
{
	__u32 command;

	if (READ_USER(command, buffer))
		return;
	parsed->verb = (struct verb_id){ DOOR_CM, .method = command };
	if (command == CM_GET_EVENT && succeeded && !READ_USER(parsed->response, buffer + 8))
		bpf_probe_read_user(&parsed->request.cm_event, 8,
				    (const void *)parsed->response + 12);
}

/* Whether healthy programs fail like this, to learn what is there. */
static __always_inline bool is_routine(const struct parsed *parsed, __u32 error)
{
	const struct verb_id *verb = &parsed->verb;
	__u32 method = METHOD(verb->object, verb->method);

	if (verb->door == DOOR_CM)
		return verb->method == CM_GET_EVENT &&
		       (error == EAGAIN || error == EINTR || error == ERESTARTSYS);
	/* libibverbs then says the same in an older way. */
	if (parsed->is_ioctl && (error == EPROTONOSUPPORT || error == ENOTTY))
		return method != REG_DMABUF_MR || parsed->has_no_file;
	if (verb->door == DOOR_WRITE)
		return verb->method == WRITE_QUERY_DEVICE &&
		       (error == ENOSPC || error == EOPNOTSUPP);
	if (method == QUERY_GID_ENTRY)
		return error == ENODATA;
	if (method == REG_DMABUF_MR)
		return parsed->has_no_file;
	return method == MLX5_DEVX_OTHER && verb->driver == DRIVER_MLX5;
}
