/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The system log's record of each change: who asked for it, what it was, and what was waived. */
#pragma once

#include "reclaim/session.h"

/* Before a change, to the operator too. `verb` is "parking" or the like. It can block. */
void log_step(struct session *session, struct step *step, const char *verb);
/* At the end of a run that held the lock. */
void log_outcome(const char *command, const struct plan *plan);
