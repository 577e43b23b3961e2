// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/print_dma.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "common/chart.h"

enum {
	SHAPES_SHOWN = 12,
};

static void print_shapes(FILE *out, const struct dma_activity *activity)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);
	uint64_t hidden = activity->maps;

	table_column(table, "ENTRIES IN -> OUT", SCOLS_FL_RIGHT);
	table_column(table, "MAPPINGS", SCOLS_FL_RIGHT);
	table_column(table, "BYTES", SCOLS_FL_RIGHT);
	for (size_t i = 0; i < activity->shapes.count && i < SHAPES_SHOWN; i++) {
		const struct dma_shape *shape = &activity->shapes.items[i];
		struct libscols_line *row = table_row(table, NULL);

		table_cell(row, 0, "%" PRIu32 " -> %" PRIu32, shape->nents_in, shape->nents_out);
		table_cell(row, 1, "%" PRIu64, shape->count);
		table_cell(row, 2, "%s", format_bytes(shape->bytes).text);
		hidden -= shape->count;
	}
	fputc('\n', out);
	table_print(table);
	if (hidden)
		print_line(out, "%" PRIu64 " more in rarer shapes, which --json lists.", hidden);
}

static void print_times(FILE *out, const char *verb, const struct histogram *times)
{
	if (!times->count)
		return;
	fputc('\n', out);
	print_line(out, "Time to %s: p50 %s, p99 %s, max %s, %s in all", verb,
		   format_duration(histogram_percentile(times, 50)).text,
		   format_duration(histogram_percentile(times, 99)).text,
		   format_duration(times->max).text, format_duration(times->sum).text);
	chart_print_histogram(out, times);
}

static void add_caller_row(struct libscols_table *table, const struct dma_activity *caller,
			   const char *verb, const struct histogram *times)
{
	struct libscols_line *row;

	if (!times->count)
		return;
	row = table_row(table, NULL);
	table_cell(row, 0, "%s", caller->name);
	table_cell(row, 1, "%s", verb);
	table_cell(row, 2, "%" PRIu64, times->count);
	if (times == &caller->map_ns)
		table_cell(row, 3, "%" PRIu64 " -> %" PRIu64, caller->nents_in, caller->nents_out);
	table_cell(row, 4, "%s", format_duration(histogram_percentile(times, 50)).text);
	table_cell(row, 5, "%s", format_duration(histogram_percentile(times, 99)).text);
	table_cell(row, 6, "%s", format_duration(times->max).text);
	table_cell(row, 7, "%s", format_duration(times->sum).text);
}

static void print_callers(FILE *out, const struct dma_device *device)
{
	static const char *const figures[] = { "CALLS", "ENTRIES", "P50", "P99", "MAX", "TOTAL" };
	AUTO_TABLE struct libscols_table *table = table_new(out);

	table_column(table, "CALLER", 0);
	table_column(table, "DOES", 0);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		table_column(table, figures[i], SCOLS_FL_RIGHT);
	array_for_each_pointer(caller, &device->callers) {
		add_caller_row(table, caller, "map", &caller->map_ns);
		add_caller_row(table, caller, "unmap", &caller->unmap_ns);
	}
	fputc('\n', out);
	table_print(table);
}

static void print_device(FILE *out, const struct dma_device *device)
{
	const struct dma_activity *all = &device->all;

	fputc('\n', out);
	print_toned(out, TONE_STRONG, "%s", all->name);
	print_line(out, " (domain %s): %" PRIu64 " mapping%s of %s, %" PRIu64 " failed",
		   device->domain ?: "unknown", all->maps, plural(all->maps),
		   format_bytes(all->bytes).text, all->failures);
	if (!all->map_ns.count && !all->unmap_ns.count)
		print_wrapped(
			out, "",
			"It mapped no list. Single buffers and coherent memory are not traced.");
	if (all->maps && streq_any(device->domain, "identity", "none"))
		print_wrapped(out, "",
			      "No IOMMU translates for it, so as many entries come out as go in.");
	if (all->maps)
		print_shapes(out, all);
	if (device->callers.count)
		print_callers(out, device);
	print_times(out, "map", &all->map_ns);
	print_times(out, "unmap", &all->unmap_ns);
}

void dma_trace_print(FILE *out, const struct dma_trace *trace)
{
	print_line(out, "Scatter-list mappings in %.1f s on Linux %s. Lost events: %" PRIu64 ".",
		   trace->seconds, trace->kernel, trace->lost_events);
	print_wrapped(
		out, "",
		"Method: BPF around each call. Times include part of that probe; percentiles are within %.1f%%.",
		100 * HISTOGRAM_PRECISION);
	array_for_each_pointer(note, &trace->notes)
		print_wrapped(out, "Note: ", "%s", note);
	if (!trace->devices.count)
		print_line(out, "No device mapped a list.");
	array_for_each_pointer(device, &trace->devices)
		print_device(out, device);
}

void dma_event_print(FILE *out, const struct dma_event *event)
{
	AUTO_BUFFER struct buffer line = { 0 };

	buffer_printf(&line, "%11.6f %s %-5s %8s  %" PRIu32, event->seconds, event->device,
		      event->is_unmap ? "unmap" : "map", format_duration(event->duration_ns).text,
		      event->nents_in);
	if (event->nents_out)
		buffer_printf(&line, " -> %" PRIu32 "  %s", event->nents_out,
			      format_bytes(event->bytes).text);
	else if (!event->is_unmap)
		buffer_puts(&line, " -> failed");
	if (event->caller)
		buffer_printf(&line, "  %s", event->caller);
	print_line(out, "%s", buffer_text(&line));
}
