/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* How what each owner has registered has moved. */
#pragma once

#include "machine/model/rdma_owner.h"
#include "watch/growth.h"

/* It holds its own memory, so that a long watch can forget the jobs that have ended. */
struct followed {
	struct arena arena;
	const char *key, *name, *job, *job_text;
	struct series registered, pinned;
	struct fact other_pd_users;
	bool is_present, is_cut_short;
	unsigned int absences; /* in a row */
};

struct following {
	enum owner_key by;
	struct fact only_uid;
	ARRAY(struct followed *) owners; /* largest first */
	const char *unseen;		 /* why the last sample may lack some, in `arena` */
	struct arena arena;
};

/* After growth_sample() of the same machine. */
void following_sample(struct following *following, const struct growth *growth,
		      const struct machine *machine);
void following_release(struct following *following);
