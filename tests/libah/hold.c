// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * `hold COUNT [COMMAND]`: holds so many identical handles on the first device, then destroys them.
 * The shell command runs before it starts, while it holds them, and after it has let them go.
 */
#include <infiniband/verbs.h>
#include <stdlib.h>

#include "check.h"

static void run(const char *command)
{
	fflush(stdout);
	CHECK(!command || !system(command));
}

int main(int argc, char **argv)
{
	struct ibv_ah_attr attr = { .grh.hop_limit = 64, .is_global = 1, .port_num = 1 };
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_context *context;
	long wanted, count = 0;
	struct ibv_ah **held;
	struct ibv_pd *pd;

	CHECK(argc > 1 && devices && devices[0]);
	wanted = strtol(argv[1], NULL, 10);
	held = calloc(wanted, sizeof(*held));
	context = ibv_open_device(devices[0]);
	pd = context ? ibv_alloc_pd(context) : NULL;
	attr.grh.sgid_index = 1;
	CHECK(held && pd && !ibv_query_gid(context, 1, attr.grh.sgid_index, &attr.grh.dgid));

	run(argv[2]);
	while (count < wanted && (held[count] = ibv_create_ah(pd, &attr)))
		count++;
	if (count < wanted)
		printf("create %ld failed\n", count + 1);
	else
		printf("holding %ld\n", count);
	run(argv[2]);
	for (long i = 0; i < count; i++)
		CHECK(!ibv_destroy_ah(held[i]));
	run(argv[2]);
	CHECK(!ibv_dealloc_pd(pd) && !ibv_close_device(context));
	free(held);
	return count < wanted;
}
