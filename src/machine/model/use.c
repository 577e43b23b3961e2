// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/model/use.h"

#include <stddef.h>

#include "base/words.h"

const char *const finding_ids[] = {
	"acs-redirect",
	"bnxt-context-no-help",
	"card-unplugged",
	"cma-blocks-pinning",
	"firmware-pages-denied",
	"firmware-pages-left",
	"firmware-refusing-commands",
	"idle-function",
	"iommu-caching-mode",
	"iommu-domains",
	"iommu-incoherent",
	"iommu-strict",
	"irdma-blocks-channels",
	"kept-but-parked",
	"looks-unwired",
	"map-count-near-limit",
	"memlock-low",
	"memlock-near-limit",
	"mlx4-unfair-vfs",
	"mlx5-mkey-cache",
	"mlx5-prof-sel",
	"mlx5-tuning-no-help",
	"parked-came-back",
	"policy-error",
	"policy-unmatched",
	"rdma-cgroup-near-limit",
	"rdma-unused",
	"read-blocked",
	"rings",
	"vf-pages",
	NULL,
};

bool finding_exists(const char *id)
{
	return words_have(finding_ids, id);
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_IDLE] = "idle",
		[VERDICT_UNKNOWN] = "unknown",
		[VERDICT_BUSY] = "busy",
	};

	return names[verdict];
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = {
		[SEVERITY_INFO] = "info",
		[SEVERITY_WARNING] = "warning",
		[SEVERITY_CRITICAL] = "critical",
	};

	return names[severity];
}

const char *evidence_name(enum evidence_id id)
{
	static const char *const names[EVIDENCE_COUNT] = {
		[EVIDENCE_RDMA_PROCESS] = "rdma-process",
		[EVIDENCE_RDMA_KERNEL_USER] = "rdma-kernel-user",
		[EVIDENCE_RDMA_OPEN_FILE] = "rdma-open-file",
		[EVIDENCE_RDMA_STORAGE] = "rdma-storage",
		[EVIDENCE_RDMA_SHARED] = "rdma-shared",
		[EVIDENCE_RDMA_HIDDEN] = "rdma-hidden",
		[EVIDENCE_RDMA_USERS_UNKNOWN] = "rdma-users-unknown",
		[EVIDENCE_RDMA_UNBINDING] = "rdma-unbinding",
		[EVIDENCE_RDMA_LISTENER] = "rdma-listener",
		[EVIDENCE_RDMA_NO_USERS] = "rdma-no-users",
		[EVIDENCE_PORT_ACTIVE] = "port-active",
		[EVIDENCE_PORT_CABLED] = "port-cabled",
		[EVIDENCE_CARRIER] = "carrier",
		[EVIDENCE_ADDRESS] = "address",
		[EVIDENCE_ROUTE] = "route",
		[EVIDENCE_MASTER] = "master",
		[EVIDENCE_UPPER] = "upper",
		[EVIDENCE_NAMESPACE] = "namespace",
		[EVIDENCE_VFS] = "vfs",
		[EVIDENCE_SUBFUNCTIONS] = "subfunctions",
		[EVIDENCE_LAG] = "lag",
		[EVIDENCE_MULTIPORT] = "multiport",
		[EVIDENCE_SOCKET_DIRECT] = "socket-direct",
		[EVIDENCE_SWITCHDEV] = "switchdev",
		[EVIDENCE_NVSWITCH] = "nvswitch",
		[EVIDENCE_DPU_HOST] = "dpu-host",
		[EVIDENCE_PTP] = "ptp",
		[EVIDENCE_CLOCK_OWNER] = "clock-owner",
		[EVIDENCE_FWCTL] = "fwctl",
		[EVIDENCE_VDPA] = "vdpa",
		[EVIDENCE_OFFLOAD] = "offload",
		[EVIDENCE_XDP] = "xdp",
		[EVIDENCE_TC] = "tc",
		[EVIDENCE_PACKET_SOCKET] = "packet-socket",
		[EVIDENCE_NETCONSOLE] = "netconsole",
		[EVIDENCE_PASSED_THROUGH] = "passed-through",
		[EVIDENCE_NETDEV_HIDDEN] = "netdev-hidden",
		[EVIDENCE_NAMESPACES_UNKNOWN] = "namespaces-unknown",
		[EVIDENCE_FUNCTION_UNKNOWN] = "function-unknown",
		[EVIDENCE_ADMIN_DOWN] = "admin-down",
		[EVIDENCE_HAD_LINK] = "had-link",
		[EVIDENCE_NO_LINK] = "no-link",
	};

	return names[id];
}

bool evidence_concerns_rdma(enum evidence_id id)
{
	return id <= EVIDENCE_RDMA_NO_USERS;
}

const struct evidence *use_evidence(const struct use *use, enum evidence_id id)
{
	array_for_each(evidence, &use->evidence)
		if (evidence->id == id)
			return evidence;
	return NULL;
}
