/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Whether frames of RAM are a driver's own or a process's, by /proc/kpageflags. */
#pragma once

#include "bpf/iommu/frames.h"

enum frame_owner {
	OWNER_DRIVER,
	OWNER_PROCESS,
	OWNER_NOBODY, /* free, reserved or the zero page: no unbind would give it back */
};

struct page_flags {
	int fd;
	uint64_t lookups; /* of a frame each */
};

struct owned_span {
	struct span span;
	enum frame_owner owner;
};

struct owned_spans {
	struct owned_span *items;
	size_t count;
};

/* Appends the owners of some frames at the start of `span`, which loses them. */
int owners_look_up(struct page_flags *flags, struct span *span, struct owned_spans *owners);
