/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A set of page frames. It takes a bit a frame, and nothing for a stretch that has none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/cleanup.h"

/* The frames from `first` up to, and without, `end`. */
struct span {
	uint64_t first, end;
};

struct frames {
	uint64_t count;
	ARRAY(uint64_t *) chunks;
};

void frames_add(struct frames *frames, struct span span);
uint64_t frames_within(const struct frames *frames, struct span span);
/* The first run of frames in the set, at or after `from`. Empty if there is none. */
struct span frames_next(const struct frames *frames, uint64_t from);
#define frames_for_each(run, frames)                                        \
	for (struct span run = frames_next(frames, 0); run.first < run.end; \
	     run = frames_next(frames, run.end))
void frames_release(struct frames *frames);
#define AUTO_FRAMES CLEANUP(frames_release)

/* Empty, with `first` at or after `end`, if they do not meet. */
static inline struct span span_overlap(struct span a, struct span b)
{
	return (struct span){ a.first > b.first ? a.first : b.first,
			      a.end < b.end ? a.end : b.end };
}
