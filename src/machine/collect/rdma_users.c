// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Who owns objects on each RDMA device, and who has its device files open. */
#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "machine/collect/processes.h"

struct device_file {
	const char *name;
	struct holders *holders;
	const struct device_file *next; /* with the same number */
};

struct device_files {
	struct map by_number; /* "231:192" */
	struct buffer numbers;
	struct holders abroad; /* of the MAD files of moved devices */
	bool has_stray_mad;    /* a MAD file of no known device, as during a rename */
	bool incomplete;
};

/* A sosreport's regions, all of one length. */
static void take_lengths(struct rdma_objects *objects, const struct record *record)
{
	const char *odp = record_get(record, "odp");
	uint64_t *sum = odp ? &objects->regions.on_demand_bytes : &objects->regions.bytes;
	uint64_t length;

	objects->has_lengths = record_get_number(record, "length", &length);
	if (!objects->has_lengths)
		return;
	if (streq(odp, "implicit") || length > INT64_MAX)
		objects->regions.implicit = objects->count;
	else if (__builtin_mul_overflow(length, objects->count, sum))
		*sum = UINT64_MAX;
}

static void take_objects(struct collector *collector, struct rdma_device *device,
			 const struct record *record)
{
	struct rdma_objects *objects = array_push(collector->arena, &device->objects);

	objects->kind = field_text(collector, record, "kind") ?: "object";
	objects->type = field_text(collector, record, "type");
	objects->listen = field_text(collector, record, "listen");
	objects->module = field_text(collector, record, "module");
	objects->process = collect_process(collector, record_get(record, "pid"));
	if (!record_get_number(record, "count", &objects->count))
		objects->count = 1;
	take_lengths(objects, record);
}

void take_rdma_counts(struct rdma_device *device, const struct record *record)
{
	uint64_t index;

	if (record_is(record, "verbs") && record_get_number(record, "index", &index))
		device->index = fact_known(index, "RDMA netlink");
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++) {
		uint64_t count;

		if (record_is(record, "summary") &&
		    record_get_number(record, rdma_kind_name(kind), &count))
			device->counts[kind] = fact_known(count, "RDMA netlink");
		if (record_is(record, "limit") &&
		    streq(record_get(record, "kind"), rdma_kind_name(kind)) &&
		    record_get_number(record, "max", &count))
			device->limits[kind] = fact_known(count, "RDMA netlink");
	}
}

static void take_record(struct collector *collector, const struct record *record)
{
	struct rdma_device *device =
		map_get(&collector->machine->rdma_by_name, record_get(record, "device"));

	if (!device)
		return;
	if (record_is(record, "object"))
		take_objects(collector, device, record);
	take_rdma_counts(device, record);
	for (enum rdma_kind kind = 0; record_is(record, "listed") && kind < RDMA_KINDS; kind++)
		device->listed[kind] |= streq(record_get(record, "kind"), rdma_kind_name(kind));
}

/* Returns its number, or NULL. */
static const char *add_file(struct collector *collector, struct device_files *files,
			    const char *folder, const char *name, struct holders *holders)
{
	const char *number = collector_text(collector, "%s/%s/dev", folder, name);
	struct device_file *file;

	if (!number && collector->stakes == STAKES_NEWER_USE)
		return NULL;
	if (!number || number[strspn(number, "0123456789:")]) {
		files->incomplete = true;
		return NULL;
	}
	file = arena_new(collector->arena, struct device_file);
	*file = (struct device_file){ arena_strdup(collector->arena, name), holders,
				      map_get(&files->by_number, number) };
	map_put(&files->by_number, number, file);
	buffer_join(&files->numbers, ",", "%s", number);
	return number;
}

static void add_foreign_mad(struct collector *collector, struct device_files *files,
			    const char *folder, const char *name, const char *ibdev)
{
	WITH_STAKES(collector, STAKES_NEWER_USE);

	array_for_each_pointer(moved, &collector->machine->moved_devices) {
		if (streq(moved->name_abroad, ibdev)) {
			add_file(collector, files, folder, name, &files->abroad);
			return;
		}
	}
	files->has_stray_mad = true;
}

