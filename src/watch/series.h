/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One figure over a run of samples. */
#pragma once

#include "machine/model/function.h"

enum {
	GROWTH_HISTORY = 60,
};

struct series {
	const char *function; /* NULL for what is no function's */
	const char *parent;   /* the PF of a VF or a subfunction */
	const char *part; /* "vfs" for that share of the function's bytes; NULL for all of them */
	ARRAY(struct series *) parts;
	enum method method;

	struct fact bytes;		/* in the last sample; the note is not kept */
	struct fact first_bytes;	/* in the first that had a figure by this method */
	double history[GROWTH_HISTORY]; /* oldest first; NAN where there was no figure */
	struct fact objects[RDMA_KINDS], first_objects[RDMA_KINDS];
};

/* Appends to a history of `count` values, which loses its oldest once it is full. */
void history_push(double *history, size_t count, double value);

void series_forget(struct series *series);
/* Starts a sample with no figure, after `count` others in the history. */
void series_begin(struct series *series, size_t count);
/* These fill in that sample, with which the history has `count`. */
void series_set(struct series *series, size_t count, enum method method, struct fact bytes);
void series_set_objects(struct series *series, enum rdma_kind kind, struct fact objects);

/* Since the first figure. False if there is none now. */
bool series_change(const struct series *series, int64_t *bytes);
