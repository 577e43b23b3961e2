/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What `trace alloc` saw: the kernel pages taken during the trace and still held at its end. */
#pragma once

#include "base/cleanup.h"
#include "common/owners.h"
#include "machine/model/fact.h"

struct alloc_trace {
	struct owners owners;
	const char *kernel;
	double seconds;
	uint64_t page_size;
	uint64_t unattributed_bytes; /* those of OWNER_UNKNOWN */
	uint64_t lost_events;
	enum truth settled;   /* unknown unless a command ran to its end */
	struct strings notes; /* what the trace could not see */
};

static inline void alloc_trace_release(struct alloc_trace *trace)
{
	owners_release(&trace->owners);
}

#define AUTO_ALLOC_TRACE CLEANUP(alloc_trace_release)
