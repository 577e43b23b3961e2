/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Stand-ins for what identifies a machine. Equal values get equal masks and different values
 * different ones. A mask is a serial number, not a hash: addresses are few enough to try them all.
 */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/map.h"
#include "host/redact/kept.h"

enum mask_kind {
	MASK_HARDWARE,
	MASK_IP,
	MASK_HOST,
	MASK_PROCESS,
	MASK_NAMESPACE,
	MASK_SERVER,
	MASK_MOUNT,
	MASK_CGROUP,
	MASK_KINDS,
};

/* One that is zeroed but for `kept` is ready for use. */
struct masks {
	struct arena arena;
	struct map numbers[MASK_KINDS];
	const struct kept_paths *kept;
};

void masks_release(struct masks *masks);

/* Each of these appends the masked text to `out`. */

/* As "host-1", "process-2"... */
void mask_word(struct masks *masks, enum mask_kind kind, const char *word, struct buffer *out);
/* A MAC address or a GUID. Its shape stays, and so does an address of zeroes. */
void mask_hardware_address(struct masks *masks, const char *address, struct buffer *out);
/* IP addresses with commas between. Families and prefix lengths stay. */
void mask_ip_addresses(struct masks *masks, const char *addresses, struct buffer *out);
/* A name or a path. Only the addresses in it change, such as that of enx525400123456. */
void mask_name(struct masks *masks, const char *name, struct buffer *out);
/* A cgroup's path. What tells its kind stays: a unit's type, a login session, Slurm's numbers. */
void mask_cgroup(struct masks *masks, const char *path, struct buffer *out);
