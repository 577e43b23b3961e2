/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Host to model. Nothing here fails: what cannot be read is unknown, with the reason. */
#pragma once

#include "base/record.h"
#include "host/host.h"
#include "model/machine.h"

struct machine *collect(struct host *host);
/* The functions and their live figures alone: no netlink, no /proc scan, fit to repeat often. */
struct machine *collect_figures(struct host *host);
/* A netdev's channels and ring sizes, as one word to store and compare. NULL if they are unknown.
 */
const char *collect_queues(struct host *host, struct arena *arena, const char *netdev);
/* The same for all that decides how much a function's rings hold. Never NULL. */
const char *collect_function_queues(struct host *host, struct arena *arena,
				    const struct function *function);

/*
 * The steps of collect(), in its order.
 */
struct collector {
	struct host *host;
	struct machine *machine;
	struct arena *arena;	   /* the machine's */
	char *rdma_records;	   /* asked for once, so that devices and their users agree */
	const char *folder_unseen; /* the first */
	bool figures_only;
};

void collect_system(struct collector *collector);
void collect_functions(struct collector *collector);
/* Marks what is parked, and adds the functions that have no driver to be found by. */
void collect_parked(struct collector *collector);
void collect_rdma_devices(struct collector *collector);
void collect_function_details(struct collector *collector);
void collect_netdevs(struct collector *collector);
void collect_rdma_users(struct collector *collector);
void collect_storage_clients(struct collector *collector);
void collect_driver_details(struct collector *collector);
void collect_driver_tables(struct collector *collector);
/* Adds stored measurements. All else about the functions is known by now. */
void collect_state(struct collector *collector);
void collect_iommu(struct collector *collector);

/*
 * Reading single facts. A failure other than a missing file is kept as a gap.
 */
/* The PCI function at that address, which is added if it is new. */
struct function *collect_pci_function(struct collector *collector, const char *address);
/* These return text in the arena, or NULL. An empty file gives NULL too. */
PRINTF_LIKE(2) const char *read_text(struct collector *collector, const char *format, ...);
/* The last component of a link's target. */
PRINTF_LIKE(2) const char *read_link_name(struct collector *collector, const char *format, ...);
PRINTF_LIKE(2) struct fact read_number(struct collector *collector, const char *format, ...);
PRINTF_LIKE(2) struct fact read_hex(struct collector *collector, const char *format, ...);
/* Why a read failed, for people: "needs root", "not in the capture"... */
const char *read_failure(struct collector *collector, int err);
/* The entries of a folder. False, and empty, if it cannot be listed. */
PRINTF_LIKE(3)
bool read_listing(struct collector *collector, struct listing *listing, const char *format, ...);
/* A query's records, for the caller to free, or NULL. `reason` may be NULL. */
PRINTF_LIKE(3)
char *read_records(struct collector *collector, const char **reason, const char *format, ...);
/* A field of a record: as text in the arena, and as a truth. */
const char *field_text(struct collector *collector, const struct record *record, const char *key);
enum truth field_truth(const struct record *record, const char *key);
void add_gap(struct collector *collector, const char *source, const char *reason);
