// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* mlx5's firmware commands, by the numbers of its programmer's manual. Rare ones are left out. */
#include <stdio.h>

#include "base/macros.h"
#include "bpf/verbs/names.h"

static const struct {
	uint32_t first;
	const char *names[16];
} runs[] = {
	{ 0x100,
	  { "QUERY_HCA_CAP", "QUERY_ADAPTER", "INIT_HCA", "TEARDOWN_HCA", "ENABLE_HCA",
	    "DISABLE_HCA", NULL, "QUERY_PAGES", "MANAGE_PAGES", "SET_HCA_CAP", "QUERY_ISSI",
	    "SET_ISSI", NULL, "SET_DRIVER_VERSION" } },
	{ 0x200,
	  { "CREATE_MKEY", "QUERY_MKEY", "DESTROY_MKEY", "QUERY_SPECIAL_CONTEXTS",
	    "PAGE_FAULT_RESUME", "ALLOC_MEMIC", "DEALLOC_MEMIC" } },
	{ 0x301, { "CREATE_EQ", "DESTROY_EQ", "QUERY_EQ" } },
	{ 0x400, { "CREATE_CQ", "DESTROY_CQ", "QUERY_CQ", "MODIFY_CQ" } },
	{ 0x500,
	  { "CREATE_QP", "DESTROY_QP", "RST2INIT_QP", "INIT2RTR_QP", "RTR2RTS_QP", "RTS2RTS_QP",
	    "SQERR2RTS_QP", "2ERR_QP", NULL, NULL, "2RST_QP", "QUERY_QP", "SQD_RTS_QP", "MAD_IFC",
	    "INIT2INIT_QP" } },
	{ 0x600, { "CREATE_PSV", "DESTROY_PSV" } },
	{ 0x700,
	  { "CREATE_SRQ", "DESTROY_SRQ", "QUERY_SRQ", "ARM_RQ", NULL, "CREATE_XRC_SRQ",
	    "DESTROY_XRC_SRQ", "QUERY_XRC_SRQ", "ARM_XRC_SRQ" } },
	{ 0x710,
	  { "CREATE_DCT", "DESTROY_DCT", "DRAIN_DCT", "QUERY_DCT", NULL, NULL, NULL, "CREATE_XRQ",
	    "DESTROY_XRQ", "QUERY_XRQ", "ARM_XRQ" } },
	{ 0x750,
	  { "QUERY_VPORT_STATE", "MODIFY_VPORT_STATE", "QUERY_ESW_VPORT_CONTEXT",
	    "MODIFY_ESW_VPORT_CONTEXT", "QUERY_NIC_VPORT_CONTEXT", "MODIFY_NIC_VPORT_CONTEXT" } },
	{ 0x760,
	  { "QUERY_ROCE_ADDRESS", "SET_ROCE_ADDRESS", "QUERY_HCA_VPORT_CONTEXT",
	    "MODIFY_HCA_VPORT_CONTEXT", "QUERY_HCA_VPORT_GID", "QUERY_HCA_VPORT_PKEY" } },
	{ 0x76f,
	  { "QUERY_VNIC_ENV", "QUERY_VPORT_COUNTER", "ALLOC_Q_COUNTER", "DEALLOC_Q_COUNTER",
	    "QUERY_Q_COUNTER" } },
	{ 0x800,
	  { "ALLOC_PD", "DEALLOC_PD", "ALLOC_UAR", "DEALLOC_UAR", "CONFIG_INT_MODERATION",
	    "ACCESS_REG", "ATTACH_TO_MCG", "DETACH_FROM_MCG" } },
	{ 0x80d, { "NOP", "ALLOC_XRCD", "DEALLOC_XRCD" } },
	{ 0x816, { "ALLOC_TRANSPORT_DOMAIN", "DEALLOC_TRANSPORT_DOMAIN" } },
	{ 0x822,
	  { "QUERY_CONG_STATUS", "MODIFY_CONG_STATUS", "QUERY_CONG_PARAMS", "MODIFY_CONG_PARAMS",
	    "QUERY_CONG_STATISTICS" } },
	{ 0x900,
	  { "CREATE_TIR", "MODIFY_TIR", "DESTROY_TIR", "QUERY_TIR", "CREATE_SQ", "MODIFY_SQ",
	    "DESTROY_SQ", "QUERY_SQ", "CREATE_RQ", "MODIFY_RQ", "DESTROY_RQ", "QUERY_RQ",
	    "CREATE_RMP", "MODIFY_RMP", "DESTROY_RMP", "QUERY_RMP" } },
	{ 0x912,
	  { "CREATE_TIS", "MODIFY_TIS", "DESTROY_TIS", "QUERY_TIS", "CREATE_RQT", "MODIFY_RQT",
	    "DESTROY_RQT", "QUERY_RQT" } },
	{ 0x92f,
	  { "SET_FLOW_TABLE_ROOT", "CREATE_FLOW_TABLE", "DESTROY_FLOW_TABLE", "QUERY_FLOW_TABLE",
	    "CREATE_FLOW_GROUP", "DESTROY_FLOW_GROUP", "QUERY_FLOW_GROUP", "SET_FLOW_TABLE_ENTRY",
	    "QUERY_FLOW_TABLE_ENTRY", "DELETE_FLOW_TABLE_ENTRY", "ALLOC_FLOW_COUNTER",
	    "DEALLOC_FLOW_COUNTER", "QUERY_FLOW_COUNTER", "MODIFY_FLOW_TABLE" } },
	{ 0xa00,
	  { "CREATE_GENERAL_OBJECT", "MODIFY_GENERAL_OBJECT", "QUERY_GENERAL_OBJECT",
	    "DESTROY_GENERAL_OBJECT", "CREATE_UCTX", NULL, "DESTROY_UCTX", NULL, "CREATE_UMEM",
	    NULL, "DESTROY_UMEM" } },
};

struct verb_name firmware_command_name(uint32_t opcode)
{
	struct verb_name name;

	snprintf(name.text, sizeof(name.text), "0x%x", opcode);
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		uint32_t at = opcode - runs[i].first;

		if (at < ARRAY_SIZE(runs[i].names) && runs[i].names[at])
			snprintf(name.text, sizeof(name.text), "%s", runs[i].names[at]);
	}
	return name;
}

const char *firmware_status_text(uint32_t status)
{
	static const char *const texts[] = {
		[0x1] = "internal error",   [0x2] = "bad operation",   [0x3] = "bad parameter",
		[0x4] = "bad system state", [0x5] = "bad resource",    [0x6] = "resource busy",
		[0x7] = "not ready",	    [0x8] = "limits exceeded", [0x9] = "bad resource state",
		[0xa] = "bad index",	    [0xf] = "no resources",    [0x10] = "bad QP state",
	};

	return status < ARRAY_SIZE(texts) && texts[status] ? texts[status] : "unlisted";
}
