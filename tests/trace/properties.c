// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "../unit.h"

#include <errno.h>

#include "base/histogram_bucket.h"
#include "trace/alloc_frames.h"
#include "trace/dma_trace.h"
#include "trace/print_alloc.h"
#include "trace/verbs_trace.h"

static const char kallsyms[] = "ffffffff81000100 T alloc_pages\n"
			       "ffffffff81000000 T _stext\n"
			       "ffffffff81000180 d some_data\n"
			       "ffffffff81000200 t bpf_trace_run4\n"
			       "ffffffffc0001000 t second_probe\t[second]\n"
			       "ffffffffc0900000 t bpf_prog_1234_page_alloc\t[bpf]\n";

static void load(struct symbols *symbols)
{
	buffer_puts(&symbols->text, kallsyms);
	assert_int_equal(symbols_parse(symbols, NULL), 0);
}

static void return_addresses_find_their_functions(void **unused)
{
	AUTO_SYMBOLS struct symbols symbols = { 0 };

	load(&symbols);
	assert_null(symbols_find(&symbols, 0x1000));
	assert_string_equal(symbols_find(&symbols, 0xffffffff81000100)->name, "_stext");
	assert_string_equal(symbols_find(&symbols, 0xffffffff81000190)->name, "alloc_pages");
	assert_string_equal(symbols_find(&symbols, 0xffffffffc0001005)->module, "second");
	assert_null(symbols_find(&symbols, 0xffffffffc0800000));
}

static void hidden_addresses_are_an_error(void **unused)
{
	AUTO_SYMBOLS struct symbols symbols = { 0 };

	buffer_puts(&symbols.text, "0000000000000000 T _stext\n");
	assert_int_equal(symbols_parse(&symbols, NULL), -EPERM);
}

static void an_address_belongs_to_the_module_of_its_time(void **unused)
{
	static const char *const expected[] = {
		" alloc_pages\n (unloaded) [resident]\n",
		NULL,
		" alloc_pages\n (unloaded) [first]\n (init) [first]\n",
		NULL,
		" alloc_pages\n second_probe [second]\n (init) [second]\n",
	};
	const uint64_t text = 0xffffffffc0001000, init = 0xffffffffc0500000;
	struct alloc_module modules[] = {
		{ "resident", { text, 4096 }, .is_unload = true },
		{ "first", { text, 4096 }, { init, 4096 } },
		{ "first", { text, 4096 }, .is_unload = true },
		{ "second", { text, 4096 }, { init, 4096 } },
	};
	struct alloc_stack stack = { { 0xffffffffc0900010, 0xffffffff81000210, 0xffffffff81000110,
				       text + 8, init + 8 } };
	struct module_history history = { modules, ARRAY_SIZE(modules) };
	AUTO_SYMBOLS struct symbols symbols = { 0 };

	load(&symbols);
	for (; stack.modules_seen < ARRAY_SIZE(expected); stack.modules_seen += 2) {
		AUTO_BUFFER struct buffer frames = { 0 };

		alloc_stack_frames(&stack, &history, &symbols, &frames);
		assert_string_equal(buffer_text(&frames), expected[stack.modules_seen]);
	}
}

static void shapes_are_joined_and_nothing_is_lost(void **unused)
{
	enum {
		MOST_ENTRIES = 6
	};
	uint64_t seed = 3, counts[MOST_ENTRIES][MOST_ENTRIES] = { 0 }, failures = 0,
		 last = UINT64_MAX;
	AUTO_DMA_TRACE struct dma_trace trace = { 0 };
	struct dma_activity *all = &dma_trace_device(&trace, "device")->all;

	for (int i = 0; i < 1000; i++) {
		struct dma_shape shape = { 0 };

		shape.nents_in = random_below(&seed, MOST_ENTRIES);
		shape.nents_out = random_below(&seed, MOST_ENTRIES);
		shape.count = 1 + random_below(&seed, 99);
		*(shape.nents_out ? &counts[shape.nents_in][shape.nents_out] : &failures) +=
			shape.count;
		dma_activity_add(&trace, all, shape);
	}
	dma_trace_finish(&trace);
	assert_int_equal(all->failures, failures);
	assert_int_equal(all->shapes.count, MOST_ENTRIES * (MOST_ENTRIES - 1));
	array_for_each(shape, &all->shapes) {
		assert_int_equal(shape->count, counts[shape->nents_in][shape->nents_out]);
		assert_true(shape->count <= last);
		last = shape->count;
	}
}

