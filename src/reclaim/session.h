/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* One run that changes the machine: its lock, its journal and its signals. */
#pragma once

#include "host/host.h"
#include "reclaim/ping.h"
#include "reclaim/planner.h"

#define PCI_DEVICE "/sys/bus/pci/devices/%s"
#define DEFAULT_LINK_WAIT_MS 30000

struct session {
	struct plan *plan; /* also holds the memory of all below */
	struct host *host;
	struct peers peers;
	int64_t timeout_ms;   /* for the lock, and for each write to a driver */
	int64_t window_ms;    /* how long links must stay quiet */
	int64_t link_wait_ms; /* the same after a boot, when links have to train first */
	void (*progress)(const char *text);

	bool unattended; /* the boot unit */
	bool dry_run;	 /* of restore */
	bool locked;
	int lock;
	struct parkings state[STATE_FILES];
};

/*
 * Takes the lock and reads the journal, once. From then on a lost terminal does not end the run.
 * If it returns false, the plan says why.
 */
bool session_begin(struct session *session);
/* Only the reading, for a run that changes nothing. */
bool session_read_journal(struct session *session);
/* Reads the other state files, and makes sure that all that the run may write can be written. */
bool session_check_storage(struct session *session);
void session_end(struct session *session);

PRINTF_LIKE(2) void session_progress(const struct session *session, const char *format, ...);
/* The machine as it is now, assessed. */
struct machine *session_collect(struct session *session);
/* Whether SIGINT or SIGTERM came. The run then undoes what it did. */
bool session_interrupted(void);
void sleep_ms(int64_t milliseconds);
