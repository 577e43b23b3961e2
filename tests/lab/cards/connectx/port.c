// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The port: its addresses, its link, and the registers that describe it. */
#include "connectx.h"

enum {
	PMTU = 0x5003,
	PTYS = 0x5004,
	PAOS = 0x5006,
	PPCNT = 0x5008,
	PVLC = 0x500f,
	PDDR = 0x5031,
	NIC_CAP = 0xc00d,
	VHCA_ICM_CTRL = 0xc010
};
enum {
	PHYSICAL_LAYER_GROUP = 0x12,
	HAS_ICM_CTRL_BIT = 0x1a,
	CABLE_UNPLUGGED = 1024
};
enum {
	REGISTER_WRITE = 0,
	ADMIN_UP = 1,
	ADMIN_DOWN = 2,
	EVENT_DOWN = 1,
	EVENT_ACTIVE = 4
};
enum {
	SPEED_100G_CR4 = 1 << 20,
	FIRST_MTU = 1522,
	GREATEST_MTU = 10000
};
enum {
	IB_MTU = 4096,
	IB_4X = 2,
	IB_EDR = 32,
	IB_DOWN = 1,
	IB_ACTIVE = 4,
	IB_POLLING = 2,
	IB_LINK_UP = 5
};

/* Locally administered, and the same after each probe. */
static uint64_t mac(struct connectx *cx, unsigned devfn)
{
	return 0x02c900000000 | pci_dev_bus_num(&cx->pci) << 8 | devfn;
}

static uint64_t guid(uint64_t mac)
{
	return mac >> 24 << 40 | 0x0300ull << 24 | (mac & 0xffffff);
}

void cx_update_link(struct connectx *cx)
{
	bool up = cx_pf(cx)->knobs.link && cx->port_enabled;

	if (up != cx->port_up)
		cx_post_event(cx, cx_listener(cx, CX_EVENT_PORT),
			      (struct cx_event){ CX_EVENT_PORT, up ? EVENT_ACTIVE : EVENT_DOWN,
						 .data[2] = 1u << 28 });
	cx->link_downs += cx->port_up && !up;
	cx->port_up = up;
	for (unsigned i = 0; cx->knobs.total_vfs && i < pcie_sriov_num_vfs(&cx->pci); i++)
		cx_update_link((struct connectx *)pcie_sriov_get_vf_at_index(&cx->pci, i));
}

void cx_reset_port(struct connectx *cx)
{
	cx->port_enabled = true;
	cx->roce = false;
	cx->mtu = FIRST_MTU;
	cx_update_link(cx);
}

/* Any other register reads as zeroes: no optional feature, and counters at rest. */
enum cx_status cx_access_register(struct connectx *cx, struct cx_command *c)
{
	const uint8_t *in = AT(access_register_in, c->in, register_data);
	uint8_t *out = AT(access_register_out, c->out, register_data);
	bool ib = cx_pf(cx)->knobs.infiniband;

	switch (GET(access_register_in, c->in, register_id)) {
	case PMTU:
		if (c->modifier == REGISTER_WRITE)
			cx->mtu = GET(pmtu_reg, in, admin_mtu);
		SET(pmtu_reg, out, max_mtu, ib ? IB_MTU : GREATEST_MTU);
		SET(pmtu_reg, out, admin_mtu, ib ? IB_MTU : cx->mtu);
		SET(pmtu_reg, out, oper_mtu, ib ? IB_MTU : cx->mtu);
		break;
	case PTYS:
		SET(ptys_reg, out, eth_proto_capability, SPEED_100G_CR4);
		SET(ptys_reg, out, eth_proto_admin, SPEED_100G_CR4);
		SET(ptys_reg, out, eth_proto_oper, cx->port_up ? SPEED_100G_CR4 : 0);
		SET(ptys_reg, out, ib_link_width_oper, IB_4X);
		SET(ptys_reg, out, ib_proto_oper, IB_EDR);
		break;
	case PPCNT:
		if (GET(ppcnt_reg, in, grp) == PHYSICAL_LAYER_GROUP)
			SET(ppcnt_reg, out, counter_set.phys_layer_cntrs.link_down_events,
			    cx->link_downs);
		break;
	case PDDR:
		if (!cx_pf(cx)->knobs.link)
			SET(pddr_troubleshooting_page, AT(pddr_reg, out, page_data), status_opcode,
			    CABLE_UNPLUGGED);
		break;
	case NIC_CAP:
		bits_set(out, HAS_ICM_CTRL_BIT, 1, 1);
		break;
	case VHCA_ICM_CTRL:
		cx_describe_icm(cx, in, out);
		break;
	case PVLC:
		SET(pvlc_reg, out, vl_hw_cap, 4);
		break;
	case PAOS:
		if (c->modifier == REGISTER_WRITE)
			cx->port_enabled = GET(paos_reg, in, admin_status) == ADMIN_UP;
		cx_update_link(cx);
		SET(paos_reg, out, admin_status, cx->port_enabled ? ADMIN_UP : ADMIN_DOWN);
		SET(paos_reg, out, oper_status, cx->port_up ? ADMIN_UP : ADMIN_DOWN);
		break;
	}
	return CX_OK;
}

