// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/iommu/charges.h"

#include <errno.h>
#include <linux/kernel-page-flags.h>
#include <sys/param.h>

#include "base/clock.h"

#define FLAG(name) (UINT64_C(1) << KPF_##name)

enum {
	BATCH = 512,
	LARGEST_ORDER = 18,
};

/* The page that the last frame lay in. */
struct compound {
	uint64_t next_frame, inode;
	bool mapped;
};

static int read_frames(int fd, uint64_t first, uint64_t count, uint64_t *values)
{
	size_t size = count * sizeof(*values);
	ssize_t got = pread(fd, values, size, (off_t)(first * sizeof(*values)));

	return got < 0 ? -errno : (size_t)got < size ? -ENXIO : 0;
}

/* A compound page is aligned to its size, so its head is the first such frame that is no tail. */
static int read_head(const struct charges *charges, uint64_t frame, struct compound *compound)
{
	uint64_t flags = FLAG(COMPOUND_TAIL);
	int err = 0;

	for (int steps = 0; !err && (flags & FLAG(COMPOUND_TAIL)) && steps < LARGEST_ORDER;
	     steps++) {
		frame &= frame - 1;
		err = read_frames(charges->flags_fd, frame, 1, &flags);
	}
	compound->mapped = flags & FLAG(MMAP);
	return err ?: read_frames(charges->cgroups_fd, frame, 1, &compound->inode);
}

static struct charge *charge_of(struct charges *charges, uint64_t inode)
{
	size_t low = 0, high = charges->all.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (charges->all.items[middle].inode == inode)
			return &charges->all.items[middle];
		if (charges->all.items[middle].inode < inode)
			low = middle + 1;
		else
			high = middle;
	}
	array_push(NULL, &charges->all);
	memmove(&charges->all.items[low + 1], &charges->all.items[low],
		(charges->all.count - 1 - low) * sizeof(struct charge));
	charges->all.items[low] = (struct charge){ inode };
	return &charges->all.items[low];
}

static int add_batch(struct charges *charges, struct span span, struct compound *compound)
{
	uint64_t flags[BATCH], inodes[BATCH], count = span.end - span.first;
	int err = read_frames(charges->flags_fd, span.first, count, flags) ?:
			  read_frames(charges->cgroups_fd, span.first, count, inodes);

	for (uint64_t i = 0; !err && i < count; i++) {
		uint64_t frame = span.first + i;
		struct charge *charge;

		/* Linux 6.1 gives a compound page's cgroup on its head alone. */
		if (!(flags[i] & FLAG(COMPOUND_TAIL)))
			*compound = (struct compound){ 0, inodes[i], flags[i] & FLAG(MMAP) };
		else if (frame != compound->next_frame)
			err = read_head(charges, frame, compound);
		compound->next_frame = frame + 1;
		charge = charge_of(charges, compound->inode);
		frames_add(&charge->frames, (struct span){ frame, frame + 1 });
		charge->unmapped += !compound->mapped && !(flags[i] & FLAG(MMAP));
	}
	return err;
}

int charges_add(struct charges *charges, const struct frames *frames, int64_t deadline)
{
	struct compound compound = { UINT64_MAX };
	int err = 0;

	for (struct span run = frames_next(frames, 0); !err && run.first < run.end;) {
		struct span batch = { run.first, MIN(run.end, run.first + BATCH) };

		err = monotonic_ms() > deadline ? -ETIMEDOUT : add_batch(charges, batch, &compound);
		run.first = batch.end;
		if (run.first == run.end)
			run = frames_next(frames, run.end);
	}
	return err;
}

void charges_release(struct charges *charges)
{
	array_for_each(charge, &charges->all)
		frames_release(&charge->frames);
	free(charges->all.items);
}
