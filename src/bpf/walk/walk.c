// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/walk/walk.h"

#include <endian.h>
#include <errno.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/cleanup.h"

/* Enough for 32 GiB of 64 KiB pages on one list, and a few seconds at the most. */
#define MAX_READS (4 << 20)

bool walk_require(struct walk *walk, bool condition, const char *format, ...)
{
	va_list arguments;

	if (condition || walk->err)
		return !walk->err;
	va_start(arguments, format);
	vsnprintf(walk->error.text, sizeof(walk->error.text), format, arguments);
	va_end(arguments);
	walk->err = -EUCLEAN;
	return false;
}

static uint8_t read_byte(struct walk *walk, uint64_t address, const struct path *path)
{
	uint64_t start = address - address % PEEK_BLOCK;

	if (walk->err)
		return 0;
	if (!walk->block || walk->block_address != start) {
		walk->block = walk->memory->peek(walk->memory, start);
		walk->block_address = start;
	}
	if (!walk->block) {
		walk_require(walk, false, "%s.%s is at an address that cannot be read", path->type,
			     path->members);
		return 0;
	}
	return walk->block[address - start];
}

static uint64_t read_field(struct walk *walk, uint64_t address, const struct field *field)
{
	uint32_t bits = field->bits ?: 8 * field->size, size = howmany(field->first_bit + bits, 8);
	uint64_t value = 0;

	walk_require(walk, ++walk->reads <= MAX_READS, "the tables are too long to walk");
	for (uint32_t i = 0; i < size; i++) {
		uint64_t byte = read_byte(walk, address + i, field->path);

		value = BYTE_ORDER == LITTLE_ENDIAN ? value | byte << 8 * i : value << 8 | byte;
	}
	value >>=
		BYTE_ORDER == LITTLE_ENDIAN ? field->first_bit : 8 * size - field->first_bit - bits;
	return walk->err ? 0 : value & UINT64_MAX >> (64 - bits);
}

uint64_t walk_read(struct walk *walk, uint64_t base, int field)
{
	return read_field(walk, walk_member(walk, base, field), &walk->fields[field]);
}

uint64_t walk_follow(struct walk *walk, uint64_t base, int field)
{
	const struct path *path = walk->fields[field].path;
	uint64_t pointer = walk_read(walk, base, field);

	walk_require(walk, pointer, "%s.%s is not set", path->type, path->members);
	return pointer;
}

uint64_t walk_read_slot(struct walk *walk, uint64_t array, uint64_t index, int like)
{
	return read_field(walk, array + index * walk->fields[like].size, &walk->fields[like]);
}

uint64_t walk_member(const struct walk *walk, uint64_t base, int field)
{
	return base + walk->fields[field].offset;
}

uint64_t walk_container(const struct walk *walk, uint64_t member, int field)
{
	return member - walk->fields[field].offset;
}

uint64_t walk_item(const struct walk *walk, uint64_t array, uint64_t index, int field)
{
	return array + index * walk->fields[field].owner_size;
}

uint64_t walk_list_next(struct walk *walk, uint64_t head, uint64_t node, int next, int prev)
{
	uint64_t following = walk_follow(walk, node, next);

	if (!walk_require(walk, walk_read(walk, following, prev) == node, "a list is corrupt"))
		return 0;
	return following == head ? 0 : following;
}

uint64_t walk_whole_pages(const struct walk *walk, uint64_t bytes)
{
	return howmany(bytes, walk->page_size) * walk->page_size;
}
