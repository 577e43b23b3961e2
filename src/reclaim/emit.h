/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The files of --persist, written below the root of an image. They add to what is there. */
#pragma once

#include "reclaim/planner.h"

/* For the planned steps. */
int emit_steps(struct plan *plan, const char *root, uint64_t link_wait_ms, struct error *error);
/* For all functions of the request's driver, on whichever machine boots the image. */
int emit_rule(struct plan *plan, const char *root, const struct plan_options *options,
	      uint64_t link_wait_ms, struct error *error);
/* `model` is a capture of a host like those that the image is for, or NULL. */
int emit_blacklist(struct plan *plan, const char *root, const char *driver,
		   const struct machine *model, struct error *error);
