/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Small-sample statistics. What cannot be known from the values given is NAN. */
#pragma once

#include <stddef.h>

struct interval {
	double low, high;
};

double stats_mean(const double *values, size_t count);
/* The sample standard deviation, which needs two values. */
double stats_deviation(const double *values, size_t count);
/* Leaves the values in their order. */
double stats_median(const double *values, size_t count);
/* Jain's fairness index: 1 if all are equal, 1/count if one has everything. */
double stats_jain(const double *values, size_t count);

/* The t that Student's distribution stays within, on both sides, with that confidence (0.95). */
double stats_t_quantile(double confidence, size_t degrees_of_freedom);
/* The t interval of the mean. */
struct interval stats_mean_interval(const double *values, size_t count, double confidence);
/* Welch's interval for the mean of `after` less the mean of `before`. */
struct interval stats_change_interval(const double *before, size_t before_count,
				      const double *after, size_t after_count, double confidence);
