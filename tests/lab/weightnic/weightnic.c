// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * A PCI RDMA driver of known weight, for QEMU's pci-testdev; ../README.md lists its parameters.
 * As on a real NIC, there is no carrier while the netdev is down, and a port is ACTIVE with
 * carrier, else DISABLED.
 */
#include <linux/auxiliary_bus.h>
#include <linux/delay.h>
#include <linux/dma-mapping.h>
#include <linux/etherdevice.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <net/addrconf.h>
#include <rdma/ib_verbs.h>

#define SLAB_OBJECT SZ_2K

static uint page_mib = 24, slab_mib = 8, vmalloc_mib = 8, dma_mib = 8, cabled = 2;
static uint fail_probes, fail_rdma_probes, stall_remove, stall_read, second_aux;
module_param(page_mib, uint, 0644);
module_param(slab_mib, uint, 0644);
module_param(vmalloc_mib, uint, 0644);
module_param(dma_mib, uint, 0644);
module_param(cabled, uint, 0644);
module_param(fail_probes, uint, 0644);
module_param(fail_rdma_probes, uint, 0644);
module_param(stall_remove, uint, 0644);
module_param(stall_read, uint, 0644);
module_param(second_aux, uint, 0644);

struct weight_fn {
	struct auxiliary_device *rdma, *roce;
	struct work_struct fill;
	struct list_head pages;
	struct list_head objects;
	struct net_device *net;
};

struct weight_ib {
	struct ib_device ib;
	struct net_device *net;
	void *table;
};

static void stall_while(const uint *flag)
{
	while (READ_ONCE(*flag))
		msleep(50);
}

static bool must_fail(uint *failures_left)
{
	if (!*failures_left)
		return false;
	--*failures_left;
	return true;
}

static void firmware_version(struct ib_device *ib, char *text)
{
	stall_while(&stall_read);
	strscpy(text, "1.0", IB_FW_VERSION_NAME_MAX);
}

static int query_device(struct ib_device *ib, struct ib_device_attr *attr, struct ib_udata *udata)
{
	return 0;
}

static int query_port(struct ib_device *ib, u32 port, struct ib_port_attr *attr)
{
	struct net_device *net = container_of(ib, struct weight_ib, ib)->net;
	bool up = netif_running(net) && netif_carrier_ok(net);

	stall_while(&stall_read);
	attr->state = up ? IB_PORT_ACTIVE : IB_PORT_DOWN;
	attr->phys_state = up ? IB_PORT_PHYS_STATE_LINK_UP : IB_PORT_PHYS_STATE_DISABLED;
	attr->active_width = IB_WIDTH_4X;
	attr->active_speed = IB_SPEED_HDR;
	return 0;
}

static int port_immutable(struct ib_device *ib, u32 port, struct ib_port_immutable *fixed)
{
	fixed->core_cap_flags = RDMA_CORE_PORT_RAW_PACKET;
	return 0;
}

static enum rdma_link_layer link_layer(struct ib_device *ib, u32 port)
{
	return IB_LINK_LAYER_ETHERNET;
}

static const struct ib_device_ops weight_ops = {
	.owner = THIS_MODULE,
	.get_dev_fw_str = firmware_version,
	.query_device = query_device,
	.query_port = query_port,
	.get_port_immutable = port_immutable,
	.get_link_layer = link_layer,
};

static int rdma_probe(struct auxiliary_device *aux, const struct auxiliary_device_id *id)
{
	struct device *pci = aux->dev.parent;
	struct weight_ib *dev;
	dma_addr_t bus;
	int err;

	if (must_fail(&fail_rdma_probes))
		return -EIO;
	dev = ib_alloc_device(weight_ib, ib);
	if (!dev)
		return -ENOMEM;
	if (!devres_open_group(pci, dev, GFP_KERNEL)) {
		ib_dealloc_device(&dev->ib);
		return -ENOMEM;
	}
	dev->net = ((struct weight_fn *)dev_get_drvdata(pci))->net;
	dev->table = vmalloc_mib ? vmalloc((size_t)vmalloc_mib * SZ_1M) : NULL;
	for (uint i = 0; i < dma_mib; i++)
		dmam_alloc_coherent(pci, SZ_1M, &bus, GFP_KERNEL);
	devres_close_group(pci, dev);
	addrconf_addr_eui48((u8 *)&dev->ib.node_guid, dev->net->dev_addr);
	dev->ib.node_type = RDMA_NODE_IB_CA;
	dev->ib.phys_port_cnt = 1;
	dev->ib.num_comp_vectors = 1;
	dev->ib.dev.parent = pci;
	ib_set_device_ops(&dev->ib, &weight_ops);
	auxiliary_set_drvdata(aux, dev);
	err = ib_device_set_netdev(&dev->ib, dev->net, 1) ?:
		      ib_register_device(&dev->ib, "weight_%d", pci);
	if (err) {
		devres_release_group(pci, dev);
		vfree(dev->table);
		ib_dealloc_device(&dev->ib);
	}
	return err;
}

static void rdma_remove(struct auxiliary_device *aux)
{
	struct weight_ib *dev = auxiliary_get_drvdata(aux);

	stall_while(&stall_remove);
	ib_unregister_device(&dev->ib);
	devres_release_group(aux->dev.parent, dev);
	vfree(dev->table);
	ib_dealloc_device(&dev->ib);
}

