// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * make-dump RECORDS STACKS: a page_owner dump of about 500 bytes a record, the same every time.
 * It needs only libc, so that benchmarks/pages can compile it where the tests are not built.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define PICK(words) (words)[random_below(sizeof(words) / sizeof(*(words)))]

struct stack {
	char text[1024];
};

static uint64_t random_below(uint64_t bound)
{
	return (uint64_t)lrand48() % bound;
}

static void make_stack(char *at)
{
	static const char *const modules[] = { "mlx5_core", "irdma", "ice", "ext4", "ib_core" };
	static const char *const stems[] = { "alloc_pages", "give_pages", "do_probe",
					     "folio_prealloc", "vfs_read" };
	const char *module = PICK(modules);
	uint64_t depth = 5 + random_below(9), first_in_module = 2 + random_below(16);

	for (uint64_t i = 0; i < depth; i++) {
		const char *stem = PICK(stems);
		uint64_t number = random_below(1000), offset = random_below(0x400);

		at += sprintf(at, " %s_%" PRIu64 "+0x%" PRIx64 "/0x400", stem, number, offset);
		if (i >= first_in_module)
			at += sprintf(at, " [%s]", module);
		*at++ = '\n';
	}
}

int main(int argc, char **argv)
{
	uint64_t count = argc == 3 ? strtoull(argv[2], NULL, 10) : 0;
	struct stack *stacks = count ? calloc(count, sizeof(*stacks)) : NULL;

	if (!stacks)
		return 2;
	srand48(1);
	for (uint64_t i = 0; i < count; i++)
		make_stack(stacks[i].text);
	for (uint64_t i = 0, records = strtoull(argv[1], NULL, 10); i < records; i++) {
		uint64_t order = i % 16 ? 0 : random_below(4), pid = random_below(30000);

		printf("Page allocated via order %" PRIu64 ", mask 0xcc0(GFP_KERNEL), pid %" PRIu64
		       ", tgid %" PRIu64 " (kworker/3:1), ts %" PRIu64 " ns\n"
		       "PFN 0x%" PRIx64 " type Unmovable Block %" PRIu64
		       " type Unmovable Flags 0x17ffffc0000000(node=0|zone=2|lastcpupid=0x1fffff)\n"
		       "%s%s\n",
		       order, pid, pid, 5000000000 + 977 * i, 0x100000 + i, 2048 + i / 512,
		       stacks[i < count ? i : random_below(count)].text,
		       i % 8 ? "" : "Charged to memcg user.slice\n");
	}
	free(stacks);
	return fclose(stdout) != 0;
}
