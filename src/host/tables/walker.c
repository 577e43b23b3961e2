// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/tables/walker.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

enum {
	MAX_PASSES = 6,
	PAUSE_US = 2000,
	/* No pass starts after this, so that one long list cannot hold up the other devices. */
	PATIENCE_MS = 1000,
};

const struct walker *const walkers[] = { &irdma_walker, &mlx5_walker, &mlx4_walker, &bnxt_walker,
					 NULL };

const struct walker *walker_for(uint64_t driver_id)
{
	const struct walker *const *walker = walkers;

	while (*walker && (*walker)->driver_id != driver_id)
		walker++;
	return *walker;
}

int walker_weigh(const struct walker *walker, const struct walk *start,
		 const struct rdma_handle *device, struct weight *weight, struct error *error)
{
	int64_t deadline = monotonic_ms() + PATIENCE_MS;
	struct weight last = { 0 };
	bool have_last = false;
	int err = 0;

	for (int pass = 0; pass < MAX_PASSES && (pass < 2 || monotonic_ms() < deadline); pass++) {
		struct walk walk = *start;
		struct weight now = { 0 };

		walker->weigh(&walk, device, &now);
		if (walk_ok(&walk) && have_last && !memcmp(&now, &last, sizeof(now))) {
			*weight = now;
			return 0;
		}
		have_last = walk_ok(&walk);
		last = now;
		if (have_last) {
			err = error_set(error, -EAGAIN, "the tables kept changing");
		} else {
			err = error_set(error, walk.err, "%s", walk.error.text);
			usleep(PAUSE_US);
		}
	}
	return err;
}
