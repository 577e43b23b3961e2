/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The site's own rules. docs/fleet.md describes the file. */
#pragma once

#include "machine/model/stored.h"

#define POLICY_PATH ETC_FOLDER "/policy"
#define POLICY_LIMIT (64 * KIB)

struct keep_rule {
	const char *device, *driver; /* with neither, it keeps all */
	size_t line;
};

struct policy {
	ARRAY(struct keep_rule) keeps;
	struct strings ignored; /* finding ids */
	const char *error;	/* it is bad or unreadable, and has no rules */
	/* A rule that matches nothing. Its device may be any function, under another name. */
	const char *unmatched;
	ARRAY(struct finding) ignored_findings;
};

/* Parses `text` in place. After an error, which names the line, the policy has no rules. */
int policy_parse(struct arena *arena, struct buffer *text, struct policy *policy,
		 struct error *error);
/* Why nobody can tell what is kept, or NULL. `policy` may be NULL. */
const char *policy_fault(const struct policy *policy);
/* Whether unloading that driver's RDMA module would take RDMA from a function that is kept. */
bool policy_keeps_driver(const struct machine *machine, const struct nic_driver *nic);
/* Moves the findings with one of these ids to the policy's `ignored_findings`. */
void policy_ignore(struct machine *machine, const struct strings *ids);
