// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * provoke CAUSE [DEVICE [VALUE]]: makes one verb fail for a known reason. For a test guest only.
 * VALUE takes the place of the size, GID index or access that is wrong, to try a fix.
 * Exits 0 if it failed as intended, 1 if it did not, and 2 if the test could not be set up.
 * tests/why/guest/causes-common.bash sets the limits that some causes need.
 */
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define MIB (1UL << 20)
#define WRITE IBV_ACCESS_LOCAL_WRITE
#define MANY 100000
#define MANY_MAPPINGS 1000

static struct ibv_device *device;
static struct ibv_context *context;
static struct ibv_device_attr limits;
static struct ibv_pd *pd;
static size_t page;
static const char *correction;
static long made; /* how many worked before the one that failed */

static void need(int ok, const char *what)
{
	if (!ok) {
		fprintf(stderr, "provoke: needs %s (%s)\n", what, strerror(errno));
		exit(2);
	}
}

static int unless_corrected(int wrong)
{
	return correction ? (int)strtol(correction, NULL, 0) : wrong;
}

static int outcome(const void *object)
{
	return object ? 0 : errno;
}

static char *buffer(size_t size, int protection)
{
	char *start = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	need(start != MAP_FAILED, "a buffer");
	return start;
}

static int pin(void *start, size_t size, int access)
{
	return outcome(ibv_reg_mr(pd, start, size, access));
}

static int pin_new(size_t size)
{
	return pin(buffer(size, PROT_READ | PROT_WRITE), size, WRITE);
}

/* With a limit of 8 MiB: 3 MiB fit, and 6 more do not. */
static int memlock(void)
{
	need(!pin_new(3 * MIB), "3 MiB of memlock");
	return pin_new(6 * MIB);
}

static int memlock_zero(void)
{
	return pin_new(page);
}

/* With a limit of 8 MiB, on a device whose queues are pinned. */
static int memlock_queue(void)
{
	return outcome(ibv_create_cq(context, 200000, NULL, NULL, 0));
}

static int memory_cgroup(void)
{
	char *start;
	int err;

	/* In a full cgroup, a page fault of a process that cannot be killed is retried for ever. */
	need(!mlockall(MCL_CURRENT), "its code locked");
	start = buffer(128 * MIB, PROT_READ | PROT_WRITE);
	err = pin(start, 128 * MIB, WRITE);
	munmap(start, 128 * MIB);
	return err;
}

static int cgroup_objects(void)
{
	while (made < 100 && ibv_alloc_pd(context))
		made++;
	return made < 100 ? errno : 0;
}

static int cgroup_handles(void)
{
	while (made < 100 && ibv_open_device(device))
		made++;
	return made < 100 ? errno : 0;
}

/* The hole is the sixth page, so that the bad address is not the buffer's. */
static int pin_unmapped(void)
{
	char *start = buffer(8 * page, PROT_READ | PROT_WRITE);

	munmap(start + 5 * page, page);
	return pin(start, 8 * page, WRITE);
}

static int pin_read_only(void)
{
	return pin(buffer(page, PROT_READ), page, unless_corrected(WRITE));
}

/* One verb and one errno, for two reasons. */
static int pin_mixed(void)
{
	need(pin_read_only() == EFAULT && pin_unmapped() == EFAULT, "two failures");
	return pin_read_only();
}

/* What a GPU's address reservation looks like. */
static int pin_no_access(void)
{
	return pin(buffer(page, PROT_NONE), page, WRITE);
}

/* $BAR is the sysfs resource file of an unused PCI device. It is mapped and never touched. */
static int pin_device(void)
{
	int fd = open(getenv("BAR") ?: "", O_RDWR);
	void *start = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	need(fd >= 0 && start != MAP_FAILED, "$BAR");
	return pin(start, page, WRITE);
}

/* $GPU is a character device that has a GPU's name. */
static int pin_gpu(void)
{
	int fd = open(getenv("GPU") ?: "", O_RDWR);
	void *start = mmap(NULL, page, PROT_NONE, MAP_PRIVATE, fd, 0);

	need(fd >= 0 && start != MAP_FAILED, "$GPU");
	return pin(start, page, WRITE);
}

static int pin_in_file(size_t file_size, size_t size, int access)
{
	char name[] = "provoke.XXXXXX";
	int fd = mkstemp(name), err;
	void *start;

	need(fd >= 0 && !ftruncate(fd, (off_t)file_size), "a file");
	start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	need(start != MAP_FAILED, "a shared mapping");
	err = pin(start, size, access);
	unlink(name);
	return err;
}

/* The current folder must be on a file system that writes pages back: not tmpfs. */
static int pin_file(void)
{
	return pin_in_file(page, page, unless_corrected(WRITE));
}

static int pin_short_file(void)
{
	return pin_in_file(unless_corrected(1) * page, 2 * page, 0);
}

