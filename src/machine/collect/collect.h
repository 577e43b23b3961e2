/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Host to model. Nothing here fails: what cannot be read is unknown, with the reason. */
#pragma once

#include "host/host.h"
#include "machine/model/machine.h"

struct machine *collect(struct host *host);

/* Whether to list CQs and QPs, which has a risk on some kernels. */
enum queues {
	QUEUES_NEVER,
	QUEUES_IF_SAFE,
	QUEUES_ANYWAY,
};

/* As collect(), which lists QPs where a verdict needs them and that is safe. */
struct machine *collect_listing_qps(struct host *host, enum queues queues);
/* The functions and what processes hold on them: no figures, and nothing fit for a verdict. */
struct machine *collect_owners(struct host *host, enum queues queues);
/* Adds the host pages behind the holdings, after either of the above. */
void collect_pinned_pages(struct host *host, struct machine *machine);

/*
 * Only what verdicts need, with the searches for users last. For the function called `name` it
 * also asks the kernel's memory about namespaces that no search can find.
 */
struct machine *collect_use(struct host *host, const char *name);
/* Asks netlink and the carriers again, which is quick, and updates the function. */
void collect_recheck(struct host *host, struct machine *machine, struct function *function,
		     bool with_rdma);
/* One function's driver, the names of its RDMA devices and its netdevs' settings. */
struct machine *collect_settings(struct host *host, const char *pci);
/* The functions and their live figures alone: no dump, no /proc scan, fit to repeat often. */
struct machine *collect_figures(struct host *host);
/* No function and no process. */
struct machine *collect_system_alone(struct host *host);
/* A netdev's channels and ring sizes, as one word to store and compare. NULL if they are unknown.
 */
const char *collect_queues(struct host *host, struct arena *arena, const char *netdev);
/* The same for all that decides how much a function's rings hold. Never NULL. */
const char *collect_function_queues(struct host *host, struct arena *arena,
				    const struct function *function);

/* Adds any PCI function to `machine->iommu`, after collect(). One that is there is not added. */
struct iommu_device *collect_iommu_device(struct host *host, struct machine *machine,
					  const char *address);

/* These add to a machine that has been collected. A process that is not there has no facts. */
const struct process *collect_lone_process(struct host *host, struct machine *machine,
					   uint64_t pid);
/* NULL if it has none, or that cannot be read. */
const struct process *collect_parent(struct host *host, struct machine *machine,
				     const struct process *process);
/* Of any process, with its mappings counted. */
const struct allowance *collect_allowance(struct host *host, struct machine *machine,
					  const struct process *process);
/* For redaction. `context` is the machine. */
bool policy_word_names_something(const void *context, const char *word);
