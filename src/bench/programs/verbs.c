// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/programs/verbs.h"

#include <errno.h>
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/text.h"

enum {
	CQ_ENTRIES = 16,
	HOP_LIMIT = 64,
	FLOW_LABELS = 1 << 20,
	GIDS_TRIED = 16,
};

struct resources {
	struct ibv_context *context;
	struct ibv_device_attr limits;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_ah_attr address;
	char *memory;
	size_t memory_size, region_size, stride;
};

/* Read once, before any worker is forked: each reading scans every device. */
static struct ibv_device **device_list(void)
{
	static struct ibv_device **list;

	return list = list ?: ibv_get_device_list(NULL);
}

void bench_verbs_list_devices(struct arena *arena, struct strings *names)
{
	struct ibv_device **list = device_list();

	for (size_t i = 0; list && list[i]; i++)
		*array_push(arena, names) = ibv_get_device_name(list[i]);
	array_sort(names, compare_names);
}

/* Verbs return the errno, but some providers return -1 and set it. */
static int verb_errno(int result)
{
	return result == -1 ? errno : abs(result);
}

static int verb_failed(struct error *error, const struct job *job, const char *what)
{
	return error_errno(error, -(errno ?: EIO), "cannot %s %s", what, job->device);
}

static int open_device(struct resources *res, const struct job *job, struct error *error)
{
	struct ibv_device **list = device_list();

	errno = ENODEV;
	for (size_t i = 0; list && list[i]; i++)
		if (streq(ibv_get_device_name(list[i]), job->device))
			res->context = ibv_open_device(list[i]);
	if (!res->context)
		return verb_failed(error, job, "open");
	errno = verb_errno(ibv_query_device(res->context, &res->limits));
	return errno ? verb_failed(error, job, "query") : 0;
}

static int check_limit(const struct job *job, const char *name, int limit, uint64_t each,
		       struct error *error)
{
	/* Drivers that keep no such table report 0. */
	if (limit <= 0 || job->device_workers * each <= (uint64_t)limit)
		return 0;
	return error_set(error, -ERANGE,
			 "%s has a limit of %d (%s), but its workers need %" PRIu64 " x %" PRIu64
			 "; lower --count or --procs",
			 job->device, limit, name, job->device_workers, each);
}

static int check_limits(const struct ibv_device_attr *limits, const struct job *job,
			struct error *error)
{
	const struct {
		const char *name;
		int value;
	} tables[BENCH_OBJECTS] = {
		[BENCH_MR] = { "max_mr", limits->max_mr },
		[BENCH_AH] = { "max_ah", limits->max_ah },
		[BENCH_QP] = { "max_qp", limits->max_qp },
		[BENCH_CQ] = { "max_cq", limits->max_cq },
		[BENCH_PD] = { "max_pd", limits->max_pd },
	};
	enum bench_object object = job->plan->object;

	if (limits->max_mr_size && job->region.bytes > limits->max_mr_size)
		return error_set(error, -ERANGE,
				 "%s has a limit of %" PRIu64 " bytes (max_mr_size); lower --size",
				 job->device, limits->max_mr_size);
	return check_limit(job, tables[object].name, tables[object].value, job->plan->count, error);
}

/* Touched regions all lie on one buffer. An untouched one needs pages that none has pinned yet. */
static int map_memory(struct resources *res, const struct job *job, struct error *error)
{
	const struct bench_region *region = &job->region;
	size_t page = region->huge ? job->huge_page_size : (size_t)sysconf(_SC_PAGESIZE);
	size_t span = roundup(region->bytes, page);
	void *memory;

	res->region_size = region->bytes;
	res->stride = region->touched ? 0 : span;
	res->memory_size = region->touched ? span : span * job->plan->count;
	memory = mmap(NULL, res->memory_size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | (region->huge ? MAP_HUGETLB : 0), -1, 0);
	if (memory == MAP_FAILED)
		return error_errno(error, -errno, "cannot map %zu bytes (see %s)", res->memory_size,
				   region->huge ? "vm.nr_hugepages" : "ulimit -v");
	res->memory = memory;
	/* This fails only on a kernel that has no transparent huge pages to keep out. */
	if (!region->huge)
		madvise(memory, res->memory_size, MADV_NOHUGEPAGE);
	if (region->touched)
		memset(memory, 1, res->memory_size);
	return 0;
}

static bool address_works(struct resources *res)
{
	struct ibv_ah *ah = ibv_create_ah(res->pd, &res->address);

	return ah && !ibv_destroy_ah(ah);
}

