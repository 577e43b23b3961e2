// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "trace/alloc.h"

#include <errno.h>
#include <sys/param.h>

#include "base/text.h"
#include "bpf/tracing.h"
#include "trace/alloc_frames.h"

#include "alloc.bpf.skel.h"

enum {
	/* For the partial blocks at the edges of each range of memory. */
	SPARE_BLOCKS = 1024,
	SETTLE_QUIET_STEPS = 4,
	SETTLE_MAX_STEPS = 60,
	SETTLE_ADVICE_FACTOR = 5,
};

#define SETTLE_TOLERANCE (512 * KIB)

struct alloc_tracer {
	struct alloc_trace *trace;
	struct alloc_bpf *bpf;
};

static PRINTF_LIKE(2) void add_note(struct alloc_trace *trace, const char *format, ...)
{
	const char **text = array_push(&trace->owners.arena, &trace->notes);
	va_list arguments;

	va_start(arguments, format);
	*text = arena_vprintf(&trace->owners.arena, format, arguments);
	va_end(arguments);
}

static int hook_bulk_allocator(struct alloc_bpf *bpf, const struct btf *btf)
{
	/* Renamed by "mm: enable page allocation tagging" (6.10). */
	static const char *const names[] = { "alloc_pages_bulk_noprof", "__alloc_pages_bulk" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		int arity = btf_function_arity(btf, names[i]);

		if (arity <= 0)
			continue;
		bpf->rodata->bulk_array_argument = (__u32)arity - 1;
		return bpf_program__set_attach_target(bpf->progs.bulk_in, 0, names[i]) ?:
			       bpf_program__set_attach_target(bpf->progs.bulk_out, 0, names[i]);
	}
	return -ENOENT;
}

static void choose_hooks(struct alloc_tracer *tracer, const struct btf *btf)
{
	struct alloc_bpf *bpf = tracer->bpf;

	if (hook_bulk_allocator(bpf, btf)) {
		bpf_program__set_autoload(bpf->progs.bulk_in, false);
		bpf_program__set_autoload(bpf->progs.bulk_out, false);
		add_note(
			tracer->trace,
			"This kernel's bulk page allocator was not found, so most of vmalloc is missing.");
	}
	if (btf_function_arity(btf, "cma_alloc") < 0)
		bpf_program__set_autoload(bpf->progs.contiguous_out, false);
	if (btf__find_by_name_kind(btf, "btf_trace_module_load", BTF_KIND_TYPEDEF) < 0) {
		bpf_program__set_autoload(bpf->progs.module_came, false);
		bpf_program__set_autoload(bpf->progs.module_went, false);
	}
}

int alloc_tracer_attach(struct alloc_trace *trace, struct alloc_tracer **attached,
			struct error *error)
{
	AUTO_ALLOC_TRACER struct alloc_tracer *tracer = xcalloc(1, sizeof(*tracer));
	uint64_t blocks = (uint64_t)sysconf(_SC_PHYS_PAGES) / ALLOC_BLOCK_PAGES;
	AUTO_BTF struct btf *btf = NULL;
	int err = trace_prepare(&btf, error);

	if (err)
		return err;
	trace->page_size = (uint64_t)getpagesize();
	tracer->trace = trace;
	tracer->bpf = alloc_bpf__open();
	if (!tracer->bpf)
		return bpf_failed(error, -errno, "open");
	bpf_map__set_max_entries(tracer->bpf->maps.blocks, (__u32)blocks + SPARE_BLOCKS);
	choose_hooks(tracer, btf);
	err = alloc_bpf__load(tracer->bpf);
	if (err)
		return bpf_failed(error, err, "load");
	err = alloc_bpf__attach(tracer->bpf);
	if (err)
		return bpf_failed(error, err, "attach");
	tracer->bpf->bss->counting = true;
	*attached = TAKE(tracer);
	return 0;
}

static int64_t held_bytes(const struct alloc_tracer *tracer)
{
	return __atomic_load_n(&tracer->bpf->bss->held_pages, __ATOMIC_RELAXED) *
	       (int64_t)tracer->trace->page_size;
}

/* -EINTR if a signal or the trace's time limit came first. */
static int wait_until_steady(const struct alloc_tracer *tracer, struct trace_loop *loop,
			     int step_ms)
{
	int64_t level = held_bytes(tracer);
	int quiet = 0;

	for (int step = 0; step < SETTLE_MAX_STEPS && quiet < SETTLE_QUIET_STEPS; step++) {
		if (!trace_loop_linger(loop, step_ms))
			return -EINTR;
		quiet++;
		if ((uint64_t)llabs(held_bytes(tracer) - level) > SETTLE_TOLERANCE) {
			level = held_bytes(tracer);
			quiet = 0;
		}
	}
	return quiet == SETTLE_QUIET_STEPS ? 0 : -ETIMEDOUT;
}

