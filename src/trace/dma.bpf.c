// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Counts and times scatter-list mappings. The hooks are the DMA API's exported entry points, which
 * no compiler can inline, and whose return address is the calling function.
 *
 * Since Linux 6.17 a caller may have no list, and map piece by piece. It then says how many bytes
 * will follow, and that is how the pieces are told to be one mapping.
 */
#include "trace/tables.bpf.h"

#include "trace/dma_shared.h"

struct kobject {
	const char *name;
} KERNEL_TYPE;

struct device {
	struct kobject kobj;
} KERNEL_TYPE;

struct scatterlist {
	unsigned long page_link;
	unsigned int length, dma_length;
} KERNEL_TYPE;

struct sg_table {
	struct scatterlist *sgl;
	unsigned int nents, orig_nents;
} KERNEL_TYPE;

struct request {
	unsigned int cmd_flags, __data_len;
} KERNEL_TYPE;

enum {
	REQ_OP_MASK = 0xff,
	REQ_OP_DISCARD = 3,
	REQ_OP_SECURE_ERASE = 5,
	REQ_OP_WRITE_ZEROES = 9,
};

#define DMA_MAPPING_ERROR (~0ULL)
/* On-demand paging announces a range too, and maps its pages at any later time. */
#define LONGEST_MAPPING_NS 1000000000ULL

enum {
	SG_CHAIN = 1,
	SG_LINK_FLAGS = 3,
	MAX_CALLS_IN_FLIGHT = 4096,
	MAX_RACES = 8,
};

const volatile bool filtered, want_callers, want_events;

struct device_name {
	char text[DMA_NAME_SIZE];
};

DEFINE_MAP(wanted, HASH, struct device_name, __u8, DMA_MAX_FILTERS);
/* By list, not by task: an interrupt may map another list in the middle of a call. */
DEFINE_MAP(started, HASH, __u64, __u64, MAX_CALLS_IN_FLIGHT);

struct mapper {
	__u64 task, device;
};

struct pieces {
	__u64 start_ns, stack, bytes, bytes_due;
	__u32 count;
	bool of_request, in_one_range;
};

DEFINE_MAP(unfinished, HASH, struct mapper, struct pieces, MAX_CALLS_IN_FLIGHT);
DEFINE_MAP(stacks, HASH, __u64, struct dma_frames, DMA_MAX_SITES);
DEFINE_MAP(times, HASH, struct dma_site, struct dma_site_times, DMA_MAX_SITES);
DEFINE_MAP(shapes, HASH, struct dma_shape_key, struct dma_shape_sums, DMA_MAX_SHAPES);

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 22);
} events SEC(".maps");

/* Too large for the stack. */
static struct dma_site_times no_times;

static __always_inline bool is_wanted(struct device *device)
{
	struct device_name name = {};

	bpf_probe_read_kernel_str(name.text, sizeof(name.text), device->kobj.name);
	return bpf_map_lookup_elem(&wanted, &name);
}

static __always_inline int begin_call(struct device *device, void *list)
{
	__u64 key = (__u64)list, now;

	if (!counting || (filtered && !is_wanted(device)))
		return 0;
	now = bpf_ktime_get_ns();
	return bpf_map_update_elem(&started, &key, &now, BPF_ANY) ? lose_event() : 0;
}

static __always_inline __u64 note_stack(void *ctx)
{
	struct dma_frames frames = {};
	__u64 stack;

	if (!want_callers)
		return 0;
	bpf_get_stack(ctx, &frames, sizeof(frames), 0);
	stack = hash_frames(frames.addresses, DMA_STACK_DEPTH);
	find_or_add(&stacks, &stack, &frames);
	return stack;
}

/* False for a call that was filtered out, or began before the trace. */
static __always_inline bool end_call(void *ctx, struct device *device, void *list,
				     struct dma_call *call)
{
	__u64 now = bpf_ktime_get_ns(), key = (__u64)list;
	__u64 *start = bpf_map_lookup_elem(&started, &key);
	struct dma_site *site = &call->shape.site;

	if (!start)
		return false;
	call->end_ns = now;
	call->duration_ns = now - *start;
	bpf_map_delete_elem(&started, &key);
	bpf_probe_read_kernel_str(site->device, sizeof(site->device), device->kobj.name);
	site->stack = note_stack(ctx);
	return true;
}

static __always_inline void add_time(struct dma_times *into, __u64 duration)
{
	__u64 bucket = histogram_bucket(duration);

	barrier_var(bucket);
	if (bucket >= HISTOGRAM_BUCKETS)
		return;
	__sync_fetch_and_add(&into->buckets[bucket], 1);
	__sync_fetch_and_add(&into->sum, duration);
	for (int i = 0; i < MAX_RACES; i++) {
		__u64 max = *(volatile __u64 *)&into->max;

		if (duration <= max ||
		    __sync_val_compare_and_swap(&into->max, max, duration) == max)
			break;
	}
}

