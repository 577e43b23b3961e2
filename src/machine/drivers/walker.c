// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/drivers/walker.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

enum {
	PASSES_FOR_DAMAGE = 6,
	PAUSE_US = 2000,
	/* No pass starts after this, so that one long list cannot hold up the other devices. */
	PATIENCE_MS = 1000,
};

/* Damage stops every pass at the same read. A driver at work stops them here and there. */
static bool failed_alike(const struct walk *a, const struct walk *b)
{
	return a->err && b->err && a->reads == b->reads && !strcmp(a->error.text, b->error.text);
}

int walker_weigh(const struct walker *walker, const struct walk *start,
		 const struct rdma_handle *device, struct weight *weight, struct error *error)
{
	int64_t deadline = monotonic_ms() + PATIENCE_MS;
	struct weight last_weight = { 0 };
	struct walk last = *start;
	int alike = 1;

	walker->weigh(&last, device, &last_weight);
	for (int pass = 1;; pass++) {
		struct walk walk = *start;
		struct weight now = { 0 };

		if (!walk_ok(&last))
			usleep(PAUSE_US);
		walker->weigh(&walk, device, &now);
		if (walk_ok(&walk) && walk_ok(&last) && !memcmp(&now, &last_weight, sizeof(now))) {
			*weight = now;
			return 0;
		}
		alike = failed_alike(&walk, &last) ? alike + 1 : 1;
		if (alike == PASSES_FOR_DAMAGE || (alike > pass && monotonic_ms() >= deadline))
			return error_set(error, walk.err, "%s", walk.error.text);
		if (monotonic_ms() >= deadline)
			return error_set(error, -EAGAIN, "the tables kept changing");
		last = walk;
		last_weight = now;
	}
}
