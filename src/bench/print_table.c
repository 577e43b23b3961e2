// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <inttypes.h>
#include <math.h>

#include "base/buffer.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"
#include "bench/print.h"
#include "common/chart.h"

static const struct {
	const char *word;
	enum tone tone;
} verdicts[] = {
	[BENCH_UNKNOWN] = { "No verdict", TONE_STRONG },
	[BENCH_FAIR] = { "Fair", TONE_GOOD },
	[BENCH_INCONCLUSIVE] = { "Inconclusive", TONE_WARNING },
	[BENCH_UNFAIR] = { "Unfair", TONE_BAD },
};

static struct figure format_time(double nanoseconds)
{
	return isfinite(nanoseconds) ? format_duration(nanoseconds) : (struct figure){ "-" };
}

static struct figure format_number(const char *format, double value)
{
	struct figure figure = { "-" };

	if (isfinite(value))
		snprintf(figure.text, sizeof(figure.text), format, value);
	return figure;
}

/* "1.78 (1.70 to 1.86), vf7 over vf4" */
static char *describe_spread(const struct bench_phase *phase)
{
	struct buffer text = { 0 };

	if (phase->series.count < 2)
		return xstrdup("none, with one device");
	buffer_puts(&text, format_number("%.2f", phase->spread).text);
	if (isfinite(phase->spread_interval.high))
		buffer_printf(&text, " (%.2f to %.2f)", phase->spread_interval.low,
			      phase->spread_interval.high);
	buffer_printf(&text, ", %s over %s", phase->slowest->device->label,
		      phase->fastest->device->label);
	return buffer_take(&text);
}

static const char *explain_verdict(const struct bench_plan *plan, const struct bench_phase *phase)
{
	switch (phase->verdict) {
	case BENCH_FAIR:
		return "No phase has a spread above %.2f.";
	case BENCH_UNFAIR:
		return "That is above %.2f, and beyond the noise between runs.";
	case BENCH_INCONCLUSIVE:
		if (phase->spread <= BENCH_FAIR_SPREAD)
			return plan->runs < 2 ?
				       "That is within %.2f, but one run cannot tell it from luck: raise --runs." :
				       "That is within %.2f, but the noise between runs could hide much more: raise --runs or --count.";
		return plan->runs < 2 ?
			       "That is above %.2f, but one run cannot tell it from noise: raise --runs." :
			       "That is above %.2f, but within the noise between runs: raise --runs or --count.";
	default:
		return "Calls failed, so the times are not comparable.";
	}
}

/* In a sweep, the verb alone does not tell phases apart. */
static char *phase_name(const struct bench_plan *plan, const struct bench_phase *phase)
{
	return plan->region_count > 1 ? bench_phase_title(phase) : xstrdup(phase->name);
}

static void print_verdict(FILE *out, const struct bench_result *result)
{
	const struct bench_phase *phase = bench_worst_phase(result);
	AUTO_FREE char *title = phase_name(&result->plan, phase);

	print_toned(out, verdicts[phase->verdict].tone, "%s%s", verdicts[phase->verdict].word,
		    result->plan.model.scan ? " (model)" : "");
	if (result->devices.count < 2) {
		print_line(out, ": fairness needs two devices or more.");
		return;
	}
	if (!phase->peers) {
		print_line(
			out,
			": fairness is among the VFs of one PF, and no two of these are known to be.");
		return;
	}
	print_line(out, ": slowest over fastest is %s, %s over %s, in %s.",
		   format_number("%.2f", phase->spread).text, phase->slowest->device->label,
		   phase->fastest->device->label, title);
	print_wrapped(out, "", explain_verdict(&result->plan, phase), BENCH_FAIR_SPREAD);
}

