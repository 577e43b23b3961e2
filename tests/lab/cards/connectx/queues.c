// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Event, completion and send queues. Every send succeeds and goes nowhere. That much is control
 * path: both drivers map memory by posting UMR requests, and wait for their completions.
 */
#include "connectx.h"

#include "hw/pci/msix.h"

enum {
	ENTRY = 64,
	COUNTER_MASK = 0xffffff
};
enum {
	CQ_ARM = 0x20,
	EQ_ARM = 0x40,
	SEND_DOORBELLS = 0x800,
	SEND_DOORBELL_BYTES = 0x100
};
enum {
	QP_RESET,
	QP_INIT,
	QP_RTR,
	QP_RTS,
	QP_ERROR = 6
};

static struct cx_ring ring_of(const struct cx_command *c, const uint8_t *list, unsigned log_page,
			      unsigned sixty_fourths, unsigned log_entries)
{
	struct cx_ring ring = { .page_shift = 12 + log_page,
				.log_entries = log_entries,
				.entry_bytes = ENTRY };

	ring.offset = (uint64_t)sixty_fourths << (ring.page_shift - 6);
	ring.page_count = MAX(c->in + c->in_bytes - list, 0) / 8;
	ring.pages = g_new(uint64_t, ring.page_count);
	for (size_t i = 0; i < ring.page_count; i++)
		ring.pages[i] = ldq_be_p(list + 8 * i);
	return ring;
}

/* Moves the last 64 bytes of the entry at the head. A queue in a DEVX umem has no pages here. */
static bool move_entry(struct connectx *cx, struct cx_ring *ring, uint8_t *entry,
		       DMADirection direction)
{
	uint64_t index = ring->head & (BIT_ULL(ring->log_entries) - 1);
	uint64_t at = ring->offset + (index + 1) * ring->entry_bytes - ENTRY,
		 page = at >> ring->page_shift;

	if (page >= ring->page_count)
		return false;
	at = ring->pages[page] + (at & (BIT_ULL(ring->page_shift) - 1));
	/* The owner bit is in the last byte, which a polling CPU must see last. */
	pci_dma_rw(&cx->pci, at, entry, ENTRY - 1, direction, MEMTXATTRS_UNSPECIFIED);
	pci_dma_rw(&cx->pci, at + ENTRY - 1, entry + ENTRY - 1, 1, direction,
		   MEMTXATTRS_UNSPECIFIED);
	return true;
}

static void produce(struct connectx *cx, struct cx_ring *ring, uint8_t *entry)
{
	entry[ENTRY - 1] |= ring->head >> ring->log_entries & 1;
	move_entry(cx, ring, entry, DMA_DIRECTION_FROM_DEVICE);
	ring->head++;
}

void cx_describe_queue(enum cx_kind kind, struct cx_object *o, const struct cx_command *c)
{
	if (kind == CX_EQ) {
		const uint8_t *p = AT(create_eq_in, c->in, eq_context_entry);

		o->ring = ring_of(c, AT(create_eq_in, c->in, pas), GET(eqc, p, log_page_size), 0,
				  GET(eqc, p, log_eq_size));
		o->target = GET(eqc, p, intr);
		o->events = GET(create_eq_in, c->in, event_bitmask[0]);
	} else if (kind == CX_CQ) {
		const uint8_t *p = AT(create_cq_in, c->in, cq_context);

		o->ring = ring_of(c, AT(create_cq_in, c->in, pas), GET(cqc, p, log_page_size),
				  GET(cqc, p, page_offset), GET(cqc, p, log_cq_size));
		o->ring.entry_bytes = GET(cqc, p, cqe_sz) ? 2 * ENTRY : ENTRY;
		o->target = GET(cqc, p, c_eqn_or_apu_element);
	} else if (kind == CX_QP) {
		const uint8_t *p = AT(create_qp_in, c->in, qpc);

		o->ring = ring_of(c, AT(create_qp_in, c->in, pas), GET(qpc, p, log_page_size),
				  GET(qpc, p, page_offset), GET(qpc, p, log_sq_size));
		if (GET(qpc, p, rq_type) ==
		    0) /* Its own receive queue comes first in the buffer. */
			o->ring.offset +=
				16ull << (GET(qpc, p, log_rq_size) + GET(qpc, p, log_rq_stride));
		o->target = GET(qpc, p, cqn_snd);
		o->record = GET(qpc, p, dbr_addr);
		o->user_index = GET(qpc, p, user_index);
	} else if (kind == CX_SQ) {
		const uint8_t *p = AT(create_sq_in, c->in, ctx.wq);

		o->ring = ring_of(c, AT(wq, p, pas), GET(wq, p, log_wq_pg_sz),
				  GET(wq, p, page_offset), GET(wq, p, log_wq_sz));
		o->target = GET(create_sq_in, c->in, ctx.cqn);
		o->record = GET(wq, p, dbr_addr);
	}
}

