// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * hold-regions DEVICE[,DEVICE...] KIB TIMES [HOW]: registers one buffer so many times on each
 * device, prints the pid that holds the regions, and waits to be killed. HOW is one of
 *
 *   threads   each region is made by a thread that then ends, and so is each context
 *   living    each region is made by a thread that stays
 *   orphan    it forks and exits, and the child keeps the descriptors
 *   zombie    the same, but it is not reaped
 *   daemon    the same as orphan, but the child closes them, and keeps only the mappings
 *   unmapped  it unmaps the buffer
 *   huge      the buffer is of transparent huge pages, and its first page is left out
 *   hugetlb   the buffer is from the pool of huge pages
 *   paged     the regions are paged on demand
 *   implicit  the same, and each is of the whole address space
 *   dma-buf   the buffer is a dma-buf, from /dev/udmabuf
 */
#include <err.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <linux/udmabuf.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE ((size_t)2 << 20)

static const char *how, *device_name;
static struct ibv_pd *pd;
static char *buffer;
static size_t size;
static sem_t done;

static bool is(const char *way)
{
	return !strcmp(how, way);
}

static void *open_device(void *unused)
{
	struct ibv_qp_init_attr queue = { .cap = { 1, 1, 1, 1 }, .qp_type = IBV_QPT_RC };
	struct ibv_context *context = NULL;

	for (struct ibv_device **device = ibv_get_device_list(NULL); device && *device; device++)
		if (!strcmp(ibv_get_device_name(*device), device_name))
			context = ibv_open_device(*device);
	pd = context ? ibv_alloc_pd(context) : NULL;
	queue.send_cq = queue.recv_cq = pd ? ibv_create_cq(context, 1, NULL, NULL, 0) : NULL;
	if (!queue.send_cq || !ibv_create_qp(pd, &queue))
		err(1, "cannot use %s", device_name);
	return NULL;
}

static int export_dma_buf(void)
{
	int file = memfd_create("buffer", MFD_ALLOW_SEALING), exported = -1;
	struct udmabuf_create request = { .memfd = (uint32_t)file, .size = size };

	if (!ftruncate(file, (off_t)size) && !fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK))
		exported = ioctl(open("/dev/udmabuf", O_RDWR), UDMABUF_CREATE, &request);
	if (exported < 0)
		err(1, "udmabuf");
	return exported;
}

static struct ibv_mr *register_buffer(void)
{
	const int plain = IBV_ACCESS_LOCAL_WRITE, paged = plain | IBV_ACCESS_ON_DEMAND;

	if (is("dma-buf"))
		return ibv_reg_dmabuf_mr(pd, 0, size, 0, export_dma_buf(), plain);
	if (is("implicit"))
		return ibv_reg_mr(pd, NULL, SIZE_MAX, paged);
	return ibv_reg_mr(pd, buffer, size, is("paged") ? paged : plain);
}

static void *add_region(void *stays)
{
	if (!register_buffer())
		err(1, "ibv_reg_mr");
	if (stays) {
		sem_post(&done);
		pause();
	}
	return NULL;
}

static void run(void *(*step)(void *), bool may_stay)
{
	bool stays = may_stay && is("living");
	pthread_t thread;

	if (!stays && !is("threads")) {
		step(NULL);
		return;
	}
	if (pthread_create(&thread, NULL, step, stays ? &done : NULL))
		errx(1, "cannot start a thread");
	if (stays)
		sem_wait(&done);
	else
		pthread_join(thread, NULL);
}

static void map_buffer(void)
{
	size_t extra = is("huge") ? HUGE_PAGE : 0;

	buffer = mmap(NULL, size + extra, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | (is("hugetlb") ? MAP_HUGETLB : 0), -1, 0);
	if (buffer == MAP_FAILED)
		err(1, "mmap");
	buffer += extra ? -(uintptr_t)buffer % HUGE_PAGE : 0;
	madvise(buffer, size, extra ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	if (extra) {
		buffer += getpagesize();
		size -= (size_t)getpagesize();
	}
}

static void leave_to_child(void)
{
	pid_t parent = getpid();

	if (fork())
		_exit(0);
	while (getppid() == parent)
		usleep(1000);
	for (int fd = STDERR_FILENO + 1; is("daemon") && fd < 1024; fd++)
		close(fd);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		errx(2, "usage: hold-regions DEVICE[,DEVICE...] KIB TIMES [HOW]");
	how = argv[4] ?: "";
	size = strtoul(argv[2], NULL, 10) << 10;
	if (is("zombie") && fork())
		return pause();
	sem_init(&done, 0, 0);
	map_buffer();
	while ((device_name = strsep(&argv[1], ","))) {
		run(open_device, false);
		for (unsigned long left = strtoul(argv[3], NULL, 10); left; left--)
			run(add_region, true);
	}
	if (is("unmapped"))
		munmap(buffer, size);
	if (is("orphan") || is("zombie") || is("daemon"))
		leave_to_child();
	printf("%d\n", getpid());
	fflush(stdout);
	return pause();
}
