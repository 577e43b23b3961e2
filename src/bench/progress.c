// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/progress.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/clock.h"

void bench_meter_show(struct bench_meter *meter, const struct progress *progress)
{
	const struct bench_plan *plan;
	AUTO_BUFFER struct buffer line = { 0 };

	if (!meter)
		return;
	plan = meter->plan;
	buffer_printf(&line, "run %" PRIu64 " of %" PRIu64, progress->stage.run + 1, plan->runs);
	if (plan->region_count > 1)
		buffer_printf(&line, ", region %" PRIu64 " of %zu", progress->stage.region + 1,
			      plan->region_count);
	buffer_printf(&line, ", %s",
		      bench_verb_name(plan->object, progress->stage.step % BENCH_STEPS));
	if (progress->total)
		buffer_printf(&line, " %.0f%%", 100.0 * progress->done / progress->total);
	meter_show(&meter->line, "%s, %" PRId64 " s so far", line.data,
		   (monotonic_ms() - meter->line.started_ms) / 1000);
}
