// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "../memory_file.h"
#include "../unit.h"

#include <errno.h>
#include <inttypes.h>

#include "machine/iommu/acs.h"
#include "machine/iommu/decode.h"
#include "machine/iommu/log.h"

enum {
	ROUNDS = 500,
};

static void fields_and_unknown_bits_rebuild_the_word(void **unused)
{
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		enum iommu_register which = random_below(&seed, IOMMU_REGISTERS);
		const struct register_field *field = iommu_layouts[which].fields;
		uint64_t word = round % 8 ? random_next(&seed) : UINT64_MAX, rebuilt;
		struct iommu_unit unit = { 0 };

		unit.registers[which] = fact_known(word, NULL);
		rebuilt = iommu_unknown_bits(&unit, which);
		/* By name and by addition, so that a shared name or an overlap shows. */
		for (; field->name; field++)
			rebuilt += iommu_field(&unit, field->name).value << field->low;
		assert_int_equal(rebuilt, word);
	}
}

static void a_flipped_bit_is_the_one_difference(void **unused)
{
	for (enum iommu_register which = 0; which < IOMMU_REGISTERS; which++) {
		for (unsigned int bit = 0; bit < 64; bit++) {
			CLEANUP(arena_release) struct arena arena = { 0 };
			struct iommu_unit a = { 0 }, b = { 0 }, *units[] = { &a, &b };
			struct iommu_state state = { .units = { units, 2 } };

			a.registers[which] = fact_known(0x5a5a5a5a5a5a5a5a, NULL);
			b.registers[which] =
				fact_known(0x5a5a5a5a5a5a5a5a ^ UINT64_C(1) << bit, NULL);
			assert_int_equal(iommu_differences(&state, &arena).count, 1);
		}
	}
}

/* Quotes the line and wraps it at random spaces, as mailers do. */
static void mail(struct buffer *out, const char *line, uint64_t *seed)
{
	static const char *const quotes[] = { "", "> ", ">> ", "> > ", "\t", "    " };
	const char *quote = quotes[random_below(seed, ARRAY_SIZE(quotes))];
	const char *end = random_below(seed, 2) ? "\n" : "\r\n";

	buffer_puts(out, quote);
	for (; *line; line++) {
		if (*line == ' ' && !random_below(seed, 4))
			buffer_printf(out, "%s%s", end, quote);
		else
			buffer_append(out, line, 1);
	}
	buffer_puts(out, end);
}

static void boot_lines_survive_any_quoting_and_wrapping(void **unused)
{
	uint64_t seed = 2;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t a = random_next(&seed), b = random_next(&seed) >> random_below(&seed, 64);
		AUTO_FREE char *intel = xasprintf(
			"[    0.1] DMAR: dmar0: reg_base_addr fed90000 ver 1:0 cap %" PRIx64
			" ecap %" PRIx64,
			a, b);
		AUTO_FREE char *amd = xasprintf(
			"AMD-Vi: Extended features (0x%" PRIx64 ", 0x%" PRIx64 "): PPR NX", a, b);
		AUTO_FREE char *arm = xasprintf(
			"arm-smmu-v3 x: ias 48-bit, oas 48-bit (features 0x%08" PRIx32 ")",
			(uint32_t)a);
		CLEANUP(arena_release) struct arena arena = { 0 };
		AUTO_BUFFER struct buffer sent = { 0 };
		AUTO_BUFFER struct buffer text = { 0 };
		struct iommu_state state = { 0 };

		mail(&sent, intel, &seed);
		mail(&sent, amd, &seed);
		mail(&sent, arm, &seed);
		mail(&sent, intel, &seed);
		assert_int_equal(read_as_input(sent.data, sent.size, &text), 0);
		assert_int_equal(iommu_parse_log(&text, &arena, &state, NULL), 0);
		assert_int_equal(state.units.count, 3);
		assert_int_equal(state.units.items[0]->registers[INTEL_CAP].value, a);
		assert_int_equal(state.units.items[0]->registers[INTEL_ECAP].value, b);
		assert_int_equal(state.units.items[1]->registers[AMD_EFR].value, a);
		assert_int_equal(state.units.items[1]->registers[AMD_EFR2].value, b);
		assert_int_equal(state.units.items[2]->registers[ARM_FEATURES].value, (uint32_t)a);
	}
}

static void put_capability(unsigned char *config, size_t at, unsigned int id, size_t next)
{
	config[at] = id;
	config[at + 2] = (next & 0xf) << 4 | 1;
	config[at + 3] = next >> 4;
}

static void acs_is_found_along_the_chain(void **unused)
{
	enum {
		AER = 0x01,
		ACS = 0x0d,
		CONTROL = 0x148 + 6
	};
	unsigned char config[4096] = { 0 };

	assert_int_equal(acs_redirects(config, sizeof(config)), TRUTH_NO);
	put_capability(config, 0x100, AER, 0x148);
	put_capability(config, 0x148, ACS, 0);
	for (unsigned int bit = 0; bit < 7; bit++) {
		config[CONTROL] = 1 << bit;
		/* Request redirect, completion redirect, egress control. */
		assert_int_equal(acs_redirects(config, sizeof(config)),
				 truth_of(bit == 2 || bit == 3 || bit == 5));
	}
	assert_int_equal(acs_redirects(config, 64), TRUTH_UNKNOWN);
	assert_int_equal(acs_redirects(config, 0x14a), TRUTH_UNKNOWN);
	put_capability(config, 0x148, AER, 0x100);
	assert_int_equal(acs_redirects(config, sizeof(config)), TRUTH_UNKNOWN);
	memset(config, 0xff, sizeof(config));
	assert_int_equal(acs_redirects(config, sizeof(config)), TRUTH_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fields_and_unknown_bits_rebuild_the_word),
		cmocka_unit_test(a_flipped_bit_is_the_one_difference),
		cmocka_unit_test(boot_lines_survive_any_quoting_and_wrapping),
		cmocka_unit_test(acs_is_found_along_the_chain),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
