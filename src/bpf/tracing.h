/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What every tracer asks of the running kernel. Only in builds where HAVE_BPF is 1. */
#pragma once

#include "bpf/loader.h"

/* The kernel's BTF, if it can run a tracer at all. */
int trace_prepare(struct btf **btf, struct error *error);
/* Steps through a map. Start with `*started` false. False after the last entry. */
bool trace_map_next(const struct bpf_map *map, bool *started, void *key, void *value);
