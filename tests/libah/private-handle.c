// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * `private-handle [from_wc]`: looks verbs up on its own handle, as NCCL does, and makes two
 * identical address handles.
 */
#include <dlfcn.h>
#include <infiniband/verbs.h>

#include "check.h"

#define VERB(name) ((__typeof__(name) *)dlvsym(verbs, #name, "IBVERBS_1.1"))

int main(int argc, char **argv)
{
	struct ibv_ah_attr attr = { .grh.hop_limit = 64, .is_global = 1, .port_num = 1 };
	void *verbs = dlopen("libibverbs.so.1", RTLD_NOW);
	struct ibv_wc wc = { .wc_flags = IBV_WC_GRH };
	struct ibv_grh grh = { .version_tclass_flow = htobe32(6 << 28), .next_hdr = 17 };
	struct ibv_ah *handles[2];
	struct ibv_pd *pd;

	CHECK(verbs);
	pd = VERB(ibv_alloc_pd)(VERB(ibv_open_device)(VERB(ibv_get_device_list)(NULL)[0]));
	CHECK(pd && !VERB(ibv_query_gid)(pd->context, 1, 0, &attr.grh.dgid));
	grh.sgid = grh.dgid = attr.grh.dgid;
	for (size_t i = 0; i < 2; i++)
		handles[i] = argc > 1 ? VERB(ibv_create_ah_from_wc)(pd, &wc, &grh, 1) :
					VERB(ibv_create_ah)(pd, &attr);
	CHECK(handles[0] && handles[1] && handles[0] != handles[1]);
	CHECK(!VERB(ibv_destroy_ah)(handles[0]) && !VERB(ibv_destroy_ah)(handles[1]));
	return 0;
}
