// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/iommu/owner.h"

#include <errno.h>
#include <linux/kernel-page-flags.h>
#include <sys/param.h>

#define KPF_RESERVED 32 /* documented, but not in the header */
#define FLAG(name) (UINT64_C(1) << KPF_##name)

enum {
	BATCH = 512,
	WORTH_A_PROBE = 64,
};

/*
 * A driver may map a page of its own into a process, but a process may as well register a page
 * that another driver gave it, such as a GPU's. Leaving both out keeps the figure a lower bound.
 */
static enum frame_owner owner_of(uint64_t flags)
{
	if (flags & FLAG(SLAB))
		return OWNER_DRIVER;
	if (flags & (FLAG(NOPAGE) | FLAG(RESERVED) | FLAG(ZERO_PAGE) | FLAG(BUDDY)))
		return OWNER_NOBODY;
	if (flags & (FLAG(ANON) | FLAG(SWAPBACKED) | FLAG(LRU) | FLAG(UPTODATE) | FLAG(HUGE) |
		     FLAG(THP) | FLAG(MMAP)))
		return OWNER_PROCESS;
	return OWNER_DRIVER;
}

static int read_flags(struct page_flags *flags, uint64_t first, uint64_t count, uint64_t *values)
{
	size_t size = count * sizeof(*values);
	ssize_t got = pread(flags->fd, values, size, (off_t)(first * sizeof(*values)));

	flags->lookups += count;
	return got < 0 ? -errno : (size_t)got < size ? -ENXIO : 0;
}

static void append(struct owned_spans *owners, struct span *span, uint64_t count, uint64_t flags,
		   bool may_join)
{
	enum frame_owner owner = owner_of(flags);

	if (may_join && owners->items[owners->count - 1].owner == owner)
		owners->items[owners->count - 1].span.end += count;
	else
		*array_push(NULL, owners) =
			(struct owned_span){ { span->first, span->first + count }, owner };
	span->first += count;
}

/* The largest power of two that the span starts at a multiple of, and has room for. */
static uint64_t aligned_block(struct span span)
{
	uint64_t size = UINT64_C(1) << (63 - __builtin_clzll(span.end - span.first));

	return span.first ? MIN(size, span.first & -span.first) : size;
}

int owners_look_up(struct page_flags *flags, struct span *span, struct owned_spans *owners)
{
	uint64_t values[BATCH], count = MIN(span->end - span->first, BATCH - span->first % BATCH);
	int err;

	/*
	 * A compound page is aligned to its size. So if the middle of a block is a tail, the whole
	 * block lies in one of them.
	 */
	for (uint64_t size = aligned_block(*span); size >= MAX(count / 2, WORTH_A_PROBE);
	     size /= 2) {
		err = read_flags(flags, span->first + size / 2, 1, values);
		if (err)
			return err;
		if (values[0] & FLAG(COMPOUND_TAIL)) {
			append(owners, span, size, values[0], false);
			return 0;
		}
	}
	err = read_flags(flags, span->first, count, values);
	for (uint64_t i = 0; !err && i < count; i++)
		append(owners, span, 1, values[i], i);
	return err;
}
