/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A libibverbs.so.1 with no kernel behind it. It has the real one's symbol versions, calls itself
 * through the PLT as that does, and aborts on a handle that is not alive.
 *
 * Its devices are stub0, stub1, mlx5_0 and rocep1s0f0. Their sysfs folders lie in $STUB_SYSFS.
 */
#pragma once

#include <infiniband/verbs.h>
#include <stdatomic.h>
#include <stdbool.h>

struct stub_ah {
	struct ibv_ah ah;
	struct ibv_ah_attr attr;
	uint64_t alive;
};

struct stub {
	_Atomic long live, creates, old_creates;
	long max_ah;
	int create_error;  /* fail with this errno; if negative, fail and set none */
	int destroy_error; /* return this */
	bool busy_pds;	   /* as in the kernel, no PD is freed while there are handles */
};

struct stub *stub(void);

static inline struct ibv_pd *stub_open(int device)
{
	return ibv_alloc_pd(ibv_open_device(ibv_get_device_list(NULL)[device]));
}

/* A RoCE address, as programs fill it in. */
static inline struct ibv_ah_attr stub_peer(uint64_t number)
{
	return (struct ibv_ah_attr){
		.grh = { .dgid.global = { 0x80fe, number }, .hop_limit = 64 },
		.is_global = 1,
		.port_num = 1,
	};
}
