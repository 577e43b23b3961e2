// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What a sosreport knows by other means than a live report: from the kernel's log and devlink. */
#include "base/parse.h"
#include "base/text.h"
#include "machine/collect/iommu.h"

enum {
	MOST_GAPS = 1024,
};

static void take_refusal(struct collector *collector, struct function *function,
			 const struct record *record)
{
	struct logged_refusal refusal = { field_text(collector, record, "command") };

	if (refusal.command && !parse_hex(record_get(record, "status"), &refusal.status) &&
	    !parse_hex(record_get(record, "syndrome"), &refusal.syndrome) &&
	    record_get_number(record, "count", &refusal.count))
		*array_push(collector->arena, &function->logged_refusals) = refusal;
}

static void take_switchdev(struct collector *collector, struct function *function)
{
	array_for_each(tie, &function->ties)
		if (tie->id == EVIDENCE_SWITCHDEV)
			return;
	collector_add_tie(collector, function, EVIDENCE_SWITCHDEV, VERDICT_BUSY,
			  "in switchdev mode, by devlink");
}

void collect_capture(struct collector *collector)
{
	AUTO_BUFFER struct buffer log = { 0 };
	AUTO_FREE char *records = NULL;
	struct record record;
	size_t gaps = 0;

	if (collector->machine->system.complete || collector->machine->system.live ||
	    collector_query(collector, &records, "capture"))
		return;
	for (char *rest = records; record_next(&rest, &record);) {
		struct function *function = map_get(&collector->machine->functions_by_name,
						    record_get(&record, "function"));
		const char *source = record_get(&record, "source"),
			   *reason = record_get(&record, "reason");

		if (record_is(&record, "gap") && source && reason && ++gaps <= MOST_GAPS)
			collector_add_gap(collector, source, reason);
		else if (record_is(&record, "iommu"))
			buffer_printf(&log, "%s\n", record_get(&record, "message") ?: "");
		else if (record_is(&record, "refusal") && function)
			take_refusal(collector, function, &record);
		else if (record_is(&record, "switchdev") && function)
			take_switchdev(collector, function);
	}
	if (log.size)
		collect_logged_iommu(collector, &log);
}
