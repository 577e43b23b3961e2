// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The PCI function: registers, interrupts, reset, knobs and truth. */
#include "x722.h"

#include "hw/pci/msix.h"
#include "qemu/module.h"

enum {
	PFPE_CQPDB = 0x008000,
	GLPE_CPUSTATUS = 0x00d040,
	PFINT_DYN_CTLN = 0x034800,
	PFINT_DYN_CTL0 = 0x038480,
	QINT_TQCTL = 0x03c000,
	PFGEN_CTRL = 0x092400,
	PF_FUNC_RID = 0x09c000,
	GLNVM_ULD = 0x0b6008,
	GLNVM_GENS = 0x0b6100,
	GLNVM_FLA = 0x0b6108,
	GLPCI_LBARCTRL = 0x0be484,
	PFHMC_SDDATALOW = 0x0c0100,
	PFHMC_SDDATAHIGH = 0x0c0200,
	GLHMC_LANTXOBJSZ = 0x0c2004,
	GLHMC_LANQMAX = 0x0c2008,
	GLHMC_LANRXOBJSZ = 0x0c200c,
	GLHMC_FCOEFMAX = 0x0c20d0,
	QTX_ENA = 0x100000,
	QTX_TAIL = 0x108000,
	QRX_ENA = 0x120000,
	PFPE_CQARM = 0x131080,
	PFGEN_PORTNUM = 0x1c0480,
	PRTGL_SAH = 0x1e2140,
	PRTTSYN_CTL0 = 0x1e4200,
	GLQF_FDEVICTENA1 = 0x270388,
};

#define INTERRUPT_ENABLED 1
#define SOFTWARE_INTERRUPT 4
#define KEEP_INTERRUPT_ENABLE (1u << 31)
#define CAUSE_ENABLED (1 << 30)
#define QUEUE_REQUESTED 1
#define QUEUE_RUNNING 4

static uint32_t *vector_control(struct x722 *nic, unsigned vector)
{
	return &REG(nic, vector ? PFINT_DYN_CTLN + 4 * (vector - 1) : PFINT_DYN_CTL0);
}

/* A vector disables itself when it fires, and what happens meanwhile waits for the driver. */
static void deliver(struct x722 *nic, unsigned vector)
{
	uint32_t *control = vector_control(nic, vector);

	if (!nic->pending[vector] || !(*control & INTERRUPT_ENABLED))
		return;
	nic->pending[vector] = false;
	*control &= ~INTERRUPT_ENABLED;
	msix_notify(&nic->pci, vector);
}

void raise_vector(struct x722 *nic, unsigned vector)
{
	if (vector >= VECTORS)
		return;
	nic->pending[vector] = true;
	deliver(nic, vector);
}

static void control_vector(struct x722 *nic, unsigned vector, uint32_t value)
{
	if (!(value & KEEP_INTERRUPT_ENABLE))
		*vector_control(nic, vector) = value;
	nic->pending[vector] |= !!(value & SOFTWARE_INTERRUPT);
	deliver(nic, vector);
}

void raise_cause(struct x722 *nic, uint32_t control)
{
	if (control & CAUSE_ENABLED)
		raise_vector(nic, control & 0xff);
}

/*
 * Packets are dropped, but they must complete: otherwise the first IPv6 probe trips the netdev
 * watchdog, and i40e resets the function. A queue's context says where to report its head.
 * i40e sets only one segment by register, and the transmit contexts come first in it.
 */
static void transmit(struct x722 *nic, unsigned queue, uint32_t tail)
{
	uint64_t contexts =
		(uint64_t)REG(nic, PFHMC_SDDATAHIGH) << 32 | (REG(nic, PFHMC_SDDATALOW) & ~0xfff);
	uint32_t head = cpu_to_le32(tail);

	if (!(REG(nic, QTX_ENA + 4 * queue) & QUEUE_RUNNING))
		return;
	pci_dma_write(&nic->pci, load64(nic, contexts + 128 * queue + 24), &head, sizeof(head));
	raise_cause(nic, REG(nic, QINT_TQCTL + 4 * queue));
}

static void reset_function(struct x722 *nic)
{
	memset(nic->registers, 0, REGISTER_SPACE);
	memset(nic->pending, 0, sizeof(nic->pending));
	memset(nic->vsi, 0, sizeof(nic->vsi));
	memset(&nic->cqp, 0, sizeof(nic->cqp));
	memset(&nic->hmc, 0, sizeof(nic->hmc));

	REG(nic, PF_FUNC_RID) = REG(nic, PFGEN_PORTNUM) = port_of(nic);
	REG(nic, PRTTSYN_CTL0) = port_of(nic) << 8; /* this function owns its port's PTP clock */
	REG(nic, GLNVM_ULD) = 3 << 3;		    /* firmware has loaded */
	REG(nic, GLNVM_GENS) = 2 << 5; /* 4 KiB of shadow RAM, the least that i40e can checksum */
	REG(nic, GLNVM_FLA) = 1 << 6;  /* the flash is not blank */
	REG(nic, GLHMC_LANQMAX) = 1536;
	REG(nic, GLHMC_LANTXOBJSZ) = 7;
	REG(nic, GLHMC_LANRXOBJSZ) = 5;
	REG(nic, GLHMC_FCOEFMAX) = 1 << 15; /* i40e checks its filter sizes against this */
	REG(nic, PRTGL_SAH) = 0x2600 << 16; /* the largest frame */
	REG(nic, GLQF_FDEVICTENA1) = 0xc03; /* i40e warns about any other value */
	REG(nic, GLPCI_LBARCTRL) = 1 << 4;  /* RDMA doorbells are mapped */
	for (int cpu = 0; cpu < 3; cpu++)
		REG(nic, GLPE_CPUSTATUS + 4 * cpu) = 0x80; /* the RDMA engine is ready */
}

