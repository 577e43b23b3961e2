/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One PCI function of an Intel X722: enough of the control path for i40e and irdma. No packets. */
#pragma once

#include "../window.h"

#include "qemu/log.h"
#include "qemu/units.h"

#define VECTORS 64
#define LAN_QUEUES 64
#define MAX_SEGMENTS 4096

/* Registers that more than one file needs. */
enum {
	PFPE_CQPTAIL = 0x008080,
	PFPE_CCQPSTATUS = 0x008100,
	PFPE_CCQPLOW = 0x008180,
	PFPE_CCQPHIGH = 0x008200,
	PFINT_CEQCTL = 0x036800,
	PFINT_ICR0 = 0x038780,
	PF_ATQT = 0x080400,
	REGISTER_SPACE = 0x400000,
};

/* A ring that the device fills. The driver tells new entries by a bit that flips on each lap. */
struct ring {
	uint64_t base;
	uint32_t size; /* 0 while the ring does not exist */
	uint32_t next;
	bool odd_lap;
};

struct cqp {
	uint64_t queue, cookie;
	uint32_t size;
	struct ring ccq, ceq;
	uint64_t ccq_cookie, ccq_shadow;
	bool armed;
	uint32_t qps, cqs, regions;
};

struct hmc {
	uint64_t segments[MAX_SEGMENTS];
	uint32_t end_segment, granted_qps;
};

struct x722 {
	union {
		struct card card;
		PCIDevice pci;
	};
	MemoryRegion bar;
	uint32_t *registers;
	bool pending[VECTORS];
	uint8_t vsi[128];
	struct cqp cqp;
	struct hmc hmc;

	/* Knobs. */
	uint32_t segment_budget, link;
};

struct hmc_holdings {
	uint32_t direct_segments, paged_segments, pages;
};

#define REG(nic, offset) ((nic)->registers[(offset) / 4])

#define complain(nic, format, ...) \
	qemu_log_mask(LOG_UNIMP, "x722.%d: " format "\n", port_of(nic), ##__VA_ARGS__)

static inline int port_of(const struct x722 *nic)
{
	return PCI_FUNC(nic->pci.devfn);
}

static inline uint64_t load64(struct x722 *nic, uint64_t address)
{
	uint64_t value = 0;

	pci_dma_read(&nic->pci, address, &value, sizeof(value));
	return le64_to_cpu(value);
}

static inline void store64(struct x722 *nic, uint64_t address, uint64_t value)
{
	value = cpu_to_le64(value);
	pci_dma_write(&nic->pci, address, &value, sizeof(value));
}

/* device.c */
void raise_vector(struct x722 *nic, unsigned vector);
void raise_cause(struct x722 *nic, uint32_t control);

/* adminq.c */
void adminq_run(struct x722 *nic);
void adminq_announce_link(struct x722 *nic);

/* cqp.c */
void cqp_set_context(struct x722 *nic);
void cqp_run(struct x722 *nic, uint32_t head);
void cqp_arm(struct x722 *nic, uint32_t cq);

/* hmc.c */
void hmc_query(struct x722 *nic, uint64_t buffer);
bool hmc_commit(struct x722 *nic, uint64_t buffer);
bool hmc_set_segment(struct x722 *nic, uint64_t command, uint64_t descriptor);
struct hmc_holdings hmc_count(struct x722 *nic);