static void print_peers(FILE *out, const struct bench_result *result)
{
	AUTO_BUFFER struct buffer judged = { 0 }, others = { 0 };
	CLEANUP(map_release) struct map first = { 0 }, second = { 0 };

	array_for_each_pointer(device, &result->devices) {
		if (!device->peers || map_get(&second, device->peers))
			continue;
		if (map_get(&first, device->peers)) {
			map_put(&second, device->peers, device);
			buffer_join(&judged, "; ", "the %s", device->peers);
		}
		map_put(&first, device->peers, device);
	}
	array_for_each_pointer(device, &result->devices)
		if (!map_get(&second, device->peers))
			buffer_join(&others, ", ", "%s", device->label);
	if (!judged.size || result->plan.model.scan)
		return;
	print_wrapped(out, "", "Judged among themselves: %s.", judged.data);
	if (others.size)
		print_wrapped(out, "", "Shown without a verdict: %s.", others.data);
}

static void print_plan(FILE *out, const struct bench_result *result)
{
	const struct bench_plan *plan = &result->plan;

	print_wrapped(out, "",
		      "%" PRIu64 " worker%s x %" PRIu64 " call%s on %zu %s%s, %" PRIu64 " run%s.",
		      plan->procs, plural(plan->procs), plan->count, plural(plan->count),
		      result->devices.count, plan->model.scan ? "VF" : "device",
		      plural(result->devices.count), plan->runs, plural(plan->runs));
	if (plan->model.scan)
		print_wrapped(out, "",
			      "A model in virtual time, not a measurement: %s scan, %s a command, "
			      "a turnaround of %g commands, seed %" PRIu64 ".",
			      bench_scan_name(plan->model.scan),
			      format_duration(BENCH_MODEL_SERVICE_NS).text, plan->model.turnaround,
			      plan->model.seed);
}

static struct libscols_table *table_with(FILE *out, const char *const *headings, size_t count,
					 size_t text_columns)
{
	struct libscols_table *table = table_new(out);

	for (size_t i = 0; i < count; i++)
		table_column(table, headings[i], i < text_columns ? 0 : SCOLS_FL_RIGHT);
	return table;
}

static void print_devices(FILE *out, const struct bench_phase *phase)
{
	static const char *const headings[] = { "DEVICE", "WORKERS", "MEAN", "CALLS/S", "P50",
						"P99",	  "P99.9",   "MAX",  "S/GIB" };
	static const double percents[] = { 50, 99, 99.9, 100 };
	AUTO_TABLE struct libscols_table *table =
		table_with(out, headings, ARRAY_SIZE(headings) - !phase->region.bytes, 1);

	array_for_each(series, &phase->series) {
		struct libscols_line *row = table_row(table, NULL);
		double per_gib = bench_seconds_per_gib(phase, series->latency);
		size_t column = 0;

		table_cell(row, column++, "%s", series->device->label);
		table_cell(row, column++, "%" PRIu64, series->device->workers);
		table_cell(row, column++, "%s", format_time(series->mean_ms * 1e6).text);
		table_cell(row, column++, "%s",
			   format_number("%.0f", bench_calls_per_second(series)).text);
		for (size_t i = 0; i < ARRAY_SIZE(percents); i++)
			table_cell(row, column++, "%s",
				   format_time(histogram_percentile(series->latency, percents[i]))
					   .text);
		if (phase->region.bytes)
			table_cell(row, column, "%s", format_number("%.4g", per_gib).text);
	}
	table_print(table);
}

static void print_bars(FILE *out, const struct bench_phase *phase)
{
	CLEANUP(arena_release) struct arena arena = { 0 };
	ARRAY(struct chart_row) rows = { 0 };

	array_for_each(series, &phase->series)
		*array_push(&arena, &rows) = (struct chart_row){
			series->device->label,
			series->mean_ms,
			arena_printf(&arena, "%.3f ms", series->mean_ms),
			series == phase->slowest && phase->verdict == BENCH_UNFAIR ? TONE_BAD :
										     TONE_PLAIN,
		};
	fputs("\nA worker's time for all its calls:\n", out);
	chart_print_bars(out, rows.items, rows.count);
}

static void print_failures(FILE *out, const struct bench_plan *plan,
			   const struct bench_phase *phase)
{
	array_for_each(series, &phase->series) {
		for (size_t i = 0; i < BENCH_MAX_CAUSES && series->failures.causes[i].count; i++) {
			const struct bench_cause *cause = &series->failures.causes[i];
			const char *hint = bench_failure_hint(plan->object, cause->code);

			print_wrapped(out, "Failed: ", "%" PRIu64 " %s call%s on %s: %s%s%s.",
				      cause->count, phase->name, plural(cause->count),
				      series->device->label, strerror((int)cause->code),
				      hint ? ". Likely cause: " : "", hint ?: "");
		}
	}
}