static __always_inline int send_event(struct dma_call *call)
{
	return want_events && bpf_ringbuf_output(&events, call, sizeof(*call), 0) ? lose_event() :
										    0;
}

static __always_inline int add_map(struct dma_call *call)
{
	struct dma_shape_sums no_sums = {}, *sums;
	struct dma_site_times *site;

	site = find_or_add(&times, &call->shape.site, &no_times);
	sums = site ? find_or_add(&shapes, &call->shape, &no_sums) : NULL;
	if (!site || !sums)
		return lose_event();
	__sync_fetch_and_add(&sums->count, 1);
	__sync_fetch_and_add(&sums->bytes, call->bytes);
	add_time(&site->map, call->duration_ns);
	return send_event(call);
}

struct list_walk {
	struct scatterlist *entry;
	__u64 bytes;
};

static long add_entry(__u32 index, struct list_walk *walk)
{
	struct scatterlist *entry = walk->entry;
	unsigned long link = index ? BPF_CORE_READ(entry, page_link) : 0;

	if (link & SG_CHAIN)
		entry = (void *)(link & ~(unsigned long)SG_LINK_FLAGS);
	walk->bytes += bpf_core_field_exists(entry->dma_length) ? BPF_CORE_READ(entry, dma_length) :
								  BPF_CORE_READ(entry, length);
	walk->entry = (void *)entry + bpf_core_type_size(struct scatterlist);
	return 0;
}

static __always_inline int count_map(void *ctx, struct device *device, struct scatterlist *list,
				     __u32 nents_in, __u32 nents_out)
{
	struct dma_call call = { .shape = { .nents_in = nents_in, .nents_out = nents_out } };
	struct list_walk walk = {};

	if (!end_call(ctx, device, list, &call))
		return 0;
	/* As a plain number: the verifier would follow a typed pointer round the loop for ever. */
	bpf_probe_read_kernel(&walk.entry, sizeof(walk.entry), &list);
	/* The entries out hold the same bytes as the entries in, and are often far fewer. */
	bpf_loop(nents_out, add_entry, &walk, 0);
	call.bytes = walk.bytes;
	return add_map(&call);
}

static __always_inline int count_unmap(void *ctx, struct device *device, void *list, int nents)
{
	struct dma_call call = { .shape.nents_in = nents, .is_unmap = true };
	struct dma_site_times *site;

	if (!end_call(ctx, device, list, &call))
		return 0;
	site = find_or_add(&times, &call.shape.site, &no_times);
	if (!site)
		return lose_event();
	add_time(&site->unmap, call.duration_ns);
	return send_event(&call);
}

SEC("fentry/dma_map_sg_attrs")
int BPF_PROG(map_list_in, struct device *device, struct scatterlist *list)
{
	return begin_call(device, list);
}

SEC("fexit/dma_map_sg_attrs")
int BPF_PROG(map_list_out, struct device *device, struct scatterlist *list, int nents,
	     int direction, unsigned long attrs, int mapped)
{
	return count_map(ctx, device, list, nents, mapped > 0 ? mapped : 0);
}

/* User memory regions come this way. */
SEC("fentry/dma_map_sgtable")
int BPF_PROG(map_table_in, struct device *device, struct sg_table *table)
{
	return begin_call(device, table->sgl);
}

SEC("fexit/dma_map_sgtable")
int BPF_PROG(map_table_out, struct device *device, struct sg_table *table, int direction,
	     unsigned long attrs, int err)
{
	return count_map(ctx, device, table->sgl, table->orig_nents, err ? 0 : table->nents);
}

SEC("fentry/dma_unmap_sg_attrs")
int BPF_PROG(unmap_in, struct device *device, struct scatterlist *list)
{
	return begin_call(device, list);
}

SEC("fexit/dma_unmap_sg_attrs")
int BPF_PROG(unmap_out, struct device *device, struct scatterlist *list, int nents)
{
	return count_unmap(ctx, device, list, nents);
}

static __always_inline struct mapper mapper_of(struct device *device)
{
	return (struct mapper){ bpf_get_current_task(), (__u64)device };
}

static __always_inline struct pieces *find_pieces(struct device *device)
{
	struct mapper mapper = mapper_of(device);
	struct pieces *pieces = bpf_map_lookup_elem(&unfinished, &mapper);

	if (!pieces || bpf_ktime_get_ns() - pieces->start_ns < LONGEST_MAPPING_NS)
		return pieces;
	if (pieces->count)
		lose_event();
	bpf_map_delete_elem(&unfinished, &mapper);
	return NULL;
}

