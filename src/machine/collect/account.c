// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Where the host's memory is, by /proc/meminfo and /proc/zoneinfo. */
#include <errno.h>
#include <sys/param.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/units.h"
#include "machine/collect/collector.h"

/* ShadowCallStack is a part of VmallocUsed, and Unaccepted of MemFree. */
enum meminfo_line {
	MEM_TOTAL,
	MEM_AVAILABLE,
	MEM_FREE,
	ACTIVE,
	INACTIVE,
	UNEVICTABLE,
	SLAB,
	KERNEL_STACK,
	VMALLOC_USED,
	VMALLOC_CHUNK,
	PAGE_TABLES,
	SEC_PAGE_TABLES,
	PERCPU,
	HUGETLB,
	HUGE_PAGES,
	HUGE_PAGE_SIZE,
	ZSWAP,
	GPU_ACTIVE,
	GPU_RECLAIM,
	BALLOON,
	CMA_TOTAL,
	CMA_FREE,
	MEMINFO_LINES,
};

static const char *const meminfo_names[MEMINFO_LINES] = {
	[MEM_TOTAL] = "MemTotal:",
	[MEM_AVAILABLE] = "MemAvailable:",
	[MEM_FREE] = "MemFree:",
	[ACTIVE] = "Active:",
	[INACTIVE] = "Inactive:",
	[UNEVICTABLE] = "Unevictable:",
	[SLAB] = "Slab:",
	[KERNEL_STACK] = "KernelStack:",
	[VMALLOC_USED] = "VmallocUsed:",
	[VMALLOC_CHUNK] = "VmallocChunk:",
	[PAGE_TABLES] = "PageTables:",
	[SEC_PAGE_TABLES] = "SecPageTables:",
	[PERCPU] = "Percpu:",
	[HUGETLB] = "Hugetlb:",
	[HUGE_PAGES] = "HugePages_Total:",
	[HUGE_PAGE_SIZE] = "Hugepagesize:",
	[ZSWAP] = "Zswap:",
	[GPU_ACTIVE] = "GPUActive:",
	[GPU_RECLAIM] = "GPUReclaim:",
	[BALLOON] = "Balloon:",
	[CMA_TOTAL] = "CmaTotal:",
	[CMA_FREE] = "CmaFree:",
};

enum zoneinfo_line {
	PER_CPU_FREE,
	ZSMALLOC,
	PRESENT,
	MANAGED,
	ZONEINFO_LINES,
};

