/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the fuzzers share: all that rdmacost does with a capture once it is open. */
#pragma once

#include "assess/assess.h"
#include "collect/collect.h"
#include "render/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool condition)
{
	if (!condition)
		abort();
}

/* The report in each form, for the caller to free. */
static inline char *render_all(const struct machine *machine)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = must_exist(open_memstream(&text, &size));

	render_report(out, machine, &(struct report_style){ .verbose = true });
	render_report_json(out, machine);
	require(!fclose(out) && !memchr(text, '\033', size));
	return text;
}

static inline char *report_of(struct host *host)
{
	struct machine *machine = collect(host);
	char *text;

	assess(machine);
	text = render_all(machine);
	machine_free(machine);
	return text;
}

static inline char *report_of_snapshot(struct host *host, bool redact)
{
	AUTO_BUFFER struct buffer snapshot = { 0 };
	AUTO_HOST struct host *replay = NULL;
	struct error error;

	host_write_snapshot(host, redact, &snapshot);
	require(!host_open_snapshot("replay", &snapshot, &replay, &error));
	return report_of(replay);
}

/* Whatever a capture holds, its snapshot gives the same report. */
static inline void exercise(struct host *host)
{
	AUTO_FREE char *direct = NULL;
	AUTO_FREE char *replayed = NULL;

	host_record(host);
	direct = report_of(host);
	replayed = report_of_snapshot(host, false);
	require(!strcmp(direct, replayed));
	free(report_of_snapshot(host, true));
}