struct cx_object *cx_listener(struct connectx *cx, unsigned event_type)
{
	GHashTableIter eqs;
	struct cx_object *eq;

	g_hash_table_iter_init(&eqs, cx->objects[CX_EQ]);
	while (g_hash_table_iter_next(&eqs, NULL, (void **)&eq))
		if (eq->events >> event_type & 1)
			return eq;
	return NULL;
}

static void interrupt(struct connectx *cx, struct cx_object *eq)
{
	if (eq->armed && eq->target < CX_VECTORS)
		msix_notify(&cx->pci, eq->target);
	eq->armed = false;
}

void cx_post_event(struct connectx *cx, struct cx_object *eq, struct cx_event event)
{
	uint8_t entry[ENTRY] = { [1] = event.type, [3] = event.subtype };

	if (!eq)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(event.data); i++)
		stl_be_p(entry + 32 + 4 * i, event.data[i]);
	produce(cx, &eq->ring, entry);
	interrupt(cx, eq);
}

static void log_step(struct connectx *cx, struct cx_object *cq)
{
	if (cq->armed)
		cx_post_event(cx, cx_find(cx, CX_EQ, cq->target),
			      (struct cx_event){ CX_EVENT_COMPLETION, .data[6] = cq->number });
	cq->armed = false;
}

static void complete_send(struct connectx *cx, struct cx_object *queue, uint8_t opcode)
{
	enum {
		REQUESTER_ERROR = 0xd0,
		FLUSHED = 5
	};
	struct cx_object *cq = cx_find(cx, CX_CQ, queue->target);
	uint8_t entry[ENTRY] = { 0 };

	if (!cq)
		return;
	stl_be_p(entry + 32, queue->user_index);
	stl_be_p(entry + 56, opcode << 24 | queue->number);
	stw_be_p(entry + 60, queue->ring.head);
	if (queue->state == QP_ERROR) {
		entry[55] = FLUSHED;
		entry[63] = REQUESTER_ERROR;
	}
	produce(cx, &cq->ring, entry);
	log_step(cx, cq);
}

static void run_sends(struct connectx *cx, struct cx_object *queue)
{
	enum {
		SIGNALLED = 0x8
	};
	uint8_t record[8], request[ENTRY];

	pci_dma_read(&cx->pci, queue->record, record, sizeof(record));
	while ((int16_t)(ldl_be_p(record + 4) - queue->ring.head) > 0 &&
	       move_entry(cx, &queue->ring, request, DMA_DIRECTION_TO_DEVICE)) {
		if (request[11] & SIGNALLED || queue->state == QP_ERROR)
			complete_send(cx, queue, request[3]);
		/* Its length is in units of 16 bytes. */
		queue->ring.head += MAX(DIV_ROUND_UP(request[7] & 0x3f, 4), 1);
		cx->sends++;
	}
}

/* Arming a queue that has unread entries fires at once. */
static bool arm(struct cx_object *queue, uint32_t consumed)
{
	if (!queue)
		return false;
	queue->armed = true;
	return (queue->ring.head - consumed) & COUNTER_MASK;
}

void cx_ring_uar(struct connectx *cx, unsigned offset, uint64_t value, unsigned size)
{
	struct cx_object *o;

	if (offset == EQ_ARM && size == 4) {
		if (arm(o = cx_find(cx, CX_EQ, value >> 24), value))
			interrupt(cx, o);
	} else if (offset == CQ_ARM && size == 8) {
		if (arm(o = cx_find(cx, CX_CQ, value & COUNTER_MASK), value >> 32))
			log_step(cx, o);
	} else if (offset >= SEND_DOORBELLS && offset % SEND_DOORBELL_BYTES == 0 && size == 8) {
		uint32_t number = (uint32_t)value >> 8;

		if ((o = cx_find(cx, CX_QP, number) ?: cx_find(cx, CX_SQ, number)))
			run_sends(cx, o);
	}
}

enum cx_status cx_modify_qp(struct connectx *cx, struct cx_command *c)
{
	struct cx_object *qp = cx_find(cx, CX_QP, GET(qp_2rst_in, c->in, qpn));

	if (!qp)
		return CX_BAD_RESOURCE;
	switch (c->opcode) {
	case OP(2RST_QP):
		qp->state = QP_RESET;
		qp->ring.head = 0;
		break;
	case OP(RST2INIT_QP):
	case OP(INIT2INIT_QP):
		qp->state = QP_INIT;
		break;
	case OP(INIT2RTR_QP):
		qp->state = QP_RTR;
		break;
	case OP(2ERR_QP):
		qp->state = QP_ERROR;
		break;
	default:
		qp->state = QP_RTS;
	}
	return CX_OK;
}

enum cx_status cx_query_qp(struct connectx *cx, struct cx_command *c)
{
	struct cx_object *qp = cx_find(cx, CX_QP, GET(query_qp_in, c->in, qpn));

	if (!qp)
		return CX_BAD_RESOURCE;
	SET(query_qp_out, c->out, qpc.state, qp->state);
	return CX_OK;
}
