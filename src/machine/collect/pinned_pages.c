// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The pages of processes in the I/O page tables. host/query/queries.h describes the records. */
#include "base/text.h"
#include "machine/collect/collector.h"
#include "machine/model/holding.h"

static bool has_holdings(const struct rdma_devices *devices, const struct function *function)
{
	array_for_each_pointer(device, devices)
		if (device->function == function && !device->software_driver && device->holdings &&
		    device->holdings->all.count)
			return true;
	return false;
}

static void take_record(struct collector *collector, const struct record *record,
			const char **failure)
{
	struct machine *machine = collector->machine;
	struct function *function = map_get(&machine->functions_by_name, record_get(record, "pci"));
	size_t charges = machine->charged_pages.count;
	uint64_t bytes;

	if (record_is(record, "failed"))
		*(function ? &function->resident_bytes.note : failure) =
			field_text(collector, record, "reason");
	if (!record_get_number(record, "bytes", &bytes))
		return;
	if (record_is(record, "table") && function) {
		function->resident_bytes = fact_known(bytes, "iommu-table");
		function->resident_cut_short = record_flag(record, "cut_short");
	} else if (record_is(record, "charged")) {
		struct charged_pages *pages = array_push(collector->arena, &machine->charged_pages);

		*pages = (struct charged_pages){ field_text(collector, record, "cgroup"),
						 streq(record_get(record, "inode"), "0"), bytes };
		record_get_number(record, "unmapped", &pages->unmapped_bytes);
	} else if (record_is(record, "share") && function && charges) {
		*array_push(collector->arena, &machine->charged_pages.items[charges - 1].shares) =
			(struct page_share){ function, bytes };
	}
}

void collect_pinned_pages(struct host *host, struct machine *machine)
{
	struct collector collector = { host, machine, &machine->arena, .stakes = STAKES_NONE };
	AUTO_BUFFER struct buffer translated = { 0 };
	AUTO_FREE char *records = NULL;
	const char *failure = NULL;
	struct record record;

	array_for_each_pointer(function, &machine->functions) {
		function->resident_bytes = fact_unknown(why_no_io_table(function));
		if (!function->resident_bytes.note &&
		    (has_holdings(&function->rdma_devices, function) ||
		     has_holdings(&machine->moved_devices, function)))
			buffer_join(&translated, ",", "%s", function->pci);
	}
	if (machine->system.root == TRUTH_NO)
		failure = "needs root";
	else if (translated.size)
		records =
			collector_records(&collector, &failure, "pinned-pages/%s", translated.data);
	for (char *rest = records; record_next(&rest, &record);)
		take_record(&collector, &record, &failure);
	array_for_each_pointer(function, &machine->functions)
		if (!function->resident_bytes.note)
			function->resident_bytes.note = failure;
}
