// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/verbs_trace.h"

#include <math.h>
#include <sys/param.h>

#include "base/text.h"
#include "bpf/verbs/names.h"

static const char *keep(struct verbs_trace *trace, const char *text)
{
	char *kept = map_get(&trace->texts, text);

	if (text && !kept) {
		kept = arena_strdup(&trace->arena, text);
		map_put(&trace->texts, kept, kept);
	}
	return kept;
}

void verbs_trace_add(struct verbs_trace *trace, struct verb_slice slice)
{
	slice.site.command = keep(trace, slice.site.command);
	slice.site.device = keep(trace, slice.site.device);
	slice.site.verb = keep(trace, slice.site.verb);
	*array_push(NULL, &trace->slices) = slice;
}

static int compare_verbs(const struct verb_site *a, const struct verb_site *b)
{
	const char *first = a->device ?: "", *second = b->device ?: "";

	return compare_names(&first, &second) ?: strcmp(a->verb, b->verb);
}

static int compare_sites(const struct verb_site *a, const struct verb_site *b)
{
	return compare_verbs(a, b) ?: COMPARE(a->pid, b->pid);
}

static int compare_slices(const void *a, const void *b)
{
	return compare_sites(&((const struct verb_slice *)a)->site,
			     &((const struct verb_slice *)b)->site);
}

static int compare_rows(const void *a, const void *b)
{
	const struct verb_row *first = a, *second = b;

	return COMPARE(verb_is_idle(first->site.verb), verb_is_idle(second->site.verb)) ?:
		       COMPARE(second->total_ns, first->total_ns)			?:
		       compare_sites(&first->site, &second->site);
}

static int compare_commands(const void *a, const void *b)
{
	const struct firmware_row *first = a, *second = b;

	return compare_names(&first->pci, &second->pci) ?:
		       COMPARE(second->wait_ns + second->service_ns, first->wait_ns + first->service_ns) ?:
		       strcmp(first->command, second->command);
}

/* Sums the slices from `*next` on that are alike, and moves past them. */
static struct verb_row fold(const struct verbs_trace *trace, size_t *next, struct histogram *times,
			    int (*compare)(const struct verb_site *, const struct verb_site *))
{
	struct verb_row row = { trace->slices.items[*next].site };

	memset(times, 0, sizeof(*times));
	for (; *next < trace->slices.count; ++*next) {
		const struct verb_slice *slice = &trace->slices.items[*next];

		if (compare(&slice->site, &row.site))
			break;
		times->buckets[slice->bucket] += slice->calls;
		row.calls = times->count += slice->calls;
		row.total_ns = times->sum += slice->total_ns;
		row.max_ns = times->max = MAX(times->max, slice->max_ns);
		row.errors += slice->errors;
		row.bytes += slice->bytes;
	}
	row.p50_ns = llround(histogram_percentile(times, 50));
	row.p99_ns = llround(histogram_percentile(times, 99));
	return row;
}

void verbs_trace_finish(struct verbs_trace *trace)
{
	AUTO_FREE struct histogram *scratch = xcalloc(1, sizeof(*scratch));

	array_sort(&trace->slices, compare_slices);
	for (size_t next = 0; next < trace->slices.count;)
		*array_push(&trace->arena, &trace->verbs) =
			fold(trace, &next, scratch, compare_sites);
	for (size_t next = 0; next < trace->slices.count;) {
		struct histogram *times = arena_new(&trace->arena, struct histogram);
		struct verb_row total = fold(trace, &next, times, compare_verbs);

		total.site = (struct verb_site){ .device = total.site.device, total.site.verb };
		total.times = times;
		*array_push(&trace->arena, &trace->totals) = total;
	}
	free(TAKE(trace->slices.items));
	trace->slices.count = 0;
	array_sort(&trace->verbs, compare_rows);
	array_sort(&trace->totals, compare_rows);
	array_sort(&trace->firmware, compare_commands);
}

void verbs_trace_release(struct verbs_trace *trace)
{
	free(trace->slices.items);
	map_release(&trace->texts);
	arena_release(&trace->arena);
}
