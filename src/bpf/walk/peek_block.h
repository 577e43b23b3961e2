/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Blocks are aligned, so none reaches into a page that holds no part of what is wanted. */
#define PEEK_BLOCK 256

#define PEEK_ENTRIES 512
#define PEEK_LINKS 8

/* Entries of a page table, and then, at once, the words through which it was reached. */
struct peek_table {
	unsigned long long address, count;
	unsigned long long link_addresses[PEEK_LINKS], link_count;
	unsigned long long entries[PEEK_ENTRIES], links[PEEK_LINKS];
};
