// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bench/programs/verbs.h"

#include <errno.h>
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/record.h"
#include "base/text.h"

enum {
	CQ_ENTRIES = 16,
	HOP_LIMIT = 64,
	FLOW_LABELS = 1 << 20,
	GIDS_TRIED = 16,
};

struct session {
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

void verbs_list_devices(struct buffer *out)
{
	struct ibv_device **list = device_list();

	for (size_t i = 0; list && list[i]; i++) {
		record_begin(out, "found");
		record_text(out, "name", ibv_get_device_name(list[i]));
		record_end(out);
	}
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

static int open_device(struct session *session, const struct job *job, struct error *error)
{
	struct ibv_device **list = device_list();

	errno = ENODEV;
	for (size_t i = 0; list && list[i]; i++)
		if (streq(ibv_get_device_name(list[i]), job->device))
			session->context = ibv_open_device(list[i]);
	if (!session->context)
		return verb_failed(error, job, "open");
	errno = verb_errno(ibv_query_device(session->context, &session->limits));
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
static int map_memory(struct session *session, const struct job *job, struct error *error)
{
	const struct bench_region *region = &job->region;
	size_t page = region->huge ? job->huge_page_size : (size_t)sysconf(_SC_PAGESIZE);
	size_t span = roundup(region->bytes, page);
	void *memory;

	session->region_size = region->bytes;
	session->stride = region->touched ? 0 : span;
	session->memory_size = region->touched ? span : span * job->plan->count;
	memory = mmap(NULL, session->memory_size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | (region->huge ? MAP_HUGETLB : 0), -1, 0);
	if (memory == MAP_FAILED)
		return error_errno(error, -errno, "cannot map %zu bytes (see %s)",
				   session->memory_size,
				   region->huge ? "vm.nr_hugepages" : "ulimit -v");
	session->memory = memory;
	/* This fails only on a kernel that has no transparent huge pages to keep out. */
	if (!region->huge)
		madvise(memory, session->memory_size, MADV_NOHUGEPAGE);
	if (region->touched)
		memset(memory, 1, session->memory_size);
	return 0;
}

static bool address_works(struct session *session)
{
	struct ibv_ah *ah = ibv_create_ah(session->pd, &session->address);

	return ah && !ibv_destroy_ah(ah);
}

static bool find_gid(struct session *session, const struct ibv_port_attr *port, bool ipv4)
{
	struct ibv_global_route *route = &session->address.grh;

	/* An address's RoCE v2 entry follows its v1 entry. */
	for (int i = MIN(port->gid_tbl_len, GIDS_TRIED) - 1; i >= 0; i--) {
		struct in6_addr gid;

		if (ibv_query_gid(session->context, session->address.port_num, i, &route->dgid))
			continue;
		memcpy(&gid, &route->dgid, sizeof(gid));
		route->sgid_index = i;
		if (!IN6_IS_ADDR_UNSPECIFIED(&gid) && !!IN6_IS_ADDR_V4MAPPED(&gid) == ipv4 &&
		    address_works(session))
			return true;
	}
	return false;
}

/* The handles point at the port itself, which needs no peer and sends nothing. */
static int find_address(struct session *session, const struct job *job, struct error *error)
{
	errno = EADDRNOTAVAIL;
	for (int number = 1; number <= session->limits.phys_port_cnt; number++) {
		struct ibv_port_attr port;

		if (ibv_query_port(session->context, number, &port))
			continue;
		session->address = (struct ibv_ah_attr){
			.port_num = number,
			.dlid = port.lid,
			.is_global = port.link_layer != IBV_LINK_LAYER_INFINIBAND ||
				     port.flags & IBV_QPF_GRH_REQUIRED,
			.grh.hop_limit = HOP_LIMIT,
		};
		if (session->address.is_global ?
			    find_gid(session, &port, true) || find_gid(session, &port, false) :
			    address_works(session))
			return 0;
	}
	return verb_failed(error, job, "make an address handle for any port's own address on");
}

static int prepare(struct session *session, const struct job *job, struct error *error)
{
	enum bench_object object = job->plan->object;

	if (object == BENCH_PD || object == BENCH_CQ)
		return 0;
	session->pd = ibv_alloc_pd(session->context);
	if (!session->pd)
		return verb_failed(error, job, "allocate a protection domain on");
	if (object == BENCH_MR)
		return map_memory(session, job, error);
	if (object == BENCH_AH)
		return find_address(session, job, error);
	session->cq = ibv_create_cq(session->context, CQ_ENTRIES, NULL, NULL, 0);
	return session->cq ? 0 : verb_failed(error, job, "create a completion queue on");
}

static void close_session(void *state)
{
	struct session *session = state;

	if (session->cq)
		ibv_destroy_cq(session->cq);
	if (session->pd)
		ibv_dealloc_pd(session->pd);
	if (session->context)
		ibv_close_device(session->context);
	if (session->memory)
		munmap(session->memory, session->memory_size);
	free(session);
}

static int open_session(const struct job *job, void **state, struct error *error)
{
	struct session *session = xcalloc(1, sizeof(*session));
	int err = open_device(session, job, error);

	if (!err)
		err = check_limits(&session->limits, job, error) ?: prepare(session, job, error);
	if (err)
		close_session(session);
	else
		*state = session;
	return err;
}

static void *create_mr(void *state, uint64_t index)
{
	struct session *session = state;

	return ibv_reg_mr(session->pd, session->memory + index * session->stride,
			  session->region_size, IBV_ACCESS_LOCAL_WRITE);
}

static void *create_ah(void *state, uint64_t index)
{
	struct session *session = state;

	/* irdma answers an identical request from a cache, without asking the hardware. */
	session->address.grh.flow_label = index % FLOW_LABELS;
	return ibv_create_ah(session->pd, &session->address);
}

static void *create_qp(void *state, uint64_t index)
{
	struct session *session = state;
	struct ibv_qp_init_attr attributes = {
		.send_cq = session->cq,
		.recv_cq = session->cq,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
		.qp_type = IBV_QPT_RC,
	};

	return ibv_create_qp(session->pd, &attributes);
}

static void *create_cq(void *state, uint64_t index)
{
	return ibv_create_cq(((struct session *)state)->context, CQ_ENTRIES, NULL, NULL, 0);
}

static void *create_pd(void *state, uint64_t index)
{
	return ibv_alloc_pd(((struct session *)state)->context);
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

const struct workload *verbs_workload(enum bench_object object)
{
	static const struct workload workloads[BENCH_OBJECTS] = {
		[BENCH_MR] = { open_session, create_mr, destroy_mr, close_session },
		[BENCH_AH] = { open_session, create_ah, destroy_ah, close_session },
		[BENCH_QP] = { open_session, create_qp, destroy_qp, close_session },
		[BENCH_CQ] = { open_session, create_cq, destroy_cq, close_session },
		[BENCH_PD] = { open_session, create_pd, destroy_pd, close_session },
	};

	return &workloads[object];
}