static struct ibv_ah_attr own_address(void)
{
	struct ibv_ah_attr to = { .is_global = 1, .port_num = 1, .grh.hop_limit = 1 };
	static const unsigned char ipv4[12] = { [10] = 0xff, [11] = 0xff };

	for (; to.grh.sgid_index < 16; to.grh.sgid_index++)
		if (!ibv_query_gid(context, 1, to.grh.sgid_index, &to.grh.dgid) &&
		    !memcmp(to.grh.dgid.raw, ipv4, sizeof(ipv4)))
			return to;
	need(0, "an IPv4 GID");
	return to;
}

static int max_ah(void)
{
	struct ibv_ah_attr to = own_address();

	need(limits.max_ah < MANY, "a small max_ah");
	to.grh.dgid.raw[12] = 239; /* multicast needs no neighbour, and so is quick */
	while (made <= limits.max_ah && ibv_create_ah(pd, &to))
		made++;
	return made == limits.max_ah ? errno : 0;
}

static int max_cqe(void)
{
	return outcome(ibv_create_cq(context, unless_corrected(limits.max_cqe + 1), NULL, NULL, 0));
}

static int make_qp(unsigned int requests, unsigned int entries)
{
	struct ibv_cq *cq = ibv_create_cq(context, 1, NULL, NULL, 0);
	struct ibv_qp_init_attr qp = { .send_cq = cq,
				       .recv_cq = cq,
				       .qp_type = IBV_QPT_RC,
				       .cap = { requests, 1, entries, 1, 0 } };

	need(cq != NULL, "a CQ");
	return outcome(ibv_create_qp(pd, &qp));
}

static int max_qp_wr(void)
{
	return make_qp(unless_corrected(limits.max_qp_wr + 1), 1);
}

/* The first QP stays, so this is no search for the largest size. */
static int inline_size(void)
{
	struct ibv_cq *cq = ibv_create_cq(context, 1, NULL, NULL, 0);
	struct ibv_qp_init_attr qp = {
		.send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1, 0 }
	};

	need(cq && ibv_create_qp(pd, &qp), "a QP");
	qp.cap.max_inline_data = MIB;
	return outcome(ibv_create_qp(pd, &qp));
}

/* rxe's largest send queue takes 2 GiB. If that is more than all RAM, nothing gets killed. */
static int kernel_memory(void)
{
	struct sysinfo host;

	need(!sysinfo(&host) && host.totalram * host.mem_unit < 2048 * MIB, "under 2 GiB of RAM");
	return make_qp(unless_corrected(limits.max_qp_wr), limits.max_sge);
}

/* With fork protection on, each region splits the mapping that it is in. */
static int map_count_fork(void)
{
	char *start = buffer(2 * page * MANY_MAPPINGS, PROT_READ | PROT_WRITE);
	int err = 0;

	while (made < MANY_MAPPINGS && !(err = pin(start + 2 * made * page, page, WRITE)))
		made++;
	return err;
}

