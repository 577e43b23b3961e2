// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Which handler takes which command, and the commands that start and stop a function. */
#include "connectx.h"

void cx_forget_driver(struct connectx *cx)
{
	cx_reset_objects(cx);
	cx_reset_caps(cx);
	cx_reset_port(cx);
	cx->running = false;
}

static enum cx_status switch_function(struct connectx *cx, struct cx_command *c)
{
	unsigned function = GET(enable_hca_in, c->in, function_id);

	if (function > cx->knobs.total_vfs)
		return CX_BAD_PARAMETER;
	cx->pools[function].enabled = c->opcode == OP(ENABLE_HCA);
	cx->pools[function].asking = false;
	if (function == 0) {
		cx->leaked += cx_count_objects(cx);
		cx_forget_driver(cx);
	}
	return CX_OK;
}

static enum cx_status query_adapter(struct connectx *cx, struct cx_command *c)
{
	static const char board[] = "LAB0000000001";
	uint8_t *adapter = AT(query_adapter_out, c->out, query_adapter_struct);

	SET(query_adapter_param_block, adapter, ieee_vendor_id, 0x0002c9);
	memcpy(AT(query_adapter_param_block, adapter, vsd_contd_psid), board, sizeof(board));
	return CX_OK;
}

static enum cx_status query_special_keys(struct connectx *cx, struct cx_command *c)
{
	SET(query_special_contexts_out, c->out, terminate_scatter_list_mkey, 0x100);
	SET(query_special_contexts_out, c->out, resd_lkey, 0x200);
	SET(query_special_contexts_out, c->out, null_mkey, 0x300);
	SET(query_special_contexts_out, c->out, dump_fill_mkey, 0x400);
	return CX_OK;
}

static enum cx_status dispatch(struct connectx *cx, struct cx_command *c)
{
	if (c->opcode == cx->knobs.fail_opcode) {
		SET(nop_out, c->out, syndrome, cx->knobs.syndrome);
		return CX_BAD_PARAMETER;
	}
	switch (c->opcode) {
	case OP(ENABLE_HCA):
	case OP(DISABLE_HCA):
		return switch_function(cx, c);
	case OP(INIT_HCA):
	case OP(TEARDOWN_HCA):
		cx->running = c->opcode == OP(INIT_HCA);
		return CX_OK;
	case OP(QUERY_ISSI):
		SET(query_issi_out, c->out, supported_issi_dw0, 1 << 1);
		return CX_OK;
	case OP(QUERY_ADAPTER):
		return query_adapter(cx, c);
	case OP(QUERY_SPECIAL_CONTEXTS):
		return query_special_keys(cx, c);
	case OP(QUERY_HCA_CAP):
		return cx_query_caps(cx, c);
	case OP(SET_HCA_CAP):
		return cx_set_caps(cx, c);
	case OP(QUERY_PAGES):
		return cx_query_pages(cx, c);
	case OP(MANAGE_PAGES):
		return cx_manage_pages(cx, c);
	case OP(ACCESS_REG):
		return cx_access_register(cx, c);
	case OP(QUERY_VPORT_STATE):
		return cx_query_vport_state(cx, c);
	case OP(QUERY_NIC_VPORT_CONTEXT):
		return cx_query_vport(cx, c);
	case OP(MODIFY_NIC_VPORT_CONTEXT):
		return cx_modify_vport(cx, c);
	case OP(QUERY_HCA_VPORT_CONTEXT):
		return cx_query_ib_vport(cx, c);
	case OP(QUERY_HCA_VPORT_GID):
		return cx_query_gid(cx, c);
	case OP(QUERY_HCA_VPORT_PKEY):
		return cx_query_pkey(cx, c);
	case OP(QUERY_QP):
		return cx_query_qp(cx, c);
	case OP(RST2INIT_QP)... OP(2RST_QP):
	case OP(INIT2INIT_QP):
		return cx_modify_qp(cx, c);

	/* These only steer or count packets, so success and zeroes are a true answer. */
	case OP(NOP):
	case OP(SET_ISSI):
	case OP(SET_DRIVER_VERSION):
	case OP(MODIFY_CQ):
	case OP(MODIFY_SQ):
	case OP(MODIFY_RQ):
	case OP(MODIFY_RMP):
	case OP(MODIFY_TIR):
	case OP(MODIFY_TIS):
	case OP(MODIFY_RQT):
	case OP(ARM_RQ):
	case OP(SET_FLOW_TABLE_ROOT):
	case OP(MODIFY_FLOW_TABLE):
	case OP(SET_FLOW_TABLE_ENTRY):
	case OP(DELETE_FLOW_TABLE_ENTRY):
	case OP(SET_L2_TABLE_ENTRY):
	case OP(DELETE_L2_TABLE_ENTRY):
	case OP(ADD_VXLAN_UDP_DPORT):
	case OP(DELETE_VXLAN_UDP_DPORT):
	case OP(ATTACH_TO_MCG):
	case OP(DETACH_FROM_MCG):
	case OP(SET_ROCE_ADDRESS):
	case OP(MODIFY_VPORT_STATE):
	case OP(QUERY_ESW_VPORT_CONTEXT):
	case OP(MODIFY_ESW_VPORT_CONTEXT):
	case OP(MODIFY_HCA_VPORT_CONTEXT):
	case OP(MAD_IFC):
	case OP(QUERY_VPORT_COUNTER):
	case OP(QUERY_Q_COUNTER):
	case OP(QUERY_FLOW_COUNTER):
	case OP(QUERY_VNIC_ENV):
	case OP(QUERY_CONG_STATUS)... OP(QUERY_CONG_STATISTICS):
	case OP(CREATE_LAG)... OP(DESTROY_VPORT_LAG):
		return CX_OK;
	default:
		return cx_create_or_destroy(cx, c);
	}
}

enum cx_status cx_execute(struct connectx *cx, struct cx_command *c)
{
	enum cx_status status = dispatch(cx, c);

	cx->commands[c->opcode % CX_OPCODES]++;
	cx->refused += status != CX_OK;
	cx->unknown += status == CX_BAD_OPCODE;
	if (cx->knobs.trace || (status != CX_OK && status != CX_LIMITS_EXCEEDED))
		cx_log(cx, "opcode %#x modifier %#x word %#x: status %#x", c->opcode, c->modifier,
		       ldl_be_p(c->in + 8), status);
	return status;
}
