/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Kprobes that are made through tracefs. libbpf's own follow only 2 calls for each CPU at once and
 * drop the rest, which hides the very pile-up that is of interest; nor do they survive a reload
 * of their module. But these outlive a SIGKILL, so each run sweeps up after the dead.
 */
#pragma once

#include "base/array.h"
#include "bpf/loader.h"

struct kprobes {
	const char *tracefs;
	struct arena arena;
	const char *group;
	struct strings events;
	struct strings counted; /* those whose misses are losses */
};

int kprobes_open(struct kprobes *kprobes, struct error *error);
/*
 * `place` is "function" or "module:function". A module that is not loaded is waited for. The link
 * is the caller's. NULL, with errno set, if there is no such function.
 */
struct bpf_link *kprobes_attach(struct kprobes *kprobes, const struct bpf_program *program,
				const char *place, bool at_return, bool counts_misses);
/* Calls on the whole host that the kernel could not follow. */
int kprobes_count_misses(const struct kprobes *kprobes, uint64_t *misses);
/* After their links are destroyed. A zeroed one has nothing to close. */
void kprobes_close(struct kprobes *kprobes);