static void *exhaust_and_pin(void *err)
{
	char *start = buffer(3 * page, PROT_READ | PROT_WRITE);

	/* Neighbours that differ in their access stay apart. */
	while (made < MANY_MAPPINGS && mmap(NULL, page, made % 2 ? PROT_READ : PROT_NONE,
					    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
		made++;
	*(int *)err = pin(start + page, page, WRITE);
	return NULL;
}

/* The same in a thread that has made no verb yet. */
static int map_count_thread(void)
{
	pthread_t thread;
	int err = 0;

	mallopt(M_ARENA_MAX, 1); /* a heap of its own would take a mapping */
	need(!pthread_create(&thread, NULL, exhaust_and_pin, &err), "a thread");
	pthread_join(thread, NULL);
	return err;
}

/* rxe maps each queue. */
static int map_count_queue(void)
{
	while (made < MANY_MAPPINGS && ibv_create_cq(context, 1, NULL, NULL, 0))
		made++;
	return made < MANY_MAPPINGS ? errno : 0;
}

static int gid_empty(void)
{
	struct ibv_ah_attr to = own_address();

	to.grh.sgid_index = unless_corrected(99);
	return outcome(ibv_create_ah(pd, &to));
}

/* The same mistake, where programs usually meet it. */
static int gid_empty_qp(void)
{
	struct ibv_cq *cq = ibv_create_cq(context, 1, NULL, NULL, 0);
	struct ibv_qp_init_attr init = {
		.send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_UC, .cap = { 1, 1, 1, 1, 0 }
	};
	struct ibv_qp_attr to = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	struct ibv_qp *qp = cq ? ibv_create_qp(pd, &init) : NULL;
	int first = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
	int second = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;

	need(qp && !ibv_modify_qp(qp, &to, first), "a QP");
	to.qp_state = IBV_QPS_RTR;
	to.path_mtu = IBV_MTU_1024;
	to.ah_attr = own_address();
	to.ah_attr.grh.sgid_index = unless_corrected(99);
	return ibv_modify_qp(qp, &to, second);
}

static int no_grh(void)
{
	struct ibv_ah_attr to = { .port_num = 1, .dlid = 1 };

	return outcome(ibv_create_ah(pd, &to));
}

/* GID 0 is IPv6 link-local, and the destination is IPv4. */
static int gid_family(void)
{
	struct ibv_ah_attr to = own_address();

	to.grh.sgid_index = unless_corrected(0);
	return outcome(ibv_create_ah(pd, &to));
}

/* To 2001:db8::1. IPv4 would not do: with no route, it takes the address to be a neighbour. */
static int no_route(void)
{
	struct ibv_ah_attr to = { .is_global = 1,
				  .port_num = 1,
				  .grh.dgid.raw = { 0x20, 0x01, 0x0d, 0xb8, [15] = 1 } };

	return outcome(ibv_create_ah(pd, &to));
}

static int no_neighbour(void)
{
	struct ibv_ah_attr to = own_address();

	to.grh.dgid.raw[15] = 77;
	return outcome(ibv_create_ah(pd, &to));
}

/* No hook sees this one: remote writes need local ones. */
static int bad_access(void)
{
	for (made = 0; made < 2; made++)
		pin(buffer(page, PROT_READ | PROT_WRITE), page, IBV_ACCESS_REMOTE_WRITE);
	return pin(buffer(page, PROT_READ | PROT_WRITE), page, IBV_ACCESS_REMOTE_WRITE);
}

/* For a device model that has been told to refuse ALLOC_PD. */
static int firmware(void)
{
	return cgroup_objects();
}

static const struct cause {
	const char *name;
	int (*run)(void);
	int error;
} causes[] = {
	{ "memlock", memlock, ENOMEM },
	{ "memlock-zero", memlock_zero, EPERM },
	{ "memlock-queue", memlock_queue, ENOMEM },
	{ "memory-cgroup", memory_cgroup, ENOMEM },
	{ "cgroup-objects", cgroup_objects, EAGAIN },
	{ "cgroup-handles", cgroup_handles, EAGAIN },
	{ "pin-unmapped", pin_unmapped, EFAULT },
	{ "pin-read-only", pin_read_only, EFAULT },
	{ "pin-mixed", pin_mixed, EFAULT },
	{ "pin-no-access", pin_no_access, EFAULT },
	{ "pin-device", pin_device, EFAULT },
	{ "pin-gpu", pin_gpu, EFAULT },
	{ "pin-file", pin_file, EFAULT },
	{ "pin-short-file", pin_short_file, EFAULT },
	{ "max-ah", max_ah, EINVAL },
	{ "max-cqe", max_cqe, EINVAL },
	{ "max-qp-wr", max_qp_wr, EINVAL },
	{ "kernel-memory", kernel_memory, ENOMEM },
	{ "map-count-fork", map_count_fork, EAGAIN },
	{ "map-count-thread", map_count_thread, EAGAIN },
	{ "inline-size", inline_size, EINVAL },
	{ "map-count-queue", map_count_queue, ENOMEM },
	{ "gid-empty", gid_empty, ENODATA },
	{ "gid-empty-qp", gid_empty_qp, ENODATA },
	{ "no-grh", no_grh, EINVAL },
	{ "gid-family", gid_family, EINVAL },
	{ "no-route", no_route, ENETUNREACH },
	{ "no-neighbour", no_neighbour, ETIMEDOUT },
	{ "bad-access", bad_access, EINVAL },
	{ "firmware", firmware, ENOMEM },
};

int main(int argc, char **argv)
{
	const struct cause *cause = NULL;
	struct ibv_device **list;
	int err;

	for (size_t i = 0; i < sizeof(causes) / sizeof(*causes); i++) {
		if (argc < 2)
			puts(causes[i].name);
		else if (!strcmp(argv[1], causes[i].name))
			cause = &causes[i];
	}
	if (!cause)
		return 2;
	setvbuf(stdout, NULL, _IONBF, 0); /* no malloc once the mappings have run out */
	alarm(300);
	correction = argc > 3 ? argv[3] : NULL;
	page = sysconf(_SC_PAGESIZE);
	for (list = ibv_get_device_list(NULL); list && *list && !device; list++)
		if (argc < 3 || !strcmp(argv[2], ibv_get_device_name(*list)))
			device = *list;
	need(device != NULL, "an RDMA device");
	context = ibv_open_device(device);
	need(context && !ibv_query_device(context, &limits), "a context");
	pd = ibv_alloc_pd(context);
	need(pd != NULL, "a PD");

	err = cause->run();
	printf("after %ld: %s\n", made, strerror(err));
	return err != cause->error;
}
