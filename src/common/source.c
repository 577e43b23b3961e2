// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "common/source.h"

#include <errno.h>

#include "base/input.h"
#include "base/text.h"
#include "common/saved_report.h"
#include "machine/assess/assess.h"
#include "machine/collect/collect.h"
#include "machine/drivers/tables_query.h"
#include "machine/model/rdma_owner.h"

static int open_saved_report(struct source *source, struct buffer *text, struct error *error)
{
	AUTO_JSON struct json_object *document = NULL;
	int err;

	if (!document_starts_in(buffer_text(text)))
		return error_set(
			error, -EINVAL, "%s",
			"not a snapshot, a tar archive or a sosreport, nor the output of rdma link, ibv_devinfo, ibstat, lspci -vv with its 'Kernel driver in use' lines, or rdmacost --json");
	err = document_parse(text, &document, error);
	if (err)
		return err;
	if (!streq(document_kind(document), "report"))
		return error_set(error, -EINVAL, "a result of '%s', and no capture or report",
				 document_kind(document));
	if (!source->takes_saved_report)
		return error_set(
			error, -EINVAL,
			"a saved report, which only report and diff read: record the host with 'rdmacost snapshot'");
	return saved_report_read(document, &source->machine, error);
}

static int open_path(struct source *source, struct error *error)
{
	AUTO_BUFFER struct buffer text = { 0 };
	int err = host_open_capture_or_report(source->from, &source->host, &text, error);

	if (err || source->host)
		return err;
	err = open_saved_report(source, &text, error);
	return err ? error_set(error, err, "%s: %s", input_name(source->from), error->text) : 0;
}

int source_open(struct source *source)
{
	struct error error;
	int err = 0;

	if (source->from && source->example)
		return fail(STATUS_USAGE, "--from and --example exclude each other");
	if (source->from)
		err = open_path(source, &error);
	else if (source->example)
		err = host_open_example(source->example, &source->host, &error);
	else
		source->host = host_open_live(query_driver_tables);
	return err ? fail(STATUS_USAGE, "%s", error.text) : 0;
}

static enum queues queues_of(const struct source *source)
{
	if (source->lists_qps)
		return QUEUES_ANYWAY;
	return source->skips_qps ? QUEUES_NEVER : QUEUES_IF_SAFE;
}

int source_load(struct source *source)
{
	int status = source->host ? 0 : source_open(source);

	if (status || !source->host)
		return status;
	machine_free(source->machine);
	source->machine = collect_listing_qps(source->host, queues_of(source));
	assess(source->machine);
	return 0;
}

int source_load_owners(struct source *source)
{
	int status = source_open(source);

	if (!status)
		source->machine = collect_owners(source->host, queues_of(source));
	return status;
}

struct fact source_only_uid(const struct source *source)
{
	const struct system *system = &source->machine->system;

	return system->live && system->root == TRUTH_NO ? fact_known(getuid(), NULL) :
							  fact_unknown(NULL);
}

int take_owner_key(void *by, char *name)
{
	if (owner_key_parse(name, by))
		return 0;
	return fail(STATUS_USAGE, "--by takes process, job, cgroup, user or device, not '%s'",
		    name);
}

int source_mark_selected(struct source *source, char *const *devices, int count)
{
	for (int i = 0; i < count; i++) {
		struct function *function = machine_find(source->machine, devices[i]);

		if (!function)
			return fail(
				STATUS_USAGE,
				"no RDMA function has the PCI address, RDMA device or netdev '%s'",
				devices[i]);
		function->selected = source->machine->has_selection = true;
	}
	return 0;
}

int source_select(struct source *source, char *const *devices, int count)
{
	int status = source_mark_selected(source, devices, count);

	if (status || !count)
		return status;
	if (source->host)
		assess_selection(source->machine);
	else
		saved_report_select(source->machine);
	return 0;
}

void source_release(struct source *source)
{
	machine_free(TAKE(source->machine));
	host_close(TAKE(source->host));
}
