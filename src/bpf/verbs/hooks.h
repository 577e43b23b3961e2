/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where each program of verbs.bpf.c goes. A kernel may lack any hook but the doors. */
#pragma once

#include "bpf/verbs/kprobes.h"
#include "bpf/verbs/tracer.h"

struct hooks {
	unsigned int wanted, blind; /* sights */
	struct kprobes kprobes;
	ARRAY(struct bpf_link *) links;
};

/* Before the object is loaded: leaves out the programs that are not wanted, or have no place. */
void hooks_choose(struct hooks *hooks, struct bpf_object *object, const struct btf *btf);
int hooks_attach(struct hooks *hooks, struct bpf_object *object, struct error *error);
void hooks_detach(struct hooks *hooks);
