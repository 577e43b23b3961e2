/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The runs that change a machine. Each leaves its outcome in the session's plan. */
#pragma once

#include "reclaim/session.h"

/* Parks the planned steps, or none of them. */
void reclaim_run(struct session *session);
/* Parks what the persistent list names, if its guards still agree. */
void reclaim_at_boot(struct session *session);
/* No devices means all. -ENOENT, before any change, if one is not known as parked. */
int restore_run(struct session *session, char *const *devices, int count, struct strings allowed,
		struct error *error);
void measure_run(struct session *session, unsigned rounds);

/*
 * For the files of this folder.
 */
/* All guards once more, on the machine as it is under the lock. Returns whether they pass. */
bool guard_again(struct session *session, struct step *step, const struct machine *machine);
/* Notes the conditions that a measurement of the step's function holds under. */
void measurement_begin(struct session *session, struct step *step, const struct machine *machine);
void measurement_keep(struct plan *plan, struct step *step);
/* Refuses to bind what the host has no memory for. Returns whether the run may go on. */
bool guard_room(struct session *session);
/* For qsort() over steps: a driver gives the lowest free name to whatever it probes next. */
int step_compare_rdma_names(const void *a, const void *b);
