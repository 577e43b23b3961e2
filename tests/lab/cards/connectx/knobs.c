// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The settings that a test can change, and the truth that it can read. ../README.md lists both. */
#include "connectx.h"

#define KNOB(name, member, ...)                                            \
	{                                                                  \
		name, offsetof(struct connectx, knobs.member), __VA_ARGS__ \
	}

static const struct knob knobs[] = {
	KNOB("pages", pages, 36506),
	KNOB("vf-pages", vf_pages, 2048),
	KNOB("vf-step", vf_step),
	KNOB("object-bytes", object_bytes),
	KNOB("keep-pages", keep_pages),
	KNOB("scatter", scatter),
	KNOB("link", link),
	KNOB("infiniband", infiniband),
	KNOB("nvswitch", nvswitch),
	KNOB("on-demand", on_demand, .fixed = true),
	KNOB("total-vfs", total_vfs, .fixed = true),
	KNOB("limit-opcode", limit_opcode),
	KNOB("limit", limit),
	KNOB("fail-opcode", fail_opcode),
	KNOB("syndrome", syndrome, 0x1ab),
	KNOB("stall-opcode", stall_opcode),
	KNOB("trace", trace),
	{},
};

static void knob_changed(PCIDevice *pci)
{
	struct connectx *cx = (struct connectx *)pci;

	cx_update_link(cx);
	cx_run_slots(cx, cx->stalled_slots);
}

static void tell_truth(PCIDevice *pci, GString *text)
{
	struct connectx *cx = (struct connectx *)pci;
	unsigned vf_pages = 0;

	for (int i = 1; i <= CX_MAX_VFS; i++)
		vf_pages += cx->pools[i].held->len;
	g_string_printf(text, "pages=%u\nvf_pages=%u\n", cx->pools[0].held->len, vf_pages);
	g_string_append_printf(text, "host_pages_16k=%u\nhost_pages_64k=%u\n",
			       cx_count_host_pages(cx, 14), cx_count_host_pages(cx, 16));
	g_string_append_printf(text, "running=%d\nlink=%d\nstalled=%d\n", cx->running, cx->port_up,
			       !!cx->stalled_slots);
	g_string_append_printf(text, "objects=%u\nleaked=%u\nrefused=%u\nunknown=%u\nsends=%u\n",
			       cx_count_objects(cx), cx->leaked, cx->refused, cx->unknown,
			       cx->sends);
	g_string_append_printf(text, "key_bytes=%" PRIu64 "\n", cx_sum_key_tables(cx));
	for (enum cx_kind kind = 0; kind < CX_KINDS; kind++)
		g_string_append_printf(text, "%s=%u\n", cx_kind_name(kind),
				       g_hash_table_size(cx->objects[kind]));
	for (unsigned opcode = 0; opcode < CX_OPCODES; opcode++)
		if (cx->commands[opcode])
			g_string_append_printf(text, "op_%x=%u\n", opcode, cx->commands[opcode]);
}

const struct card_type cx_card_type = { knobs, knob_changed, tell_truth };
