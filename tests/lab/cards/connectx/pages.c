// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The host pages that firmware borrows. It only keeps their addresses, so they cost the host
 * nothing. */
#include "connectx.h"

enum {
	BOOT_PAGES = 6,
	QUERY_BOOT = 1,
	MOST_PER_EVENT = 8192,
	GRAIN = 64
};
enum {
	CANNOT_GIVE,
	GIVE,
	TAKE
};

/* Rounded, as otherwise each object would cost an event. */
static uint64_t pages_for_objects(const struct cx_knobs *knobs, struct connectx *owner)
{
	uint64_t objects = g_hash_table_size(owner->objects[CX_MKEY]) +
			   g_hash_table_size(owner->objects[CX_QP]);

	return ROUND_UP(DIV_ROUND_UP(objects * knobs->object_bytes, CX_PAGE), GRAIN);
}

/* A PF lends all the pages of its VFs, whose own drivers are asked for none. */
static uint64_t wanted(struct connectx *pf, unsigned function)
{
	struct connectx *vf;

	if (function == 0)
		return pf->knobs.pages + pages_for_objects(&pf->knobs, pf);
	if (!pf->pools[function].enabled)
		return 0;
	vf = (struct connectx *)pcie_sriov_get_vf_at_index(&pf->pci, function - 1);
	return pf->knobs.vf_pages + (function - 1) * pf->knobs.vf_step +
	       (vf ? pages_for_objects(&pf->knobs, vf) : 0);
}

void cx_balance_pages(struct connectx *pf)
{
	struct cx_object *eq = pf->running ? cx_listener(pf, CX_EVENT_PAGES) : NULL;

	for (unsigned function = 0; eq && function <= pf->knobs.total_vfs; function++) {
		struct cx_pool *pool = &pf->pools[function];
		int64_t lack = wanted(pf, function) - pool->held->len;

		if (pool->asking || lack == 0 ||
		    (lack < 0 && pf->knobs.keep_pages && pool->enabled))
			continue;
		pool->asking = true;
		lack = MAX(-MOST_PER_EVENT, MIN(lack, MOST_PER_EVENT));
		cx_post_event(pf, eq,
			      (struct cx_event){ CX_EVENT_PAGES, .data = { function, lack } });
	}
}

enum cx_status cx_query_pages(struct connectx *cx, struct cx_command *c)
{
	uint32_t total = pci_is_vf(&cx->pci) ? 0 : cx->knobs.pages, held = cx->pools[0].held->len;

	if (c->modifier == QUERY_BOOT)
		total = MIN(total, BOOT_PAGES);
	SET(query_pages_out, c->out, num_pages, total > held ? total - held : 0);
	return CX_OK;
}

static enum cx_status accept_pages(GArray *held, size_t count, struct cx_command *c)
{
	if (BYTES(manage_pages_in) + 8 * count > c->in_bytes)
		return CX_BAD_INPUT_LENGTH;
	for (size_t i = 0; i < count; i++) {
		uint64_t address = ldq_be_p(AT(manage_pages_in, c->in, pas) + 8 * i);

		g_array_append_val(held, address);
	}
	return CX_OK;
}

/* Scattered returns leave large host pages partly used, which is what made the Spark's so costly.
 */
static enum cx_status return_pages(GArray *held, size_t count, bool scatter, struct cx_command *c)
{
	count = MIN(count, held->len);
	if (BYTES(manage_pages_out) + 8 * count > c->out_bytes)
		return CX_BAD_PARAMETER;
	for (size_t i = 0; i < count; i++) {
		size_t index = scatter ? held->len * UINT64_C(2654435761) % UINT32_MAX % held->len :
					 held->len - 1;

		stq_be_p(AT(manage_pages_out, c->out, pas) + 8 * i,
			 g_array_index(held, uint64_t, index));
		g_array_remove_index_fast(held, index);
	}
	SET(manage_pages_out, c->out, output_num_entries, count);
	return CX_OK;
}

enum cx_status cx_manage_pages(struct connectx *cx, struct cx_command *c)
{
	unsigned function = GET(manage_pages_in, c->in, function_id);
	size_t count = GET(manage_pages_in, c->in, input_num_entries);

	if (function > cx->knobs.total_vfs || c->modifier > TAKE)
		return CX_BAD_PARAMETER;
	/* The request stays open, or a host with no memory would be asked for ever. */
	if (c->modifier == CANNOT_GIVE)
		return CX_OK;
	cx->pools[function].asking = false;
	if (c->modifier == GIVE)
		return accept_pages(cx->pools[function].held, count, c);
	return return_pages(cx->pools[function].held, count, cx->knobs.scatter, c);
}

/* VHCA_ICM_CTRL, which is newer than the header: the pages of this function, or of a named one. */
void cx_describe_icm(struct connectx *cx, const uint8_t *in, uint8_t *out)
{
	enum {
		NAMED_AT = 0,
		VHCA_AT = 0x10,
		PAGES_AT = 0xc0
	};
	uint64_t function = pci_is_vf(&cx->pci) ? pcie_sriov_vf_number(&cx->pci) + 1 : 0;

	if (bits_get(in, NAMED_AT, 1))
		function = bits_get(in, VHCA_AT, 16) - CX_OTHER_VHCA;
	if (function <= CX_MAX_VFS)
		bits_set(out, PAGES_AT, 32, cx_pf(cx)->pools[function].held->len);
}

/* What the pages cost a host whose own are larger. */
unsigned cx_count_host_pages(struct connectx *cx, unsigned page_shift)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (unsigned function = 0; function <= cx->knobs.total_vfs; function++) {
		GArray *held = cx->pools[function].held;

		for (size_t i = 0; i < held->len; i++)
			g_hash_table_add(seen, GSIZE_TO_POINTER(g_array_index(held, uint64_t, i) >>
								page_shift));
	}
	return g_hash_table_size(seen);
}
