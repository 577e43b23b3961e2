// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Numbered objects. Most are nothing but their number, which is enough to count them and find
 * leaks. */
#include "connectx.h"

/* An answer has the new number in its third word, and so has the order to destroy, with two
 * exceptions. */
enum {
	NUMBER_WORD = 2,
	NUMBER_MASK = 0xffffff
};

static const struct {
	const char *name;
	uint16_t create, destroy;
	uint32_t first, last;
	unsigned word;
} kinds[CX_KINDS] = {
#define KIND(id, name, create, destroy, ...) \
	[CX_##id] = { name, OP(create), OP(destroy), __VA_ARGS__ }
	KIND(EQ, "eq", CREATE_EQ, DESTROY_EQ, 1, 0xff),
	KIND(CQ, "cq", CREATE_CQ, DESTROY_CQ, 1, NUMBER_MASK),
	/* A send doorbell does not say which of these two it is for, so their numbers must not
	   meet. */
	KIND(QP, "qp", CREATE_QP, DESTROY_QP, 0x100, 0x7fffff),
	KIND(SQ, "sq", CREATE_SQ, DESTROY_SQ, 0x800000, 0xbfffff),
	KIND(RQ, "rq", CREATE_RQ, DESTROY_RQ, 0xc00000, NUMBER_MASK),
	KIND(MKEY, "mkey", CREATE_MKEY, DESTROY_MKEY, 0x10, NUMBER_MASK),
	KIND(PD, "pd", ALLOC_PD, DEALLOC_PD, 1, NUMBER_MASK),
	KIND(UAR, "uar", ALLOC_UAR, DEALLOC_UAR, 16, CX_UARS - 1),
	KIND(TD, "td", ALLOC_TRANSPORT_DOMAIN, DEALLOC_TRANSPORT_DOMAIN, 1, NUMBER_MASK),
	KIND(XRCD, "xrcd", ALLOC_XRCD, DEALLOC_XRCD, 1, NUMBER_MASK),
	KIND(SRQ, "srq", CREATE_SRQ, DESTROY_SRQ, 1, 0xffff),
	KIND(XRC_SRQ, "xrc_srq", CREATE_XRC_SRQ, DESTROY_XRC_SRQ, 0x10000, 0x1ffff),
	KIND(RMP, "rmp", CREATE_RMP, DESTROY_RMP, 0x20000, 0x2ffff),
	KIND(XRQ, "xrq", CREATE_XRQ, DESTROY_XRQ, 0x30000, 0x3ffff),
	KIND(TIR, "tir", CREATE_TIR, DESTROY_TIR, 1, NUMBER_MASK),
	KIND(TIS, "tis", CREATE_TIS, DESTROY_TIS, 1, NUMBER_MASK),
	KIND(RQT, "rqt", CREATE_RQT, DESTROY_RQT, 1, NUMBER_MASK),
	KIND(FLOW_TABLE, "flow_table", CREATE_FLOW_TABLE, DESTROY_FLOW_TABLE, 1, NUMBER_MASK,
	     BIT_AT(destroy_flow_table_in, table_id) / 32),
	KIND(FLOW_GROUP, "flow_group", CREATE_FLOW_GROUP, DESTROY_FLOW_GROUP, 1, NUMBER_MASK,
	     BIT_AT(destroy_flow_group_in, group_id) / 32),
	KIND(FLOW_COUNTER, "flow_counter", ALLOC_FLOW_COUNTER, DEALLOC_FLOW_COUNTER, 1,
	     NUMBER_MASK),
	KIND(Q_COUNTER, "q_counter", ALLOC_Q_COUNTER, DEALLOC_Q_COUNTER, 1, 0xff),
	KIND(UCTX, "uctx", CREATE_UCTX, DESTROY_UCTX, 1, 0xfffe),
	KIND(UMEM, "umem", CREATE_UMEM, DESTROY_UMEM, 1, NUMBER_MASK),
	KIND(GENERAL, "general", CREATE_GENERAL_OBJECT, DESTROY_GENERAL_OBJECT, 1, NUMBER_MASK),
#undef KIND
};

const char *cx_kind_name(enum cx_kind kind)
{
	return kinds[kind].name;
}

struct cx_object *cx_find(struct connectx *cx, enum cx_kind kind, uint32_t number)
{
	return g_hash_table_lookup(cx->objects[kind], GUINT_TO_POINTER(number));
}

unsigned cx_count_objects(struct connectx *cx)
{
	unsigned count = 0;

	for (enum cx_kind kind = 0; kind < CX_KINDS; kind++)
		count += g_hash_table_size(cx->objects[kind]);
	return count;
}

uint64_t cx_sum_key_tables(struct connectx *cx)
{
	uint64_t bytes = 0;
	GHashTableIter keys;
	void *key;

	g_hash_table_iter_init(&keys, cx->objects[CX_MKEY]);
	while (g_hash_table_iter_next(&keys, NULL, &key))
		bytes += ((struct cx_object *)key)->table_bytes;
	return bytes;
}

static void free_object(void *object)
{
	g_free(((struct cx_object *)object)->ring.pages);
	g_free(object);
}

void cx_reset_objects(struct connectx *cx)
{
	for (enum cx_kind kind = 0; kind < CX_KINDS; kind++) {
		g_clear_pointer(&cx->objects[kind], g_hash_table_destroy);
		cx->objects[kind] = g_hash_table_new_full(NULL, NULL, NULL, free_object);
		cx->last_number[kind] = kinds[kind].last;
	}
}

static enum cx_status create(struct connectx *cx, enum cx_kind kind, struct cx_command *c)
{
	uint32_t alive = g_hash_table_size(cx->objects[kind]), number = cx->last_number[kind];
	struct cx_object *object;

	if (alive > kinds[kind].last - kinds[kind].first ||
	    (c->opcode == cx->knobs.limit_opcode && alive >= cx->knobs.limit)) {
		SET(nop_out, c->out, syndrome, cx->knobs.syndrome);
		return CX_LIMITS_EXCEEDED;
	}
	do
		number = number == kinds[kind].last ? kinds[kind].first : number + 1;
	while (cx_find(cx, kind, number));
	object = g_new0(struct cx_object, 1);
	object->number = cx->last_number[kind] = number;
	cx_describe_queue(kind, object, c);
	if (kind == CX_MKEY)
		object->table_bytes = 16 * GET(create_mkey_in, c->in,
					       memory_key_mkey_entry.translations_octword_size);
	g_hash_table_insert(cx->objects[kind], GUINT_TO_POINTER(number), object);
	stl_be_p(c->out + 4 * NUMBER_WORD, number);
	return CX_OK;
}

static enum cx_status destroy(struct connectx *cx, enum cx_kind kind, struct cx_command *c)
{
	uint32_t number = ldl_be_p(c->in + 4 * (kinds[kind].word ?: NUMBER_WORD)) & NUMBER_MASK;

	return g_hash_table_remove(cx->objects[kind], GUINT_TO_POINTER(number)) ? CX_OK :
										  CX_BAD_RESOURCE;
}

enum cx_status cx_create_or_destroy(struct connectx *cx, struct cx_command *c)
{
	for (enum cx_kind kind = 0; kind < CX_KINDS; kind++) {
		if (c->opcode == kinds[kind].create)
			return create(cx, kind, c);
		if (c->opcode == kinds[kind].destroy)
			return destroy(cx, kind, c);
	}
	return CX_BAD_OPCODE;
}