static void print_phase(FILE *out, const struct bench_plan *plan, const struct bench_phase *phase,
			bool verbose)
{
	AUTO_FREE char *title = bench_phase_title(phase), *spread = describe_spread(phase);
	struct histogram latency;

	fputc('\n', out);
	print_toned(out, TONE_STRONG, "%s", title);
	fputc('\n', out);
	if (phase->series.count > 1)
		print_line(out, "Spread %s: %s", spread, bench_verdict_name(phase->verdict));
	print_devices(out, phase);
	print_failures(out, plan, phase);
	/* Two charts for each point would bury a sweep. */
	if (plan->region_count > 1)
		return;
	if (phase->series.count > 1)
		print_bars(out, phase);
	bench_phase_latency(phase, &latency);
	if (verbose && latency.count) {
		fputs("\nCalls by latency, all devices and runs:\n", out);
		chart_print_histogram(out, &latency);
	}
}

static void print_sweep(FILE *out, const struct bench_result *result)
{
	static const char *const headings[] = { "PAGES",     "TOUCHED", "SIZE",	       "REG",
						"REG S/GIB", "DEREG",	"DEREG S/GIB", "SPREAD" };
	bool has_spread = result->devices.count > 1;
	AUTO_TABLE struct libscols_table *table =
		table_with(out, headings, ARRAY_SIZE(headings) - !has_spread, 2);
	struct histogram latency;

	for (size_t i = 0; i < result->plan.region_count; i++) {
		const struct bench_region *region = &result->plan.regions[i];
		struct libscols_line *row = table_row(table, NULL);
		size_t column = 0;
		double spread = NAN;

		table_cell(row, column++, "%s", region->huge ? "huge" : "small");
		table_cell(row, column++, "%s", region->touched ? "yes" : "no");
		table_cell(row, column++, "%s", format_bytes(region->bytes).text);
		for (size_t step = 0; step < BENCH_STEPS; step++) {
			const struct bench_phase *phase =
				&result->phases.items[i * BENCH_STEPS + step];

			bench_phase_latency(phase, &latency);
			table_cell(row, column++, "%s", format_time(histogram_mean(&latency)).text);
			table_cell(
				row, column++, "%s",
				format_number("%.4g", bench_seconds_per_gib(phase, &latency)).text);
			spread = fmax(spread, phase->spread);
		}
		if (has_spread)
			table_cell(row, column, "%s", format_number("%.2f", spread).text);
	}
	fputs("\nThe mean call, over all devices:\n", out);
	table_print(table);
}

static const char *domain_of(const struct bench_device *device)
{
	return device->iommu_domain ?: "unknown";
}

static bool is_first_of_its_domain(const struct bench_result *result,
				   const struct bench_device *device)
{
	array_for_each_pointer(other, &result->devices)
		if (other->host == device->host && streq(domain_of(other), domain_of(device)))
			return other == device;
	return false;
}

static void print_host(FILE *out, const struct bench_result *result, const struct bench_host *host)
{
	AUTO_BUFFER struct buffer text = { 0 }, domains = { 0 };

	buffer_printf(&text, "%s: Linux %s, %" PRIu64 " worker%s on %" PRIu64 " CPU%s%s, %s pages",
		      host->name, host->kernel ?: "unknown", host->workers, plural(host->workers),
		      host->cpus.value, plural(host->cpus.value),
		      host->workers > host->cpus.value ?
			      " (oversubscribed: times include waiting for a CPU)" :
			      "",
		      format_bytes(host->page_size.value).text);
	buffer_printf(&text, ", memlock %s%s",
		      host->memlock.value == UINT64_MAX ? "unlimited" :
							  format_bytes(host->memlock.value).text,
		      host->ignores_memlock ? " (not enforced)" : "");
	array_for_each_pointer(device, &result->devices)
		if (device->host == host && is_first_of_its_domain(result, device))
			buffer_join(&domains, " and ", "%s", domain_of(device));
	buffer_printf(&text, ", IOMMU %s", buffer_text(&domains));
	array_for_each_pointer(variable, &host->variables)
		buffer_printf(&text, ", %s", variable);
	print_wrapped(out, "Host ", "%s.", text.data);
}

