// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What the function claims it can do. Sizes are plausible for a ConnectX-7, not read from one. */
#include "connectx.h"

enum {
	GENERAL = 0,
	ETHERNET = 1,
	ROCE = 4,
	IPOIB = 6,
	FLOW_TABLES = 7,
	SWITCH_TABLES = 8
};
enum {
	NIC_CAP_REG_BIT = 0x251, /* newer than the header */
};

static void general(struct connectx *cx, uint8_t *p)
{
	bool pf = !pci_is_vf(&cx->pci), ib = cx_pf(cx)->knobs.infiniband;

#define CAP(field, value) SET(cmd_hca_cap, p, field, value)
	CAP(port_type, !ib);
	CAP(ib_virt, ib);
	CAP(ipoib_enhanced_offloads, ib);
	CAP(num_ports, 1);
	CAP(native_port_num, pf ? PCI_FUNC(cx->pci.devfn) + 1 : 0);
	CAP(vhca_id, cx->pci.devfn);
	CAP(hca_cap_2, 1);
	CAP(driver_version, 1);
	CAP(sw_owner_id, 1);
	CAP(vport_group_manager, pf);
	CAP(eswitch_manager, pf && !ib);
	CAP(lag_master, pf && !ib);
	CAP(num_lag_ports, pf ? 2 : 0);
	CAP(pcam_reg, 1);
	CAP(mcam_reg, 1);
	bits_set(p, NIC_CAP_REG_BIT, 1, 1);
	CAP(device_frequency_mhz, 1000);
	CAP(device_frequency_khz, 1000000);

	CAP(log_pg_sz, 12);
	CAP(uar_sz, 5);
	CAP(bf, 1);
	CAP(log_bf_reg_size, 9);
	CAP(num_of_uars_per_page, 1);
	CAP(log_max_eq, 8);
	CAP(max_num_eqs, CX_VECTORS);
	CAP(log_max_eq_sz, 22);
	CAP(log_max_cq, 24);
	CAP(log_max_cq_sz, 22);
	CAP(cqe_version, 1);
	CAP(cq_moderation, 1);
	CAP(log_max_qp, 18);
	CAP(log_max_qp_sz, 15);
	CAP(log_max_srq, 23);
	CAP(log_max_srq_sz, 15);
	CAP(max_wqe_sz_sq, 1024);
	CAP(max_wqe_sz_rq, 512);
	CAP(log_max_msg, 30);
	CAP(log_max_ra_req_qp, 4);
	CAP(log_max_ra_res_qp, 4);
	CAP(local_ca_ack_delay, 16);
	CAP(log_max_pd, 23);
	CAP(log_max_xrcd, 24);
	CAP(log_max_mcg, 21);
	CAP(max_qp_mcg, 240);
	CAP(log_max_mkey, 24);
	CAP(log_max_mrw_sz, 64);
	CAP(log_max_klm_list_size, 16);
	CAP(max_indirection, 4);
	CAP(null_mkey, 1);
	CAP(dump_fill_mkey, 1);
	CAP(umr_extended_translation_offset, 1);
	CAP(pg, cx_pf(cx)->knobs.on_demand);
	CAP(fixed_buffer_size, cx_pf(cx)->knobs.on_demand);
	CAP(imaicl, 1);
	CAP(log_max_uctx, 16);
	CAP(log_max_umem, 24);
	CAP(rc, 1);
	CAP(uc, 1);
	CAP(ud, 1);
	CAP(xrc, 1);
	CAP(set_deth_sqpn, 1);
	CAP(roce, !ib);
	CAP(roce_rw_supported, !ib);
	CAP(max_qp_cnt, 255);
	CAP(vport_counters, 1);
	CAP(out_of_seq_cnt, 1);
	CAP(retransmission_q_counters, 1);
	CAP(enhanced_error_q_counters, 1);

	CAP(eth_net_offloads, !ib);
	CAP(nic_flow_table, 1);
	CAP(striding_rq, 1);
	CAP(umr_ptr_rlky, 1);
	CAP(log_max_transport_domain, 16);
	CAP(log_max_rq, 23);
	CAP(log_max_sq, 23);
	CAP(log_max_rmp, 23);
	CAP(log_max_tir, 16);
	CAP(log_max_tis, 23);
	CAP(log_max_rqt, 16);
	CAP(log_max_rqt_size, 11);
	CAP(log_max_wq_sz, 15);
	CAP(log_min_stride_sz_rq, 4);
	CAP(log_max_stride_sz_rq, 13);
	CAP(ext_stride_num_range, 1);
	CAP(max_tc, 8);
	CAP(log_max_l2_table, 10);
	CAP(log_max_vlan_list, 12);
	CAP(log_max_current_uc_list, 7);
	CAP(log_max_current_mc_list, 14);
	CAP(max_flow_counter_15_0, 0xffff);
#undef CAP
}

