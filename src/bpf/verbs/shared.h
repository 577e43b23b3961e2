/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What verbs.bpf.c and its readers share. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#include <stdbool.h>
#endif

enum {
	VERBS_COMMAND_SIZE = 16,
	VERBS_NAME_SIZE = 40,
	VERBS_PATH_SIZE = 256,
	VERBS_ANCESTORS = 4,
	VERBS_LIMITS_SIZE = 176, /* struct ib_uverbs_query_device_resp */
	VERBS_MAX_CELLS = 1 << 19,
};

/* How a call came into the kernel. One that an ioctl only wraps counts as a write. */
enum verb_door {
	DOOR_UNREADABLE,
	DOOR_WRITE,
	DOOR_METHOD,
	DOOR_CM,
	/* These are no verbs, but libibverbs makes them for one. */
	DOOR_MMAP,
	DOOR_MADVISE,
};

/* From the kernel's interface in include/uapi/rdma, whose headers BPF programs cannot take. */
enum {
	WRITE_QUERY_DEVICE = 1,
	WRITE_CREATE_AH = 5,
	WRITE_REG_MR = 9,
	WRITE_REREG_MR = 11,
	WRITE_CREATE_CQ = 18,
	WRITE_RESIZE_CQ = 19,
	WRITE_CREATE_QP = 24,
	WRITE_MODIFY_QP = 26,
	WRITE_DESTROY_QP = 27,
	WRITE_CREATE_SRQ = 32,

	CM_RESOLVE_ROUTE = 4,
	CM_CONNECT = 6,
	CM_GET_EVENT = 12,
	CM_BIND = 20,
	CM_RESOLVE_ADDR = 21,
	CM_JOIN_MULTICAST = 22,

	CM_EVENT_ADDR_ERROR = 1,
	CM_EVENT_ROUTE_ERROR = 3,
	CM_EVENT_CONNECT_ERROR = 6,
	CM_EVENT_UNREACHABLE = 7,
	CM_EVENT_REJECTED = 8,
	CM_EVENT_MULTICAST_ERROR = 13,

	DRIVER_MLX5 = 1,
	FIRST_DRIVER_ID = 0x1000, /* objects and methods from here on mean what the driver likes */
};

struct verb_id {
	__u8 door;
	__u8 driver; /* 0 unless the object or the method is a driver's own */
	__u16 object;
	__u16 method; /* or the command that was written */
};

/* The calls of one verb that took about as long. Most buckets of a histogram stay empty. */
struct verb_cell {
	__u32 pid, device; /* the device is the kernel's number of the verbs file, or 0 */
	struct verb_id verb;
	__u16 bucket;
};

struct verb_sums {
	__u64 calls, errors, bytes, total_ns, max_ns;
};

struct firmware_key {
	char function[VERBS_NAME_SIZE];
	__u32 opcode;
};

struct firmware_sums {
	__u64 calls, errors, wait_ns, service_ns, max_ns;
	__u64 untimed; /* commands that end in a callback, which are not in the other sums */
};

struct verb_balance {
	__u64 entries, exits;
};

/* Each event starts with its kind. */
enum verb_event {
	EVENT_NEWCOMER,
	EVENT_CALL,
	EVENT_FAILURE,
	EVENT_LIMITS,
};

/* A process uses a device for the first time. */
struct verb_newcomer {
	__u32 kind, pid, device;
	char command[VERBS_COMMAND_SIZE];
};

/* What a device told a program of its maxima. */
struct verb_limits {
	__u32 kind, device;
	__u8 response[VERBS_LIMITS_SIZE];
};

struct verb_call {
	__u32 kind, pid, device;
	__u32 error; /* a positive errno, or 0 */
	struct verb_id verb;
	bool is_routine; /* healthy programs fail like this */
	__u64 end_ns, duration_ns, bytes;
};

/* Zero where the verb has no such thing. */
struct verb_request {
	__u64 address, bytes;
	__u32 cqe;
	__u32 send_wr, recv_wr, send_sge, recv_sge, inline_bytes;
	bool has_path, is_global;
	__u8 port;
	/* Of an event that rdma_cm delivered. */
	__u32 cm_event;
	__s32 cm_status;
};

enum {
	MAPPING_READ = 0x1,
	MAPPING_WRITE = 0x2,
	MAPPING_SHARED = 0x8,
	MAPPING_DEVICE = 0x4400, /* VM_IO and VM_PFNMAP */
};

struct verb_mapping {
	__u64 flags, start, end;
	__u64 file_system, file_bytes, first_page; /* its magic number is 0 without a file */
	__u32 file_mode;
	char file[VERBS_NAME_SIZE];
};

/* What hooks saw during a call. A part means nothing without its bit in `seen`. */
enum {
	SEEN_BUFFER = 1 << 0,
	SEEN_MEMLOCK = 1 << 1,
	SEEN_PRIVILEGE = 1 << 2, /* over memlock, but allowed to be */
	SEEN_PIN = 1 << 3,
	SEEN_CHARGE = 1 << 4,
	SEEN_RDMA_CGROUP = 1 << 5,
	SEEN_MEMORY_CGROUP = 1 << 6,
	SEEN_NO_MEMORY = 1 << 7,
	SEEN_GID = 1 << 8,
	SEEN_ROUTE = 1 << 9,
	SEEN_FULL_POOL = 1 << 10,
	SEEN_FIRMWARE = 1 << 11,
};

struct verb_evidence {
	__u32 seen;
	struct {
		__u64 address, bytes;
	} buffer;
	struct {
		__u64 soft, hard, pinned_pages; /* the pages include those that are asked for */
	} memlock;
	struct {
		__u64 address;
		__u32 error;
		__u32 lookup_error; /* ENOENT if nothing is mapped there */
		bool writes;
		struct verb_mapping mapping;
	} pin;
	struct {
		__u64 state; /* the kernel's address of the one that refused */
		__u64 limit; /* pages or objects */
		bool has_limit, of_objects, is_v1;
	} cgroup;
	struct {
		__u32 port, index, error;
	} gid;
	struct {
		__u8 source[16], destination[16];
		__u32 error;
	} route;
	struct {
		__u32 opcode, status, syndrome;
		__u32 error; /* if firmware gave no answer */
	} firmware;
};

/* The names of a cgroup and its ancestors, innermost first, each ended by a NUL. */
struct verb_cgroup {
	__u32 size;
	bool is_whole;
	char names[2 * VERBS_PATH_SIZE]; /* a last name may start at the end of the first half */
};

/* It has all that is needed, since the process may be gone by the time that this is read. */
struct verb_failure {
	struct verb_call call;
	struct verb_request request;
	struct verb_evidence evidence;
	__u32 mappings;
	__u32 ancestors[VERBS_ANCESTORS];
	struct verb_cgroup own_cgroup, refusing_cgroup;
};
