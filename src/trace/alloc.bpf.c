// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Keeps the allocating stack of every kernel page, whichever task asks for it: a PCI probe runs on
 * a kworker. Slab, vmalloc and coherent DMA all take their memory from these hooks.
 */
#include "trace/tables.bpf.h"

#include "trace/alloc_shared.h"

struct page {
	unsigned long flags;
} KERNEL_TYPE;

struct module_memory {
	void *base;
	unsigned int size;
} KERNEL_TYPE;

enum mod_mem_type {
	MOD_TEXT,
	MOD_INIT_TEXT,
};

struct module {
	char name[ALLOC_MODULE_NAME_SIZE];
	struct module_memory mem[1];
} KERNEL_TYPE;

/* Until "module: replace module_layout with module_memory" (6.4). */
struct module_layout {
	void *base;
	unsigned int text_size;
} KERNEL_TYPE;

struct module___layouts {
	struct module_layout core_layout, init_layout;
} KERNEL_TYPE;

enum {
	GFP_MOVABLE = 0x08, /* the page cache and the memory of processes */
	BULK_COUNT_ARGUMENT = 3,
	MAX_BULK_CALLS = 1024,
	FILLED_WORDS = 32,
};

/* The position of the bulk allocator's page array, which is its last argument. */
const volatile __u32 bulk_array_argument;

__s64 held_pages;
__u64 stack_count = ALLOC_FIRST_STACK;
__u64 module_count;

/* The slots of a bulk call's array that held a page before it. */
struct filled_slots {
	__u64 bits[FILLED_WORDS];
};

DEFINE_MAP(blocks, HASH, __u64, struct alloc_block, 1); /* sized to the machine's memory */
DEFINE_MAP(stack_numbers, HASH, __u64, __u32, ALLOC_MAX_STACKS);
DEFINE_MAP(stacks, ARRAY, __u32, struct alloc_stack, ALLOC_MAX_STACKS);
DEFINE_MAP(modules, ARRAY, __u32, struct alloc_module, ALLOC_MAX_MODULES);
DEFINE_MAP(bulk_calls, HASH, __u64, struct filled_slots, MAX_BULK_CALLS);

/* Too large for the stack. */
static struct alloc_block empty_block;
static struct filled_slots no_slots;

static __always_inline __u16 current_stack(void *ctx)
{
	struct alloc_stack stack;
	__u32 *known, number;
	__u64 hash;

	if (bpf_get_stack(ctx, stack.addresses, sizeof(stack.addresses), 0) <= 0)
		return ALLOC_NO_STACK;
	hash = hash_frames(stack.addresses, ALLOC_STACK_DEPTH);
	known = bpf_map_lookup_elem(&stack_numbers, &hash);
	if (known)
		return *known;
	if (stack_count >= ALLOC_MAX_STACKS)
		return ALLOC_NO_STACK;
	number = __sync_fetch_and_add(&stack_count, 1);
	stack.modules_seen = module_count;
	if (bpf_map_update_elem(&stacks, &number, &stack, BPF_ANY))
		return ALLOC_NO_STACK;
	bpf_map_update_elem(&stack_numbers, &hash, &number, BPF_NOEXIST);
	return number;
}

/* The loops change nothing in here, or the verifier would follow them round by round. */
struct marking {
	__u64 first, end;
	struct alloc_block *block;
	__u16 stack;
};

static long mark_page(__u32 index, const struct marking *run)
{
	__u16 *stack = &run->block->stacks[(run->first + index) % ALLOC_BLOCK_PAGES];

	if (!*stack != !run->stack)
		__sync_fetch_and_add(&held_pages, run->stack ? 1 : -1);
	*stack = run->stack;
	return 0;
}

static long mark_block(__u32 index, const struct marking *all)
{
	__u64 key = all->first / ALLOC_BLOCK_PAGES + index, start = key * ALLOC_BLOCK_PAGES;
	struct marking run = {
		.first = index ? start : all->first,
		.end = all->end < start + ALLOC_BLOCK_PAGES ? all->end : start + ALLOC_BLOCK_PAGES,
		.stack = all->stack,
	};

	run.block = run.stack ? find_or_add(&blocks, &key, &empty_block) :
				bpf_map_lookup_elem(&blocks, &key);
	if (!run.block)
		return run.stack ? lose_event() : 0;
	bpf_loop(run.end - run.first, mark_page, &run, 0);
	return 0;
}

/* The page structs form an array, so their addresses number the pages. */
static __always_inline __u64 page_number(__u64 page)
{
	return page / bpf_core_type_size(struct page);
}

static __always_inline bool has_stack(__u64 page)
{
	__u64 number = page_number(page), key = number / ALLOC_BLOCK_PAGES;
	struct alloc_block *block = bpf_map_lookup_elem(&blocks, &key);

	return block && block->stacks[number % ALLOC_BLOCK_PAGES] >= ALLOC_FIRST_STACK;
}

static __always_inline void mark_pages(__u64 page, __u32 count, __u16 stack)
{
	__u64 first = page_number(page);
	struct marking all = { .first = first, .end = first + count, .stack = stack };

	if (counting)
		bpf_loop((first % ALLOC_BLOCK_PAGES + count - 1) / ALLOC_BLOCK_PAGES + 1,
			 mark_block, &all, 0);
}

static __always_inline bool is_counted(__u64 page, unsigned int gfp)
{
	return counting && page && !(gfp & GFP_MOVABLE);
}

SEC("raw_tp/mm_page_alloc")
int BPF_PROG(page_alloc, __u64 page, unsigned int order, unsigned int gfp)
{
	if (is_counted(page, gfp))
		mark_pages(page, 1 << order, current_stack(ctx));
	return 0;
}