static const char *const zoneinfo_names[ZONEINFO_LINES] = {
	[PER_CPU_FREE] = "count:",
	[ZSMALLOC] = "nr_zspages",
	[PRESENT] = "present",
	[MANAGED] = "managed",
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

/* Sums each line over all zones and CPUs. */
static bool parse_zoneinfo(char *text, uint64_t page_size, struct fact *lines)
{
	for_each_line(line, text) {
		const char *name = next_word(&line);
		uint64_t value;

		for (size_t i = 0; i < ZONEINFO_LINES; i++) {
			if (!streq(name, zoneinfo_names[i]))
				continue;
			if (parse_u64(next_word(&line), &value) ||
			    __builtin_mul_overflow(value, page_size, &value))
				return false;
			lines[i] =
				fact_known(add_saturating(lines[i].value, value), "/proc/zoneinfo");
		}
	}
	return true;
}

static struct fact sum(struct fact a, struct fact b)
{
	return (struct fact){ a.known || b.known, add_saturating(a.value, b.value),
			      "/proc/meminfo" };
}

/* Fills in the shares that /proc/meminfo has, and returns what is left. */
static struct fact split_total(const struct fact *lines, struct fact *shares)
{
	struct fact huge = lines[HUGETLB], vmalloc = lines[KERNEL_STACK];
	uint64_t explained = 0;

	if (!lines[MEM_TOTAL].known || !lines[MEM_FREE].known || !lines[ACTIVE].known ||
	    !lines[INACTIVE].known || !lines[SLAB].known)
		return fact_unknown("/proc/meminfo is incomplete");
	if (!huge.known && lines[HUGE_PAGES].known) {
		huge = lines[HUGE_PAGES];
		if (__builtin_mul_overflow(huge.value, lines[HUGE_PAGE_SIZE].value, &huge.value))
			return fact_unknown("/proc/meminfo is garbled");
	}
	/*
	 * Stacks are part of VmallocUsed. Kernels that still fill in VmallocChunk count address
	 * space there, not memory.
	 */
	if (!lines[VMALLOC_CHUNK].value && lines[VMALLOC_USED].value > vmalloc.value)
		vmalloc = lines[VMALLOC_USED];
	shares[SHARE_FREE] = lines[MEM_FREE];
	shares[SHARE_PROGRAMS] = sum(sum(lines[ACTIVE], lines[INACTIVE]), lines[UNEVICTABLE]);
	shares[SHARE_HUGE_PAGES] = huge;
	shares[SHARE_KERNEL] =
		sum(sum(lines[SLAB], vmalloc), sum(lines[PAGE_TABLES], lines[PERCPU]));
	shares[SHARE_SECONDARY_TABLES] = lines[SEC_PAGE_TABLES];
	shares[SHARE_COMPRESSED] = lines[ZSWAP];
	shares[SHARE_GPU] = sum(lines[GPU_ACTIVE], lines[GPU_RECLAIM]);
	for (enum share share = 0; share < SHARE_COUNT; share++)
		explained = add_saturating(explained, shares[share].value);
	if (explained > lines[MEM_TOTAL].value)
		return fact_unknown("the lines of /proc/meminfo add up to more than MemTotal");
	return fact_known(lines[MEM_TOTAL].value - explained, "/proc/meminfo");
}

/* The two files are not read at one instant, so a share gets no more than is left. */
static void raise_share(struct system *system, enum share share, struct fact to)
{
	uint64_t had = system->shares[share].value, more;

	if (!to.known || to.value < had)
		return;
	more = MIN(to.value - had, system->unexplained_bytes.value);
	system->shares[share] = fact_known(had + more, to.note);
	system->unexplained_bytes.value -= more;
}

static void read_zones(struct collector *collector, struct fact balloon)
{
	struct system *system = &collector->machine->system;
	struct fact lines[ZONEINFO_LINES] = { 0 };
	AUTO_FREE char *text = NULL;

	if (!system->page_size.known || collector_read(collector, &text, "/proc/zoneinfo") ||
	    !parse_zoneinfo(text, system->page_size.value, lines))
		return;
	raise_share(system, SHARE_PER_CPU_FREE, lines[PER_CPU_FREE]);
	/* zsmalloc holds both zswap's pages and zram's. */
	raise_share(system, SHARE_COMPRESSED, lines[ZSMALLOC]);
	/* Some balloons take their pages out of MemTotal. One larger than all that is out has not.
	 */
	if (lines[PRESENT].known && lines[MANAGED].known &&
	    add_saturating(lines[MANAGED].value, balloon.value) > lines[PRESENT].value)
		raise_share(system, SHARE_BALLOON, balloon);
}

void collect_account(struct collector *collector)
{
	struct system *system = &collector->machine->system;
	struct fact lines[MEMINFO_LINES] = { 0 };
	AUTO_FREE char *text = NULL;
	int err = collector_read(collector, &text, "/proc/meminfo");

	if (!err && !parse_meminfo(text, lines))
		err = -EINVAL;
	system->total_bytes = lines[MEM_TOTAL];
	system->available_bytes = lines[MEM_AVAILABLE];
	system->cma_bytes = lines[CMA_TOTAL];
	system->cma_free_bytes = lines[CMA_FREE];
	system->unexplained_bytes = err ? fact_unknown(collector_failure(collector, err)) :
					  split_total(lines, system->shares);
	if (system->unexplained_bytes.known && !collector->use_only)
		read_zones(collector, lines[BALLOON]);
}