static bool find_gid(struct resources *res, const struct ibv_port_attr *port, bool ipv4)
{
	struct ibv_global_route *route = &res->address.grh;

	/* An address's RoCE v2 entry follows its v1 entry. */
	for (int i = MIN(port->gid_tbl_len, GIDS_TRIED) - 1; i >= 0; i--) {
		struct in6_addr gid;

		if (ibv_query_gid(res->context, res->address.port_num, i, &route->dgid))
			continue;
		memcpy(&gid, &route->dgid, sizeof(gid));
		route->sgid_index = i;
		if (!IN6_IS_ADDR_UNSPECIFIED(&gid) && !!IN6_IS_ADDR_V4MAPPED(&gid) == ipv4 &&
		    address_works(res))
			return true;
	}
	return false;
}

/* The handles point at the port itself, which needs no peer and sends nothing. */
static int find_address(struct resources *res, const struct job *job, struct error *error)
{
	errno = EADDRNOTAVAIL;
	for (int number = 1; number <= res->limits.phys_port_cnt; number++) {
		struct ibv_port_attr port;

		if (ibv_query_port(res->context, number, &port))
			continue;
		res->address = (struct ibv_ah_attr){
			.port_num = number,
			.dlid = port.lid,
			.is_global = port.link_layer != IBV_LINK_LAYER_INFINIBAND ||
				     port.flags & IBV_QPF_GRH_REQUIRED,
			.grh.hop_limit = HOP_LIMIT,
		};
		if (res->address.is_global ?
			    find_gid(res, &port, true) || find_gid(res, &port, false) :
			    address_works(res))
			return 0;
	}
	return verb_failed(error, job, "make an address handle for any port's own address on");
}

static int prepare(struct resources *res, const struct job *job, struct error *error)
{
	enum bench_object object = job->plan->object;

	if (object == BENCH_PD || object == BENCH_CQ)
		return 0;
	res->pd = ibv_alloc_pd(res->context);
	if (!res->pd)
		return verb_failed(error, job, "allocate a protection domain on");
	if (object == BENCH_MR)
		return map_memory(res, job, error);
	if (object == BENCH_AH)
		return find_address(res, job, error);
	res->cq = ibv_create_cq(res->context, CQ_ENTRIES, NULL, NULL, 0);
	return res->cq ? 0 : verb_failed(error, job, "create a completion queue on");
}

static void close_resources(void *state)
{
	struct resources *res = state;

	if (res->cq)
		ibv_destroy_cq(res->cq);
	if (res->pd)
		ibv_dealloc_pd(res->pd);
	if (res->context)
		ibv_close_device(res->context);
	if (res->memory)
		munmap(res->memory, res->memory_size);
	free(res);
}

static int open_resources(const struct job *job, void **state, struct error *error)
{
	struct resources *res = xcalloc(1, sizeof(*res));
	int err = open_device(res, job, error);

	if (!err)
		err = check_limits(&res->limits, job, error) ?: prepare(res, job, error);
	if (err)
		close_resources(res);
	else
		*state = res;
	return err;
}

static void *create_mr(void *state, uint64_t index)
{
	struct resources *res = state;

	return ibv_reg_mr(res->pd, res->memory + index * res->stride, res->region_size,
			  IBV_ACCESS_LOCAL_WRITE);
}

static void *create_ah(void *state, uint64_t index)
{
	struct resources *res = state;

	/* irdma answers an identical request from a cache, without asking the hardware. */
	res->address.grh.flow_label = index % FLOW_LABELS;
	return ibv_create_ah(res->pd, &res->address);
}

static void *create_qp(void *state, uint64_t index)
{
	struct resources *res = state;
	struct ibv_qp_init_attr attributes = {
		.send_cq = res->cq,
		.recv_cq = res->cq,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
		.qp_type = IBV_QPT_RC,
	};

	return ibv_create_qp(res->pd, &attributes);
}

static void *create_cq(void *state, uint64_t index)
{
	return ibv_create_cq(((struct resources *)state)->context, CQ_ENTRIES, NULL, NULL, 0);
}

static void *create_pd(void *state, uint64_t index)
{
	return ibv_alloc_pd(((struct resources *)state)->context);
}

static int destroy_mr(void *object)
{
	return verb_errno(ibv_dereg_mr(object));
}

static int destroy_ah(void *object)
{
	return verb_errno(ibv_destroy_ah(object));
}

static int destroy_qp(void *object)
{
	return verb_errno(ibv_destroy_qp(object));
}

static int destroy_cq(void *object)
{
	return verb_errno(ibv_destroy_cq(object));
}

static int destroy_pd(void *object)
{
	return verb_errno(ibv_dealloc_pd(object));
}

const struct workload *bench_verbs_workload(enum bench_object object)
{
	static const struct workload workloads[BENCH_OBJECTS] = {
		[BENCH_MR] = { open_resources, create_mr, destroy_mr, close_resources },
		[BENCH_AH] = { open_resources, create_ah, destroy_ah, close_resources },
		[BENCH_QP] = { open_resources, create_qp, destroy_qp, close_resources },
		[BENCH_CQ] = { open_resources, create_cq, destroy_cq, close_resources },
		[BENCH_PD] = { open_resources, create_pd, destroy_pd, close_resources },
	};

	return &workloads[object];
}