static void every_call_is_in_one_row_and_one_total(void **unused)
{
	static const char *const devices[] = { NULL, "mlx5_2", "mlx5_10" };
	static const char *const verbs[] = { "reg_mr", "alloc_pd", "rdma_get_cm_event" };
	uint64_t seed = 5, calls[4] = { 0 }, total_ns = 0, last_ns = UINT64_MAX;
	AUTO_VERBS_TRACE struct verbs_trace trace = { 0 };

	for (int i = 0; i < 2000; i++) {
		struct verb_slice slice = { .site.pid = random_below(&seed, ARRAY_SIZE(calls)) };

		slice.site.device = devices[random_below(&seed, ARRAY_SIZE(devices))];
		slice.site.verb = verbs[random_below(&seed, ARRAY_SIZE(verbs))];
		slice.calls = 1 + random_below(&seed, 9);
		slice.max_ns = 1 + random_below(&seed, 1000000);
		slice.bucket = histogram_bucket(slice.max_ns);
		slice.total_ns = slice.calls * slice.max_ns;
		calls[slice.site.pid] += slice.calls;
		total_ns += slice.total_ns;
		verbs_trace_add(&trace, slice);
	}
	verbs_trace_finish(&trace);
	assert_int_equal(trace.verbs.count, 4 * 3 * 3);
	array_for_each(row, &trace.verbs) {
		calls[row->site.pid] -= row->calls;
		assert_in_range(row->p99_ns, row->p50_ns, row->max_ns);
	}
	for (size_t pid = 0; pid < ARRAY_SIZE(calls); pid++)
		assert_int_equal(calls[pid], 0);
	assert_int_equal(trace.totals.count, 3 * 3);
	for (size_t i = 0; i < trace.totals.count; i++) {
		const struct verb_row *total = &trace.totals.items[i];
		bool is_idle = i >= 6;

		assert_int_equal(!strcmp(total->site.verb, "rdma_get_cm_event"), is_idle);
		assert_true(is_idle || total->total_ns <= last_ns);
		last_ns = total->total_ns;
		total_ns -= total->total_ns;
	}
	assert_int_equal(total_ns, 0);
}

static void a_brief_stack_is_the_function_that_allocated(void **unused)
{
	AUTO_ALLOC_TRACE struct alloc_trace trace = { 0 };
	AUTO_FREE char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	owner_stack_add(owners_stack(&trace.owners,
				     " alloc_pages\n dma_pool\n nic_alloc [nic]\n probe [nic]\n"),
			3072, 0);
	owner_stack_add(owners_stack(&trace.owners,
				     " alloc_pages\n new_slab\n copy_process\n kernel_clone\n"),
			2048, 0);
	owner_stack_add(owners_stack(&trace.owners, ""), 1024, 0);
	owners_sum(&trace.owners);
	alloc_trace_print(out, &trace, (struct stack_choice){ .top = 5, .brief = true });
	fclose(out);
	assert_non_null(strstr(text, "whole):\n"
				     "   3.0 KiB  nic_alloc [nic]\n"
				     "   2.0 KiB  copy_process\n"
				     "   1.0 KiB  (no stack)\n"));
	assert_null(strstr(text, "alloc_pages"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(return_addresses_find_their_functions),
		cmocka_unit_test(hidden_addresses_are_an_error),
		cmocka_unit_test(an_address_belongs_to_the_module_of_its_time),
		cmocka_unit_test(shapes_are_joined_and_nothing_is_lost),
		cmocka_unit_test(every_call_is_in_one_row_and_one_total),
		cmocka_unit_test(a_brief_stack_is_the_function_that_allocated),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
