// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Sends datagrams to itself through handles whose twins have been destroyed, and prints them. */
#include <infiniband/verbs.h>

#include "check.h"

enum {
	QKEY = 0x11111111,
	GID_INDEX = 1,
};

static struct {
	struct ibv_grh grh;
	char received[32], sent[32];
} memory;

static struct ibv_qp *ready_qp(struct ibv_pd *pd)
{
	struct ibv_cq *cq = ibv_create_cq(pd->context, 4, NULL, NULL, 0);
	struct ibv_qp_init_attr init = {
		.send_cq = cq, .recv_cq = cq, .cap = { 8, 8, 1, 1 }, .qp_type = IBV_QPT_UD
	};
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = 1, .qkey = QKEY };
	struct ibv_qp *qp = cq ? ibv_create_qp(pd, &init) : NULL;

	CHECK(qp && !ibv_modify_qp(qp, &attr,
				   IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY));
	attr.qp_state = IBV_QPS_RTR;
	CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE));
	attr.qp_state = IBV_QPS_RTS;
	CHECK(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN));
	return qp;
}

/* Returns the completion of the receive. The send is not signalled. */
static struct ibv_wc echo(struct ibv_qp *qp, uint32_t lkey, struct ibv_ah *ah, const char *text)
{
	struct ibv_sge in = { (uintptr_t)&memory, sizeof(memory.grh) + sizeof(memory.received),
			      lkey };
	struct ibv_sge out = { (uintptr_t)memory.sent, sizeof(memory.sent), lkey };
	struct ibv_recv_wr receive = { .sg_list = &in, .num_sge = 1 }, *bad_receive;
	struct ibv_send_wr *bad_send, send = {
		.sg_list = &out,
		.num_sge = 1,
		.opcode = IBV_WR_SEND,
		.wr.ud = { ah, qp->qp_num, QKEY },
	};
	struct ibv_wc wc;

	snprintf(memory.sent, sizeof(memory.sent), "%s", text);
	CHECK(!ibv_post_recv(qp, &receive, &bad_receive) && !ibv_post_send(qp, &send, &bad_send));
	while (!ibv_poll_cq(qp->recv_cq, 1, &wc))
		usleep(1000);
	CHECK(wc.status == IBV_WC_SUCCESS && wc.opcode == IBV_WC_RECV);
	puts(memory.received);
	return wc;
}

int main(void)
{
	struct ibv_ah_attr attr = { .grh = { .sgid_index = GID_INDEX, .hop_limit = 64 },
				    .is_global = 1,
				    .port_num = 1 };
	struct ibv_pd *pd = ibv_alloc_pd(ibv_open_device(ibv_get_device_list(NULL)[0]));
	struct ibv_mr *mr = ibv_reg_mr(pd, &memory, sizeof(memory), IBV_ACCESS_LOCAL_WRITE);
	struct ibv_qp *qp = ready_qp(pd);
	struct ibv_ah *twin, *ah;
	struct ibv_wc wc;

	alarm(120);
	CHECK(mr && !ibv_query_gid(pd->context, 1, GID_INDEX, &attr.grh.dgid));
	twin = ibv_create_ah(pd, &attr);
	ah = ibv_create_ah(pd, &attr);
	CHECK(twin && ah && !ibv_destroy_ah(twin));
	wc = echo(qp, mr->lkey, ah, "question");
	CHECK(!ibv_destroy_ah(ah));

	twin = ibv_create_ah_from_wc(pd, &wc, &memory.grh, 1);
	ah = ibv_create_ah_from_wc(pd, &wc, &memory.grh, 1);
	CHECK(twin && ah && !ibv_destroy_ah(twin));
	echo(qp, mr->lkey, ah, "answer");
	CHECK(!ibv_destroy_ah(ah) && !ibv_destroy_qp(qp) && !ibv_dereg_mr(mr));
	CHECK(!ibv_dealloc_pd(pd));
	return 0;
}
