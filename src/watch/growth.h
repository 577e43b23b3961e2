/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How the functions' memory has moved over a run of samples. A zeroed one has none. */
#pragma once

#include "machine/model/machine.h"
#include "watch/series.h"

struct growth {
	struct arena arena;
	struct map series_by_key;
	/* Each PF, its parts, its VFs. One that goes away stays, with no figure. */
	ARRAY(struct series *) functions;
	struct series unowned;
	uint64_t samples;
	size_t history_count;
	double seconds[GROWTH_HISTORY];
};

/* Takes the functions that the machine shows. `seconds` counts from the first sample. */
void growth_sample(struct growth *growth, const struct machine *machine, double seconds);
void growth_release(struct growth *growth);

/* Bytes a second, from the oldest figure in the history to now. NAN without two. */
double series_rate(const struct growth *growth, const struct series *series);
