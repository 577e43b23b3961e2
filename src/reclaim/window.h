/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Links are watched for a while first: one that flaps looks idle at any one moment. */
#pragma once

#include "reclaim/session.h"

/* Notes the links of the planned steps. False if none needs watching. */
bool window_open(struct session *session);
void window_watch(struct session *session, int64_t milliseconds);
/* Refuses the step if its links have moved since window_open(). */
void window_guard(struct session *session, struct step *step);
/* Its two halves, of which only the first reads the machine. */
void window_look(struct session *session, struct step *step);
void window_judge(struct session *session, struct step *step);
/* All of it, for as long as --window says. */
void window_run(struct session *session);
