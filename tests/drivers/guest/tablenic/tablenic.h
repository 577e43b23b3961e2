/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include <linux/pci.h>
#include <linux/sizes.h>
#include <rdma/ib_verbs.h>

/* Each lays out its driver's tables for the function, and returns an unregistered RDMA device. */
struct ib_device *lay_out_irdma(struct pci_dev *pci);
struct ib_device *lay_out_mlx5(struct pci_dev *pci);
struct ib_device *lay_out_mlx4(struct pci_dev *pci);
struct ib_device *lay_out_bnxt(struct pci_dev *pci);

/* Whether the `damage` parameter has that value. */
bool damaged(const char *how);
/* Zeroed, and freed when the function is unbound. */
void *table_alloc(struct pci_dev *pci, size_t size);
struct ib_device *plain_rdma_device(void);