SEC("raw_tp/mm_page_free")
int BPF_PROG(page_free, __u64 page, unsigned int order)
{
	mark_pages(page, 1 << order, ALLOC_NOT_HELD);
	return 0;
}

/*
 * The kernel skips a program on a CPU where it is running already, so a task that is preempted in
 * one would hide the pages of all others until its next turn. These spares see them. To mark a page
 * twice does no harm.
 */
SEC("raw_tp/mm_page_alloc")
int BPF_PROG(spare_alloc, __u64 page, unsigned int order, unsigned int gfp)
{
	if (is_counted(page, gfp) && !has_stack(page))
		mark_pages(page, 1 << order, current_stack(ctx));
	return 0;
}

SEC("raw_tp/mm_page_free")
int BPF_PROG(spare_free, __u64 page, unsigned int order)
{
	mark_pages(page, 1 << order, ALLOC_NOT_HELD);
	return 0;
}

/* Contiguous areas fire no event when they are taken, but do when they are freed. */
SEC("fexit/cma_alloc")
int BPF_PROG(contiguous_out, void *area, unsigned long count)
{
	__u64 page = 0;

	if (!bpf_get_func_ret(ctx, &page) && page)
		mark_pages(page, count, current_stack(ctx));
	return 0;
}

/* Nor does the bulk allocator, which vmalloc and page pools use. It fills an array's empty slots.
 */
struct bulk_call {
	__u64 array;
	struct filled_slots *filled;
	__u16 stack;
};

static __always_inline __u64 page_in_slot(const struct bulk_call *call, __u32 index)
{
	__u64 page = 0;

	bpf_probe_read_kernel(&page, sizeof(page), (__u64 *)call->array + index);
	return page;
}

static long note_filled_slot(__u32 index, struct bulk_call *call)
{
	struct filled_slots *filled;
	__u64 key = call->array, word = index / 64;

	if (!page_in_slot(call, index))
		return 0;
	filled = find_or_add(&bulk_calls, &key, &no_slots);
	barrier_var(word);
	if (!filled || word >= FILLED_WORDS)
		return !lose_event();
	filled->bits[word] |= 1ULL << index % 64;
	return 0;
}

static long mark_new_slot(__u32 index, struct bulk_call *call)
{
	struct filled_slots *filled = call->filled;
	__u64 page = page_in_slot(call, index), word = index / 64;

	barrier_var(word);
	if (filled && word < FILLED_WORDS && filled->bits[word] >> index % 64 & 1)
		return 0;
	if (page)
		mark_pages(page, 1, call->stack);
	return 0;
}

SEC("fentry")
int BPF_PROG(bulk_in, unsigned int gfp)
{
	struct bulk_call call = {};
	__u64 count = 0;

	bpf_get_func_arg(ctx, BULK_COUNT_ARGUMENT, &count);
	bpf_get_func_arg(ctx, bulk_array_argument, &call.array);
	if (counting && call.array && !(gfp & GFP_MOVABLE))
		bpf_loop(count, note_filled_slot, &call, 0);
	return 0;
}

SEC("fexit")
int BPF_PROG(bulk_out, unsigned int gfp)
{
	struct bulk_call call = {};
	__u64 count = 0, key = 0;

	if (!counting || gfp & GFP_MOVABLE)
		return 0;
	bpf_get_func_ret(ctx, &count);
	bpf_get_func_arg(ctx, bulk_array_argument, &key);
	if (!key)
		return lose_event();
	call.array = key;
	call.stack = current_stack(ctx);
	call.filled = bpf_map_lookup_elem(&bulk_calls, &key);
	bpf_loop(count, mark_new_slot, &call, 0);
	bpf_map_delete_elem(&bulk_calls, &key);
	return 0;
}

static __always_inline struct module_memory *module_part(struct module *module, int type)
{
	return (void *)module + bpf_core_field_offset(module->mem) +
	       type * bpf_core_type_size(struct module_memory);
}

static __always_inline int note_module(struct module *module, bool is_unload)
{
	__u32 number = __sync_fetch_and_add(&module_count, 1);
	struct alloc_module *record = bpf_map_lookup_elem(&modules, &number);
	struct module___layouts *old = (void *)module;

	if (!record)
		return lose_event();
	record->is_unload = is_unload;
	bpf_core_read_str(record->name, sizeof(record->name), &module->name);
	if (bpf_core_field_exists(old->core_layout)) {
		record->text.start = (__u64)BPF_CORE_READ(old, core_layout.base);
		record->text.size = BPF_CORE_READ(old, core_layout.text_size);
		record->init_text.start = (__u64)BPF_CORE_READ(old, init_layout.base);
		record->init_text.size = BPF_CORE_READ(old, init_layout.text_size);
	} else {
		struct module_memory *text =
			module_part(module, bpf_core_enum_value(enum mod_mem_type, MOD_TEXT));
		struct module_memory *init =
			module_part(module, bpf_core_enum_value(enum mod_mem_type, MOD_INIT_TEXT));

		record->text.start = (__u64)BPF_CORE_READ(text, base);
		record->text.size = BPF_CORE_READ(text, size);
		record->init_text.start = (__u64)BPF_CORE_READ(init, base);
		record->init_text.size = BPF_CORE_READ(init, size);
	}
	return 0;
}

SEC("raw_tp/module_load")
int BPF_PROG(module_came, struct module *module)
{
	return note_module(module, false);
}

SEC("raw_tp/module_free")
int BPF_PROG(module_went, struct module *module)
{
	return note_module(module, true);
}
