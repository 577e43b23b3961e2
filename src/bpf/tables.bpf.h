/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the BPF side of every tracer needs. */
#pragma once

#include "bpf/prelude.bpf.h"

#define DEFINE_MAP(name, kind, key_type, value_type, entries) \
	struct {                                              \
		__uint(type, BPF_MAP_TYPE_##kind);            \
		__uint(max_entries, entries);                 \
		__type(key, key_type);                        \
		__type(value, value_type);                    \
	} name SEC(".maps")

/* Attaching and detaching are slow, and one hook at a time. This starts and stops them all. */
bool counting;
__u64 lost_events;

static __always_inline int lose_event(void)
{
	__sync_fetch_and_add(&lost_events, 1);
	return 0;
}

/* NULL if the table is full. */
static __always_inline void *find_or_add(void *map, const void *key, const void *initial)
{
	void *value = bpf_map_lookup_elem(map, key);

	if (value)
		return value;
	bpf_map_update_elem(map, key, initial, BPF_NOEXIST);
	return bpf_map_lookup_elem(map, key);
}
