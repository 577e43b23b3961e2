// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/iommu/ram.h"

#include <errno.h>
#include <glob.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "base/units.h"

#define NODE "/sys/devices/system/node/node"
#define AUTO_GLOB CLEANUP(globfree)

/* Not "System RAM (NVIDIA)" and its like: a GPU's memory is no cost of the host's. */
static int read_spans(struct ram *ram, struct error *error)
{
	AUTO_BUFFER struct buffer text = { 0 };
	int err = file_read("/proc/iomem", MIB, &text, error);
	uint64_t first, last;

	for (char *rest = buffer_text(&text), *line; !err && (line = strsep(&rest, "\n"));)
		if (ends_with(line, " : System RAM") && !parse_hex(strsep(&line, "-"), &first) &&
		    !parse_hex(strsep(&line, " "), &last) && last)
			*array_push(NULL, &ram->spans) =
				(struct span){ howmany(first, UINT64_C(1) << ram->page_shift),
					       (last + 1) >> ram->page_shift };
	if (!err && !ram->spans.count)
		return error_set(error, -EPERM,
				 "/proc/iomem hides its addresses without CAP_SYS_ADMIN");
	return err;
}

static int compare_places(const void *left, const void *right)
{
	const struct node_span *a = left, *b = right;

	return (a->span.first > b->span.first) - (a->span.first < b->span.first);
}

static int compare_nodes(const void *left, const void *right)
{
	const struct node_span *a = left, *b = right;

	return (a->node > b->node) - (a->node < b->node);
}

/* A block that straddles two nodes is listed under both. */
static void drop_shared_blocks(struct ram *ram)
{
	array_sort(&ram->node_spans, compare_places);
	array_for_each(block, &ram->node_spans)
		if (block > ram->node_spans.items && !compare_places(block - 1, block))
			block[-1].span.end = block->span.end = 0;
	array_sort(&ram->node_spans, compare_nodes);
}

static void read_blocks(struct ram *ram)
{
	AUTO_BUFFER struct buffer text = { 0 };
	AUTO_GLOB glob_t blocks = { 0 };
	uint64_t size, node, block;

	if (file_read("/sys/devices/system/memory/block_size_bytes", KIB, &text, NULL) ||
	    parse_hex(trim(buffer_text(&text)), &size) ||
	    glob(NODE "[0-9]*/memory[0-9]*", GLOB_NOSORT, NULL, &blocks))
		return;
	size >>= ram->page_shift;
	for (size_t i = 0; i < blocks.gl_pathc; i++) {
		char *rest = blocks.gl_pathv[i] + strlen(NODE);

		if (!parse_u64(strsep(&rest, "/"), &node) &&
		    !parse_u64(rest + strlen("memory"), &block))
			*array_push(NULL, &ram->node_spans) =
				(struct node_span){ { block * size, (block + 1) * size },
						    (unsigned int)node };
	}
	drop_shared_blocks(ram);
}

static void read_nodes(struct ram *ram)
{
	AUTO_GLOB glob_t nodes = { 0 };
	uint64_t node;

	if (glob(NODE "[0-9]*", GLOB_NOSORT, NULL, &nodes))
		return;
	if (nodes.gl_pathc > 1)
		read_blocks(ram);
	else if (!parse_u64(nodes.gl_pathv[0] + strlen(NODE), &node))
		*array_push(NULL, &ram->node_spans) =
			(struct node_span){ { 0, UINT64_MAX }, (unsigned int)node };
}

int ram_read(struct ram *ram, struct error *error)
{
	ram->page_shift = (unsigned int)__builtin_ctzl((unsigned long)sysconf(_SC_PAGESIZE));
	read_nodes(ram);
	return read_spans(ram, error);
}

void ram_release(struct ram *ram)
{
	free(ram->spans.items);
	free(ram->node_spans.items);
}

bool ram_has(const struct ram *ram, uint64_t address)
{
	uint64_t frame = address >> ram->page_shift;

	array_for_each(span, &ram->spans)
		if (frame >= span->first && frame < span->end)
			return true;
	return false;
}