enum cx_status cx_query_vport_state(struct connectx *cx, struct cx_command *c)
{
	SET(query_vport_state_out, c->out, admin_state, 1);
	SET(query_vport_state_out, c->out, state, cx->port_up);
	return CX_OK;
}

enum cx_status cx_query_vport(struct connectx *cx, struct cx_command *c)
{
	uint8_t *p = AT(query_nic_vport_context_out, c->out, nic_vport_context);

	/* Both ports of a card share this GUID, by which the driver pairs them. */
	SET(nic_vport_context, p, system_image_guid, guid(mac(cx, 0)));
	SET(nic_vport_context, p, mtu, cx->mtu);
	SET(nic_vport_context, p, roce_en, cx->roce);
	/* A VF has no address until it is given one, so its driver makes one up at each probe. */
	if (pci_is_vf(&cx->pci) || GET(query_nic_vport_context_in, c->in, other_vport))
		return CX_OK;
	SET(nic_vport_context, p, permanent_address, mac(cx, cx->pci.devfn));
	SET(nic_vport_context, p, node_guid, guid(mac(cx, cx->pci.devfn)));
	SET(nic_vport_context, p, port_guid, guid(mac(cx, cx->pci.devfn)));
	return CX_OK;
}

enum cx_status cx_modify_vport(struct connectx *cx, struct cx_command *c)
{
	if (GET(modify_nic_vport_context_in, c->in, field_select.roce_en) &&
	    !GET(modify_nic_vport_context_in, c->in, other_vport))
		cx->roce = GET(modify_nic_vport_context_in, c->in, nic_vport_context.roce_en);
	return CX_OK;
}

/* A cable is taken to lead to a subnet manager. */
enum cx_status cx_query_ib_vport(struct connectx *cx, struct cx_command *c)
{
	uint8_t *p = AT(query_hca_vport_context_out, c->out, hca_vport_context);

	SET(hca_vport_context, p, has_smi, !pci_is_vf(&cx->pci));
	SET(hca_vport_context, p, cap_mask1_field_select, UINT32_MAX);
	SET(hca_vport_context, p, vport_state, cx->port_up ? IB_ACTIVE : IB_DOWN);
	SET(hca_vport_context, p, port_physical_state, cx->port_up ? IB_LINK_UP : IB_POLLING);
	SET(hca_vport_context, p, lid, cx->port_up ? 2 + cx->pci.devfn : 0xffff);
	SET(hca_vport_context, p, sm_lid, cx->port_up);
	SET(hca_vport_context, p, system_image_guid, guid(mac(cx, 0)));
	SET(hca_vport_context, p, node_guid, guid(mac(cx, cx->pci.devfn)));
	SET(hca_vport_context, p, port_guid, guid(mac(cx, cx->pci.devfn)));
	return CX_OK;
}

enum cx_status cx_query_gid(struct connectx *cx, struct cx_command *c)
{
	uint8_t *gid = AT(query_hca_vport_gid_out, c->out, gid);

	stw_be_p(gid, 0xfe80);
	if (GET(query_hca_vport_gid_in, c->in, gid_index) == 0)
		stq_be_p(gid + 8, guid(mac(cx, cx->pci.devfn)));
	return CX_OK;
}

enum cx_status cx_query_pkey(struct connectx *cx, struct cx_command *c)
{
	if (GET(query_hca_vport_pkey_in, c->in, pkey_index) == 0)
		SET(pkey, AT(query_hca_vport_pkey_out, c->out, pkey), pkey, 0xffff);
	return CX_OK;
}