static void add_rdma_files(struct collector *collector, struct device_files *files,
			   const char *folder)
{
	AUTO_LISTING struct listing names = { 0 };

	collector_listing(collector, &names, "%s", folder);
	array_for_each_pointer(name, &names) {
		struct rdma_device *device;
		const char *ibdev, *number;

		if (streq(name, "abi_version"))
			continue;
		ibdev = collector_text(collector, "%s/%s/ibdev", folder, name);
		device = map_get(&collector->machine->rdma_by_name, ibdev);
		if (!device || (collector->machine->moved_devices.count &&
				is_of_a_namesake(collector, device, folder, name))) {
			if (!starts_with(name, "uverbs"))
				add_foreign_mad(collector, files, folder, name, ibdev);
			continue;
		}
		number = add_file(collector, files, folder, name, &device->holders);
		if (number && starts_with(name, "uverbs"))
			device->verbs_number = number;
	}
}

static void add_class_files(struct collector *collector, struct device_files *files,
			    const struct function *function, const char *class,
			    struct holders *holders)
{
	AUTO_FREE char *folder = xasprintf("%s/%s", function->path, class);
	AUTO_LISTING struct listing names = { 0 };

	collector_listing(collector, &names, "%s", folder);
	array_for_each_pointer(name, &names)
		add_file(collector, files, folder, name, holders);
}

/* Only its name ties such a file to a device. Once udev has renamed that, any of them may be it. */
static void add_bypass_files(struct collector *collector, struct device_files *files,
			     const char *folder, struct rdma_device *device)
{
	AUTO_LISTING struct listing names = { 0 };

	collector_listing(collector, &names, "%s", folder);
	array_for_each_pointer(name, &names)
		if (streq(name, device->name) || !listing_has(&names, device->name))
			add_file(collector, files, folder, name, &device->holders);
}

static void add_function_files(struct collector *collector, struct device_files *files,
			       struct function *function)
{
	if (function->has_ptp_clock)
		add_class_files(collector, files, function, "ptp", &function->ptp_holders);
	if (function->has_fwctl) {
		WITH_STAKES(collector, STAKES_NEWER_USE);
		add_class_files(collector, files, function, "fwctl", &function->fwctl_holders);
	}
	array_for_each_pointer(device, &function->rdma_devices)
		if (function->nic && function->nic->bypass_class)
			add_bypass_files(collector, files, function->nic->bypass_class, device);
}

/* A mapping outlives its descriptor. Where the kernel counts contexts, those show it already. */
static bool must_search_mappings(const struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions)
		array_for_each_pointer(rdma, &function->rdma_devices)
			if (!rdma->counts[RDMA_CTX].known)
				return true;
	return false;
}

static void take_holder(struct collector *collector, const struct device_files *files,
			const struct record *record)
{
	const struct device_file *file = map_get(&files->by_number, record_get(record, "device"));
	const struct process *process = collect_process(collector, record_get(record, "pid"));

	for (; file && process; file = file->next)
		*array_push(collector->arena, file->holders) =
			(struct holder){ file->name, process };
}

/* Returns why the search was not complete, or NULL. */
static const char *find_holders(struct collector *collector, struct device_files *files)
{
	const struct system *system = &collector->machine->system;
	const char *unseen = "not in the capture";
	AUTO_FREE char *records =
		collector_records(collector, &unseen, "holders/%s%s", buffer_text(&files->numbers),
				  must_search_mappings(collector->machine) ? ",maps" : "");
	struct record record;
	uint64_t unreadable;

	for (char *rest = records; record_next(&rest, &record);) {
		if (record_is(&record, "holder"))
			take_holder(collector, files, &record);
		else if (record_get_number(&record, "unreadable", &unreadable))
			unseen = unreadable ?
					 arena_printf(collector->arena,
						      "%" PRIu64 " of the processes refused a look",
						      unreadable) :
					 NULL;
	}
	if (system->root == TRUTH_NO)
		return "needs root";
	return system->container == TRUTH_YES ? "run inside a container" : unseen;
}

