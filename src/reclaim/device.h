/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A function's state, as parking and restoring need it. What is not there is an answer, and a read
 * that fails is an error, which the compiler does not let a caller drop.
 */
#pragma once

#include "reclaim/session.h"

#define PARKED_OVERRIDE "rdmacost-parked"

/* Texts are in the plan's arena, and NULL if there is none. `aux` may be NULL. */
MUST_CHECK int device_driver(struct session *session, const char *pci, const char *aux,
			     const char **driver, struct error *error);
MUST_CHECK int device_override(struct session *session, const char *pci, const char **override,
			       struct error *error);
/* devlink's NAME:CMODE:VALUE. */
MUST_CHECK int device_params(struct session *session, const char *pci, struct strings *params);
/* Whether the entry's hardware is still at its address. */
MUST_CHECK int device_is_present(struct session *session, const struct parking *entry,
				 bool *present, struct error *error);
/* A folder of the function. `names->storage` is NULL if there is no such folder, and set if it is
 * empty. */
MUST_CHECK int device_list(struct session *session, const char *pci, const char *folder,
			   struct listing *names, struct error *error);
MUST_CHECK int device_rdma_index(struct session *session, const char *name, uint64_t *index);
/* The entry's RDMA auxiliary devices that are, or are not, bound. */
MUST_CHECK int device_auxes(struct session *session, const struct parking *entry, bool bound,
			    struct strings *auxes, struct error *error);
/* The functions that have no driver and our override, whether or not the journal has them. */
MUST_CHECK int device_find_parked(struct session *session, struct strings *addresses,
				  struct error *error);

#ifndef RECLAIM_DEVICE_C
#pragma GCC poison host_read host_read_bytes host_read_u64 host_read_hex host_link host_list \
	host_query
#endif
