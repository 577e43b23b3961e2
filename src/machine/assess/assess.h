/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Model to verdicts, figures and findings. Nothing here reads or writes a machine. */
#pragma once

#include "machine/model/machine.h"

/* Fills in each function's use and best memory figure, then the findings and the totals. */
void assess(struct machine *machine);
/* One function's verdicts again, once it has been updated. */
void assess_use(struct machine *machine, struct function *function);
/* The findings and the totals again, once functions have been selected. */
void assess_selection(struct machine *machine);
/* The totals alone, of functions that come with their verdicts, as those of a saved report do. */
void sum_totals(struct machine *machine);

/*
 * For the files of this folder, and the vendors' findings.
 */
void assess_rdma_use(struct machine *machine, struct function *function);
void assess_function_use(struct machine *machine, struct function *function);
void assess_link_users(struct machine *machine, struct function *function,
		       const struct netdev *netdev);
void assess_memory(struct machine *machine, struct function *function);
void assess_cgroups(struct machine *machine);
void assess_totals(struct machine *machine);
/* From here on, what a PF holds for its VFs is the matter, and not its own use of RDMA. */
#define MUCH_FOR_VFS (1 * GIB)
/* Whether nothing uses a function that could be parked whole, or only its RDMA side. */
bool is_idle_function(const struct function *function);
bool has_unused_rdma(const struct function *function);

PRINTF_LIKE(5)
void add_evidence(struct machine *machine, struct function *function, enum evidence_id id,
		  enum verdict verdict, const char *format, ...);
/* Set the fix and the rest on the result before adding another. `function` may be NULL. */
PRINTF_LIKE(5)
struct finding *add_finding(struct machine *machine, const struct function *function,
			    const char *id, enum severity severity, const char *format, ...);

/* "ib_send_bw (pid 4711)" */
const char *describe_process(struct machine *machine, const struct process *process);
/* Takes RDMA from all functions of that driver, and leaves them Ethernet. */
const char *unload_command(struct arena *arena, const struct nic_driver *nic);
/* Each of these raises one limit. */
const char *memlock_command(struct arena *arena, const struct process *process);
const char *map_count_command(struct arena *arena, uint64_t limit);
const char *cgroup_limit_command(struct arena *arena, const struct cgroup_limit *limit);
/* The one that a limit of the rdma controller is about, or NULL. */
const struct rdma_device *limited_device(const struct machine *machine,
					 const struct cgroup_limit *limit);

void find_unused(struct machine *machine);
void find_cma(struct machine *machine);
void find_limits(struct machine *machine);
void find_rings(struct machine *machine);
void find_iommu(struct machine *machine);
/* Last, as it also takes out the findings that the policy ignores. */
void find_policy(struct machine *machine);
