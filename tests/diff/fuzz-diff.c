// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Saved reports, with a form feed between two, through all of `diff` and of `--from`. */
#include "../memory_file.h"
#include "common/json.h"
#include "common/saved_report.h"
#include "diff/fleet.h"
#include "diff/print.h"
#include "report/print.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void show(struct json_object *document)
{
	AUTO_FCLOSE FILE *out = must_exist(fopen("/dev/null", "we"));
	AUTO_MACHINE struct machine *machine = NULL;
	struct error error;

	if (saved_report_read(document, &machine, &error))
		return;
	render_report(out, machine, &(struct report_style){ 0 });
	render_report_prometheus(out, machine);
	json_print(out, report_json(machine));
	if (machine->functions.count)
		machine->functions.items[0]->selected = true;
	saved_report_select(machine);
	render_report(out, machine, &(struct report_style){ .verbose = true });
}

static void add(struct fleet *fleet, const uint8_t *data, size_t size)
{
	AUTO_BUFFER struct buffer text = { 0 };
	AUTO_JSON struct json_object *document = NULL;
	struct error error;

	if (read_as_input(data, size, &text) || document_parse(&text, &document, &error))
		return;
	fleet_add_report(fleet, "fuzz", document, &error);
	show(document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FLEET struct fleet fleet = { .tolerance_percent = 5 };
	AUTO_FCLOSE FILE *out = must_exist(fopen("/dev/null", "we"));

	for (const uint8_t *end; size && (end = memchr(data, '\f', size)); data = end + 1) {
		add(&fleet, data, (size_t)(end - data));
		size -= (size_t)(end - data) + 1;
	}
	add(&fleet, data, size);
	if (!fleet.hosts.count)
		return 0;
	fleet.is_pair = fleet.hosts.count == 2;
	fleet_compare(&fleet);
	render_fleet(out, &fleet, false);
	json_print(out, fleet_json(&fleet));
	return 0;
}
