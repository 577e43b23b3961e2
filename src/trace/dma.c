// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/dma.h"

#include <errno.h>

#include "base/map.h"
#include "base/text.h"
#include "base/words.h"
#include "bpf/tracing.h"
#include "trace/symbols.h"

#include "trace/dma_shared.h"

#include "dma.bpf.skel.h"

enum {
	/* A flood of events must not keep the loop from its signals and its clock. */
	EVENTS_PER_DRAIN = 1024,
};

struct dma_tracer {
	const struct dma_options *options;
	const struct trace_loop *loop;
	struct dma_trace *trace;
	struct dma_bpf *bpf;
	struct ring_buffer *events;
	struct symbols symbols;
	struct map callers_by_stack;
	unsigned int drained;
};

static const char *find_caller(struct dma_tracer *tracer, __u64 stack)
{
	struct dma_frames frames;

	if (bpf_map_lookup_elem(bpf_map__fd(tracer->bpf->maps.stacks), &stack, &frames))
		return "unknown";
	for (size_t i = 0; i < DMA_STACK_DEPTH; i++) {
		const struct symbol *symbol = symbols_find(&tracer->symbols, frames.addresses[i]);

		if (symbol && !symbol_is_tracing(symbol) &&
		    !streq_any(symbol->name, "dma_map_sg_attrs", "dma_map_sgtable",
			       "dma_unmap_sg_attrs", "blk_rq_dma_map_iter_start",
			       "dma_iova_try_alloc", "dma_iova_destroy"))
			return symbol->name;
	}
	return "unknown";
}

static const char *caller_name(struct dma_tracer *tracer, __u64 stack)
{
	struct arena *arena = &tracer->trace->arena;
	char key[sizeof("0123456789abcdef")], *name;

	snprintf(key, sizeof(key), "%llx", (unsigned long long)stack);
	name = map_get(&tracer->callers_by_stack, key);
	if (name)
		return name;
	/* A mount may have loaded the caller's module since the trace began. */
	if (tracer->bpf->bss->counting)
		symbols_refresh(&tracer->symbols);
	name = arena_strdup(arena, find_caller(tracer, stack));
	map_put(&tracer->callers_by_stack, arena_strdup(arena, key), name);
	return name;
}

static int pass_event_on(void *context, void *data, size_t size)
{
	struct dma_tracer *tracer = context;
	const struct dma_call *call = data;
	const struct dma_site *site = &call->shape.site;
	struct dma_event event = {
		.device = site->device,
		.caller = tracer->options->callers ? caller_name(tracer, site->stack) : NULL,
		.is_unmap = call->is_unmap,
		.nents_in = call->shape.nents_in,
		.nents_out = call->shape.nents_out,
		.bytes = call->bytes,
		.duration_ns = call->duration_ns,
		.seconds = (double)((int64_t)call->end_ns - tracer->loop->start_ns) / 1e9,
	};

	tracer->options->on_event(&event, tracer->options->context);
	return ++tracer->drained % EVENTS_PER_DRAIN ? 0 : -EAGAIN;
}

static void drain_events(void *context)
{
	ring_buffer__consume(((struct dma_tracer *)context)->events);
}

static bool has_tracepoint(const struct btf *btf, const char *name)
{
	AUTO_FREE char *type = xasprintf("btf_trace_%s", name);

	return btf__find_by_name_kind(btf, type, BTF_KIND_TYPEDEF) >= 0;
}

/* For callers that have no list. */
static void choose_piece_hooks(struct dma_tracer *tracer, const struct btf *btf)
{
	const __typeof__(tracer->bpf->progs) *progs = &tracer->bpf->progs;
	struct bpf_program *const for_ranges[] = { progs->range_in,   progs->range_out,
						   progs->link_out,   progs->sync_out,
						   progs->destroy_in, progs->destroy_out };
	/* Linux 6.18 renamed it. */
	const char *single = has_tracepoint(btf, "dma_map_phys") ? "dma_map_phys" : "dma_map_page";
	bool has_ranges = btf_function_arity(btf, "dma_iova_link") >= 0;
	bool has_requests = btf_function_arity(btf, "blk_rq_dma_map_iter_start") >= 0;
	bool has_pieces = (has_ranges || has_requests) && has_tracepoint(btf, single) &&
			  !bpf_program__set_attach_target(progs->piece_out, 0, single);

	for (size_t i = 0; i < ARRAY_SIZE(for_ranges); i++)
		bpf_program__set_autoload(for_ranges[i], has_ranges);
	bpf_program__set_autoload(progs->request_in, has_requests);
	bpf_program__set_autoload(progs->piece_out, has_pieces);
	if (has_ranges || has_requests)
		dma_trace_note(
			tracer->trace,
			"On this kernel some drivers map piece by piece, with no list. Their times include a probe for each piece, and their unmapping is seen only behind a translating IOMMU.");
	else
		bpf_map__set_max_entries(tracer->bpf->maps.unfinished, 1);
}

static int choose_hooks(struct dma_tracer *tracer, const struct btf *btf, struct error *error)
{
	if (btf_function_arity(btf, "dma_map_sg_attrs") < 0 ||
	    btf_function_arity(btf, "dma_unmap_sg_attrs") < 0)
		return error_set(
			error, -ENOENT,
			"this kernel has no dma_map_sg_attrs() and dma_unmap_sg_attrs() to attach to");
	/* Where it is inline, it calls dma_map_sg_attrs(), so nothing is missed. */
	if (btf_function_arity(btf, "dma_map_sgtable") < 0) {
		bpf_program__set_autoload(tracer->bpf->progs.map_table_in, false);
		bpf_program__set_autoload(tracer->bpf->progs.map_table_out, false);
	}
	choose_piece_hooks(tracer, btf);
	return 0;
}

