// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The drivers' own tables as readings. drivers/tables_query.c describes the records. */
#include <errno.h>

#include "base/record.h"
#include "base/text.h"
#include "machine/collect/collector.h"
#include "machine/drivers/drivers.h"

#define FIRMWARE_PAGE (4 * KIB)

static const struct driver_tables *tables_of(const struct nic_driver *nic)
{
	return nic && nic->tables.source ? &nic->tables : NULL;
}

static const struct driver_tables *table_named(const char *family)
{
	for_each_nic_driver(nic)
		if (streq(nic->family, family))
			return tables_of(nic);
	return NULL;
}

static bool has_more_to_tell(const struct collector *collector, const struct function *function)
{
	const struct reading *counter = memory_reading(&function->memory, METHOD_COUNTER);
	struct fact page_size = collector->machine->system.page_size;

	/* A subfunction's pages are its PF's. */
	if (!function->pci || !function_has_hardware_rdma(function) ||
	    memory_reading(&function->memory, METHOD_DRIVER_TABLES))
		return false;
	if (!counter || !counter->bytes.known)
		return true;
	/* Where a host page is one firmware page there is no slack to add to the counter. */
	return !collector->figures_only && !(page_size.known && page_size.value <= FIRMWARE_PAGE);
}

/* The driver id is itself read through BPF, but it cannot be that of a driver that is absent. */
static bool any_driver_loaded(struct collector *collector)
{
	for_each_nic_driver(nic) {
		AUTO_FREE char *state = NULL;

		if (tables_of(nic) && !collector_read(collector, &state, "/sys/module/%s/initstate",
						      nic->rdma_module))
			return true;
	}
	return false;
}

static bool worth_asking(struct collector *collector)
{
	bool unfamiliar = false;

	array_for_each_pointer(function, &collector->machine->functions) {
		if (!has_more_to_tell(collector, function))
			continue;
		if (tables_of(function->nic))
			return true;
		unfamiliar |= !function->nic;
	}
	return unfamiliar && any_driver_loaded(collector);
}

static struct reading *add_reading(struct collector *collector, struct function *function,
				   const struct driver_tables *table, struct fact bytes)
{
	struct reading *reading = array_push(collector->arena, &function->memory.readings);

	reading->method = METHOD_DRIVER_TABLES;
	reading->source = table->source;
	reading->bytes = bytes;
	/* The driver also has queues, rings and structures of its own. */
	reading->low = bytes;
	if (table->leave_with_rdma)
		reading->rdma_bytes = bytes;
	return reading;
}

static void add_absence(struct collector *collector, struct function *function,
			const struct driver_tables *table, const char *reason)
{
	add_reading(
		collector, function, table,
		fact_unknown(arena_printf(collector->arena, "the driver's tables: %s", reason)));
}

/* A gap too, so that the reason shows even where another method has a figure. */
static void add_failure(struct collector *collector, struct function *function,
			const struct driver_tables *table, const char *reason)
{
	reason = reason ?: "no reason was recorded";
	add_absence(collector, function, table, reason);
	collector_add_gap(collector, "the driver's tables", reason);
}

static void add_part(struct collector *collector, struct function *function, const char *name,
		     uint64_t bytes)
{
	*array_push(collector->arena, &function->memory.parts) =
		(struct part){ name, METHOD_DRIVER_TABLES, bytes };
}

static void add_figure(struct collector *collector, struct function *function,
		       const struct driver_tables *table, const struct record *record)
{
	uint64_t bytes, slack, qps;

	if (!record_get_number(record, "bytes", &bytes) ||
	    !record_get_number(record, "slack", &slack) || slack > bytes || bytes > INT64_MAX) {
		add_failure(collector, function, table, "the recorded figure is damaged");
		return;
	}
	add_reading(collector, function, table, fact_known(bytes, table->source));
	add_part(collector, function, table->part, bytes - slack);
	if (slack)
		add_part(collector, function, "slack", slack);
	if (record_get_number(record, "qps", &qps))
		property_set(collector->arena, &granted_qps_property, function,
			     fact_known(qps, table->source));
}

