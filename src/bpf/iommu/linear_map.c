// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/iommu/linear_map.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>

#include "base/units.h"

#define PAGEMAP_FRAME ((UINT64_C(1) << 55) - 1)

enum {
	TASK_MM,
	MM_PGD,
	FILE_MAPPING,
	FIRST_PAGE,
	PAGE,
};

static const struct path paths[] = {
	[TASK_MM] = { "task_struct", "mm", FIELD_POINTER },
	[MM_PGD] = { "mm_struct", "pgd", FIELD_POINTER },
	[FILE_MAPPING] = { "file", "f_mapping", FIELD_POINTER },
	[FIRST_PAGE] = { "address_space", "i_pages.xa_head", FIELD_POINTER },
	[PAGE] = { "page", "", FIELD_STRUCT },
};

/* A page of our own, which starts with bytes that no other has. */
struct marked_page {
	int fd;
	void *bytes;
	size_t size;
	uint64_t frame;
	uint8_t mark[16];
};

static void marked_page_release(struct marked_page *page)
{
	if (page->bytes != MAP_FAILED)
		munmap(page->bytes, page->size);
	if (page->fd >= 0)
		close(page->fd);
}

static int mark_page(struct marked_page *page)
{
	AUTO_CLOSE int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	uint64_t entry = 0;

	if (pagemap < 0)
		return -errno;
	page->fd = memfd_create("rdmacost", MFD_CLOEXEC);
	if (page->fd < 0 || ftruncate(page->fd, (off_t)page->size) ||
	    getrandom(page->mark, sizeof(page->mark), 0) < 0)
		return -errno;
	page->bytes = mmap(NULL, page->size, PROT_READ | PROT_WRITE, MAP_SHARED, page->fd, 0);
	if (page->bytes == MAP_FAILED)
		return -errno;
	/* A huge page would not stand at the head of the file's tree. It fails where none can be.
	 */
	madvise(page->bytes, page->size, MADV_NOHUGEPAGE);
	memcpy(page->bytes, page->mark, sizeof(page->mark));
	if (pread(pagemap, &entry, sizeof(entry),
		  (off_t)((uintptr_t)page->bytes / page->size * sizeof(entry))) < 0)
		return -errno;
	page->frame = entry & PAGEMAP_FRAME;
	return page->frame ? 0 : -EPERM;
}

static bool proves(struct kernel *kernel, const struct marked_page *page, uint64_t offset)
{
	struct kernel_memory *memory = kernel_memory(kernel);
	const uint8_t *block = memory->peek(memory, offset + page->frame * page->size);

	return block && !memcmp(block, page->mark, sizeof(page->mark));
}

/* The member that holds it has moved from one struct to another between releases. */
static bool page_points_to(struct walk walk, uint64_t page, uint64_t pointer)
{
	for (uint64_t word = 0; word < walk.fields[PAGE].owner_size / sizeof(pointer); word++)
		if (walk_read_slot(&walk, page, word, TASK_MM) == pointer)
			return true;
	return false;
}

/*
 * x86 shifts the map by whole GiB, and the struct page of a process's top page table points to
 * that process's mm. So one struct page for each GiB of RAM is looked at, and no address is read
 * on a guess: it could be a device's register.
 */
static int search_x86(struct kernel *kernel, const struct ram *ram, const struct marked_page *page,
		      uint64_t *offset, struct error *error)
{
	uint64_t end = ram->spans.items[ram->spans.count - 1].end << ram->page_shift;
	uint64_t file = kernel_find_file(kernel, page->fd), mm, pgd, pages;
	struct walk walk = { .memory = kernel_memory(kernel) };
	int err = kernel_layout(kernel, NULL, paths, ARRAY_SIZE(paths), &walk.fields, error);

	if (err)
		return err;
	mm = walk_follow(&walk, kernel_own_task(kernel), TASK_MM);
	pgd = walk_follow(&walk, mm, MM_PGD);
	pages = walk_follow(&walk, walk_follow(&walk, file, FILE_MAPPING), FIRST_PAGE) -
		walk_item(&walk, 0, page->frame, PAGE);
	if (walk.err)
		return error_set(error, walk.err, "%s", walk.error.text);
	walk.block = NULL;
	for (uint64_t address = pgd % GIB; address < end; address += GIB) {
		*offset = pgd - address;
		if (ram_has(ram, address) &&
		    page_points_to(walk, walk_item(&walk, pages, address >> ram->page_shift, PAGE),
				   mm) &&
		    proves(kernel, page, *offset))
			return 0;
	}
	return error_set(error, -ENOENT, "the kernel's map of RAM was not found");
}

int linear_map_find(struct kernel *kernel, const struct ram *ram, const struct io_table *table,
		    uint64_t *offset, struct error *error)
{
	CLEANUP(marked_page_release)
	struct marked_page page = { -1, MAP_FAILED, (size_t)1 << ram->page_shift };
	int err = mark_page(&page);

	if (err)
		return error_errno(error, err, "cannot learn the frame of a page of our own");
	if (!table->physical_root)
		return search_x86(kernel, ram, &page, offset, error);
	*offset = table->root - table->physical_root;
	if (!proves(kernel, &page, *offset))
		return error_set(error, -ENOENT, "the kernel's map of RAM was not found");
	return 0;
}