void alloc_tracer_settle(struct alloc_tracer *tracer, struct trace_loop *loop, double seconds)
{
	int step_ms = MAX((int)(seconds * 1000 / SETTLE_QUIET_STEPS), 1);
	struct alloc_trace *trace = tracer->trace;
	int err;

	if (loop->runner.pid) {
		add_note(trace,
			 "The trace ended before the command did, so more may have been taken.");
		return;
	}
	err = wait_until_steady(tracer, loop, step_ms);
	trace->settled = truth_of(!err);
	if (err == -EINTR)
		add_note(
			trace,
			"Memory had not settled when the trace ended, so more may have been taken.");
	else if (err)
		add_note(trace,
			 "Memory had not settled %g s after the command, so more may have been "
			 "taken. To wait longer, give --linger %g.",
			 step_ms / 1000.0 * SETTLE_MAX_STEPS, seconds * SETTLE_ADVICE_FACTOR);
}

/* Indexed by stack number. */
static uint64_t *count_pages(const struct alloc_tracer *tracer)
{
	uint64_t *pages = xcalloc(UINT16_MAX + 1, sizeof(*pages));
	struct alloc_block block;
	__u64 key;

	for (bool started = false;
	     trace_map_next(tracer->bpf->maps.blocks, &started, &key, &block);)
		for (size_t i = 0; i < ALLOC_BLOCK_PAGES; i++)
			pages[block.stacks[i]]++;
	return pages;
}

static void read_history(const struct alloc_tracer *tracer, struct module_history *history)
{
	for (__u32 i = 0; i < MIN(tracer->bpf->bss->module_count, ALLOC_MAX_MODULES); i++)
		bpf_map_lookup_elem(bpf_map__fd(tracer->bpf->maps.modules), &i,
				    array_push(&tracer->trace->owners.arena, history));
}

static void read_owners(const struct alloc_tracer *tracer, const struct symbols *symbols)
{
	AUTO_FREE uint64_t *pages = count_pages(tracer);
	struct alloc_trace *trace = tracer->trace;
	struct module_history history = { 0 };

	read_history(tracer, &history);
	for (__u32 number = ALLOC_NO_STACK; number < ALLOC_MAX_STACKS; number++) {
		uint64_t bytes = pages[number] * trace->page_size;
		AUTO_BUFFER struct buffer frames = { 0 };
		struct alloc_stack stack;

		if (!bytes)
			continue;
		if (!bpf_map_lookup_elem(bpf_map__fd(tracer->bpf->maps.stacks), &number, &stack))
			alloc_stack_frames(&stack, &history, symbols, &frames);
		if (!frames.size)
			trace->unattributed_bytes += bytes;
		owner_stack_add(owners_stack(&trace->owners, buffer_text(&frames)), bytes, 0);
	}
	owners_sum(&trace->owners);
}

static uint64_t missed_by_both(const struct bpf_program *program, const struct bpf_program *spare)
{
	uint64_t by_program = bpf_missed_runs_of(program), by_spare = bpf_missed_runs_of(spare);

	return MIN(by_program, by_spare);
}

/* It can be too high: the kernel counts the runs that it skipped, but not which they were. */
static uint64_t count_lost_events(const struct alloc_bpf *bpf)
{
	return bpf->bss->lost_events +
	       missed_by_both(bpf->progs.page_alloc, bpf->progs.spare_alloc) +
	       missed_by_both(bpf->progs.page_free, bpf->progs.spare_free) +
	       bpf_missed_runs_of(bpf->progs.contiguous_out) +
	       bpf_missed_runs_of(bpf->progs.bulk_in) + bpf_missed_runs_of(bpf->progs.bulk_out) +
	       bpf_missed_runs_of(bpf->progs.module_came) +
	       bpf_missed_runs_of(bpf->progs.module_went);
}

void alloc_tracer_finish(struct alloc_tracer *tracer, const struct trace_loop *loop)
{
	struct alloc_trace *trace = tracer->trace;
	AUTO_SYMBOLS struct symbols symbols = { 0 };
	struct error error;

	tracer->bpf->bss->counting = false;
	trace->seconds = trace_loop_seconds(loop);
	trace->lost_events = count_lost_events(tracer->bpf);
	/* While kallsyms still lists the trampolines, which would else pass for a module's code. */
	if (symbols_load(&symbols, &error))
		add_note(trace, "%s", error.text);
	alloc_bpf__detach(tracer->bpf);
	read_owners(tracer, &symbols);
}

void alloc_tracer_free(struct alloc_tracer *tracer)
{
	alloc_bpf__destroy(tracer->bpf);
	free(tracer);
}