static void ethernet(uint8_t *p)
{
#define CAP(field, value) SET(per_protocol_networking_offload_caps, p, field, value)
	CAP(csum_cap, 1);
	CAP(vlan_cap, 1);
	CAP(max_lso_cap, 18);
	CAP(rss_ind_tbl_cap, 11);
	CAP(self_lb_en_modifiable, 1);
	CAP(reg_umr_sq, 1);
	CAP(wqe_vlan_insert, 1);
	CAP(wqe_inline_mode, 2); /* None is needed. */
#undef CAP
}

static void roce(uint8_t *p)
{
	SET(roce_cap, p, l3_type, 0x7);
	SET(roce_cap, p, roce_version, 0x5); /* 1 and 2 */
	SET(roce_cap, p, r_roce_dest_udp_port, 4791);
	SET(roce_cap, p, r_roce_min_src_udp_port, 0xc000);
	SET(roce_cap, p, r_roce_max_src_udp_port, 0xffff);
	SET(roce_cap, p, roce_address_table_size, 255);
}

static void flow_table(uint8_t *p)
{
#define CAP(field, value) SET(flow_table_prop_layout, p, field, value)
	CAP(ft_support, 1);
	CAP(flow_counter, 1);
	CAP(flow_modify_en, 1);
	CAP(modify_root, 1);
	CAP(identified_miss_table_mode, 1);
	CAP(flow_table_modify, 1);
	CAP(max_ft_level, 255);
	CAP(log_max_ft_size, 24);
	CAP(log_max_ft_num, 16);
	CAP(log_max_flow, 24);
	CAP(log_max_destination, 5);
	CAP(table_miss_action_domain, 1);
	CAP(ft_field_support.outer_ip_version, 1);
#undef CAP
}

static void describe(struct connectx *cx, unsigned type, uint8_t *p)
{
	memset(p, 0, CX_CAP_BYTES);
	switch (type) {
	case GENERAL:
		general(cx, p);
		break;
	case ETHERNET:
	case IPOIB:
		ethernet(p);
		break;
	case ROCE:
		roce(p);
		break;
	case FLOW_TABLES:
		flow_table(AT(flow_table_nic_cap, p, flow_table_properties_nic_receive));
		flow_table(AT(flow_table_nic_cap, p, flow_table_properties_nic_receive_rdma));
		break;
	case SWITCH_TABLES:
		flow_table(AT(flow_table_eswitch_cap, p, flow_table_properties_nic_esw_fdb));
		flow_table(AT(flow_table_eswitch_cap, p, flow_table_properties_esw_acl_ingress));
		flow_table(AT(flow_table_eswitch_cap, p, flow_table_properties_esw_acl_egress));
		break;
	}
}

void cx_reset_caps(struct connectx *cx)
{
	for (unsigned type = 0; type < CX_CAP_TYPES; type++)
		describe(cx, type, cx->caps[type]);
}

/* The modifier is the type, then one bit: current rather than greatest. */
enum cx_status cx_query_caps(struct connectx *cx, struct cx_command *c)
{
	unsigned type = c->modifier >> 1;
	uint8_t *p = AT(query_hca_cap_out, c->out, capability);

	if (type >= CX_CAP_TYPES)
		return CX_BAD_PARAMETER;
	if (c->modifier & 1)
		memcpy(p, cx->caps[type], CX_CAP_BYTES);
	else
		describe(cx, type, p);
	if (type == GENERAL && GET(query_hca_cap_in, c->in, other_function))
		SET(cmd_hca_cap, p, vhca_id,
		    CX_OTHER_VHCA + GET(query_hca_cap_in, c->in, function_id));
	return CX_OK;
}

enum cx_status cx_set_caps(struct connectx *cx, struct cx_command *c)
{
	unsigned type = c->modifier >> 1;

	if (type >= CX_CAP_TYPES)
		return CX_BAD_PARAMETER;
	if (!GET(set_hca_cap_in, c->in, other_function))
		memcpy(cx->caps[type], AT(set_hca_cap_in, c->in, capability), CX_CAP_BYTES);
	return CX_OK;
}
