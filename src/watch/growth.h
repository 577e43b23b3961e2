/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How the functions' memory has moved over a run of samples. A zeroed one has none. */
#pragma once

#include "machine/model/machine.h"

enum {
	GROWTH_HISTORY = 60,
};

struct series {
	const char *function; /* NULL for the host's memory that nobody owns */
	const char *parent;   /* the PF of a VF or a subfunction */
	const char *part; /* "vfs" for that share of the function's bytes; NULL for all of them */
	ARRAY(struct series *) parts;
	enum method method;

	struct fact bytes;		/* in the last sample; the note is not kept */
	struct fact first_bytes;	/* in the first that had a figure by this method */
	double history[GROWTH_HISTORY]; /* oldest first; NAN where there was no figure */
};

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

/* Since the first figure. False if there is none now. */
bool series_change(const struct series *series, int64_t *bytes);
/* Bytes a second, from the oldest figure in the history to now. NAN without two. */
double series_rate(const struct growth *growth, const struct series *series);
