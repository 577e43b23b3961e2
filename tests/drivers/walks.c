// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <bpf/btf.h>
#include <errno.h>
#include <string.h>

#include "../unit.h"
#include "flat_memory.h"

/* struct outer { long pad; union { struct inner { bool a : 1, b : 1; long *p; } in; }; long v[3]; }
 */
static struct btf *make_types(void)
{
	struct btf *btf = btf__new_empty();
	int number = btf__add_int(btf, "long", 8, 0),
	    flag = btf__add_int(btf, "bool", 1, BTF_INT_BOOL);
	int pointer = btf__add_const(btf, btf__add_ptr(btf, number));
	int array = btf__add_array(btf, number, number, 3);
	int inner = btf__add_struct(btf, "inner", 16), anonymous;

	btf__add_field(btf, "a", flag, 10, 1);
	btf__add_field(btf, "b", flag, 11, 1);
	btf__add_field(btf, "p", pointer, 64, 0);
	inner = btf__add_typedef(btf, "inner_t", inner);
	anonymous = btf__add_union(btf, NULL, 16);
	btf__add_field(btf, "in", inner, 0, 0);
	btf__add_struct(btf, "outer", 48);
	btf__add_field(btf, "pad", number, 0, 0);
	btf__add_field(btf, NULL, anonymous, 64, 0);
	btf__add_field(btf, "v", array, 192, 0);
	return btf;
}

static void test_paths_resolve_or_are_named(void **state)
{
	static const struct path paths[] = {
		{ "outer", "in.b", FIELD_NUMBER },	{ "outer", "in.p", FIELD_POINTER },
		{ "outer", "v", FIELD_ARRAY },		{ "outer", "gone", FIELD_NUMBER, true },
		{ "outer", "pad", FIELD_POINTER },	{ "outer", "in.p.x", FIELD_NUMBER },
		{ "outer", "MISSING", FIELD_CONSTANT },
	};
	struct btf *btf = make_types();
	struct field fields[4];
	struct error error;

	assert_int_equal(layout_resolve(btf, paths, 4, fields, &error), 0);
	assert_int_equal(8 * fields[0].offset + fields[0].first_bit, 64 + 11);
	assert_int_equal(fields[0].bits, 1);
	assert_int_equal(fields[1].offset, 16);
	assert_int_equal(fields[1].owner_size, 48);
	assert_int_equal(fields[2].count, 3);
	assert_null(fields[3].path);
	for (size_t i = 4; i < ARRAY_SIZE(paths); i++) {
		assert_int_equal(layout_resolve(btf, paths + i, 1, fields, &error), -ENOENT);
		assert_non_null(strstr(error.text, paths[i].members));
	}
	btf__free(btf);
}

/* Change any one link of a list to anything: the walk ends, and never with a wrong length. */
static void test_a_corrupt_list_is_never_believed(void **state)
{
	static const struct path link = { "list_head", "link", FIELD_POINTER };
	static const struct field fields[] = { { &link, 0, 8 }, { &link, 8, 8 } };
	uint64_t nodes[32][2], seed = 1;
	struct flat_memory flat = { { flat_peek }, (uint8_t *)nodes, sizeof(nodes) };

	for (int round = 0; round < 5000; round++) {
		struct walk walk = { .memory = &flat.memory, .fields = fields };
		uint64_t count = 1 + random_below(&seed, ARRAY_SIZE(nodes)), seen = 1,
			 node = FLAT_BASE;
		uint64_t *victim = nodes[random_below(&seed, count)] + round % 2, was;

		memset(nodes, 0, sizeof(nodes));
		for (uint64_t i = 0; i < count; i++) {
			nodes[i][0] = FLAT_BASE + 16 * ((i + 1) % count);
			nodes[i][1] = FLAT_BASE + 16 * ((i + count - 1) % count);
		}
		was = *victim;
		*victim = 16 * random_below(&seed, 60);
		while ((node = walk_list_next(&walk, FLAT_BASE, node, 0, 1)))
			seen++;
		assert_int_equal(walk_ok(&walk), *victim == was);
		assert_in_range(seen, walk_ok(&walk) ? count : 1, count);
	}
}

enum {
	TORN = 100, /* and above: the pass fails its checks, after so many reads */
};

/* One figure a pass, over and over. It ends with 0. */
static const uint64_t *script, *next_pass;

static void weigh_by_script(struct walk *walk, const struct rdma_handle *device,
			    struct weight *weight)
{
	if (!*next_pass)
		next_pass = script;
	weight->bytes = *next_pass++;
	walk->reads = weight->bytes;
	walk_require(walk, weight->bytes < TORN, "a list is corrupt");
}

static int weigh(const uint64_t *passes, struct weight *weight)
{
	script = next_pass = passes;
	return walker_weigh(&(struct walker){ .weigh = weigh_by_script }, &(struct walk){ 0 }, NULL,
			    weight, NULL);
}

static void test_two_passes_in_a_row_must_agree(void **state)
{
	struct weight weight = { 0 };

	assert_int_equal(weigh((uint64_t[]){ 1, 2, 0 }, &weight), -EAGAIN);
	assert_int_equal(weight.bytes, 0);
	assert_int_equal(weigh((uint64_t[]){ 1, TORN, 1, 7, 7, 9, 0 }, &weight), 0);
	assert_int_equal(weight.bytes, 7);
}

static void test_a_driver_at_work_is_not_called_corrupt(void **state)
{
	struct weight weight = { 0 };

	assert_int_equal(weigh((uint64_t[]){ TORN, 0 }, &weight), -EUCLEAN);
	assert_int_equal(weigh((uint64_t[]){ TORN, TORN + 1, 0 }, &weight), -EAGAIN);
	assert_int_equal(weigh((uint64_t[]){ 101, 102, 103, 104, 105, 106, 107, 5, 5, 0 }, &weight),
			 0);
	assert_int_equal(weight.bytes, 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_paths_resolve_or_are_named),
		cmocka_unit_test(test_a_corrupt_list_is_never_believed),
		cmocka_unit_test(test_two_passes_in_a_row_must_agree),
		cmocka_unit_test(test_a_driver_at_work_is_not_called_corrupt),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
