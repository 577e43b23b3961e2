/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The counts of one run of `rdmacost ah`, in memory that it shares with every process of the
 * command. They are written as things happen and without locks, so a crash loses none.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

enum {
	AH_LEDGER_DEVICES = 256,
	AH_LEDGER_SLOTS = 4096,
	AH_LEDGER_ERRNOS = 4096, /* the first stands for a failure that set none */
	AH_DEVICE_NAME_SIZE = 64,
};

enum ah_counter {
	AH_CREATES,
	AH_DUPLICATES,
	AH_REAL_CREATES,
	AH_FAILURES,
	AH_REUSABLE,  /* duplicates of a handle that was young enough to share */
	AH_INDIRECT,  /* creates that came from inside libibverbs */
	AH_UNTRACKED, /* handles left out of the duplicates and the peaks for want of memory */
	AH_REAL_DESTROYS,
	AH_FAILED_DESTROYS,
	AH_CREATE_NS,
	AH_DESTROY_NS,
	AH_REUSABLE_NS, /* the part of AH_CREATE_NS that went into reusable duplicates */
	AH_COUNTERS,
};

enum ah_gauge {
	AH_LIVE,      /* as the program sees it */
	AH_DISTINCT,  /* different attributes among those */
	AH_REAL,      /* in the provider */
	AH_IF_SHARED, /* in the provider, had every reusable handle been shared */
	AH_GAUGES,
};

struct ah_ledger_device {
	_Alignas(64) _Atomic uint64_t id; /* a hash of the name; 0 while the row is free */
	char name[AH_DEVICE_NAME_SIZE];
	_Atomic int64_t max_ah; /* 0 if unknown */
	_Atomic uint64_t spreads_paths;
	_Atomic uint64_t counters[AH_COUNTERS];
	_Atomic int64_t levels[AH_GAUGES], peaks[AH_GAUGES];
};

/*
 * One process's part of one device's levels. The process holds a lock on the byte of the file whose
 * offset is the slot's number. Once that is gone so are its handles, and anyone may subtract them.
 */
struct ah_ledger_slot {
	_Alignas(64) _Atomic uint32_t device; /* the row's number plus one; 0 while it is free */
	_Atomic int64_t levels[AH_GAUGES];
};

struct ah_ledger {
	uint64_t token;
	_Atomic uint64_t programs;	/* that loaded the preload object */
	_Atomic uint64_t silent;	/* processes with libibverbs, and no create so far */
	_Atomic uint64_t slot_failures; /* times that no slot was to be had */
	_Atomic uint32_t slots_used;	/* no slot from here on was ever taken */
	_Atomic uint64_t errnos[AH_LEDGER_ERRNOS];
	struct ah_ledger_device devices[AH_LEDGER_DEVICES];
	struct ah_ledger_device other_devices; /* all that found no row */
	struct ah_ledger_slot slots[AH_LEDGER_SLOTS];
};
