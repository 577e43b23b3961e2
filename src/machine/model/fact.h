/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What is known about a machine, and what is not. Unknown text is NULL. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct fact {
	bool known;
	uint64_t value;
	const char *note; /* the source if it is known, else the reason; may be NULL */
};

enum truth {
	TRUTH_UNKNOWN,
	TRUTH_NO,
	TRUTH_YES,
};

static inline struct fact fact_known(uint64_t value, const char *source)
{
	return (struct fact){ true, value, source };
}

static inline struct fact fact_unknown(const char *reason)
{
	return (struct fact){ false, 0, reason };
}

static inline bool fact_positive(struct fact fact)
{
	return fact.known && fact.value;
}

static inline enum truth truth_of(bool value)
{
	return value ? TRUTH_YES : TRUTH_NO;
}

static inline struct fact fact_of_truth(enum truth truth)
{
	return (struct fact){ truth != TRUTH_UNKNOWN, truth == TRUTH_YES };
}

static inline const char *truth_name(enum truth truth)
{
	return truth == TRUTH_UNKNOWN ? "unknown" : truth == TRUTH_YES ? "yes" : "no";
}
