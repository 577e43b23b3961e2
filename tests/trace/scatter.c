// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* scatter DISK PAGES COUNT: COUNT direct reads, each into PAGES pages of which no two adjoin. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>

enum {
	PAGE = 4096,
	HUGE_PAGE = 2 << 20,
	MAX_PAGES = HUGE_PAGE / PAGE / 2,
};

int main(int argc, char **argv)
{
	long pages = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
	struct iovec parts[MAX_PAGES];
	char *memory;
	int disk;

	if (pages < 1 || pages > MAX_PAGES)
		errx(2, "usage: scatter DISK PAGES COUNT");
	disk = open(argv[1], O_RDONLY | O_DIRECT);
	if (disk < 0)
		err(1, "%s", argv[1]);
	/* Within a huge page, what is apart in virtual memory is apart in physical memory. */
	memory = mmap(NULL, HUGE_PAGE, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1, 0);
	if (memory == MAP_FAILED)
		err(1, "no huge page");
	for (long i = 0; i < pages; i++)
		parts[i] = (struct iovec){ memory + 2 * i * PAGE, PAGE };
	for (long left = strtol(argv[3], NULL, 10); left > 0; left--)
		if (preadv(disk, parts, (int)pages, 0) != pages * PAGE)
			err(1, "read");
	return 0;
}
