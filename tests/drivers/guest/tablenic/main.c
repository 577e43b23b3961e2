// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Gives emulated PCI functions the bookkeeping of real drivers, in those drivers' own types. The
 * memory that the tables describe is not allocated. Parameters apply from the next probe on.
 */
#include <linux/module.h>

#include "tablenic.h"

static char damage[32];
module_param_string(damage, damage, sizeof(damage), 0644);

bool damaged(const char *how)
{
	return sysfs_streq(damage, how);
}

void *table_alloc(struct pci_dev *pci, size_t size)
{
	void *table = devm_kzalloc(&pci->dev, size, GFP_KERNEL);

	if (!table)
		panic("tablenic: no memory");
	return table;
}

struct ib_device *plain_rdma_device(void)
{
	struct plain {
		struct ib_device ib;
	} *plain = ib_alloc_device(plain, ib);

	return plain ? &plain->ib : NULL;
}

static struct ib_device *lay_out_nothing(struct pci_dev *pci)
{
	return plain_rdma_device();
}

/* By function number. The devices' names say nothing of which is which. */
static const struct {
	enum rdma_driver_id driver_id;
	struct ib_device *(*lay_out)(struct pci_dev *pci);
} kinds[] = {
	{ RDMA_DRIVER_IRDMA, lay_out_irdma }, { RDMA_DRIVER_MLX5, lay_out_mlx5 },
	{ RDMA_DRIVER_MLX4, lay_out_mlx4 },   { RDMA_DRIVER_BNXT_RE, lay_out_bnxt },
	{ RDMA_DRIVER_EFA, lay_out_nothing },
};

static struct ib_device *devices[ARRAY_SIZE(kinds)];

static int query_device(struct ib_device *ib, struct ib_device_attr *attr, struct ib_udata *udata)
{
	return 0;
}

static int query_port(struct ib_device *ib, u32 port, struct ib_port_attr *attr)
{
	attr->state = IB_PORT_DOWN;
	attr->phys_state = IB_PORT_PHYS_STATE_DISABLED;
	attr->active_width = IB_WIDTH_1X;
	return 0;
}

static int port_immutable(struct ib_device *ib, u32 port, struct ib_port_immutable *immutable)
{
	immutable->core_cap_flags = RDMA_CORE_PORT_RAW_PACKET;
	return 0;
}

static enum rdma_link_layer link_layer(struct ib_device *ib, u32 port)
{
	return IB_LINK_LAYER_ETHERNET;
}

static const struct ib_device_ops ops = {
	.owner = THIS_MODULE,
	.query_device = query_device,
	.query_port = query_port,
	.get_port_immutable = port_immutable,
	.get_link_layer = link_layer,
};

static int probe(struct pci_dev *pci, const struct pci_device_id *id)
{
	unsigned int number = PCI_FUNC(pci->devfn);
	struct ib_device *ib;
	char name[16];
	int err;

	if (PCI_SLOT(pci->devfn) != 0xc || number >= ARRAY_SIZE(kinds))
		return -ENODEV;
	ib = kinds[number].lay_out(pci);
	if (!ib)
		return -ENOMEM;
	ib->node_type = RDMA_NODE_IB_CA;
	ib->phys_port_cnt = 1;
	ib->num_comp_vectors = 1;
	ib->dev.parent = &pci->dev;
	ib_set_device_ops(ib, &ops);
	ib->ops.driver_id = kinds[number].driver_id;
	snprintf(name, sizeof(name), "table_%u", number);
	err = ib_register_device(ib, name, &pci->dev);
	if (err)
		ib_dealloc_device(ib);
	else
		devices[number] = ib;
	return err;
}

static void remove(struct pci_dev *pci)
{
	struct ib_device *ib = devices[PCI_FUNC(pci->devfn)];

	ib_unregister_device(ib);
	ib_dealloc_device(ib);
}

/* QEMU's pci-testdev */
static const struct pci_device_id ids[] = { { PCI_DEVICE(0x1b36, 0x0005) }, {} };

static struct pci_driver tablenic_driver = {
	.name = "tablenic",
	.id_table = ids,
	.probe = probe,
	.remove = remove,
};
module_pci_driver(tablenic_driver);

MODULE_DESCRIPTION("Real drivers' tables on emulated functions, for rdmacost's tests");
MODULE_LICENSE("Dual BSD/GPL");
