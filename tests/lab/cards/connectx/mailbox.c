// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The command queue: gathers a command from its slot and mailboxes, and scatters the answer. */
#include "connectx.h"

enum {
	SLOT_BYTES = 64,
	IN_LENGTH = 4,
	IN_CHAIN = 8,
	IN_HEAD = 16,
	OUT_HEAD = 32,
	OUT_CHAIN = 48,
	OUT_LENGTH = 56,
	OWNER = 63,
	HEAD_BYTES = 16
};
enum {
	BLOCK_DATA = 512,
	BLOCK_NEXT = 560
};
enum {
	PADDING = 2 * CX_CAP_BYTES,
	LONGEST = 256 << 20
};

/* Moves all of a message but its head, which is in the slot. */
static void move_chain(struct connectx *cx, uint64_t block, uint8_t *message, size_t bytes,
		       DMADirection direction)
{
	for (size_t at = HEAD_BYTES; at < bytes; at += BLOCK_DATA) {
		uint8_t next[8];

		pci_dma_rw(&cx->pci, block, message + at, MIN(BLOCK_DATA, bytes - at), direction,
			   MEMTXATTRS_UNSPECIFIED);
		pci_dma_read(&cx->pci, block + BLOCK_NEXT, next, sizeof(next));
		block = ldq_be_p(next);
	}
}

static void answer(struct connectx *cx, uint8_t *slot)
{
	size_t in_bytes = MIN((uint32_t)ldl_be_p(slot + IN_LENGTH), LONGEST);
	size_t out_bytes = MIN((uint32_t)ldl_be_p(slot + OUT_LENGTH), LONGEST);
	g_autofree uint8_t *in = g_malloc0(in_bytes + PADDING),
			   *out = g_malloc0(out_bytes + PADDING);
	struct cx_command command = { lduw_be_p(slot + IN_HEAD),
				      lduw_be_p(slot + IN_HEAD + 6),
				      in,
				      out,
				      in_bytes,
				      out_bytes };

	memcpy(in, slot + IN_HEAD, HEAD_BYTES);
	move_chain(cx, ldq_be_p(slot + IN_CHAIN), in, in_bytes, DMA_DIRECTION_TO_DEVICE);
	out[0] = cx_execute(cx, &command);
	move_chain(cx, ldq_be_p(slot + OUT_CHAIN), out, out_bytes, DMA_DIRECTION_FROM_DEVICE);
	memcpy(slot + OUT_HEAD, out, HEAD_BYTES);
}

static void run_slot(struct connectx *cx, unsigned index)
{
	uint64_t at = cx->command_queue + index * SLOT_BYTES;
	/* The driver polls for the command that creates the EQ, and an event too would end it
	 * twice. */
	bool by_event = cx_listener(cx, CX_EVENT_COMMAND);
	uint8_t slot[SLOT_BYTES];

	pci_dma_read(&cx->pci, at, slot, sizeof(slot));
	if (cx->knobs.stall_opcode && lduw_be_p(slot + IN_HEAD) == cx->knobs.stall_opcode) {
		cx->stalled_slots |= 1u << index;
		return;
	}
	answer(cx, slot);
	/* Ownership goes back last, since another CPU may be polling. */
	pci_dma_write(&cx->pci, at + OUT_HEAD, slot + OUT_HEAD, HEAD_BYTES);
	pci_dma_write(&cx->pci, at + OWNER, &(uint8_t){ 0 }, 1);
	if (by_event)
		cx_post_event(cx, cx_listener(cx, CX_EVENT_COMMAND),
			      (struct cx_event){ CX_EVENT_COMMAND, .data = { 1u << index } });
}

void cx_run_slots(struct connectx *cx, uint32_t slots)
{
	cx->stalled_slots &= ~slots;
	for (; slots; slots &= slots - 1)
		run_slot(cx, ctz32(slots));
	cx_balance_pages(cx_pf(cx));
}
