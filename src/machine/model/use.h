/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Who uses a function: the evidence, and the verdicts drawn from it. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

/* In rising order: the strongest evidence decides. */
enum verdict {
	VERDICT_IDLE,
	VERDICT_UNKNOWN,
	VERDICT_BUSY,
};

enum evidence_id {
	/* About RDMA, and so about the function too. */
	EVIDENCE_RDMA_PROCESS,
	EVIDENCE_RDMA_KERNEL_USER,
	EVIDENCE_RDMA_OPEN_FILE,
	EVIDENCE_RDMA_STORAGE,
	EVIDENCE_RDMA_SHARED,
	EVIDENCE_RDMA_HIDDEN,
	EVIDENCE_RDMA_USERS_UNKNOWN,
	EVIDENCE_RDMA_UNBINDING,
	EVIDENCE_RDMA_LISTENER,
	EVIDENCE_RDMA_NO_USERS,
	/* About the function alone. */
	EVIDENCE_PORT_ACTIVE,
	EVIDENCE_PORT_CABLED,
	EVIDENCE_CARRIER,
	EVIDENCE_ADDRESS,
	EVIDENCE_ROUTE,
	EVIDENCE_MASTER,
	EVIDENCE_UPPER,
	EVIDENCE_NAMESPACE,
	EVIDENCE_VFS,
	EVIDENCE_SUBFUNCTIONS,
	EVIDENCE_LAG,
	EVIDENCE_MULTIPORT,
	EVIDENCE_SOCKET_DIRECT,
	EVIDENCE_SWITCHDEV,
	EVIDENCE_NVSWITCH,
	EVIDENCE_DPU_HOST,
	EVIDENCE_PTP,
	EVIDENCE_CLOCK_OWNER,
	EVIDENCE_FWCTL,
	EVIDENCE_VDPA,
	EVIDENCE_OFFLOAD,
	EVIDENCE_XDP,
	EVIDENCE_TC,
	EVIDENCE_PACKET_SOCKET,
	EVIDENCE_NETCONSOLE,
	EVIDENCE_PASSED_THROUGH,
	EVIDENCE_NETDEV_HIDDEN,
	EVIDENCE_NAMESPACES_UNKNOWN,
	EVIDENCE_FUNCTION_UNKNOWN,
	EVIDENCE_ADMIN_DOWN,
	EVIDENCE_HAD_LINK,
	EVIDENCE_NO_LINK,
	EVIDENCE_COUNT,
};

struct evidence {
	enum evidence_id id;
	enum verdict verdict; /* what it alone implies; idle is a remark that bars nothing */
	const char *text;
};

struct use {
	enum verdict rdma, function;
	ARRAY(struct evidence) evidence;
};

enum severity {
	SEVERITY_INFO,
	SEVERITY_WARNING,
	SEVERITY_CRITICAL,
};

struct finding {
	const char *id;
	enum severity severity;
	const struct function *function; /* NULL if it is about the whole host */
	const char *text;
	const char *fix;     /* NULL if there is none */
	const char *command; /* the fix as one line for a shell, or NULL */
	uint64_t bytes;	     /* at stake: orders the findings of one severity */
	/* If its fix gives those bytes back, how: "from ...", for the report's last lines. */
	const char *comes_back;
	bool at_most; /* else at least so many do */
};

const char *verdict_name(enum verdict verdict);
const char *severity_name(enum severity severity);
/* Every finding's id, in a list that ends with NULL. */
extern const char *const finding_ids[];
bool finding_exists(const char *id);
/* The stable id: "port-active". */
const char *evidence_name(enum evidence_id id);
bool evidence_concerns_rdma(enum evidence_id id);
/* The first evidence with that id, or NULL. */
const struct evidence *use_evidence(const struct use *use, enum evidence_id id);