static int load_programs(struct dma_tracer *tracer, struct error *error)
{
	const struct dma_options *options = tracer->options;
	AUTO_BTF struct btf *btf = NULL;
	int err = trace_prepare(&btf, error);

	if (err)
		return err;
	tracer->bpf = dma_bpf__open();
	if (!tracer->bpf)
		return bpf_failed(error, -errno, "open");
	tracer->bpf->rodata->filtered = options->devices.count > 0;
	tracer->bpf->rodata->want_callers = options->callers;
	tracer->bpf->rodata->want_events = options->on_event != NULL;
	if (!options->on_event)
		bpf_map__set_max_entries(tracer->bpf->maps.events, (__u32)getpagesize());
	err = choose_hooks(tracer, btf, error);
	if (err)
		return err;
	err = dma_bpf__load(tracer->bpf);
	return err ? bpf_failed(error, err, "load") : 0;
}

static int set_filter(struct dma_tracer *tracer, struct error *error)
{
	array_for_each_pointer(device, &tracer->options->devices) {
		char name[DMA_NAME_SIZE] = { 0 };
		__u8 present = 1;

		snprintf(name, sizeof(name), "%s", device);
		if (bpf_map_update_elem(bpf_map__fd(tracer->bpf->maps.wanted), name, &present,
					BPF_ANY))
			return error_set(error, -E2BIG, "no more than %d devices can be named",
					 DMA_MAX_FILTERS);
	}
	return 0;
}

static int open_events(struct dma_tracer *tracer, struct trace_loop *loop, struct error *error)
{
	if (!tracer->options->on_event)
		return 0;
	tracer->events = ring_buffer__new(bpf_map__fd(tracer->bpf->maps.events), pass_event_on,
					  tracer, NULL);
	if (!tracer->events)
		return error_errno(error, -errno, "cannot open the event buffer");
	loop->events = ring_buffer__epoll_fd(tracer->events);
	loop->drain = drain_events;
	loop->context = tracer;
	return 0;
}

int dma_tracer_attach(const struct dma_options *options, struct trace_loop *loop,
		      struct dma_trace *trace, struct dma_tracer **attached, struct error *error)
{
	AUTO_DMA_TRACER struct dma_tracer *tracer = xcalloc(1, sizeof(*tracer));
	int err;

	*tracer = (struct dma_tracer){ .options = options, .loop = loop, .trace = trace };
	err = load_programs(tracer, error) ?: set_filter(tracer, error);
	if (!err)
		err = open_events(tracer, loop, error);
	if (err)
		return err;
	err = dma_bpf__attach(tracer->bpf);
	if (err)
		return bpf_failed(error, err, "attach");
	/* Only now does kallsyms list the trampolines, which are on every stack. */
	err = options->callers ? symbols_load(&tracer->symbols, error) : 0;
	if (err)
		return err;
	tracer->bpf->bss->counting = true;
	*attached = TAKE(tracer);
	return 0;
}

static void add_times(struct histogram *histogram, const struct dma_times *times)
{
	struct histogram read = { .sum = times->sum, .max = times->max };

	for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++) {
		read.buckets[i] = times->buckets[i];
		read.count += times->buckets[i];
	}
	histogram_merge(histogram, &read);
}

/* The device's own sums, and its caller's if callers are wanted. Returns how many. */
static size_t activities_of(struct dma_tracer *tracer, const struct dma_site *site,
			    struct dma_activity *activities[2])
{
	struct dma_device *device = dma_trace_device(tracer->trace, site->device);

	activities[0] = &device->all;
	if (!tracer->options->callers)
		return 1;
	activities[1] = dma_trace_caller(tracer->trace, device, caller_name(tracer, site->stack));
	return 2;
}

static void read_times(struct dma_tracer *tracer)
{
	AUTO_FREE struct dma_site_times *times = xcalloc(1, sizeof(*times));
	struct dma_activity *activities[2];
	struct dma_site site;

	for (bool started = false;
	     trace_map_next(tracer->bpf->maps.times, &started, &site, times);) {
		for (size_t i = activities_of(tracer, &site, activities); i-- > 0;) {
			add_times(&activities[i]->map_ns, &times->map);
			add_times(&activities[i]->unmap_ns, &times->unmap);
		}
	}
}

static void read_shapes(struct dma_tracer *tracer)
{
	struct dma_activity *activities[2];
	struct dma_shape_sums sums;
	struct dma_shape_key key;

	for (bool started = false;
	     trace_map_next(tracer->bpf->maps.shapes, &started, &key, &sums);) {
		struct dma_shape shape = { key.nents_in, key.nents_out, sums.count, sums.bytes };

		for (size_t i = activities_of(tracer, &key.site, activities); i-- > 0;)
			dma_activity_add(tracer->trace, activities[i], shape);
	}
}

void dma_tracer_finish(struct dma_tracer *tracer)
{
	struct dma_trace *trace = tracer->trace;

	trace->seconds = trace_loop_seconds(tracer->loop);
	tracer->bpf->bss->counting = false;
	if (tracer->options->callers)
		symbols_refresh(&tracer->symbols);
	dma_bpf__detach(tracer->bpf);
	while (tracer->events && ring_buffer__consume(tracer->events) == -EAGAIN)
		;
	trace->has_callers = tracer->options->callers;
	trace->lost_events = tracer->bpf->bss->lost_events + bpf_missed_runs(tracer->bpf->obj);
	read_times(tracer);
	read_shapes(tracer);
	dma_trace_finish(trace);
}

void dma_tracer_free(struct dma_tracer *tracer)
{
	ring_buffer__free(tracer->events);
	dma_bpf__destroy(tracer->bpf);
	map_release(&tracer->callers_by_stack);
	symbols_release(&tracer->symbols);
	free(tracer);
}
