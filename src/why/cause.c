// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/cause.h"

#include <errno.h>

#include "base/words.h"

#define HEADROOM "rdmacost why --pid PID"
#define TRACE "rdmacost why --pid PID --seconds 60"

static const struct cause_info causes[CAUSE_COUNT] = {
	[CAUSE_UNKNOWN] = { "unknown", "the evidence does not decide" },
	[CAUSE_MEMLOCK] = {
		"memlock", "the process may not pin so much memory", HEADROOM,
		"memlock has less left than the job registers",
		"Raise memlock where the job starts: LimitMEMLOCK=, limits.conf or the container's --ulimit.",
	},
	[CAUSE_MEMORY_CGROUP] = {
		"memory-cgroup", "the job's memory cgroup has no room for the pages", HEADROOM,
		"memory-cgroup has less left than the job registers",
		"Give the job more memory, or register less.",
	},
	[CAUSE_RDMA_CGROUP] = {
		"rdma-cgroup", "the job's rdma cgroup allows no more contexts or objects", HEADROOM,
		"rdma-cgroup is used up",
		"Raise rdma.max in that cgroup, or keep fewer objects.",
	},
	[CAUSE_BAD_ADDRESS] = {
		"bad-address", "the buffer is unmapped, read-only, a file's or a device's", TRACE,
		"it names the address, and what is mapped there",
		"Register anonymous or shared memory that is mapped with the access asked for.",
	},
	[CAUSE_KERNEL_MEMORY] = {
		"kernel-memory", "the kernel has no memory, or none outside CMA", "rdmacost why",
		"kernel-memory has less left than the job registers",
		"Free memory on the host, or register less at once.",
	},
	[CAUSE_MAP_COUNT] = {
		"map-count", "the process has as many mappings as vm.max_map_count allows", HEADROOM,
		"map-count is used up",
		"Raise vm.max_map_count, or keep fewer regions and queues.",
	},
	[CAUSE_GID] = {
		"gid", "the GID index is empty, or its GID cannot reach the peer's",
		"ibv_devinfo -v | grep -E 'hca_id|GID'",
		"the job's index is missing, or is of another family or RoCE version than the peer's",
		"Pick on each host the index of the RoCE v2 GID that has its address (NCCL_IB_GID_INDEX, UCX_IB_GID_INDEX).",
	},
	[CAUSE_ROUTE] = {
		"route", "there is no route to the peer, or the peer does not answer",
		"ip route get PEER; ip neighbour show PEER",
		"the route leaves by another netdev, or the neighbour is FAILED",
		"Give the RDMA device's netdev a route to the peer, and check that the peer is up.",
	},
	[CAUSE_DEVICE_LIMIT] = {
		"device-limit", "the device has no more such objects, or none so large",
		"rdma resource show; ibv_devinfo -v | grep -E 'hca_id|max_'",
		"a count, or the size asked for, has reached its maximum",
		"Ask for fewer or smaller objects. `rdmacost who` shows who holds them.",
	},
	[CAUSE_FIRMWARE] = {
		"firmware", "the device's firmware refused a command", "rdmacost why",
		"as root, it lists the command with its status and syndrome",
		"The syndrome tells the vendor which check failed.",
	},
	[CAUSE_GPU_MEMORY] = {
		"gpu-memory", "the buffer is a GPU's, and the NIC cannot be given it",
		"grep -E 'peermem|nv_peer_mem' /proc/modules",
		"nothing is listed, and the job does not register through dma-buf",
		"Register GPU memory through dma-buf, or load the GPU's peer-memory module. The GPU must offer peer access, with a BAR that is large enough.",
	},
};

const struct cause_info *cause_info(enum cause cause)
{
	return &causes[cause];
}

const char *cause_name(enum cause cause)
{
	return causes[cause].name;
}

enum family {
	REGION = 1 << 0,
	CQ = 1 << 1,
	QP = 1 << 2, /* and the other work queues */
	PATH = 1 << 3,
	RESOLVE = 1 << 4, /* rdma_cm, which picks the GID itself */
	OTHER = 1 << 5,
	QUEUE = CQ | QP,
	ANY = REGION | QUEUE | PATH | RESOLVE | OTHER,
};

