// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "ah/counts.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/text.h"

int ah_ledger_file_create(struct ah_ledger_file *file, struct ah_settings *settings,
			  struct error *error)
{
	/* It has no name to clean up, and once sealed no process can cut it short under another. */
	int fd = file->fd = memfd_create("rdmacost-ah", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	struct ah_ledger *ledger;

	if (fd < 0 || ftruncate(fd, sizeof(*ledger)) ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		return error_errno(error, -errno, "cannot make room for the counts");
	ledger = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ledger == MAP_FAILED)
		return error_errno(error, -errno, "cannot map the counts");
	/* No secret: it only tells this run from another with the same process ID. */
	ledger->token = settings->token = monotonic_ns();
	settings->pid = getpid();
	settings->fd = fd;
	file->ledger = ledger;
	return 0;
}

void ah_ledger_file_release(struct ah_ledger_file *file)
{
	if (file->ledger)
		munmap(file->ledger, sizeof(*file->ledger));
	close_pointer(&file->fd);
}

static void add_counts(struct ah_counts *counts, const struct ah_ledger_device *row)
{
	counts->creates += row->counters[AH_CREATES];
	counts->duplicates += row->counters[AH_DUPLICATES];
	counts->real_creates += row->counters[AH_REAL_CREATES];
	counts->failures += row->counters[AH_FAILURES];
	counts->real_destroys += row->counters[AH_REAL_DESTROYS];
	counts->failed_destroys += row->counters[AH_FAILED_DESTROYS];
	counts->create_ns += row->counters[AH_CREATE_NS];
	counts->destroy_ns += row->counters[AH_DESTROY_NS];
	counts->avoidable_creates += row->counters[AH_REUSABLE];
	counts->avoidable_ns += row->counters[AH_REUSABLE_NS];
	counts->indirect += row->counters[AH_INDIRECT];
	counts->untracked += row->counters[AH_UNTRACKED];
}

/* The command can write anything here, so no name is trusted to end. */
static void read_device(const struct ah_ledger_device *row, bool named, enum ah_mode mode,
			struct ah_use *use)
{
	struct ah_device_use *device;
	int64_t max_ah = row->max_ah;

	if (!row->counters[AH_CREATES])
		return;
	device = &use->devices[use->device_count++];
	*device = (struct ah_device_use){
		.name = named ? xmemdup(row->name, sizeof(row->name)) : NULL,
		.spreads_paths = row->spreads_paths,
		.shared = mode == AH_SHARE_ALL || (mode == AH_SHARE && !row->spreads_paths),
		.max_ah = named && max_ah > 0 ? fact_known(max_ah, "ibv_query_device") :
						fact_unknown(NULL),
		.peak_live = row->peaks[AH_LIVE],
		.peak_distinct = row->peaks[AH_DISTINCT],
		.peak_real = row->peaks[AH_REAL],
		.peak_if_shared = row->peaks[AH_IF_SHARED],
	};
	add_counts(&device->counts, row);
	add_counts(&use->totals, row);
}

static int compare_devices(const void *a, const void *b)
{
	return compare_names(&((const struct ah_device_use *)a)->name,
			     &((const struct ah_device_use *)b)->name);
}

static bool any_slot_held(int fd)
{
	struct flock lock = { .l_type = F_WRLCK, .l_len = AH_LEDGER_SLOTS };

	return !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}

void ah_ledger_file_read(const struct ah_ledger_file *file, enum ah_mode mode, struct ah_use *use)
{
	const struct ah_ledger *ledger = file->ledger;

	use->observed = ledger->programs;
	use->silent_processes = ledger->silent;
	use->exit_not_seen = ledger->slot_failures;
	use->still_running = any_slot_held(file->fd);

	use->devices = xcalloc(AH_LEDGER_DEVICES + 1, sizeof(*use->devices));
	for (size_t i = 0; i < AH_LEDGER_DEVICES; i++)
		read_device(&ledger->devices[i], true, mode, use);
	qsort(use->devices, use->device_count, sizeof(*use->devices), compare_devices);
	read_device(&ledger->other_devices, false, mode, use);

	use->failures = xcalloc(AH_LEDGER_ERRNOS, sizeof(*use->failures));
	for (int error = 0; error < AH_LEDGER_ERRNOS; error++)
		if (ledger->errnos[error])
			use->failures[use->failure_count++] =
				(struct ah_failure){ error, ledger->errnos[error] };
}

void ah_use_release(struct ah_use *use)
{
	for (size_t i = 0; i < use->device_count; i++)
		free(use->devices[i].name);
	free(use->devices);
	free(use->failures);
}
