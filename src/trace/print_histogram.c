// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/print_histogram.h"

void trace_put_histogram(struct json_object *object, const struct histogram *times)
{
	struct json_object *bins = json_put_array(object, "histogram");

	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS; i++) {
		struct json_object *bin;

		if (!times->buckets[i])
			continue;
		bin = json_append_object(bins);
		json_put_u64(bin, "low_ns", histogram_bucket_start(i));
		json_put_u64(bin, "high_ns", histogram_bucket_start(i + 1));
		json_put_u64(bin, "count", times->buckets[i]);
	}
}
