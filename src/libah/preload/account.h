/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* This process's entries in the ledger. Nothing here can fail: at worst the counts go nowhere. */
#pragma once

#include <stdbool.h>
#include <time.h>

#include "libah/ledger.h"
#include "libah/settings.h"

/* For one device. */
struct account {
	struct ah_ledger_device *device;
	struct ah_ledger_slot *slot; /* may be NULL */
};

/* Maps the ledger, or a private one if it is out of reach. NULL without memory. */
struct ah_ledger *ledger_attach(const struct ah_settings *settings);

/* The caller keeps these two apart from each other and from fork(). */
struct account account_open(const char *device_name);
void account_move(const struct account *account, enum ah_gauge gauge, int64_t change);

static inline void account_add(const struct account *account, enum ah_counter counter,
			       uint64_t amount)
{
	account->device->counters[counter] += amount;
}

static inline int64_t precise_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}
