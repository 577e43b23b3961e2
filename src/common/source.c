// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/source.h"

#include "machine/assess/assess.h"
#include "machine/collect/collect.h"
#include "machine/drivers/tables_query.h"

int source_open(struct source *source)
{
	struct error error;
	int err = 0;

	if (source->from && source->example)
		return fail(STATUS_USAGE, "--from and --example exclude each other");
	if (source->from)
		err = host_open_capture(source->from, &source->host, &error);
	else if (source->example)
		err = host_open_example(source->example, &source->host, &error);
	else
		source->host = host_open_live(query_driver_tables);
	return err ? fail(STATUS_USAGE, "%s", error.text) : 0;
}

int source_load(struct source *source)
{
	int status = source->host ? 0 : source_open(source);

	if (status)
		return status;
	machine_free(source->machine);
	source->machine =
		source->lists_qps ? collect_listing_qps(source->host) : collect(source->host);
	assess(source->machine);
	return 0;
}

int source_select(struct source *source, char *const *devices, int count)
{
	for (int i = 0; i < count; i++) {
		struct function *function = machine_find(source->machine, devices[i]);

		if (!function)
			return fail(
				STATUS_USAGE,
				"no RDMA function has the PCI address, RDMA device or netdev '%s'",
				devices[i]);
		function->selected = true;
	}
	if (count)
		assess_selection(source->machine);
	return 0;
}

void source_release(struct source *source)
{
	machine_free(TAKE(source->machine));
	host_close(TAKE(source->host));
}
