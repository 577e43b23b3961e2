// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whose pages the cards can reach: each page once, however often and wherever it is registered. */
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/parse.h"
#include "base/record.h"
#include "base/words.h"
#include "bpf/available.h"
#include "bpf/iommu/charges.h"
#include "bpf/iommu/reach.h"
#include "config.h"
#include "host/query/iommu_tables.h"
#include "host/query/queries.h"

#if HAVE_BPF
enum {
	CHARGES_DEADLINE_MS = 10000,
};

struct table {
	const char *pci;
	struct reach reach;
};

struct pages {
	struct buffer *out;
	struct arena arena;
	unsigned int page_shift;
	ARRAY(struct table) tables;
	struct frames all;
	struct charges charges;
	struct map paths; /* of the cgroups, by inode */
};

static void release_pages(struct pages *pages)
{
	array_for_each(table, &pages->tables)
		reach_release(&table->reach);
	frames_release(&pages->all);
	charges_release(&pages->charges);
	map_release(&pages->paths);
	arena_release(&pages->arena);
}

static void walk_table(struct pages *pages, struct reach_meter *meter, const char *pci,
		       int64_t deadline)
{
	struct table table = { pci };
	struct error error;

	if (reach_measure(meter, pci, deadline, &table.reach, &error)) {
		reach_release(&table.reach);
		record_table_failure(pages->out, pci, &error);
		return;
	}
	frames_for_each(run, &table.reach.pinned)
		frames_add(&pages->all, run);
	*array_push(&pages->arena, &pages->tables) = table;
}

static void read_cgroup_paths(struct pages *pages)
{
	char version_1[] = "/sys/fs/cgroup/memory", version_2[] = "/sys/fs/cgroup";
	char *roots[] = { access("/sys/fs/cgroup/cgroup.controllers", F_OK) ? version_1 : version_2,
			  NULL };
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);
	struct stat status;

	if (!tree)
		return;
	for (const FTSENT *entry; (entry = fts_read(tree));)
		if (entry->fts_info == FTS_D && !stat(entry->fts_path, &status))
			map_put(&pages->paths,
				arena_printf(&pages->arena, "%" PRIu64, (uint64_t)status.st_ino),
				arena_strdup(&pages->arena,
					     entry->fts_level ? entry->fts_path + strlen(*roots) :
								"/"));
	fts_close(tree);
}

static void record_charge(struct pages *pages, const struct charge *charge)
{
	AUTO_FREE char *inode = xasprintf("%" PRIu64, charge->inode);

	record_begin(pages->out, "charged");
	record_text(pages->out, "inode", inode);
	record_text(pages->out, "cgroup", map_get(&pages->paths, inode));
	record_number(pages->out, "bytes", charge->frames.count << pages->page_shift);
	record_number(pages->out, "unmapped", charge->unmapped << pages->page_shift);
	record_end(pages->out);
	array_for_each(table, &pages->tables) {
		uint64_t count = 0;

		frames_for_each(run, &charge->frames)
			count += frames_within(&table->reach.pinned, run);
		if (!count)
			continue;
		record_begin(pages->out, "share");
		record_text(pages->out, "pci", table->pci);
		record_number(pages->out, "bytes", count << pages->page_shift);
		record_end(pages->out);
	}
}

static void record_pages(struct pages *pages, bool cut_short)
{
	array_for_each(table, &pages->tables) {
		record_begin(pages->out, "table");
		record_text(pages->out, "pci", table->pci);
		record_number(pages->out, "bytes", table->reach.pinned.count << pages->page_shift);
		record_number(pages->out, "cut_short", cut_short || table->reach.cut_short);
		record_end(pages->out);
	}
	if (pages->charges.all.count)
		read_cgroup_paths(pages);
	array_for_each(charge, &pages->charges.all)
		record_charge(pages, charge);
}

static int read_pages(struct pages *pages, const struct strings *functions, struct error *error)
{
	AUTO_REACH_METER struct reach_meter *meter = NULL;
	AUTO_CLOSE int cgroups = open("/proc/kpagecgroup", O_RDONLY | O_CLOEXEC);
	int64_t end;
	int err;

	if (cgroups < 0)
		return error_errno(error, -errno, "cannot open /proc/kpagecgroup");
	err = reach_meter_open(&meter, error);
	if (err)
		return err;
	end = monotonic_ms() + TABLES_DEADLINE_MS;
	pages->page_shift = meter->memory.ram.page_shift;
	for (size_t i = 0; i < functions->count; i++)
		walk_table(pages, meter, functions->items[i],
			   table_deadline(end, functions->count - i));
	pages->charges = (struct charges){ meter->memory.flags.fd, cgroups };
	err = charges_add(&pages->charges, &pages->all, monotonic_ms() + CHARGES_DEADLINE_MS);
	if (err && err != -ETIMEDOUT)
		return error_errno(error, err, "cannot look up the cgroups of pages");
	record_pages(pages, err);
	return 0;
}

int query_pinned_pages(const char *argument, struct buffer *out)
{
	CLEANUP(release_pages) struct pages pages = { out };
	struct strings functions = strings_split(&pages.arena, argument, ",");
	size_t start = out->size;
	struct error error;

	array_for_each_pointer(pci, &functions)
		if (!is_pci_address(pci))
			return -EINVAL;
	if (read_pages(&pages, &functions, &error)) {
		buffer_truncate(out, start);
		record_table_failure(out, NULL, &error);
	}
	return 0;
}
#else
int query_pinned_pages(const char *argument, struct buffer *out)
{
	return query_iommu_tables(argument, out);
}
#endif