static unsigned int family_of(const char *verb)
{
	const struct {
		enum family family;
		const char *const *parts;
	} families[] = {
		/* These take nothing that has a limit. */
		{ 0, WORDS("dereg", "dealloc", "destroy", "post_", "poll_") },
		{ REGION, WORDS("reg_mr", "dmabuf", "umem") },
		{ CQ, WORDS("create_cq", "resize_cq") },
		{ QP, WORDS("create_qp", "create_srq", "create_xsrq", "create_wq") },
		{ PATH, WORDS("create_ah", "modify_qp", "gid") },
		{ RESOLVE, WORDS("resolve", "connect", "bind", "join") },
	};

	for (size_t i = 0; verb && i < ARRAY_SIZE(families); i++)
		for (const char *const *part = families[i].parts; *part; part++)
			if (strstr(verb, *part))
				return families[i].family;
	return verb ? OTHER : ANY;
}

/*
 * The first row that fits. mlx5 turns firmware's "limits exceeded" into ENOMEM, "no resources" into
 * EAGAIN, a bad parameter into EINVAL, and any status of a DEVX command into EREMOTEIO.
 */
static const struct ranking {
	unsigned int families;
	int error; /* 0 fits an errno that is unknown */
	enum cause causes[7];
} rankings[] = {
	{ REGION,
	  ENOMEM,
	  { CAUSE_MEMLOCK, CAUSE_KERNEL_MEMORY, CAUSE_DEVICE_LIMIT, CAUSE_MEMORY_CGROUP,
	    CAUSE_FIRMWARE, CAUSE_MAP_COUNT } },
	{ CQ,
	  ENOMEM,
	  { CAUSE_MEMLOCK, CAUSE_DEVICE_LIMIT, CAUSE_FIRMWARE, CAUSE_MAP_COUNT, CAUSE_KERNEL_MEMORY,
	    CAUSE_MEMORY_CGROUP } },
	{ QP,
	  ENOMEM,
	  { CAUSE_DEVICE_LIMIT, CAUSE_MEMLOCK, CAUSE_FIRMWARE, CAUSE_MAP_COUNT, CAUSE_KERNEL_MEMORY,
	    CAUSE_MEMORY_CGROUP } },
	{ ANY,
	  ENOMEM,
	  { CAUSE_DEVICE_LIMIT, CAUSE_FIRMWARE, CAUSE_KERNEL_MEMORY, CAUSE_MAP_COUNT } },
	{ REGION | QUEUE, EPERM, { CAUSE_MEMLOCK } },
	{ REGION | QUEUE,
	  EAGAIN,
	  { CAUSE_DEVICE_LIMIT, CAUSE_RDMA_CGROUP, CAUSE_MAP_COUNT, CAUSE_FIRMWARE } },
	{ ANY, EAGAIN, { CAUSE_RDMA_CGROUP, CAUSE_DEVICE_LIMIT, CAUSE_FIRMWARE } },
	{ REGION, EFAULT, { CAUSE_GPU_MEMORY, CAUSE_BAD_ADDRESS } },
	{ ANY, EFAULT, { CAUSE_BAD_ADDRESS } },
	{ REGION,
	  EINVAL,
	  { CAUSE_GPU_MEMORY, CAUSE_DEVICE_LIMIT, CAUSE_FIRMWARE, CAUSE_BAD_ADDRESS } },
	{ PATH | RESOLVE, EINVAL, { CAUSE_GID, CAUSE_DEVICE_LIMIT, CAUSE_FIRMWARE } },
	{ ANY, EINVAL, { CAUSE_DEVICE_LIMIT, CAUSE_FIRMWARE } },
	{ REGION, EOPNOTSUPP, { CAUSE_GPU_MEMORY, CAUSE_BAD_ADDRESS } },
	{ REGION, EPROTONOSUPPORT, { CAUSE_GPU_MEMORY } },
	{ PATH, ENODATA, { CAUSE_GID } },
	{ PATH | RESOLVE, ENODEV, { CAUSE_GID, CAUSE_ROUTE } },
	{ PATH | RESOLVE, EADDRNOTAVAIL, { CAUSE_GID, CAUSE_ROUTE } },
	{ PATH, ETIMEDOUT, { CAUSE_GID, CAUSE_ROUTE } },
	{ PATH | RESOLVE, ENETUNREACH, { CAUSE_ROUTE, CAUSE_GID } },
	{ PATH | RESOLVE, EHOSTUNREACH, { CAUSE_ROUTE, CAUSE_GID } },
	{ RESOLVE, ETIMEDOUT, { CAUSE_ROUTE, CAUSE_GID } },
	{ PATH, EREMOTEIO, { CAUSE_FIRMWARE, CAUSE_GID } },
	{ ANY, ENOSPC, { CAUSE_DEVICE_LIMIT } },
	{ ANY, EREMOTEIO, { CAUSE_FIRMWARE, CAUSE_DEVICE_LIMIT } },
	/* UCX turns any errno of a registration into this one. */
	{ REGION, EIO, { CAUSE_MEMLOCK, CAUSE_GPU_MEMORY, CAUSE_FIRMWARE, CAUSE_DEVICE_LIMIT } },
	{ ANY, EIO, { CAUSE_FIRMWARE } },
	{ ANY, EBUSY, { CAUSE_FIRMWARE } },
	{ ANY, ETIMEDOUT, { CAUSE_FIRMWARE } },
	{ REGION, 0, { CAUSE_MEMLOCK, CAUSE_GPU_MEMORY, CAUSE_DEVICE_LIMIT, CAUSE_BAD_ADDRESS } },
	{ QUEUE, 0, { CAUSE_MEMLOCK, CAUSE_DEVICE_LIMIT, CAUSE_FIRMWARE, CAUSE_RDMA_CGROUP } },
	{ PATH, 0, { CAUSE_GID, CAUSE_ROUTE, CAUSE_DEVICE_LIMIT } },
	{ RESOLVE, 0, { CAUSE_ROUTE, CAUSE_GID } },
	{ ANY, 0, { CAUSE_DEVICE_LIMIT, CAUSE_RDMA_CGROUP, CAUSE_FIRMWARE } },
};

