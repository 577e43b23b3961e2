/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Latencies in constant memory. A zeroed histogram is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/histogram_bucket.h"

/* The most by which a percentile can be off, as a share of it. */
#define HISTOGRAM_PRECISION (0.5 / HISTOGRAM_PARTS)

struct histogram {
	uint64_t count, sum, max; /* exact */
	uint64_t buckets[HISTOGRAM_BUCKETS];
};

static inline void histogram_add(struct histogram *histogram, uint64_t value)
{
	histogram->count++;
	histogram->sum += value;
	if (value > histogram->max)
		histogram->max = value;
	histogram->buckets[histogram_bucket(value)]++;
}

void histogram_merge(struct histogram *into, const struct histogram *from);
/* These two are NAN if it is empty. `percent` is from 0 to 100; the method is nearest rank. */
double histogram_mean(const struct histogram *histogram);
double histogram_percentile(const struct histogram *histogram, double percent);

/* The least value in a bucket. The next bucket's is its end, HISTOGRAM_BUCKETS included. */
uint64_t histogram_bucket_start(unsigned int bucket);

/* The values from `low` up to, but not including, `high`. */
struct histogram_bin {
	uint64_t low, high, count;
};

/*
 * Joins buckets into the finest bins, `limit` at most, that reach from the least value to the
 * greatest. Each spans a fixed share, or number, of octaves. Returns how many there are.
 */
size_t histogram_bins(const struct histogram *histogram, struct histogram_bin *bins, size_t limit);
