/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* For the files of this folder, and the vendors' collectors. */
#pragma once

#include "base/record.h"
#include "machine/collect/collect.h"

/* What hangs on a read. Any failure but a missing file makes use unknown, unless this says not. */
enum stakes {
	STAKES_USE,
	STAKES_NEWER_USE, /* the same, but older snapshots do not have it, and keep their verdicts
			   */
	STAKES_NONE,	  /* no verdict depends on it, or the reader turns a failure into unknown */
};

struct collector {
	struct host *host;
	struct machine *machine;
	struct arena *arena; /* the machine's */
	char *rdma_records;  /* asked for once, so that devices and their users agree */
	enum stakes stakes;
	/* If set, a file that fails is noted here, since it hides no user of any other function. */
	const char **unseen;
	bool figures_only, use_only, owners_only, lists_qps, skips_qps;
};

struct outer_stakes {
	struct collector *collector;
	enum stakes stakes;
};

static inline void restore_stakes(const struct outer_stakes *outer)
{
	outer->collector->stakes = outer->stakes;
}

/* For the rest of the scope. */
#define WITH_STAKES(collector, inner)                                                        \
	CLEANUP(restore_stakes)                                                              \
	__attribute__((unused)) struct outer_stakes outer_stakes_ = { collector,             \
								      (collector)->stakes }; \
	(collector)->stakes = (inner)

/*
 * The steps of collect().
 */
void collect_system(struct collector *collector);
void collect_account(struct collector *collector);
void collect_functions(struct collector *collector);
/* Marks what is parked, and adds the functions that have no driver to be found by. */
void collect_parked(struct collector *collector);
/* After the netdevs and the ties, by which it finds functions. */
void collect_policy(struct collector *collector);
void collect_rdma_devices(struct collector *collector);
void collect_function_details(struct collector *collector);
void collect_netdevs(struct collector *collector);
/* The same for one function, without other namespaces and without what has no address. */
void collect_own_netdevs(struct collector *collector, struct function *function);
void collect_netdev_names(struct collector *collector);
void collect_rdma_names(struct collector *collector, struct function *function);
void collect_hidden_uppers(struct collector *collector, struct function *function);
void recheck_network(struct collector *collector);
void recheck_carriers(struct collector *collector, const struct function *function);
void recheck_rdma(struct collector *collector, struct rdma_device *device);
void collect_rdma_users(struct collector *collector);
/* Only how many objects each device has. */
void collect_rdma_counts(struct collector *collector);
/* Replaces the device's objects with those in `rdma_records`. */
void retake_objects(struct collector *collector, struct rdma_device *device);
/* Fills in a device's counts from a summary, its limits and its index. */
void take_rdma_counts(struct rdma_device *device, const struct record *record);
/* Those of other network namespaces, after netlink has told of our own. */
void collect_moved_devices(struct collector *collector);
/* Whether a class's file that names `device` is a moved one's. From Linux 7.3 on, names may repeat.
 */
bool is_of_a_namesake(struct collector *collector, const struct rdma_device *device,
		      const char *folder, const char *file);
/* After those. CQs and QPs are listed only `with_queues`, and only where that is safe. */
void collect_holdings(struct collector *collector, bool with_queues);
void collect_pod_names(struct collector *collector);
void collect_storage_clients(struct collector *collector);
void collect_vdpa(struct collector *collector);
void collect_driver_details(struct collector *collector);
void collect_driver_tables(struct collector *collector);
void collect_rings(struct collector *collector);
void collect_iommu_tables(struct collector *collector);
/* NULL if it has one. */
const char *why_no_io_table(const struct function *function);
/* Adds stored measurements. All else about the functions is known by now. */
void collect_state(struct collector *collector);
void collect_iommu(struct collector *collector);
void collect_allowances(struct collector *collector);
void collect_capture(struct collector *collector);

/*
 * Reading single facts. A failure other than a missing file is kept as a gap.
 */
/* The PCI function at that address, which is added if it is new. */
struct function *collect_pci_function(struct collector *collector, const char *address);
/* These return text in the arena, or NULL. An empty file gives NULL too. */
PRINTF_LIKE(2) const char *collector_text(struct collector *collector, const char *format, ...);
/* The last component of a link's target. */
PRINTF_LIKE(2)
const char *collector_link_name(struct collector *collector, const char *format, ...);
PRINTF_LIKE(2) struct fact collector_number(struct collector *collector, const char *format, ...);
PRINTF_LIKE(2) struct fact collector_hex(struct collector *collector, const char *format, ...);
/* Why a read failed, for people: "needs root", "not in the capture"... */
const char *collector_failure(struct collector *collector, int err);
/* The entries of a folder. False, and empty, if it cannot be listed. */
PRINTF_LIKE(3)
bool collector_listing(struct collector *collector, struct listing *listing, const char *format,
		       ...);
/* A query's records, for the caller to free, or NULL. With `reason`, the caller answers for a
 * failure. */
PRINTF_LIKE(3)
char *collector_records(struct collector *collector, const char **reason, const char *format, ...);
/* A field of a record: as text in the arena, and as a truth. */
const char *field_text(struct collector *collector, const struct record *record, const char *key);
enum truth field_truth(const struct record *record, const char *key);
void collector_add_gap(struct collector *collector, const char *source, const char *reason);
/* Reads the property's file, as a number. `function` is NULL for one of the host. */
void collector_property(struct collector *collector, const struct property *property,
			struct function *function);
/* The report and the guards both pick a tie up. */
PRINTF_LIKE(5)
void collector_add_tie(struct collector *collector, struct function *function, enum evidence_id id,
		       enum verdict verdict, const char *format, ...);

/*
 * As their namesakes in host/host.h, for callers that need the error or the whole text. They mind
 * the stakes too, and make a gap only where those are high.
 */
PRINTF_LIKE(3)
int collector_read(struct collector *collector, char **text, const char *format, ...);
PRINTF_LIKE(3)
int collector_read_bytes(struct collector *collector, struct buffer *bytes, const char *format,
			 ...);
PRINTF_LIKE(3)
int collector_link(struct collector *collector, char **target, const char *format, ...);
PRINTF_LIKE(3)
int collector_list(struct collector *collector, struct listing *listing, const char *format, ...);
PRINTF_LIKE(3)
int collector_query(struct collector *collector, char **records, const char *format, ...);

/* A read that goes round these could take a failure for an absence. */
#ifndef COLLECT_READ_C
#pragma GCC poison host_read host_read_bytes host_read_u64 host_read_hex host_link host_list \
	host_query
#endif
