// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The PCI function: its identity, its BAR with the initialization segment, and its VFs. */
#include "connectx.h"

#include "hw/pci/msix.h"
#include "qemu/module.h"
#include "qemu/timer.h"

enum {
	VENDOR = 0x15b3,
	CONNECTX_7 = 0x1021,
	CONNECTX_VF = 0x101e
};
enum {
	EXPRESS_AT = 0x60,
	MSIX_AT = 0x9c,
	ARI_AT = 0x100,
	SRIOV_AT = 0x180
};
enum {
	FIRMWARE_VERSION = 0x0,
	INTERFACE_VERSION = 0x4,
	QUEUE_HIGH = 0x10,
	QUEUE_LOW = 0x14,
	COMMAND_DOORBELL = 0x18,
	TIMER_HIGH = 0x1000,
	TIMER_LOW = 0x1004,
	HEARTBEAT = 0x1010,
	MSIX_TABLE = 0x2000,
	MSIX_PENDING = 0x3000,
	FIRST_UAR = 0x4000,
};
#define BAR_TYPE (PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH)

static uint64_t bar_read(void *opaque, hwaddr at, unsigned size)
{
	struct connectx *cx = opaque;

	switch (at) {
	case FIRMWARE_VERSION:
		return 45 << 16 | 28;
	case INTERFACE_VERSION:
		return 5 << 16 | 4028;
	case QUEUE_LOW:
		return 5 << 4 | 6; /* 32 slots of 64 bytes */
	case TIMER_HIGH:
		return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) >> 32;
	case TIMER_LOW:
		return (uint32_t)qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	case HEARTBEAT:
		return ++cx->heartbeat & 0xffffff;
	default:
		return 0; /* Ready, and healthy. */
	}
}

static void bar_write(void *opaque, hwaddr at, uint64_t value, unsigned size)
{
	struct connectx *cx = opaque;

	if (at >= FIRST_UAR)
		cx_ring_uar(cx, at % CX_PAGE, value, size);
	else if (at == QUEUE_HIGH)
		cx->command_queue = value << 32;
	else if (at == QUEUE_LOW)
		cx->command_queue = deposit64(cx->command_queue, 0, 32, value & -CX_PAGE);
	else if (at == COMMAND_DOORBELL)
		cx_run_slots(cx, value);
}

static const MemoryRegionOps bar_ops = {
	.read = bar_read,
	.write = bar_write,
	.endianness = DEVICE_BIG_ENDIAN,
	/* A doorbell is one 8-byte store, and must not arrive in halves. */
	.valid = { .min_access_size = 1, .max_access_size = 8 },
	.impl = { .min_access_size = 1, .max_access_size = 8 },
};

static void reset(DeviceState *device)
{
	struct connectx *cx = (struct connectx *)device;

	if (!pci_is_vf(&cx->pci) && cx->pci.exp.sriov_cap)
		pcie_sriov_pf_disable_vfs(&cx->pci);
	for (int i = 0; i <= CX_MAX_VFS; i++) {
		g_array_set_size(cx->pools[i].held, 0);
		cx->pools[i].enabled = cx->pools[i].asking = false;
	}
	cx->stalled_slots = 0;
	cx_forget_driver(cx);
}

/* The two PFs are functions 0 and 1. The VFs of the first follow, then those of the second. */
static void offer_vfs(struct connectx *cx)
{
	unsigned function = PCI_FUNC(cx->pci.devfn), vfs = cx->knobs.total_vfs;

	pcie_sriov_pf_init(&cx->pci, SRIOV_AT, "connectx-vf", CONNECTX_VF, vfs, vfs,
			   2 + function * vfs - function, 1);
	pcie_sriov_pf_init_vf_bar(&cx->pci, 0, BAR_TYPE, CX_UARS * CX_PAGE);
}

static void realize(PCIDevice *pci, Error **error)
{
	struct connectx *cx = (struct connectx *)pci;

	memory_region_init_io(&cx->bar, OBJECT(cx), &bar_ops, cx, "connectx", CX_UARS * CX_PAGE);
	if (pci_is_vf(pci))
		pcie_sriov_vf_register_bar(pci, 0, &cx->bar);
	else
		pci_register_bar(pci, 0, BAR_TYPE, &cx->bar);
	if (msix_init(pci, CX_VECTORS, &cx->bar, 0, MSIX_TABLE, &cx->bar, 0, MSIX_PENDING, MSIX_AT,
		      error))
		return;
	for (int i = 0; i < CX_VECTORS; i++)
		msix_vector_use(pci, i);
	pcie_endpoint_cap_init(pci, EXPRESS_AT);
	if (!pci_is_vf(pci))
		cx_add_vpd(cx);
	pcie_ari_init(pci, ARI_AT, pci->devfn == 0);
	cx->knobs.total_vfs = pci_is_vf(pci) ? 0 : MIN(cx->knobs.total_vfs, CX_MAX_VFS);
	if (cx->knobs.total_vfs)
		offer_vfs(cx);
	for (int i = 0; i <= CX_MAX_VFS; i++)
		cx->pools[i].held = g_array_new(false, false, sizeof(uint64_t));
	reset(DEVICE(cx));
}

static void unrealize(PCIDevice *pci)
{
	struct connectx *cx = (struct connectx *)pci;

	if (cx->knobs.total_vfs)
		pcie_sriov_pf_exit(pci);
	for (int i = 0; i <= CX_MAX_VFS; i++)
		g_array_free(cx->pools[i].held, true);
	for (enum cx_kind kind = 0; kind < CX_KINDS; kind++)
		g_hash_table_destroy(cx->objects[kind]);
	pcie_cap_exit(pci);
	msix_uninit(pci, &cx->bar, &cx->bar);
}

static void write_config(PCIDevice *pci, uint32_t at, uint32_t value, int size)
{
	card_config_write(pci, at, value, size);
	if (!pci_is_vf(pci))
		cx_answer_vpd((struct connectx *)pci);
}

static void init_instance(Object *object)
{
	card_init(object, &cx_card_type);
}

static void pf_class(ObjectClass *class, void *data)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);

	pci->realize = realize;
	pci->exit = unrealize;
	pci->config_read = card_config_read;
	pci->config_write = write_config;
	pci->vendor_id = pci->subsystem_vendor_id = VENDOR;
	pci->device_id = CONNECTX_7;
	pci->class_id = PCI_CLASS_NETWORK_ETHERNET;
	DEVICE_CLASS(class)->reset = reset;
}

static void vf_class(ObjectClass *class, void *data)
{
	PCI_DEVICE_CLASS(class)->device_id = CONNECTX_VF;
	DEVICE_CLASS(class)->user_creatable = false;
}

static const TypeInfo types[] = {
	{
		.name = "connectx",
		.parent = TYPE_PCI_DEVICE,
		.instance_size = sizeof(struct connectx),
		.instance_init = init_instance,
		.class_init = pf_class,
		.interfaces = (InterfaceInfo[]){ { INTERFACE_PCIE_DEVICE }, {} },
	},
	{ .name = "connectx-vf", .parent = "connectx", .class_init = vf_class },
};

DEFINE_TYPES(types)
