// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "stub.h"

#include <stdio.h>
#include <stdlib.h>

enum {
	DEVICES = 4,
	POOL = 16,
};

static const uint64_t ALIVE = 0x600dcafe600dcafe;

static struct stub state = { .max_ah = INT32_MAX };
/* The first free one is taken, so that addresses are sure to be reused. */
static struct ibv_context contexts[POOL];
static struct ibv_pd pds[POOL];

struct stub *stub(void)
{
	return &state;
}

struct ibv_device **ibv_get_device_list(int *num_devices)
{
	static struct ibv_device devices[DEVICES] = { { .name = "stub0" },
						      { .name = "stub1" },
						      { .name = "mlx5_0" },
						      { .name = "rocep1s0f0" } };
	static struct ibv_device *list[DEVICES + 1];

	for (size_t i = 0; i < DEVICES; i++) {
		char name[IBV_SYSFS_NAME_MAX];

		memcpy(name, devices[i].name, sizeof(name));
		snprintf(devices[i].ibdev_path, sizeof(devices[i].ibdev_path), "%s/%s",
			 getenv("STUB_SYSFS") ?: "/nonexistent", name);
		list[i] = &devices[i];
	}
	if (num_devices)
		*num_devices = DEVICES;
	return list;
}

void ibv_free_device_list(struct ibv_device **list)
{
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	for (size_t i = 0; i < POOL; i++) {
		if (!contexts[i].device) {
			contexts[i].device = device;
			return &contexts[i];
		}
	}
	abort();
}

int ibv_close_device(struct ibv_context *context)
{
	for (size_t i = 0; i < POOL; i++)
		if (pds[i].context == context)
			pds[i].context = NULL;
	context->device = NULL;
	return 0;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr)
{
	*attr = (struct ibv_device_attr){ .max_ah = state.max_ah };
	return 0;
}

int ibv_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid)
{
	*gid = stub_peer(index).grh.dgid;
	return 0;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	for (size_t i = 0; i < POOL; i++) {
		if (!pds[i].context) {
			pds[i].context = context;
			return &pds[i];
		}
	}
	abort();
}

int ibv_dealloc_pd(struct ibv_pd *pd)
{
	if (state.busy_pds && state.live)
		return EBUSY;
	pd->context = NULL;
	return 0;
}

void ibv_unimport_pd(struct ibv_pd *pd)
{
	pd->context = NULL;
}

struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct stub_ah *made;

	state.creates++;
	if (state.create_error > 0)
		errno = state.create_error;
	if (state.create_error)
		return NULL;
	if (state.live >= state.max_ah) {
		errno = ENOMEM;
		return NULL;
	}
	made = malloc(sizeof(*made));
	if (!made)
		return NULL;
	*made = (struct stub_ah){ { .context = pd->context, .pd = pd }, *attr, ALIVE };
	state.live++;
	return &made->ah;
}

int ibv_destroy_ah(struct ibv_ah *ah)
{
	volatile struct stub_ah *own = (struct stub_ah *)ah;

	if (own->alive != ALIVE)
		abort();
	if (state.destroy_error)
		return errno = state.destroy_error;
	own->alive = 0;
	free(ah);
	state.live--;
	return 0;
}

int ibv_init_ah_from_wc(struct ibv_context *context, uint8_t port, struct ibv_wc *wc,
			struct ibv_grh *grh, struct ibv_ah_attr *attr)
{
	if (!port) {
		errno = EINVAL;
		return -1;
	}
	*attr = (struct ibv_ah_attr){ .dlid = wc->slid, .port_num = port };
	return 0;
}

struct ibv_ah *ibv_create_ah_from_wc(struct ibv_pd *pd, struct ibv_wc *wc, struct ibv_grh *grh,
				     uint8_t port_num)
{
	struct ibv_ah_attr attr;

	if (ibv_init_ah_from_wc(pd->context, port_num, wc, grh, &attr))
		return NULL;
	return ibv_create_ah(pd, &attr);
}

void *stub_old_create_ah(void *pd, void *attr);

/* Its arguments are not the structs of today, so it does not look at them. */
void *stub_old_create_ah(void *pd, void *attr)
{
	state.old_creates++;
	return &state;
}

__asm__(".symver stub_old_create_ah, ibv_create_ah@IBVERBS_1.0");
