/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Parking one function and putting it back. The intent is in the journal before each write, and
 * each write is judged by the state that it leaves, so any step can be run again.
 */
#pragma once

#include "reclaim/session.h"

/* Puts the step's function in the journal, as it is now. */
int journal_enter(struct session *session, struct step *step, enum phase phase,
		  struct error *error);
/* Undoes that in memory. The next save stores it. */
void journal_leave(struct session *session, const struct step *step);
int journal_mark(struct session *session, struct parking *entry, enum phase phase,
		 struct error *error);
int journal_drop(struct session *session, const struct parking *entry, struct error *error);

/* Sets the override that keeps a whole function unbound. It can block, so it precedes the last
 * look. */
int park_claim(struct session *session, const struct parking *entry, struct error *error);
/* Undoes journal_enter() and claim() for a function that was not unbound after all. */
int unpark_withdraw(struct session *session, const struct step *step, struct error *error);
/* Unbinds the RDMA part or the whole of a function that is in the journal as being parked. */
int park_unbind(struct session *session, const struct parking *entry, enum parked part,
		struct error *error);
/* From any phase back to the start. What could not be put back goes in the step's differences. */
int unpark_step(struct session *session, struct step *step, struct parking *entry,
		struct error *error);
/* Sets the netdevs that were raised down again, unless someone has configured them since. */
int unpark_lower_netdevs(const struct machine *machine, const struct parking *entry,
			 struct error *error);
/* Records a failed write in the step and, if it is stuck, in the journal. */
void step_fail(struct session *session, struct step *step, int err, const struct error *error);

/* For the files of this folder. */
PRINTF_LIKE(4)
int park_write_attribute(struct session *session, const char *text, struct error *error,
			 const char *format, ...);
