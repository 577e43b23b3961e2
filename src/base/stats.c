// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/stats.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/cleanup.h"

double stats_mean(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return count ? sum / count : NAN;
}

double stats_deviation(const double *values, size_t count)
{
	double mean = stats_mean(values, count), squares = 0;

	for (size_t i = 0; i < count; i++)
		squares += (values[i] - mean) * (values[i] - mean);
	return count > 1 ? sqrt(squares / (count - 1)) : NAN;
}

static int compare_doubles(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;

	return (left > right) - (left < right);
}

double stats_median(const double *values, size_t count)
{
	AUTO_FREE double *sorted = NULL;

	if (!count)
		return NAN;
	sorted = memcpy(xcalloc(count, sizeof(*sorted)), values, count * sizeof(*sorted));
	qsort(sorted, count, sizeof(*sorted), compare_doubles);
	return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double stats_jain(const double *values, size_t count)
{
	double sum = 0, squares = 0;

	for (size_t i = 0; i < count; i++) {
		sum += values[i];
		squares += values[i] * values[i];
	}
	return squares > 0 ? sum * sum / (count * squares) : NAN;
}

/* P(|T| < sqrt(degrees) tan(angle)). For whole degrees of freedom it is a finite series. */
static double t_probability(double angle, size_t degrees)
{
	double cosine = cos(angle), term = degrees % 2 ? cosine : 1, sum = 0;

	for (size_t power = degrees % 2; power + 2 <= degrees; power += 2) {
		sum += term;
		term *= cosine * cosine * (power + 1) / (power + 2);
	}
	return degrees % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double stats_t_quantile(double confidence, size_t degrees_of_freedom)
{
	/* More degrees move a 95% quantile by under 0.02%, and only towards a narrower interval. */
	size_t degrees = degrees_of_freedom < 10000 ? degrees_of_freedom : 10000;
	double low = 0, high = M_PI_2;

	if (!degrees || !(confidence > 0 && confidence < 1))
		return NAN;
	for (int step = 0; step < 50; step++) {
		double middle = (low + high) / 2;

		if (t_probability(middle, degrees) < confidence)
			low = middle;
		else
			high = middle;
	}
	return sqrt(degrees) * tan(low);
}

static double variance_of_mean(const double *values, size_t count)
{
	return count > 1 ? pow(stats_deviation(values, count), 2) / count : NAN;
}

struct interval stats_mean_interval(const double *values, size_t count, double confidence)
{
	double mean = stats_mean(values, count), margin;

	if (count < 2)
		return (struct interval){ NAN, NAN };
	margin = stats_t_quantile(confidence, count - 1) * sqrt(variance_of_mean(values, count));
	return (struct interval){ mean - margin, mean + margin };
}

struct interval stats_change_interval(const double *before, size_t before_count,
				      const double *after, size_t after_count, double confidence)
{
	double change = stats_mean(after, after_count) - stats_mean(before, before_count);
	double a = variance_of_mean(before, before_count), b = variance_of_mean(after, after_count);
	double share, degrees, margin;

	if (!isfinite(a + b))
		return (struct interval){ NAN, NAN };
	if (a + b == 0)
		return (struct interval){ change, change };
	share = a / (a + b);
	degrees = 1 / (pow(share, 2) / (before_count - 1) + pow(1 - share, 2) / (after_count - 1));
	/* Rounding the degrees down errs on the wide side. */
	margin = stats_t_quantile(confidence, (size_t)(degrees + 1e-9)) * sqrt(a + b);
	return (struct interval){ change - margin, change + margin };
}