static bool has_mad_holder(const struct machine *machine)
{
	array_for_each_pointer(function, &machine->functions)
		array_for_each_pointer(device, &function->rdma_devices)
			array_for_each(holder, &device->holders)
				if (starts_with(holder->file, "umad") ||
				    starts_with(holder->file, "issm"))
					return true;
	return false;
}

/* A descriptor on its way through a socket is in no process, but it does hold the module. */
static const char *find_hidden_mad_holder(struct collector *collector,
					  const struct device_files *files)
{
	WITH_STAKES(collector, STAKES_NEWER_USE);
	bool explained = files->abroad.count || has_mad_holder(collector->machine);

	if ((explained && !files->has_stray_mad) ||
	    !fact_positive(collector_number(collector, "/sys/module/ib_umad/refcnt")))
		return NULL;
	return "a umad file is open, and no process shows it";
}

static void read_holders(struct collector *collector)
{
	struct system *system = &collector->machine->system;
	struct device_files files = { 0 };

	add_rdma_files(collector, &files, "/sys/class/infiniband_verbs");
	add_rdma_files(collector, &files, "/sys/class/infiniband_mad");
	array_for_each_pointer(function, &collector->machine->functions)
		add_function_files(collector, &files, function);
	if (files.numbers.size)
		system->holders_unseen = find_holders(collector, &files);
	if (!system->holders_unseen && (files.numbers.size || files.has_stray_mad))
		system->holders_unseen = find_hidden_mad_holder(collector, &files);
	if (!system->holders_unseen && (files.incomplete || !system->complete))
		system->holders_unseen =
			system->complete ? "a device number is garbled" : "not in the capture";
	map_release(&files.by_number);
	buffer_release(&files.numbers);
}

static void take_records(struct collector *collector, char *records)
{
	struct record record;

	while (record_next(&records, &record))
		take_record(collector, &record);
}

static void read_qps(struct collector *collector, struct rdma_device *device)
{
	bool anyway = collector->lists_qps && collector->machine->system.live;
	AUTO_FREE char *records = NULL;
	int err;

	if (collector->owners_only || device->listed[RDMA_QP] ||
	    !rdma_device_may_hide_use(device) || fact_positive(device->counts[RDMA_CTX]) ||
	    fact_positive(device->counts[RDMA_MR]))
		return;
	if (collector->skips_qps) {
		device->qps_unseen = "the metrics list no QP";
		return;
	}
	WITH_STAKES(collector, STAKES_NONE);
	err = collector_query(collector, &records, "rdma-qps/%s%s", device->name,
			      anyway ? "/anyway" : "");
	if (err == -EOPNOTSUPP)
		device->qps_unseen =
			"on this kernel listing QPs can crash a device's teardown; --list-qps does it all the same";
	else if (err)
		device->qps_unseen = err == -EBUSY ? "another run of rdmacost may be unbinding" :
						     collector_failure(collector, err);
	take_records(collector, records);
}

void retake_objects(struct collector *collector, struct rdma_device *device)
{
	device->objects.count = 0;
	memset(device->counts, 0, sizeof(device->counts));
	memset(device->listed, 0, sizeof(device->listed));
	take_records(collector, collector->rdma_records);
	read_qps(collector, device);
}

void collect_rdma_users(struct collector *collector)
{
	take_records(collector, collector->rdma_records);
	array_for_each_pointer(function, &collector->machine->functions)
		array_for_each_pointer(device, &function->rdma_devices)
			read_qps(collector, device);
	if (collector->machine->functions.count)
		read_holders(collector);
}

void collect_rdma_counts(struct collector *collector)
{
	AUTO_FREE char *records = NULL;
	struct record record;

	WITH_STAKES(collector, STAKES_NONE);
	collector_query(collector, &records,
			host_is_live(collector->host) ? "rdma-counts" : "rdma");
	for (char *rest = records; record_next(&rest, &record);)
		if (record_is(&record, "summary"))
			take_record(collector, &record);
}
