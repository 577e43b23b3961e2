// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/query/iommu_tables.h"

#include <errno.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "bpf/available.h"
#include "bpf/iommu/reach.h"
#include "config.h"
#include "host/query/queries.h"

enum {
	/*
	 * Each group gets a share of the time that is left, so that one job's regions do not take
	 * it all. An equal share would be too little for a PF among its VFs.
	 */
	MOST_SHARES = 4,
};

int64_t table_deadline(int64_t end, size_t left)
{
	int64_t now = monotonic_ms();

	return now + (end - now) / (int64_t)MIN(left, MOST_SHARES);
}

void record_table_failure(struct buffer *out, const char *pci, const struct error *error)
{
	record_begin(out, "failed");
	record_text(out, "pci", pci);
	record_text(out, "reason", error->text);
	record_end(out);
}

#if HAVE_BPF
#define DEVICES "/sys/bus/pci/devices/"

/* Whether it could have mapped anything. Where that cannot be told, it could. */
static bool may_map(const char *device)
{
	AUTO_FREE char *driver = xasprintf(DEVICES "%s/driver", device);
	AUTO_FREE char *class = xasprintf(DEVICES "%s/class", device);
	AUTO_BUFFER struct buffer code = { 0 };

	if (file_read(class, KIB, &code, NULL))
		return true;
	return !starts_with(code.data, "0x0604") && (!access(driver, F_OK) || errno != ENOENT);
}

static int list_group(struct arena *arena, const char *pci, struct strings *devices,
		      struct error *error)
{
	AUTO_FREE char *path = xasprintf(DEVICES "%s/iommu_group/devices", pci);
	AUTO_CLOSEDIR DIR *folder = opendir(path);

	if (!folder)
		return error_errno(error, -errno, "cannot list its IOMMU group");
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.' && may_map(entry->d_name))
			*array_push(arena, devices) = arena_strdup(arena, entry->d_name);
	array_sort(devices, compare_names);
	return 0;
}

static void record_nodes(struct buffer *out, const struct ram *ram, const struct frames *frames)
{
	const struct node_span *last = ram->node_spans.items + ram->node_spans.count;
	uint64_t count = 0;

	array_for_each(part, &ram->node_spans) {
		count += frames_within(frames, part->span);
		if (!count || (part + 1 < last && part[1].node == part->node))
			continue;
		record_begin(out, "node");
		record_number(out, "number", part->node);
		record_number(out, "bytes", count << ram->page_shift);
		record_end(out);
		count = 0;
	}
}

static void record_table(struct buffer *out, struct reach_meter *meter, const char *pci,
			 int64_t deadline)
{
	const struct ram *ram = &meter->memory.ram;
	AUTO_REACH struct reach reach = { 0 };
	struct error error;

	if (reach_measure(meter, pci, deadline, &reach, &error)) {
		record_table_failure(out, pci, &error);
		return;
	}
	record_begin(out, "table");
	record_text(out, "pci", pci);
	record_number(out, "bytes", reach.driver.count << ram->page_shift);
	record_number(out, "pinned", reach.pinned.count << ram->page_shift);
	record_number(out, "cut_short", reach.cut_short);
	record_end(out);
	record_nodes(out, ram, &reach.driver);
}

int query_iommu_tables(const char *argument, struct buffer *out)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	CLEANUP(map_release) struct map seen = { 0 };
	AUTO_REACH_METER struct reach_meter *meter = NULL;
	struct strings functions = strings_split(&arena, argument, ",");
	struct error error;
	int64_t end;

	if (reach_meter_open(&meter, &error)) {
		record_table_failure(out, NULL, &error);
		return 0;
	}
	end = monotonic_ms() + TABLES_DEADLINE_MS;
	for (size_t i = 0; i < functions.count; i++) {
		const char *pci = functions.items[i];
		struct strings devices = { 0 };

		if (!is_pci_address(pci))
			return -EINVAL;
		if (map_get(&seen, pci))
			continue;
		if (list_group(&arena, pci, &devices, &error)) {
			record_table_failure(out, pci, &error);
			continue;
		}
		record_table(out, meter, pci, table_deadline(end, functions.count - i));
		array_for_each_pointer(device, &devices) {
			map_put(&seen, device, &seen);
			if (streq(device, pci))
				continue;
			record_begin(out, "shared");
			record_text(out, "pci", device);
			record_end(out);
		}
	}
	return 0;
}
#else
int query_iommu_tables(const char *argument, struct buffer *out)
{
	struct error error;

	bpf_check_available(&error);
	record_table_failure(out, NULL, &error);
	return 0;
}
#endif
