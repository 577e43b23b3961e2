/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What loading any BPF program takes. Only in builds where HAVE_BPF is 1. */
#pragma once

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "base/cleanup.h"
#include "bpf/available.h"

DEFINE_CLEANUP(struct btf *, btf__free)
#define AUTO_BTF CLEANUP(btf__free_pointer)

/*
 * Call before any other use of libbpf. It is bpf_check_available(), and it silences libbpf unless
 * RDMACOST_BPF_DEBUG is set.
 */
int bpf_prepare(struct error *error);
/* Explains an error from libbpf and returns it. `step` is a verb: "load", "attach". */
int bpf_failed(struct error *error, int code, const char *step);
/* The number of parameters of a function, or -ENOENT if it was inlined or never existed. */
int btf_function_arity(const struct btf *btf, const char *name);
/* The calls that the kernel kept from a program because it was running already. */
uint64_t bpf_missed_runs_of(const struct bpf_program *program);
/* The same for all of an object's programs. */
uint64_t bpf_missed_runs(const struct bpf_object *object);
