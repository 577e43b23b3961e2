// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/settle.h"

#include <errno.h>

#include "base/parse.h"
#include "base/stats.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "reclaim/session.h"

enum {
	INTERVAL_MS = 150,
	/* More than the second that the kernel takes to fold its per-CPU counters. */
	SAMPLES = 9,
	MOST_SAMPLES = 10000 / INTERVAL_MS,
	QUIET_PAGES = 64,
};

int zoneinfo_spare_pages(char *text, uint64_t *pages)
{
	bool has_free = false;

	*pages = 0;
	for_each_line(line, text) {
		const char *key = next_word(&line);
		bool is_free = streq(key, "pages") && streq(next_word(&line), "free");
		uint64_t count;

		/* With the last two, what programs do meanwhile cancels out. */
		if (!is_free && !streq_any(key, "count:", "nr_file_pages", "nr_anon_pages"))
			continue;
		if (parse_u64(next_word(&line), &count))
			return -EINVAL;
		*pages = add_saturating(*pages, count);
		has_free |= is_free;
	}
	return has_free ? 0 : -EINVAL;
}

static int read_pages(struct host *host, double *sample)
{
	AUTO_FREE char *text = NULL;
	uint64_t pages = 0;
	int err = host_read(host, &text, "/proc/zoneinfo") ?: zoneinfo_spare_pages(text, &pages);

	*sample = (double)pages;
	return err;
}

static int read_available(struct host *host, int64_t *bytes)
{
	AUTO_FREE char *text = NULL;
	int err = host_read(host, &text, "/proc/meminfo");

	if (err)
		return err;
	for_each_line(line, text) {
		if (streq(next_word(&line), "MemAvailable:") &&
		    !parse_i64(next_word(&line), bytes)) {
			*bytes *= (int64_t)KIB;
			return 0;
		}
	}
	return -EINVAL;
}

int meminfo_read_room(struct host *host, uint64_t *bytes)
{
	AUTO_FREE char *text = NULL;
	int64_t available = 0;
	int err = read_available(host, &available) ?: host_read(host, &text, "/proc/zoneinfo");

	if (err)
		return err;
	*bytes = available;
	for_each_line(line, text) {
		uint64_t pages;

		if (streq(next_word(&line), "count:") && !parse_u64(next_word(&line), &pages))
			*bytes += pages * sysconf(_SC_PAGESIZE);
	}
	return 0;
}

static double range_of(const double *samples)
{
	double low = samples[0], high = samples[0];

	for (int i = 1; i < SAMPLES; i++) {
		low = samples[i] < low ? samples[i] : low;
		high = samples[i] > high ? samples[i] : high;
	}
	return high - low;
}

struct level meminfo_settle(struct host *host)
{
	int64_t page_size = sysconf(_SC_PAGESIZE);
	struct level level = { 0 };
	double samples[SAMPLES];

	for (int taken = 1;; taken++) {
		if (read_pages(host, &samples[taken % SAMPLES]))
			return level;
		if (taken >= SAMPLES && (range_of(samples) <= QUIET_PAGES ||
					 taken == MOST_SAMPLES || session_interrupted()))
			break;
		sleep_ms(INTERVAL_MS);
	}
	level.bytes = (int64_t)stats_median(samples, SAMPLES) * page_size;
	/* Samples that agree do not make the figure exact: per-CPU counters lag by this much. */
	level.range_bytes = ((uint64_t)range_of(samples) + QUIET_PAGES) * page_size;
	level.known = !read_available(host, &level.available_bytes);
	return level;
}

struct saving saving_between(const struct level *before, const struct level *after)
{
	return (struct saving){
		.known = before->known && after->known,
		.bytes = after->bytes - before->bytes,
		.available_bytes = after->available_bytes - before->available_bytes,
		.noise_bytes = before->range_bytes + after->range_bytes,
	};
}
