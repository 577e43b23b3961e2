// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/macros.h"

static struct figure format_signed_bytes(const char *sign, uint64_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	double value = (double)bytes / 1024;
	struct figure figure;
	size_t unit = 0;

	for (; value >= 1023.95 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1024;
	if (bytes < 1024)
		snprintf(figure.text, sizeof(figure.text), "%s%" PRIu64 " B", sign, bytes);
	else
		snprintf(figure.text, sizeof(figure.text), "%s%.1f %s", sign, value, units[unit]);
	return figure;
}

struct figure format_bytes(uint64_t bytes)
{
	return format_signed_bytes("", bytes);
}

struct figure format_bytes_change(int64_t bytes)
{
	if (bytes < 0)
		return format_signed_bytes("-", 0 - (uint64_t)bytes);
	return format_signed_bytes(bytes ? "+" : "", (uint64_t)bytes);
}

struct figure format_duration(double nanoseconds)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = nanoseconds;
	struct figure figure;
	size_t unit = 0;
	int decimals;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	decimals = unit ? (value < 99.95) + (value < 9.995) : 0;
	snprintf(figure.text, sizeof(figure.text), "%.*f %s", decimals, value, units[unit]);
	return figure;
}

const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

uint64_t add_saturating(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}
