/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Figures for people. Returned by value, so that format_bytes(n).text can be a printf argument. */
#pragma once

#include <stdint.h>

struct figure {
	char text[32];
};

/* "512 B", "142.6 MiB" */
struct figure format_bytes(uint64_t bytes);
/* "+1.5 MiB", "-4.0 KiB", "0 B" */
struct figure format_bytes_change(int64_t bytes);
/* "850 ns", "12.3 us", "1.20 s" */
struct figure format_duration(double nanoseconds);
/* "" or "s" */
const char *plural(uint64_t count);
/* Sums of figures from a file stop at the largest value instead of wrapping round. */
uint64_t add_saturating(uint64_t a, uint64_t b);
