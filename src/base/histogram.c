// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/histogram.h"

#include <math.h>
#include <sys/param.h>

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	into->count += from->count;
	into->sum += from->sum;
	into->max = MAX(into->max, from->max);
	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS; i++)
		into->buckets[i] += from->buckets[i];
}

double histogram_mean(const struct histogram *histogram)
{
	return histogram->count ? (double)histogram->sum / histogram->count : NAN;
}

uint64_t histogram_bucket_start(unsigned int bucket)
{
	unsigned int octave = bucket / HISTOGRAM_PARTS;

	if (!octave)
		return bucket;
	return (uint64_t)(HISTOGRAM_PARTS + bucket % HISTOGRAM_PARTS) << (octave - 1);
}

double histogram_percentile(const struct histogram *histogram, double percent)
{
	/* 99.9 is not exact in binary, and must not tip the rank over. */
	double rank = fmax(1, ceil(histogram->count * percent / 100 - 1e-6)), seen = 0;

	if (!histogram->count)
		return NAN;
	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS - 1 && rank < histogram->count; i++) {
		uint64_t first = histogram_bucket_start(i),
			 last = histogram_bucket_start(i + 1) - 1;

		seen += histogram->buckets[i];
		if (seen >= rank)
			return fmin((double)(first + last) / 2, histogram->max);
	}
	return histogram->max;
}

size_t histogram_bins(const struct histogram *histogram, struct histogram_bin *bins, size_t limit)
{
	unsigned int first = 0, last = HISTOGRAM_BUCKETS - 1, width = 1;
	size_t count = 0;

	while (first < HISTOGRAM_BUCKETS && !histogram->buckets[first])
		first++;
	if (first == HISTOGRAM_BUCKETS || !limit)
		return 0;
	while (!histogram->buckets[last])
		last--;
	while (last / width - first / width >= limit)
		width *= 2;

	for (unsigned int start = first - first % width; start <= last; start += width) {
		unsigned int end = MIN(start + width, HISTOGRAM_BUCKETS);
		struct histogram_bin bin = { histogram_bucket_start(start),
					     histogram_bucket_start(end) };

		for (unsigned int i = start; i < end; i++)
			bin.count += histogram->buckets[i];
		bins[count++] = bin;
	}
	return count;
}
