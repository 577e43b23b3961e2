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
	system->container_lacks =
		strings_split(collector->arena, record_get(&record, "lacks"), ",");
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

/* The first gap, since it explains the others. */
static void note_container(struct collector *collector)
{
	const struct system *system = &collector->machine->system;
	AUTO_FREE char *lacks = strings_join(&system->container_lacks, ", ");
	AUTO_BUFFER struct buffer reason = { 0 };

	if (system->container == TRUTH_YES && !system->complete)
		buffer_puts(&reason, "--from reads files alone, so leave it out");
	if (lacks)
		buffer_join(&reason, "; ", "this container lacks %s", lacks);
	if (reason.size)
		collector_add_gap(collector, "all of the host", reason.data);
}

void collect_system(struct collector *collector)
{
	/* Without the first, the host counts as a partial capture. */
	WITH_STAKES(collector, STAKES_NONE);
	read_identity(collector);
	note_container(collector);
	read_lockdown(collector);
	collect_account(collector);
}
