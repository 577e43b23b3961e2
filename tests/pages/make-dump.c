// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* make-dump RECORDS STACKS: a page_owner dump of about 500 bytes a record, the same every time. */
#include <inttypes.h>

#include "../unit.h"
#include "base/buffer.h"
#include "base/parse.h"

static char *make_stack(uint64_t *seed)
{
	static const char *const modules[] = { "mlx5_core", "irdma", "ice", "ext4", "ib_core" };
	static const char *const stems[] = { "alloc_pages", "give_pages", "do_probe",
					     "folio_prealloc", "vfs_read" };
	const char *module = modules[random_below(seed, ARRAY_SIZE(modules))];
	uint64_t depth = 5 + random_below(seed, 9), first_in_module = 2 + random_below(seed, 16);
	struct buffer stack = { 0 };

	for (uint64_t i = 0; i < depth; i++) {
		const char *stem = stems[random_below(seed, ARRAY_SIZE(stems))];
		uint64_t number = random_below(seed, 1000), offset = random_below(seed, 0x400);

		buffer_printf(&stack, " %s_%" PRIu64 "+0x%" PRIx64 "/0x400", stem, number, offset);
		if (i >= first_in_module)
			buffer_printf(&stack, " [%s]", module);
		buffer_puts(&stack, "\n");
	}
	return buffer_take(&stack);
}

int main(int argc, char **argv)
{
	uint64_t records, count, seed = 1;
	char **stacks;

	if (argc != 3 || parse_u64(argv[1], &records) || parse_u64(argv[2], &count) || !count)
		return 2;
	stacks = xcalloc(count, sizeof(*stacks));
	for (uint64_t i = 0; i < count; i++)
		stacks[i] = make_stack(&seed);
	for (uint64_t i = 0; i < records; i++) {
		uint64_t order = i % 16 ? 0 : random_below(&seed, 4),
			 pid = random_below(&seed, 30000);

		printf("Page allocated via order %" PRIu64 ", mask 0xcc0(GFP_KERNEL), pid %" PRIu64
		       ", tgid %" PRIu64 " (kworker/3:1), ts %" PRIu64 " ns\n"
		       "PFN 0x%" PRIx64 " type Unmovable Block %" PRIu64
		       " type Unmovable Flags 0x17ffffc0000000(node=0|zone=2|lastcpupid=0x1fffff)\n"
		       "%s%s\n",
		       order, pid, pid, 5000000000 + 977 * i, 0x100000 + i, 2048 + i / 512,
		       stacks[i < count ? i : random_below(&seed, count)],
		       i % 8 ? "" : "Charged to memcg user.slice\n");
	}
	while (count--)
		free(stacks[count]);
	free(stacks);
	return fclose(stdout) != 0;
}
