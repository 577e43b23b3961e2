// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/stats.h"

#include <locale.h>
#include <math.h>

#include "../unit.h"
#include "base/histogram.h"
#include "common/chart.h"

#define assert_near(actual, expected, margin) assert_true(fabs((actual) - (expected)) <= (margin))

static void summaries_match_hand_arithmetic(void **state)
{
	const double values[] = { 9, 2, 4, 4, 5, 5, 7, 4 };

	assert_near(stats_mean(values, 8), 5, 1e-12);
	assert_near(stats_deviation(values, 8), sqrt(32.0 / 7), 1e-12);
	assert_near(stats_median(values, 8), 4.5, 0);
	assert_near(stats_median(values, 3), 4, 0);
	assert_near(stats_jain(values, 8), 1600.0 / (8 * 232), 1e-12);
	assert_near(stats_mean_interval(values, 8, 0.95).high, 6.7875, 1e-4);
}

static void too_few_values_give_no_figure(void **state)
{
	const double values[] = { 1, 2 };

	assert_true(isnan(stats_mean(values, 0)));
	assert_true(isnan(stats_median(values, 0)));
	assert_true(isnan(stats_deviation(values, 1)));
	assert_true(isnan(stats_mean_interval(values, 1, 0.95).low));
	assert_true(isnan(stats_change_interval(values, 2, values, 1, 0.95).low));
}

static void t_quantiles_match_the_tables(void **state)
{
	assert_near(stats_t_quantile(0.95, 1), 12.706, 1e-3);
	assert_near(stats_t_quantile(0.95, 2), 4.303, 1e-3);
	assert_near(stats_t_quantile(0.95, 5), 2.571, 1e-3);
	assert_near(stats_t_quantile(0.99, 10), 3.169, 1e-3);
	assert_near(stats_t_quantile(0.999, 30), 3.646, 1e-3);
	assert_near(stats_t_quantile(0.95, SIZE_MAX), 1.960, 1e-3);
}

static double random_normal(uint64_t *seed)
{
	double sum = -6;

	for (int i = 0; i < 12; i++)
		sum += (double)random_below(seed, 1 << 20) / (1 << 20);
	return sum;
}

static void intervals_hold_the_truth_as_often_as_they_claim(void **state)
{
	unsigned int means = 0, changes = 0;
	uint64_t seed = 1;

	for (int trial = 0; trial < 2000; trial++) {
		double before[4], after[7];
		struct interval mean, change;

		for (size_t i = 0; i < ARRAY_SIZE(before); i++)
			before[i] = 10 + random_normal(&seed);
		for (size_t i = 0; i < ARRAY_SIZE(after); i++)
			after[i] = 13 + 3 * random_normal(&seed);
		mean = stats_mean_interval(before, 4, 0.95);
		change = stats_change_interval(before, 4, after, 7, 0.95);
		means += mean.low < 10 && 10 < mean.high;
		changes += change.low < 3 && 3 < change.high;
	}
	assert_in_range(means, 1870, 1930);
	assert_in_range(changes, 1870, 1940);
}

static void buckets_tile_the_range(void **state)
{
	for (unsigned int i = 0; i < HISTOGRAM_BUCKETS; i++) {
		assert_int_equal(histogram_bucket(histogram_bucket_start(i)), i);
		assert_int_equal(histogram_bucket(histogram_bucket_start(i + 1) - 1), i);
	}
	assert_int_equal(histogram_bucket(UINT64_MAX), HISTOGRAM_BUCKETS - 1);
}

static void percentiles_are_within_the_stated_precision(void **state)
{
	static const unsigned int thousandths[] = { 1, 500, 990, 999, 1000 };
	uint64_t seed = 2;

	for (int trial = 0; trial < 200; trial++) {
		struct histogram all = { 0 }, odd = { 0 };
		struct histogram_bin bins[16];
		uint64_t sorted[1000], value = 0, binned = 0;
		size_t count = 1 + random_below(&seed, ARRAY_SIZE(bins));

		for (size_t i = 0; i < 1000; i++) {
			sorted[i] = value += random_below(&seed, 2 + value / 50 + trial);
			histogram_add(i % 2 ? &odd : &all, value);
		}
		histogram_merge(&all, &odd);
		assert_int_equal(all.max, value);
		for (size_t i = 0; i < ARRAY_SIZE(thousandths); i++) {
			double exact = sorted[thousandths[i] - 1];

			assert_near(histogram_percentile(&all, thousandths[i] / 10.0), exact,
				    exact * HISTOGRAM_PRECISION);
		}
		count = histogram_bins(&all, bins, count);
		for (size_t i = 0; i < count; i++)
			binned += bins[i].count;
		assert_int_equal(binned, 1000);
		assert_true(bins[0].low <= sorted[0] && value < bins[count - 1].high);
	}
	assert_true(isnan(histogram_percentile(&(struct histogram){ 0 }, 50)));
}

static void assert_drawn(char *drawn, const char *expected)
{
	assert_string_equal(drawn, expected);
	free(drawn);
}

static void charts_follow_the_locale(void **state)
{
	const double values[] = { 0, 7, NAN, 3 };

	assert_drawn(chart_bar(5, 8, 4), "##:");
	assert_drawn(chart_bar(1, 1e9, 4), ".");
	assert_drawn(chart_bar(0, 8, 4), "");
	assert_drawn(chart_bar(NAN, 8, 4), "");
	assert_drawn(chart_sparkline(values, 4, 10), "_# :");
	assert_drawn(chart_sparkline(values, 4, 2), "#_");
	assert_drawn(chart_sparkline(values, 0, 2), "");
	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		skip();
	assert_drawn(chart_bar(5, 8, 4), "██▌");
	assert_drawn(chart_sparkline(values, 4, 10), "▁█ ▄");
	setlocale(LC_CTYPE, "C");
}

static void a_histogram_shows_both_modes_despite_outliers(void **state)
{
	struct histogram histogram = { 0 };
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (int i = 0; i < 200; i++)
		histogram_add(&histogram, i < 160 ? 100 : 104);
	histogram_add(&histogram, 1);
	histogram_add(&histogram, 1000000);
	chart_print_histogram(out, &histogram);
	fclose(out);
	assert_drawn(text, "             faster    1  .\n"
			   "   100 ns -  102 ns  160  ########################################\n"
			   "   102 ns -  104 ns    0\n"
			   "   104 ns -  106 ns   40  ##########\n"
			   "             slower    1  .\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(summaries_match_hand_arithmetic),
		cmocka_unit_test(too_few_values_give_no_figure),
		cmocka_unit_test(t_quantiles_match_the_tables),
		cmocka_unit_test(intervals_hold_the_truth_as_often_as_they_claim),
		cmocka_unit_test(buckets_tile_the_range),
		cmocka_unit_test(percentiles_are_within_the_stated_precision),
		cmocka_unit_test(charts_follow_the_locale),
		cmocka_unit_test(a_histogram_shows_both_modes_despite_outliers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
