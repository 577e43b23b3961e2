/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel has no lock for "unbind if idle", so the look and the write are kept close. */
#pragma once

#include "reclaim/session.h"

/*
 * For a step that is in the journal and claimed: reads its users, rechecks the quick signs, and
 * unbinds that part unless a guard now refuses. Look at the step's result for that. `*machine`
 * starts as NULL and is the caller's to free. Given again, for the whole function after its RDMA
 * part, only the recheck is made.
 */
int last_look_unbind(struct session *session, struct step *step, enum parked part,
		     struct machine **machine, struct error *error);
