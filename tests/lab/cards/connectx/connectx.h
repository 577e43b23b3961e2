/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The control path of a ConnectX function, as far as Linux's mlx5 drivers need it. No packet moves.
 */
#pragma once

#include "../window.h"

#include "qapi/error.h"
#include "qemu/bitops.h"
#include "qemu/error-report.h"

#include "ifc.h"

enum {
	CX_PAGE = 4096,
	CX_UARS = 8192, /* A UAR's number is its page in the BAR. */
	CX_VECTORS = 64,
	CX_MAX_VFS = 63,
	CX_CAP_TYPES = 64,
	CX_CAP_BYTES = 4096,
	CX_OPCODES = 0x1000,
	CX_OTHER_VHCA = 0x100, /* plus its function id: what a PF calls a VF */
};

enum cx_status {
	CX_OK = 0x0,
	CX_BAD_OPCODE = 0x2,
	CX_BAD_PARAMETER = 0x3,
	CX_BAD_RESOURCE = 0x5,
	CX_LIMITS_EXCEEDED = 0x8,
	CX_BAD_INPUT_LENGTH = 0x50,
};

enum cx_kind {
	CX_EQ,
	CX_CQ,
	CX_QP,
	CX_SQ,
	CX_RQ,
	CX_MKEY,
	CX_PD,
	CX_UAR,
	CX_TD,
	CX_XRCD,
	CX_SRQ,
	CX_XRC_SRQ,
	CX_RMP,
	CX_XRQ,
	CX_TIR,
	CX_TIS,
	CX_RQT,
	CX_FLOW_TABLE,
	CX_FLOW_GROUP,
	CX_FLOW_COUNTER,
	CX_Q_COUNTER,
	CX_UCTX,
	CX_UMEM,
	CX_GENERAL,
	CX_KINDS
};

/* A queue in guest memory. The counters run free. */
struct cx_ring {
	uint64_t *pages;
	size_t page_count;
	unsigned page_shift, log_entries, entry_bytes;
	uint64_t offset;
	uint32_t head;
};

struct cx_object {
	uint32_t number;
	struct cx_ring ring;	    /* EQ, CQ, and the send queue of a QP or SQ */
	uint32_t target;	    /* An EQ's vector, a CQ's EQ, a send queue's CQ */
	uint64_t events;	    /* EQ */
	bool armed;		    /* EQ, CQ */
	uint64_t record;	    /* A send queue's doorbell record */
	uint32_t state, user_index; /* QP */
	uint64_t table_bytes;	    /* A key's translation entries */
};

/* The pages held for the function itself (index 0) or one of its VFs. */
struct cx_pool {
	GArray *held;
	bool enabled;
	bool asking; /* A request event is unanswered. */
};

struct cx_knobs {
	uint32_t pages, vf_pages, vf_step, object_bytes, keep_pages, scatter, link, infiniband,
		nvswitch, on_demand, total_vfs;
	uint32_t limit_opcode, limit, fail_opcode, syndrome, stall_opcode, trace;
};

struct connectx {
	union {
		struct card card;
		PCIDevice pci;
	};
	MemoryRegion bar;
	struct cx_knobs knobs;

	uint64_t command_queue;
	uint32_t heartbeat, stalled_slots;
	bool running; /* Between INIT_HCA and TEARDOWN_HCA */
	uint8_t caps[CX_CAP_TYPES][CX_CAP_BYTES];

	struct cx_pool pools[1 + CX_MAX_VFS];
	GHashTable *objects[CX_KINDS];
	uint32_t last_number[CX_KINDS];

	bool port_enabled, port_up, roce;
	uint16_t mtu;
	uint32_t link_downs;

	uint32_t commands[CX_OPCODES], refused, unknown, leaked, sends;
};

/* Both buffers are padded with zeroes, so a handler may touch any fixed field whatever the lengths.
 */
struct cx_command {
	uint16_t opcode, modifier;
	const uint8_t *in;
	uint8_t *out;
	size_t in_bytes, out_bytes;
};

typedef enum cx_status cx_handler(struct connectx *cx, struct cx_command *c);

#define cx_log(cx, format, ...)                                                    \
	info_report("connectx %02x:%02x.%x: " format, pci_dev_bus_num(&(cx)->pci), \
		    PCI_SLOT((cx)->pci.devfn), PCI_FUNC((cx)->pci.devfn), ##__VA_ARGS__)

/* The PF of a VF, else the function itself. */
static inline struct connectx *cx_pf(struct connectx *cx)
{
	return pci_is_vf(&cx->pci) ? (struct connectx *)pcie_sriov_get_pf(&cx->pci) : cx;
}

/* mailbox.c */
void cx_run_slots(struct connectx *cx, uint32_t slots);

/* commands.c */
void cx_forget_driver(struct connectx *cx);
enum cx_status cx_execute(struct connectx *cx, struct cx_command *c);

/* caps.c */
void cx_reset_caps(struct connectx *cx);
cx_handler cx_query_caps, cx_set_caps;

/* pages.c */
void cx_balance_pages(struct connectx *pf);
unsigned cx_count_host_pages(struct connectx *cx, unsigned page_shift);
void cx_describe_icm(struct connectx *cx, const uint8_t *in, uint8_t *out);
cx_handler cx_query_pages, cx_manage_pages;

/* objects.c */
const char *cx_kind_name(enum cx_kind kind);
struct cx_object *cx_find(struct connectx *cx, enum cx_kind kind, uint32_t number);
unsigned cx_count_objects(struct connectx *cx);
uint64_t cx_sum_key_tables(struct connectx *cx);
void cx_reset_objects(struct connectx *cx);
cx_handler cx_create_or_destroy;

/* queues.c */
enum {
	CX_EVENT_COMPLETION = 0x0,
	CX_EVENT_PORT = 0x9,
	CX_EVENT_COMMAND = 0xa,
	CX_EVENT_PAGES = 0xb
};
struct cx_event {
	uint8_t type, subtype;
	uint32_t data[7];
};
void cx_describe_queue(enum cx_kind kind, struct cx_object *o, const struct cx_command *c);
struct cx_object *cx_listener(struct connectx *cx, unsigned event_type);
void cx_post_event(struct connectx *cx, struct cx_object *eq, struct cx_event event);
void cx_ring_uar(struct connectx *cx, unsigned offset, uint64_t value, unsigned size);
cx_handler cx_modify_qp, cx_query_qp;

/* port.c */
void cx_reset_port(struct connectx *cx);
void cx_update_link(struct connectx *cx);
cx_handler cx_access_register, cx_query_vport_state, cx_query_vport, cx_modify_vport;
cx_handler cx_query_ib_vport, cx_query_gid, cx_query_pkey;

/* vpd.c */
void cx_add_vpd(struct connectx *cx);
void cx_answer_vpd(struct connectx *cx);

/* knobs.c */
extern const struct card_type cx_card_type;
