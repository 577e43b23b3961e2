// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What each function's I/O page table maps. host/query/queries.h describes the records. */
#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/words.h"
#include "machine/collect/collector.h"

#define SOURCE "host pages in its I/O page table, but for those of processes"

const char *why_no_io_table(const struct function *function)
{
	if (!function->pci)
		return "it is no PCI function";
	if (!function->driver)
		return "no driver is known to be bound";
	if (!function->iommu_domain)
		return "its IOMMU domain is unknown";
	if (streq(function->iommu_domain, "none"))
		return "no IOMMU translates for it";
	if (streq(function->iommu_domain, "identity"))
		return "the IOMMU passes its DMA through, and keeps no table of it";
	if (!streq_any(function->iommu_domain, "DMA", "DMA-FQ"))
		return "its IOMMU domain is not one for the kernel's drivers";
	return NULL;
}

static struct io_reach *new_reach(struct collector *collector, const char *unknown)
{
	struct io_reach *reach = arena_new(collector->arena, struct io_reach);

	reach->bytes = reach->pinned_bytes = fact_unknown(unknown);
	return *array_push(collector->arena, &collector->machine->reaches) = reach;
}

static struct io_reach *failed_reach(struct collector *collector, const char *reason)
{
	reason = arena_strdup(collector->arena, reason ?: "no reason was recorded");
	collector_add_gap(collector, "the I/O page table", reason);
	return new_reach(collector, reason);
}

static struct io_reach *take_table(struct collector *collector, const struct record *record)
{
	struct io_reach *reach;
	uint64_t bytes, pinned;

	if (!record_get_number(record, "bytes", &bytes) ||
	    !record_get_number(record, "pinned", &pinned) || (bytes | pinned) > INT64_MAX)
		return failed_reach(collector, "the recorded figure is damaged");
	reach = new_reach(collector, NULL);
	reach->bytes = fact_known(bytes, SOURCE);
	reach->pinned_bytes = fact_known(pinned, NULL);
	reach->cut_short = record_flag(record, "cut_short");
	reach->bytes_without_node = bytes;
	if (reach->cut_short)
		collector_add_gap(collector, "the rest of an I/O page table",
				  "the deadline passed");
	return reach;
}

static void take_node(struct collector *collector, struct io_reach *reach,
		      const struct record *record)
{
	uint64_t number, bytes;

	if (!record_get_number(record, "number", &number) ||
	    !record_get_number(record, "bytes", &bytes) || bytes > reach->bytes_without_node)
		return;
	reach->bytes_without_node -= bytes;
	*array_push(collector->arena, &reach->nodes) = (struct node_share){ number, bytes };
}

static void join(struct collector *collector, struct io_reach *reach, const char *pci)
{
	struct function *function = map_get(&collector->machine->functions_by_name, pci);

	*array_push(collector->arena, &reach->devices) = arena_strdup(collector->arena, pci);
	if (function && !function->memory.reach)
		function->memory.reach = reach;
}

/* Returns what stands for the functions that it has no record of. */
static struct io_reach *read_tables(struct collector *collector, const char *functions)
{
	AUTO_FREE char *records = NULL;
	int err = collector_query(collector, &records, "iommu-tables/%s", functions);
	struct io_reach *reach = NULL;
	struct record record;

	if (err == -ENODATA || err == -ENOENT || err == -EOPNOTSUPP)
		return new_reach(collector, collector_failure(collector, err));
	if (err)
		return failed_reach(collector, collector_failure(collector, err));
	for (char *cursor = records; record_next(&cursor, &record);) {
		const char *pci = record_get(&record, "pci");

		if (record_is(&record, "table"))
			reach = take_table(collector, &record);
		else if (record_is(&record, "failed"))
			reach = failed_reach(collector, record_get(&record, "reason"));
		else if (reach && record_is(&record, "node"))
			take_node(collector, reach, &record);
		if (record_is(&record, "failed") && !pci)
			return reach;
		if (reach && pci)
			join(collector, reach, pci);
	}
	return new_reach(collector, "no figure was recorded");
}

static void add_reading(struct collector *collector, struct memory *memory)
{
	const struct io_reach *reach = memory->reach;

	/* "At least nothing" would only hide that the figure is unknown. */
	if (!fact_positive(reach->bytes) || io_reach_is_shared(reach))
		return;
	*array_push(collector->arena, &memory->readings) = (struct reading){
		METHOD_IOMMU_TABLE,
		reach->bytes,
		.low = reach->bytes,
		.source = reach->cut_short ? SOURCE ", as far as they were read by the deadline" :
					     SOURCE,
	};
	array_for_each(node, &reach->nodes)
		*array_push(collector->arena, &memory->parts) =
			(struct part){ arena_printf(collector->arena, "node%" PRIu64, node->number),
				       METHOD_IOMMU_TABLE, node->bytes };
	if (reach->nodes.count && reach->bytes_without_node)
		*array_push(collector->arena, &memory->parts) =
			(struct part){ "node-unknown", METHOD_IOMMU_TABLE,
				       reach->bytes_without_node };
}

void collect_iommu_tables(struct collector *collector)
{
	AUTO_BUFFER struct buffer translated = { 0 };
	struct io_reach *otherwise;

	array_for_each_pointer(function, &collector->machine->functions) {
		function->memory.no_table = why_no_io_table(function);
		if (!function->memory.no_table)
			buffer_join(&translated, ",", "%s", function->pci);
	}
	if (!translated.size)
		return;
	otherwise = read_tables(collector, translated.data);
	array_for_each_pointer(function, &collector->machine->functions) {
		struct memory *memory = &function->memory;

		if (memory->no_table) {
			memory->reach = NULL;
			continue;
		}
		memory->reach = memory->reach ?: otherwise;
		add_reading(collector, memory);
	}
}
