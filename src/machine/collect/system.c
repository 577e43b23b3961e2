// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "machine/collect/collector.h"

static void read_identity(struct collector *collector)
{
	struct system *system = &collector->machine->system;
	AUTO_FREE char *records = collector_records(collector, NULL, "system");
	struct record record;
	uint64_t page_size;

	system->live = host_is_live(collector->host);
	system->page_size = fact_unknown("not in the capture");
	if (!record_next(&(char *){ records }, &record)) {
		system->hostname = collector_text(collector, "/proc/sys/kernel/hostname");
		system->kernel = collector_text(collector, "/proc/sys/kernel/osrelease");
		return;
	}
	system->hostname = field_text(collector, &record, "hostname");
	system->kernel = field_text(collector, &record, "kernel");
	system->arch = field_text(collector, &record, "arch");
	system->reconstruction = field_text(collector, &record, "reconstruction");
	system->root = field_truth(&record, "root");
	system->container = field_truth(&record, "container");
	system->complete = record_flag(&record, "complete");
	if (record_get_number(&record, "page_size", &page_size) && page_size >= 4 * KIB &&
	    page_size <= MIB && !(page_size & (page_size - 1)))
		system->page_size = fact_known(page_size, "sysconf");
}

static void read_lockdown(struct collector *collector)
{
	const char *levels = collector_text(collector, "/sys/kernel/security/lockdown");
	const char *chosen = levels ? strchr(levels, '[') : NULL;

	if (!chosen)
		return;
	chosen = arena_memdup(collector->arena, chosen + 1, strcspn(chosen + 1, "]"));
	if (streq_any(chosen, "none", "integrity", "confidentiality"))
		collector->machine->system.lockdown = chosen;
}

void collect_system(struct collector *collector)
{
	/* Without the first, the host counts as a partial capture. */
	WITH_STAKES(collector, STAKES_NONE);
	read_identity(collector);
	read_lockdown(collector);
	collect_account(collector);
}
