/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the fuzzers share: all that rdmacost does with a capture once it is open. */
#pragma once

#include "common/json.h"
#include "machine/assess/assess.h"
#include "machine/collect/collect.h"
#include "machine/drivers/drivers.h"
#include "report/print.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool condition)
{
	if (!condition)
		abort();
}

/* The JSON report, for the caller to free. `table` gets the other form, unless it is NULL. */
static inline char *report_of(struct host *host, FILE *table)
{
	struct machine *machine = collect(host);
	char *json = NULL;
	size_t size = 0;
	FILE *out = must_exist(open_memstream(&json, &size));

	assess(machine);
	json_print(out, report_json(machine));
	require(!fclose(out));
	if (table)
		render_report(table, machine, &(struct report_style){ .verbose = true });
	machine_free(machine);
	return json;
}

static inline struct host *replay(struct host *host, bool redact)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	struct kept_paths kept = drivers_kept_paths(&arena);
	AUTO_BUFFER struct buffer snapshot = { 0 };
	struct host *copy = NULL;
	struct error error;

	host_write_snapshot(host, redact ? &kept : NULL, &snapshot);
	require(!host_open_snapshot("replay", &snapshot, &copy, &error));
	return copy;
}

/* Whatever a capture holds, it sends no escape to a terminal, and its snapshot reads the same. */
static inline void exercise(struct host *host)
{
	AUTO_HOST struct host *copy = NULL;
	AUTO_FREE char *direct = NULL;
	AUTO_FREE char *replayed = NULL;
	AUTO_FREE char *table = NULL;
	size_t size = 0;
	FILE *out = must_exist(open_memstream(&table, &size));

	host_record(host);
	direct = report_of(host, out);
	require(!fclose(out) && !memchr(table, '\033', size));
	copy = replay(host, false);
	replayed = report_of(copy, NULL);
	require(!strcmp(direct, replayed));
	host_close(replay(host, true));
}