void cause_rank(struct arena *arena, struct failure *failure, unsigned int ruled_out)
{
	unsigned int family = family_of(failure->verb);

	failure->candidates.count = 0;
	for (const struct ranking *row = rankings; row < rankings + ARRAY_SIZE(rankings); row++) {
		if (!(row->families & family) || row->error != failure->error)
			continue;
		for (const enum cause *cause = row->causes; *cause; cause++)
			if (!(ruled_out & CAUSE_BIT(*cause)))
				*array_push(arena, &failure->candidates) = *cause;
		return;
	}
}

void cause_promote(struct arena *arena, struct failure *failure, enum cause cause)
{
	size_t at = 0;

	while (at < failure->candidates.count && failure->candidates.items[at] != cause)
		at++;
	if (at == failure->candidates.count)
		*array_push(arena, &failure->candidates) = cause;
	for (; at; at--)
		failure->candidates.items[at] = failure->candidates.items[at - 1];
	failure->candidates.items[0] = cause;
}

/* strerrorname_np() needs glibc 2.32. */
const char *errno_name(int error)
{
#define NAME(name) [name] = #name
	static const char *const names[] = {
		NAME(EPERM),	    NAME(ENOENT),	NAME(EINTR),	       NAME(EIO),
		NAME(ENXIO),	    NAME(E2BIG),	NAME(EBADF),	       NAME(EAGAIN),
		NAME(ENOMEM),	    NAME(EACCES),	NAME(EFAULT),	       NAME(EBUSY),
		NAME(EEXIST),	    NAME(ENODEV),	NAME(EINVAL),	       NAME(ENFILE),
		NAME(EMFILE),	    NAME(ENOSPC),	NAME(ERANGE),	       NAME(ENOSYS),
		NAME(ENODATA),	    NAME(EOVERFLOW),	NAME(EPROTONOSUPPORT), NAME(EOPNOTSUPP),
		NAME(EAFNOSUPPORT), NAME(EADDRINUSE),	NAME(EADDRNOTAVAIL),   NAME(ENETDOWN),
		NAME(ENETUNREACH),  NAME(ECONNRESET),	NAME(ENOBUFS),	       NAME(ETIMEDOUT),
		NAME(ECONNREFUSED), NAME(EHOSTUNREACH), NAME(EREMOTEIO),
	};
#undef NAME

	return error > 0 && (size_t)error < ARRAY_SIZE(names) ? names[error] : NULL;
}