void bench_print_table(FILE *out, const struct bench_result *result, bool verbose)
{
	bool sweeps = result->plan.region_count > 1;

	print_verdict(out, result);
	print_plan(out, result);
	print_peers(out, result);
	if (sweeps)
		print_sweep(out, result);
	array_for_each(phase, &result->phases)
		if (!sweeps || verbose || phase->failures.count)
			print_phase(out, &result->plan, phase, verbose);
	fputc('\n', out);
	array_for_each_pointer(host, &result->hosts)
		print_host(out, result, host);
	if (sweeps && result->devices.count > 1)
		print_wrapped(
			out, "",
			"SPREAD is the slowest device over the fastest, in the worse of the two verbs.");
	if (sweeps && !verbose)
		print_line(out, "-v adds a table by device for each size and verb.");
	else
		print_wrapped(
			out, "",
			"MEAN is a worker's time for all its calls. Percentiles are of single calls, "
			"to within %.1f%%. Intervals are %.0f%%, from the runs.",
			100 * HISTOGRAM_PRECISION, 100 * BENCH_CONFIDENCE);
}

static void put_mean(struct libscols_line *row, size_t column, const struct bench_series *series)
{
	table_cell(row, column, "%s", format_number("%.3f", series ? series->mean_ms : NAN).text);
	table_cell(row, column + 1, "%s",
		   format_number("%.3f", series ? series->interval_ms.high - series->mean_ms : NAN)
			   .text);
}

static void print_phase_change(FILE *out, const struct bench_phase_change *phase)
{
	static const char *const headings[] = { "DEVICE", "BEFORE MS", "+/-",	  "AFTER MS",
						"+/-",	  "CHANGE",    "INTERVAL" };
	AUTO_TABLE struct libscols_table *table =
		table_with(out, headings, ARRAY_SIZE(headings), 1);
	AUTO_FREE char *title = bench_phase_title(phase->before);
	AUTO_FREE char *before = describe_spread(phase->before);
	AUTO_FREE char *after = describe_spread(phase->after);

	array_for_each(change, &phase->devices) {
		struct libscols_line *row = table_row(table, NULL);

		table_cell(row, 0, "%s", change->label);
		put_mean(row, 1, change->before);
		put_mean(row, 3, change->after);
		table_cell(row, 5, "%s", format_number("%+.1f%%", change->percent).text);
		if (isfinite(change->interval.low))
			table_cell(row, 6, "%+.1f%% to %+.1f%%", change->interval.low,
				   change->interval.high);
		else
			table_cell(row, 6, "-");
	}
	fputc('\n', out);
	print_toned(out, TONE_STRONG, "%s", title);
	fputc('\n', out);
	print_line(out, "Spread before: %s: %s", before,
		   bench_verdict_name(phase->before->verdict));
	print_line(out, "Spread after:  %s: %s", after, bench_verdict_name(phase->after->verdict));
	table_print(table);
}

void bench_diff_print_table(FILE *out, const struct bench_diff *diff)
{
	print_line(out, "Before: %s", diff->before_source);
	print_line(out, "After:  %s", diff->after_source);
	array_for_each(condition, &diff->conditions)
		print_wrapped(out, "Differs: ", "%s was %s, is %s", condition->name,
			      condition->before ?: "unset", condition->after ?: "unset");
	array_for_each_pointer(title, &diff->unmatched)
		print_line(out, "In one of them only: %s", title);
	array_for_each(phase, &diff->phases)
		print_phase_change(out, phase);
	fputc('\n', out);
	print_wrapped(
		out, "",
		"Times are a worker's for all its calls%s. Intervals are %.0f%%, and need two "
		"runs or more.",
		diff->has_model ? ", and a model's are not measurements" : "",
		100 * BENCH_CONFIDENCE);
}