static const struct auxiliary_device_id rdma_ids[] = {
	{ .name = "weightnic.rdma" },
	{ .name = "weightnic.roce" },
	{},
};
static struct auxiliary_driver rdma_driver = {
	.name = "rdma",
	.probe = rdma_probe,
	.remove = rdma_remove,
	.id_table = rdma_ids,
};

/* On a kworker, as firmware page requests are. */
static void take_pages(struct work_struct *work)
{
	struct weight_fn *fn = container_of(work, struct weight_fn, fill);

	for (ulong i = 0; i < (ulong)page_mib * (SZ_1M / PAGE_SIZE); i++) {
		struct page *page = alloc_page(GFP_KERNEL);

		if (page)
			list_add(&page->lru, &fn->pages);
	}
}

static void take_objects(struct weight_fn *fn)
{
	for (ulong i = 0; i < (ulong)slab_mib * (SZ_1M / SLAB_OBJECT); i++) {
		struct list_head *object = kmalloc(SLAB_OBJECT, GFP_KERNEL);

		if (object)
			list_add(object, &fn->objects);
	}
}

static netdev_tx_t transmit(struct sk_buff *skb, struct net_device *net)
{
	dev_kfree_skb_any(skb);
	return NETDEV_TX_OK;
}

static int set_cable(struct net_device *net, bool plugged)
{
	if (plugged)
		netif_carrier_on(net);
	else
		netif_carrier_off(net);
	return 0;
}

static int net_open(struct net_device *net)
{
	return set_cable(net, cabled & BIT(PCI_FUNC(to_pci_dev(net->dev.parent)->devfn)));
}

static int net_stop(struct net_device *net)
{
	return set_cable(net, false);
}

static const struct net_device_ops net_ops = {
	.ndo_open = net_open,
	.ndo_stop = net_stop,
	.ndo_start_xmit = transmit,
	.ndo_set_mac_address = eth_mac_addr,
	.ndo_change_carrier = set_cable,
};

static struct net_device *add_netdev(struct pci_dev *pdev)
{
	struct net_device *net = devm_alloc_etherdev(&pdev->dev, 0);
	u8 mac[ETH_ALEN] = { 2, 0, 0, 0, 0, PCI_FUNC(pdev->devfn) + 1 };

	if (!net)
		return NULL;
	SET_NETDEV_DEV(net, &pdev->dev);
	snprintf(net->name, IFNAMSIZ, "wn%d", PCI_FUNC(pdev->devfn));
	net->netdev_ops = &net_ops;
	eth_hw_addr_set(net, mac);
	netif_carrier_off(net);
	return devm_register_netdev(&pdev->dev, net) ? NULL : net;
}

static void release_aux(struct device *dev)
{
	kfree(to_auxiliary_dev(dev));
}

static struct auxiliary_device *add_aux(struct pci_dev *pdev, const char *name)
{
	struct auxiliary_device *aux = kzalloc(sizeof(*aux), GFP_KERNEL);

	if (!aux)
		return NULL;
	aux->name = name;
	aux->id = pci_dev_id(pdev);
	aux->dev.parent = &pdev->dev;
	aux->dev.release = release_aux;
	return auxiliary_device_init(aux) || auxiliary_device_add(aux) ? NULL : aux;
}

static void remove_aux(struct auxiliary_device *aux)
{
	if (!aux)
		return;
	auxiliary_device_delete(aux);
	auxiliary_device_uninit(aux);
}

static int pci_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct net_device *net;
	struct weight_fn *fn;

	if (must_fail(&fail_probes))
		return -EIO;
	net = add_netdev(pdev);
	fn = net ? kzalloc(sizeof(*fn), GFP_KERNEL) : NULL;
	if (!fn)
		return -ENOMEM;
	fn->net = net;
	dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	INIT_LIST_HEAD(&fn->pages);
	INIT_LIST_HEAD(&fn->objects);
	take_objects(fn);
	INIT_WORK(&fn->fill, take_pages);
	queue_work(system_unbound_wq, &fn->fill);
	flush_work(&fn->fill);
	pci_set_drvdata(pdev, fn);
	fn->rdma = add_aux(pdev, "rdma");
	fn->roce = second_aux ? add_aux(pdev, "roce") : NULL;
	return fn->rdma ? 0 : -ENOMEM;
}

static void pci_remove(struct pci_dev *pdev)
{
	struct weight_fn *fn = pci_get_drvdata(pdev);
	struct list_head *object, *next_object;
	struct page *page, *next;

	remove_aux(fn->roce);
	remove_aux(fn->rdma);
	list_for_each_entry_safe(page, next, &fn->pages, lru)
		__free_page(page);
	list_for_each_safe(object, next_object, &fn->objects) kfree(object);
	kfree(fn);
}

static const struct pci_device_id pci_ids[] = { { PCI_DEVICE(0x1b36, 0x0005) }, {} };
static struct pci_driver pci_driver = {
	.name = "weightnic",
	.id_table = pci_ids,
	.probe = pci_probe,
	.remove = pci_remove,
};

static int __init weight_init(void)
{
	return auxiliary_driver_register(&rdma_driver) ?: pci_register_driver(&pci_driver);
}

static void __exit weight_exit(void)
{
	pci_unregister_driver(&pci_driver);
	auxiliary_driver_unregister(&rdma_driver);
}

module_init(weight_init);
module_exit(weight_exit);
MODULE_DESCRIPTION("RDMA function of known memory weight");
MODULE_LICENSE("Dual BSD/GPL");
