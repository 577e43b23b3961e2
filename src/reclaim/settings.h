/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What an unbind loses: noting it, putting some of it back, and naming the rest. */
#pragma once

#include "reclaim/session.h"

/* Completes the entry, and keeps only the netdevs that its action takes away. */
int settings_save(struct session *session, struct parking *entry, struct error *error);
/* MTU, admin state and static addresses. */
MUST_CHECK int settings_apply(struct session *session, const struct parking *entry, bool ipoib_only,
			      struct error *error);
/* Gives a lone RDMA device its old name. If that fails, it shows as a difference. */
void settings_rename(struct session *session, const struct parking *entry);
/* Fills the step's differences. */
void settings_compare(struct session *session, struct step *step, const struct parking *before);
