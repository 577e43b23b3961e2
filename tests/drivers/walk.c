// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The walkers, run in a guest as the report cannot run them.
 *   walk paths                     resolves every walker's paths in the loaded modules' BTF
 *   walk [PAGE_SIZE DEVICE...]...  weighs devices as if the kernel had pages of that size
 */
#include <inttypes.h>

#include "base/parse.h"
#include "base/text.h"
#include "machine/drivers/weigh.h"

static void print_paths(struct kernel *kernel, const struct nic_driver *nic)
{
	const struct walker *walker = nic->tables.walker;
	const struct field *fields;
	struct error error;
	size_t found = 0;

	if (!walker)
		return;
	if (kernel_layout(kernel, walker->module, walker->paths, walker->path_count, &fields,
			  &error)) {
		printf("%s: %s\n", nic->family, error.text);
		return;
	}
	for (size_t i = 0; i < walker->path_count; i++)
		found += !!fields[i].path;
	printf("%s: %zu of %zu\n", nic->family, found, walker->path_count);
}

static void print_weight(struct kernel *kernel, const char *device, uint64_t page_size)
{
	const struct nic_driver *nic;
	struct weight weight;
	struct error error;

	if (kernel_weigh(kernel, device, page_size, &nic, &weight, &error))
		printf("%s: %s\n", nic ? nic->family : device, error.text);
	else
		printf("%s: bytes=%" PRIu64 " slack=%" PRIu64 "\n", nic->family, weight.bytes,
		       weight.slack_bytes);
}

int main(int argc, char **argv)
{
	AUTO_KERNEL struct kernel *kernel = NULL;
	uint64_t page_size = 4096;
	struct error error;

	if (kernel_open(&kernel, &error)) {
		fprintf(stderr, "%s\n", error.text);
		return 1;
	}
	for (int i = 1; i < argc; i++) {
		if (streq(argv[i], "paths"))
			for_each_nic_driver(nic)
				print_paths(kernel, nic);
		else if (parse_u64(argv[i], &page_size))
			print_weight(kernel, argv[i], page_size);
	}
	return 0;
}
