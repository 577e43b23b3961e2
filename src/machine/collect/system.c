// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>

#include "base/parse.h"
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

enum meminfo_line {
	MEM_TOTAL,
	MEM_AVAILABLE,
	KERNEL_STACK,
	VMALLOC_USED,
	VMALLOC_CHUNK,
	HUGETLB,
	HUGE_PAGES,
	HUGE_PAGE_SIZE,
	/* From here on, each line is a separate part of MemTotal. Older kernels lack the last few.
	 */
	MEM_FREE,
	ACTIVE,
	INACTIVE,
	SLAB,
	UNEVICTABLE,
	PAGE_TABLES,
	PERCPU,
	ZSWAP,
	MEMINFO_LINES,
};

static const char *const meminfo_names[MEMINFO_LINES] = {
	[MEM_TOTAL] = "MemTotal:",
	[MEM_AVAILABLE] = "MemAvailable:",
	[KERNEL_STACK] = "KernelStack:",
	[VMALLOC_USED] = "VmallocUsed:",
	[VMALLOC_CHUNK] = "VmallocChunk:",
	[HUGETLB] = "Hugetlb:",
	[HUGE_PAGES] = "HugePages_Total:",
	[HUGE_PAGE_SIZE] = "Hugepagesize:",
	[MEM_FREE] = "MemFree:",
	[ACTIVE] = "Active:",
	[INACTIVE] = "Inactive:",
	[SLAB] = "Slab:",
	[UNEVICTABLE] = "Unevictable:",
	[PAGE_TABLES] = "PageTables:",
	[PERCPU] = "Percpu:",
	[ZSWAP] = "Zswap:",
};

/* False if a line that matters is there but is not a figure. */
static bool parse_meminfo(char *text, struct fact *lines)
{
	bool sound = true;

	for_each_line(line, text) {
		const char *name = next_word(&line), *number = next_word(&line);
		uint64_t value, unit = streq(next_word(&line), "kB") ? KIB : 1;

		for (size_t i = 0; i < MEMINFO_LINES; i++) {
			if (!streq(name, meminfo_names[i]))
				continue;
			if (parse_u64(number, &value) || (unit == 1) != (i == HUGE_PAGES) ||
			    __builtin_mul_overflow(value, unit, &value))
				sound = false;
			else
				lines[i] = fact_known(value, "/proc/meminfo");
		}
	}
	return sound;
}

static struct fact unexplained(const struct fact *lines)
{
	uint64_t explained = lines[HUGETLB].value, vmalloc = lines[KERNEL_STACK].value;

	if (!lines[MEM_TOTAL].known || !lines[MEM_FREE].known || !lines[ACTIVE].known ||
	    !lines[INACTIVE].known || !lines[SLAB].known)
		return fact_unknown("/proc/meminfo is incomplete");
	if (!lines[HUGETLB].known &&
	    __builtin_mul_overflow(lines[HUGE_PAGES].value, lines[HUGE_PAGE_SIZE].value,
				   &explained))
		return fact_unknown("/proc/meminfo is garbled");
	/*
	 * Stacks are part of VmallocUsed. Kernels that still fill in VmallocChunk count address
	 * space there, not memory.
	 */
	if (!lines[VMALLOC_CHUNK].value && lines[VMALLOC_USED].value > vmalloc)
		vmalloc = lines[VMALLOC_USED].value;
	explained = add_saturating(explained, vmalloc);
	for (size_t i = MEM_FREE; i < MEMINFO_LINES; i++)
		explained = add_saturating(explained, lines[i].value);
	if (explained > lines[MEM_TOTAL].value)
		return fact_unknown("the lines of /proc/meminfo add up to more than MemTotal");
	return fact_known(lines[MEM_TOTAL].value - explained, "/proc/meminfo");
}

static void read_meminfo(struct collector *collector)
{
	struct system *system = &collector->machine->system;
	struct fact lines[MEMINFO_LINES] = { 0 };
	AUTO_FREE char *text = NULL;
	int err = collector_read(collector, &text, "/proc/meminfo");

	if (!err && !parse_meminfo(text, lines))
		err = -EINVAL;
	system->total_bytes = lines[MEM_TOTAL];
	system->available_bytes = lines[MEM_AVAILABLE];
	system->unexplained_bytes =
		err ? fact_unknown(collector_failure(collector, err)) : unexplained(lines);
}

void collect_system(struct collector *collector)
{
	/* Without the first, the host counts as a partial capture. */
	WITH_STAKES(collector, STAKES_NONE);
	read_identity(collector);
	read_lockdown(collector);
	read_meminfo(collector);
}
