// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* A preload that stands in for libibverbs, with the devices fake0 to fake3. */
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>

#undef ibv_reg_mr
#undef ibv_query_port

enum {
	DEVICES = 4,
	TABLE_SIZE = 100000,
};

struct ibv_device **ibv_get_device_list(int *num_devices)
{
	static struct ibv_device devices[DEVICES], *list[DEVICES + 1];

	for (int i = 0; i < DEVICES && !getenv("FAKE_NO_DEVICES"); i++) {
		snprintf(devices[i].name, sizeof(devices[i].name), "fake%d", i);
		list[i] = &devices[i];
	}
	if (getenv("FAKE_WARNS"))
		puts("provider warning");
	if (getenv("FAKE_EXITS"))
		exit(0);
	if (num_devices)
		*num_devices = list[0] ? DEVICES : 0;
	return list;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	struct ibv_context *context = calloc(1, sizeof(*context));

	if (context)
		context->device = device;
	return context;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *device_attr)
{
	*device_attr = (struct ibv_device_attr){ .max_mr = TABLE_SIZE, .max_pd = TABLE_SIZE };
	return 0;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	struct ibv_pd *pd = calloc(1, sizeof(*pd));

	if (pd)
		pd->context = context;
	return pd;
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access)
{
	struct ibv_mr *mr = calloc(1, sizeof(*mr));

	if (mr)
		*mr = (struct ibv_mr){ .context = pd->context, .addr = addr, .length = length };
	return mr;
}

int ibv_dereg_mr(struct ibv_mr *mr)
{
	free(mr);
	return 0;
}

int ibv_dealloc_pd(struct ibv_pd *pd)
{
	free(pd);
	return 0;
}

int ibv_close_device(struct ibv_context *context)
{
	free(context);
	return 0;
}