static __always_inline int begin_pieces(void *ctx, struct device *device, __u64 bytes,
					bool of_request)
{
	struct pieces pieces = { .bytes_due = bytes, .of_request = of_request }, *outer;
	struct mapper mapper = mapper_of(device);

	if (!counting || (filtered && !is_wanted(device)))
		return 0;
	outer = find_pieces(device);
	if (outer && outer->count)
		lose_event();
	/* The block layer asks for the range, and the driver above it is the caller. */
	else if (outer && outer->of_request && !of_request && outer->bytes_due == bytes)
		return 0;
	pieces.stack = note_stack(ctx);
	pieces.start_ns = bpf_ktime_get_ns();
	return bpf_map_update_elem(&unfinished, &mapper, &pieces, BPF_ANY) ? lose_event() : 0;
}

/* A failure has no entries out. */
static __always_inline int end_pieces(struct device *device, struct pieces *pieces, __u32 nents_out)
{
	struct dma_call call = { .end_ns = bpf_ktime_get_ns() };
	struct mapper mapper = mapper_of(device);
	bool is_whole = pieces->bytes == pieces->bytes_due;

	call.duration_ns = call.end_ns - pieces->start_ns;
	call.bytes = nents_out ? pieces->bytes : 0;
	call.shape.nents_in = pieces->count;
	call.shape.nents_out = nents_out;
	call.shape.site.stack = pieces->stack;
	bpf_map_delete_elem(&unfinished, &mapper);
	/* A piece was missed, or an interrupt added one of its own. */
	if (nents_out && !is_whole)
		return lose_event();
	bpf_probe_read_kernel_str(call.shape.site.device, sizeof(call.shape.site.device),
				  device->kobj.name);
	return add_map(&call);
}

/* Unless an IOMMU translates, the block layer asks for no range. */
SEC("fentry/blk_rq_dma_map_iter_start")
int BPF_PROG(request_in, struct request *request, struct device *device)
{
	unsigned int operation = request->cmd_flags & REQ_OP_MASK;

	/* Their length is that on the disk. */
	if (operation == REQ_OP_DISCARD || operation == REQ_OP_SECURE_ERASE ||
	    operation == REQ_OP_WRITE_ZEROES)
		return 0;
	return begin_pieces(ctx, device, request->__data_len, true);
}

SEC("fentry/dma_iova_try_alloc")
int BPF_PROG(range_in, struct device *device, void *state, __u64 address, __u64 size)
{
	return begin_pieces(ctx, device, size, false);
}

SEC("fexit/dma_iova_try_alloc")
int BPF_PROG(range_out, struct device *device, void *state, __u64 address, __u64 size, bool given)
{
	struct pieces *pieces = find_pieces(device);

	if (pieces)
		pieces->in_one_range = given;
	return 0;
}

SEC("fexit/dma_iova_link")
int BPF_PROG(link_out, struct device *device, void *state, __u64 address, __u64 offset, __u64 size,
	     int direction, unsigned long attrs, int err)
{
	struct mapper mapper = mapper_of(device);
	struct pieces *pieces = bpf_map_lookup_elem(&unfinished, &mapper);

	if (!pieces)
		return 0;
	pieces->count++;
	pieces->bytes += size;
	return err ? end_pieces(device, pieces, 0) : 0;
}

SEC("fexit/dma_iova_sync")
int BPF_PROG(sync_out, struct device *device, void *state, __u64 offset, __u64 size, int err)
{
	struct pieces *pieces = find_pieces(device);

	return pieces ? end_pieces(device, pieces, !err) : 0;
}

/* Without a range, each piece is mapped as a single buffer. That function may be inlined. */
SEC("tp_btf/dma_map_phys")
int BPF_PROG(piece_out, struct device *device, __u64 address, __u64 dma_address, __u64 size)
{
	struct pieces *pieces = find_pieces(device);

	if (!pieces || pieces->in_one_range)
		return 0;
	pieces->count++;
	pieces->bytes += size;
	if (dma_address == DMA_MAPPING_ERROR)
		return end_pieces(device, pieces, 0);
	return pieces->bytes < pieces->bytes_due ? 0 : end_pieces(device, pieces, pieces->count);
}

SEC("fentry/dma_iova_destroy")
int BPF_PROG(destroy_in, struct device *device, void *state)
{
	return begin_call(device, state);
}

SEC("fexit/dma_iova_destroy")
int BPF_PROG(destroy_out, struct device *device, void *state)
{
	return count_unmap(ctx, device, state, 1);
}