static bool in_array(hwaddr offset, hwaddr first, unsigned count)
{
	return offset >= first && offset < first + 4 * count;
}

static uint64_t read_register(void *opaque, hwaddr offset, unsigned size)
{
	struct x722 *nic = opaque;
	uint32_t value = offset < REGISTER_SPACE ? REG(nic, offset) : 0;

	if (offset == PFINT_ICR0)
		REG(nic, offset) = 0;
	return value;
}

/* A register with no case here just keeps what was written, which is all the drivers ask of it. */
static void write_register(void *opaque, hwaddr offset, uint64_t value, unsigned size)
{
	struct x722 *nic = opaque;

	if (offset >= REGISTER_SPACE)
		return;
	if (offset == PFINT_DYN_CTL0)
		return control_vector(nic, 0, value);
	if (in_array(offset, PFINT_DYN_CTLN, VECTORS - 1))
		return control_vector(nic, (offset - PFINT_DYN_CTLN) / 4 + 1, value);
	if (in_array(offset, QTX_TAIL, LAN_QUEUES))
		return transmit(nic, (offset - QTX_TAIL) / 4, value);
	if (in_array(offset, QTX_ENA, LAN_QUEUES) || in_array(offset, QRX_ENA, LAN_QUEUES))
		value = value & QUEUE_REQUESTED ? QUEUE_REQUESTED | QUEUE_RUNNING : 0;
	REG(nic, offset) = value;

	switch (offset) {
	case PFGEN_CTRL:
		if (value & 1)
			reset_function(nic);
		break;
	case PF_ATQT:
		adminq_run(nic);
		break;
	case PFPE_CCQPLOW:
		cqp_set_context(nic);
		break;
	case PFPE_CQPDB:
		cqp_run(nic, value);
		break;
	case PFPE_CQARM:
		cqp_arm(nic, value);
		break;
	}
}

static const MemoryRegionOps register_ops = {
	.read = read_register,
	.write = write_register,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 4, .max_access_size = 8 },
	.impl = { .min_access_size = 4, .max_access_size = 4 },
};

static void tell_truth(PCIDevice *pci, GString *text)
{
	struct x722 *nic = container_of(pci, struct x722, pci);
	struct hmc_holdings held = hmc_count(nic);

	/* A paged segment costs its directory page too. */
	g_string_printf(text, "table_bytes=%" PRId64 "\n",
			2 * MiB * held.direct_segments +
				4 * KiB * (held.paged_segments + held.pages));
	g_string_append_printf(text, "granted_qps=%u\nqp=%u\ncq=%u\nregions=%u\n",
			       nic->hmc.granted_qps, nic->cqp.qps, nic->cqp.cqs, nic->cqp.regions);
}

static void knob_changed(PCIDevice *pci)
{
	adminq_announce_link(container_of(pci, struct x722, pci));
}

static void init_instance(Object *object)
{
	static const struct knob knobs[] = {
		{ "segments", offsetof(struct x722, segment_budget), 128 },
		{ "link", offsetof(struct x722, link) },
		{},
	};
	static const struct card_type type = { knobs, knob_changed, tell_truth };

	card_init(object, &type);
}

static void realize(PCIDevice *pci, Error **error)
{
	struct x722 *nic = container_of(pci, struct x722, pci);

	if (msix_init_exclusive_bar(pci, VECTORS, 3, error))
		return;
	for (int vector = 0; vector < VECTORS; vector++)
		msix_vector_use(pci, vector);
	pcie_endpoint_cap_init(pci, 0xa0);
	nic->registers = g_malloc(REGISTER_SPACE);
	memory_region_init_io(&nic->bar, OBJECT(pci), &register_ops, nic, "x722", 8 * MiB);
	pci_register_bar(pci, 0, PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH,
			 &nic->bar);
}

static void unrealize(PCIDevice *pci)
{
	msix_uninit_exclusive_bar(pci);
	g_free(container_of(pci, struct x722, pci)->registers);
}

static void reset(DeviceState *device)
{
	reset_function(container_of(device, struct x722, pci.qdev));
}

static void init_class(ObjectClass *class, void *data)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);

	pci->realize = realize;
	pci->exit = unrealize;
	pci->config_read = card_config_read;
	pci->config_write = card_config_write;
	pci->vendor_id = PCI_VENDOR_ID_INTEL;
	pci->device_id = 0x37d0;
	pci->revision = 4; /* i40e takes revision 0 for a prototype */
	pci->class_id = PCI_CLASS_NETWORK_ETHERNET;
	DEVICE_CLASS(class)->reset = reset;
}

static void register_type(void)
{
	static InterfaceInfo interfaces[] = { { INTERFACE_PCIE_DEVICE }, {} };
	static const TypeInfo type = {
		.name = "x722",
		.parent = TYPE_PCI_DEVICE,
		.instance_size = sizeof(struct x722),
		.instance_init = init_instance,
		.class_init = init_class,
		.interfaces = interfaces,
	};

	type_register_static(&type);
}

type_init(register_type)
