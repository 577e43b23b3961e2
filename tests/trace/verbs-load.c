// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * verbs-load DEVICE WORK COUNT: verbs in known numbers. For a test guest only.
 * It prints the nanoseconds that its calls took by its own clock, in all.
 *
 *   register  1 MiB, COUNT times; a second figure is for deregistering
 *   query     the port
 *   retried   the same, while a timer sends a message again and again that finds no receive
 *   post      a receive, a send and a poll
 *   threads   COUNT threads each allocate a PD at once, after a line on standard input
 *   absent    the same, but each makes an address handle for a neighbour that does not answer
 */
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MIB (1 << 20)
#define MOST_THREADS 8192
#define RETRY_FOREVER 7

static struct ibv_context *context;
static struct ibv_pd *pd;
static pthread_barrier_t start;
static long long spent_ns;

static void need(int ok, const char *what)
{
	if (!ok) {
		fprintf(stderr, "verbs-load: %s: %s\n", what, strerror(errno));
		exit(2);
	}
}

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* The cost of registering depends on how the pages lie, so every run takes the same ones. */
static char *lasting_buffer(void)
{
	int fd = open("/dev/shm/verbs-load", O_RDWR | O_CREAT, 0600);
	char *buffer;

	need(fd >= 0 && !ftruncate(fd, MIB), "/dev/shm");
	buffer = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
	need(buffer != MAP_FAILED, "mmap");
	return buffer;
}

static void run_register(long count)
{
	char *buffer = lasting_buffer();
	long long undoing_ns = 0;

	while (count--) {
		long long before = now(), between;
		struct ibv_mr *region = ibv_reg_mr(pd, buffer, MIB, IBV_ACCESS_LOCAL_WRITE);

		between = now();
		need(region && !ibv_dereg_mr(region), "reg_mr");
		undoing_ns += now() - between;
		spent_ns += between - before;
	}
	printf("%lld %lld\n", spent_ns, undoing_ns);
}

static void run_query(long count)
{
	long long before = now();
	struct ibv_port_attr port;

	while (count--)
		need(!ibv_query_port(context, 1, &port), "query_port");
	printf("%lld\n", now() - before);
}

/* To its own link-local GID, which needs no link. */
static void connect_to_itself(struct ibv_qp *qp)
{
	struct ibv_qp_attr to = { .port_num = 1,
				  .path_mtu = IBV_MTU_1024,
				  .dest_qp_num = qp->qp_num,
				  .min_rnr_timer = 1,
				  .rnr_retry = RETRY_FOREVER,
				  .ah_attr = { .is_global = 1, .port_num = 1 } };
	const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN,
	};
	const int reliable[] = {
		[IBV_QPS_RTR] = IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		[IBV_QPS_RTS] = IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				IBV_QP_TIMEOUT,
	};

	need(!ibv_query_gid(context, 1, 0, &to.ah_attr.grh.dgid), "query_gid");
	for (to.qp_state = IBV_QPS_INIT; to.qp_state <= IBV_QPS_RTS; to.qp_state++) {
		int more = qp->qp_type == IBV_QPT_RC ? reliable[to.qp_state] : 0;

		need(!ibv_modify_qp(qp, &to, IBV_QP_STATE | masks[to.qp_state] | more),
		     "modify_qp");
	}
}

static struct ibv_qp *make_looped_qp(enum ibv_qp_type type, long depth)
{
	struct ibv_cq *cq = ibv_create_cq(context, 1, NULL, NULL, 0);
	struct ibv_qp_init_attr wanted = {
		.send_cq = cq, .recv_cq = cq, .qp_type = type, .cap = { depth, depth, 1, 1, 0 }
	};
	struct ibv_qp *qp = cq ? ibv_create_qp(pd, &wanted) : NULL;

	need(qp != NULL, "a QP");
	connect_to_itself(qp);
	return qp;
}

static void run_retried(long count)
{
	struct ibv_send_wr send = { .opcode = IBV_WR_SEND }, *bad_send;

	need(!ibv_post_send(make_looped_qp(IBV_QPT_RC, 1), &send, &bad_send), "post_send");
	run_query(count);
}

static void run_post(long count)
{
	struct ibv_qp *qp = make_looped_qp(IBV_QPT_UC, count);
	struct ibv_send_wr send = { .opcode = IBV_WR_SEND }, *bad_send;
	struct ibv_recv_wr receive = { 0 }, *bad_receive;
	struct ibv_wc completion;
	long long before;

	before = now();
	while (count--) {
		need(!ibv_post_recv(qp, &receive, &bad_receive), "post_recv");
		need(!ibv_post_send(qp, &send, &bad_send), "post_send");
		need(ibv_poll_cq(qp->send_cq, 1, &completion) >= 0, "poll_cq");
	}
	printf("%lld\n", now() - before);
}

static void *call_once(void *path)
{
	long long before;

	pthread_barrier_wait(&start);
	before = now();
	if (path)
		need(!ibv_create_ah(pd, path) && errno == ETIMEDOUT, "create_ah");
	else
		need(ibv_alloc_pd(context) != NULL, "alloc_pd");
	__atomic_add_fetch(&spent_ns, now() - before, __ATOMIC_RELAXED);
	return NULL;
}

static void run_threads(long count, struct ibv_ah_attr *path)
{
	pthread_t threads[MOST_THREADS];

	need(count <= MOST_THREADS && !pthread_barrier_init(&start, NULL, count + 1), "a barrier");
	for (long i = 0; i < count; i++)
		need(!pthread_create(&threads[i], NULL, call_once, path), "a thread");
	fputs("ready\n", stderr);
	getchar();
	pthread_barrier_wait(&start);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	printf("%lld\n", spent_ns);
}

/* On rxe, GID 1 is the IPv4 address. */
static void run_absent(long count)
{
	struct ibv_ah_attr path = { .is_global = 1, .port_num = 1, .grh.sgid_index = 1 };

	need(!ibv_query_gid(context, 1, 1, &path.grh.dgid), "query_gid");
	path.grh.dgid.raw[15] = 77;
	run_threads(count, &path);
}

int main(int argc, char **argv)
{
	long count = argc == 4 ? strtol(argv[3], NULL, 10) : 0;

	need(count > 0, "usage: DEVICE WORK COUNT");
	for (struct ibv_device **list = ibv_get_device_list(NULL); list && *list; list++)
		if (!strcmp(argv[1], ibv_get_device_name(*list)))
			context = ibv_open_device(*list);
	pd = context ? ibv_alloc_pd(context) : NULL;
	need(pd != NULL, argv[1]);
	if (!strcmp(argv[2], "register"))
		run_register(count);
	else if (!strcmp(argv[2], "query"))
		run_query(count);
	else if (!strcmp(argv[2], "retried"))
		run_retried(count);
	else if (!strcmp(argv[2], "post"))
		run_post(count);
	else if (!strcmp(argv[2], "threads"))
		run_threads(count, NULL);
	else if (!strcmp(argv[2], "absent"))
		run_absent(count);
	else
		need(0, argv[2]);
	return 0;
}
