// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * hold-verbs DEVICE QPS MIB: a job that holds so many QPs and a region of that size. Each SIGUSR1
 * adds another region. It prints the MiB registered after each.
 */
#include <err.h>
#include <infiniband/verbs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct ibv_context *open_device(const char *name)
{
	for (struct ibv_device **device = ibv_get_device_list(NULL); device && *device; device++)
		if (!strcmp(ibv_get_device_name(*device), name))
			return ibv_open_device(*device);
	return NULL;
}

static void create_qps(struct ibv_pd *pd, unsigned long count)
{
	struct ibv_cq *cq = ibv_create_cq(pd->context, 1, NULL, NULL, 0);
	struct ibv_qp_init_attr attributes = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1 },
		.qp_type = IBV_QPT_RC,
	};

	while (count--)
		if (!cq || !ibv_create_qp(pd, &attributes))
			err(1, "ibv_create_qp");
}

int main(int argc, char **argv)
{
	struct ibv_context *context = argc == 4 ? open_device(argv[1]) : NULL;
	struct ibv_pd *pd = context ? ibv_alloc_pd(context) : NULL;
	size_t mib, total = 0;
	sigset_t more;

	if (!pd)
		errx(2, "usage: hold-verbs DEVICE QPS MIB");
	sigemptyset(&more);
	sigaddset(&more, SIGUSR1);
	sigprocmask(SIG_BLOCK, &more, NULL);
	create_qps(pd, strtoul(argv[2], NULL, 10));
	mib = strtoul(argv[3], NULL, 10);
	do {
		if (mib && !ibv_reg_mr(pd, malloc(mib << 20), mib << 20, IBV_ACCESS_LOCAL_WRITE))
			err(1, "ibv_reg_mr");
		printf("%zu\n", total += mib);
		fflush(stdout);
	} while (sigwaitinfo(&more, NULL) > 0);
	return 0;
}