/* A function's RDMA devices share its tables, so the first of them speaks for all. */
static void take_record(struct collector *collector, const struct record *record)
{
	struct machine *machine = collector->machine;
	const struct rdma_device *device =
		map_get(&machine->rdma_by_name, record_get(record, "device"));
	struct function *function = device ? device->function : NULL;
	const struct driver_tables *table;

	if (!function || !has_more_to_tell(collector, function))
		return;
	table = table_named(record_get(record, "walker"));
	if (table && record_is(record, "tables"))
		add_figure(collector, function, table, record);
	else if (record_is(record, "failed") && (table = table ?: tables_of(function->nic)))
		add_failure(collector, function, table, record_get(record, "reason"));
}

static void read_tables(struct collector *collector)
{
	AUTO_FREE char *records = NULL;
	int err = collector_query(collector, &records, "driver-tables/all");
	const char *obstacle = err ? collector_failure(collector, err) : NULL;
	struct record record;

	for (char *cursor = records; !err && record_next(&cursor, &record);) {
		if (record_is(&record, "failed") && !record_get(&record, "device"))
			obstacle = record_get(&record, "reason");
		else
			take_record(collector, &record);
	}
	array_for_each_pointer(function, &collector->machine->functions) {
		const struct driver_tables *table = tables_of(function->nic);

		if (!obstacle || !table || !has_more_to_tell(collector, function))
			continue;
		if (err == -ENODATA || err == -ENOENT)
			add_absence(collector, function, table, obstacle);
		else
			add_failure(collector, function, table, obstacle);
	}
}

/* Tables that leave with the RDMA device are not there without it. */
static void add_no_tables(struct collector *collector, struct function *function)
{
	const struct system *system = &collector->machine->system;
	const struct driver_tables *table = tables_of(function->nic);

	if (!table || !table->leave_with_rdma || function_has_hardware_rdma(function) ||
	    function->rdma_hidden || function->unbinding || !system->complete || system->use_unseen)
		return;
	if (function_rdma_aux(function)) {
		add_absence(collector, function, table,
			    "it is still opening its device, or has failed to");
		return;
	}
	add_reading(collector, function, table, fact_known(0, NULL))->source =
		arena_printf(collector->arena, "no tables are held: %s has no device here",
			     function->nic->rdma_module);
	function->holds_no_tables = true;
}

static void fit_estimate(struct collector *collector, struct reading *estimate, uint64_t room,
			 uint64_t lows)
{
	/* If the low ends do not fit, the public figures are not this host's. */
	if (lows > room)
		estimate->low = fact_unknown("the public figures exceed what this host has left");
	else
		room -= lows - estimate->low.value;
	if (estimate->high.known && estimate->high.value <= room)
		return;
	estimate->high = fact_known(room, "/proc/meminfo");
	estimate->source = arena_printf(collector->arena,
					"%s; and no more than /proc/meminfo leaves unexplained",
					estimate->source);
}

/* Tables are pages that a driver takes directly, which no line of /proc/meminfo has. */
static void fit_estimates(struct collector *collector)
{
	struct fact room = collector->machine->system.unexplained_bytes;
	ARRAY(struct reading *) estimates = { 0 };
	uint64_t lows = 0;

	array_for_each_pointer(function, &collector->machine->functions) {
		array_for_each(reading, &function->memory.readings) {
			if (reading->method != METHOD_ESTIMATE || !room.known)
				continue;
			*array_push(collector->arena, &estimates) = reading;
			lows += reading->low.value;
		}
	}
	array_for_each_pointer(estimate, &estimates)
		fit_estimate(collector, estimate, room.value, lows);
}

void collect_driver_tables(struct collector *collector)
{
	if (worth_asking(collector))
		read_tables(collector);
	array_for_each_pointer(function, &collector->machine->functions) {
		add_no_tables(collector, function);
		if (function->nic && function->nic->estimate &&
		    !memory_live_bytes(&function->memory).known)
			function->nic->estimate(collector, function);
	}
	fit_estimates(collector);
}
