/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The program's own libibverbs. The preload object does not link it: that would load it into every
 * process of the command, and make it global where the program wanted it local.
 */
#pragma once

#include <infiniband/verbs.h>
#include <stdbool.h>

/* These fail with ENOSYS if the function is nowhere to be found. Finding it leaves errno alone. */
struct ibv_ah *real_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr);
int real_destroy_ah(struct ibv_ah *ah);
int real_init_ah_from_wc(struct ibv_context *context, uint8_t port, struct ibv_wc *wc,
			 struct ibv_grh *grh, struct ibv_ah_attr *attr);
int real_dealloc_pd(struct ibv_pd *pd);
void real_unimport_pd(struct ibv_pd *pd);
int real_close_device(struct ibv_context *context);
int real_query_device(struct ibv_context *context, struct ibv_device_attr *attr);

bool verbs_loaded(void);
bool inside_verbs(const void *code);
