// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/cleanup.h"

#define DIGITS "0123456789"
#define LOWER_HEX DIGITS "abcdef"

static int parse_digits(const char *text, const char *digits, int base, uint64_t *value)
{
	uint64_t parsed;

	if (!text || !*text || text[strspn(text, digits)])
		return -EINVAL;
	errno = 0;
	parsed = strtoull(text, NULL, base);
	if (errno)
		return -ERANGE;
	*value = parsed;
	return 0;
}

int parse_u64(const char *text, uint64_t *value)
{
	return parse_digits(text, DIGITS, 10, value);
}

int parse_i64(const char *text, int64_t *value)
{
	bool negative = text && *text == '-';
	uint64_t magnitude;
	int err = parse_u64(negative ? text + 1 : text, &magnitude);

	if (err)
		return err;
	if (magnitude > (uint64_t)INT64_MAX + negative)
		return -ERANGE;
	*value = (int64_t)(negative ? 0 - magnitude : magnitude);
	return 0;
}

int parse_hex(const char *text, uint64_t *value)
{
	if (text && !strncasecmp(text, "0x", 2))
		text += 2;
	return parse_digits(text, LOWER_HEX "ABCDEF", 16, value);
}

int parse_decimal(const char *text, double *value)
{
	double parsed;
	char *end;

	if (!text || !*text || text[strspn(text, DIGITS ".")])
		return -EINVAL;
	errno = 0;
	parsed = strtod(text, &end);
	if (*end)
		return -EINVAL;
	if (errno)
		return -ERANGE;
	*value = parsed;
	return 0;
}

static int parse_unit(const char *suffix, uint64_t *unit)
{
	static const char letters[] = "KMGTPE";
	const char *letter = *suffix ? strchr(letters, toupper((unsigned char)*suffix)) : NULL;

	*unit = letter ? UINT64_C(1) << (10 * (letter - letters + 1)) : 1;
	if (letter && !strcasecmp(++suffix, "iB"))
		return 0;
	return !*suffix || !strcasecmp(suffix, "B") ? 0 : -EINVAL;
}

int parse_size(const char *text, uint64_t *bytes)
{
	size_t length = text ? strspn(text, DIGITS ".") : 0;
	AUTO_FREE char *number = xmemdup(text, length);
	uint64_t unit, whole;
	double fraction;

	if (!length || parse_unit(text + length, &unit))
		return -EINVAL;
	if (!strchr(number, '.')) {
		if (parse_u64(number, &whole) || __builtin_mul_overflow(whole, unit, &whole))
			return -ERANGE;
		*bytes = whole;
		return 0;
	}
	if (unit == 1 || parse_decimal(number, &fraction))
		return -EINVAL;
	if (fraction * (double)unit >= 0x1p64)
		return -ERANGE;
	*bytes = (uint64_t)(fraction * (double)unit);
	return 0;
}

bool is_pci_address(const char *text)
{
	/* Intel VMD and Hyper-V use domains of more than four digits. */
	size_t domain = text ? strspn(text, LOWER_HEX) : 0;

	if (domain < 4 || domain > 8)
		return false;
	text += domain;
	return text[0] == ':' && strspn(text + 1, LOWER_HEX) == 2 && text[3] == ':' &&
	       strspn(text + 4, LOWER_HEX) == 2 && text[6] == '.' && text[7] >= '0' &&
	       text[7] <= '7' && !text[8];
}
