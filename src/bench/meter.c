// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "bench/command.h"

enum {
	QUIET_MS = 2000,
	TERMINAL_MS = 250,
	LOG_MS = 10000,
};

static bool can_redraw(void)
{
	return isatty(STDERR_FILENO) && !streq(getenv("TERM"), "dumb");
}

struct bench_meter bench_meter_start(const struct bench_plan *plan)
{
	return (struct bench_meter){ plan, monotonic_ms() };
}

void bench_meter_show(struct bench_meter *meter, const struct progress *progress)
{
	const struct bench_plan *plan = meter->plan;
	AUTO_BUFFER struct buffer line = { 0 };
	int64_t now = monotonic_ms();

	if (now - meter->started_ms < QUIET_MS ||
	    (meter->shown_ms && now - meter->shown_ms < (can_redraw() ? TERMINAL_MS : LOG_MS)))
		return;
	meter->shown_ms = now;
	buffer_printf(&line, "run %" PRIu64 " of %" PRIu64, progress->stage.run + 1, plan->runs);
	if (plan->region_count > 1)
		buffer_printf(&line, ", region %" PRIu64 " of %zu", progress->stage.region + 1,
			      plan->region_count);
	buffer_printf(&line, ", %s",
		      bench_verb_name(plan->object, progress->stage.step % BENCH_STEPS));
	if (progress->total)
		buffer_printf(&line, " %.0f%%", 100.0 * progress->done / progress->total);
	buffer_printf(&line, ", %" PRId64 " s so far", (now - meter->started_ms) / 1000);
	if (can_redraw())
		fprintf(stderr, "\r%s\033[K", line.data);
	else
		notice("%s", line.data);
}

void bench_meter_clear(struct bench_meter *meter)
{
	if (meter->shown_ms && can_redraw())
		fputs("\r\033[K", stderr);
	meter->shown_ms = 0;
}
