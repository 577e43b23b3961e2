/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What reclaim, restore and measure keep on disk. docs/reclaim.md describes the formats. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "machine/model/machine.h"

#define RUN_FOLDER "/run/rdmacost"
#define ETC_FOLDER "/etc/rdmacost"
#define LIB_FOLDER "/var/lib/rdmacost"
#define MEASUREMENTS_PATH LIB_FOLDER "/measurements"
#define STORED_LIMIT (4 * MIB)

enum phase {
	PHASE_NONE,   /* outside the journal */
	PHASE_RAISED, /* its netdevs were set up, to look for a cable */
	PHASE_PARKING,
	PHASE_PARKED,
	PHASE_STUCK,
	PHASE_RESTORING,
	PHASE_RELEASED, /* restored on purpose: the boot unit leaves it alone */
	PHASE_COUNT,
};

struct saved_netdev {
	const char *name, *mac, *assigned_mac;
	const char *queues; /* from collect_queues() */
	uint64_t mtu, routes;
	bool up;
	bool is_ipoib; /* not stored */
	struct strings addresses, static_addresses;
};

/* A function that is parked or is to be, and what it takes to find it and to put it back. */
struct parking {
	enum parked action;
	enum phase phase;
	const char *pci; /* NULL in a rule for all functions of `driver` */
	const char *driver;
	uint64_t vendor_id, device_id;
	const char *mac, *guid;
	struct strings allowed; /* the waived guards */
	uint64_t link_wait_ms;
	/* What a person has written above it, as whole lines, and after it. */
	const char *comments, *remark;

	/* In the journal alone. */
	const char *override;	  /* the driver_override that it had */
	struct strings aux_stems; /* "mlx5_core.rdma": the number after it follows probe order */
	struct strings rdma_names;
	struct strings params;	  /* devlink's NAME:CMODE:VALUE */
	uint64_t bytes;		  /* what it held, and so will take again; 0 if that is unknown */
	struct fact saved, since; /* what parking gave back, and when, in seconds since the epoch */
	enum method saved_by;
	ARRAY(struct saved_netdev) netdevs;
};

struct parkings {
	struct parking **items;
	size_t count;
	const char *head, *tail; /* comments before the first line and after the last */
};

enum state_file {
	STATE_JOURNAL,	/* what is parked now */
	STATE_PARKED,	/* what stays parked */
	STATE_ATTEMPTS, /* what the boot unit began to park */
	STATE_FILES,
};

struct measurement {
	const char *pci;
	const char *conditions; /* hardware, firmware, driver and kernel, as one text */
	const char *queues;	/* of its netdevs, when `bytes` was taken; may be NULL */
	struct fact bytes, rdma_bytes, noise_bytes, live_bytes;
};

struct measurements {
	struct measurement *items;
	size_t count;
};

const char *state_path(enum state_file which);
/* These parse `text` in place. The error names the line. */
int parkings_parse(struct arena *arena, enum state_file which, struct buffer *text,
		   struct parkings *parkings, struct error *error);
int measurements_parse(struct arena *arena, struct buffer *text, struct measurements *measurements,
		       struct error *error);
void parkings_format(enum state_file which, const struct parkings *parkings, struct buffer *text);
void measurements_format(const struct measurements *measurements, struct buffer *text);
/* Whether it is safe in a path, a udev rule and a modprobe file. */
bool is_driver_name(const char *name);
bool are_driver_names(const struct strings *names);

/* The function as it is now. */
struct parking *parking_describe(struct arena *arena, const struct function *function,
				 enum parked action);
/* Whether both are about one piece of hardware, wherever it sits, or are the same rule. */
bool parking_same(const struct parking *a, const struct parking *b);
/* Whether an entry of STATE_PARKED applies to the function. */
bool parking_covers(const struct parking *entry, const struct function *function);
/* By address, or by likeness. NULL if there is none. */
struct parking *parkings_at(const struct parkings *parkings, const char *pci);
struct parking *parkings_find(const struct parkings *parkings, const struct parking *like);
/* Does nothing with NULL. */
void parkings_remove(struct parkings *parkings, const struct parking *entry);
/* Whether the name is that of its PCI driver, its RDMA driver or their family. */
bool function_has_driver(const struct function *function, const char *name);
/* Whether `name` is one of the stems, a dot and a number. */
bool aux_has_stem(const char *name, const struct strings *stems);

const char *measurement_conditions(struct arena *arena, const struct system *system,
				   const struct function *function);
