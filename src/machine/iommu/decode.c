// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/iommu/decode.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"

const char *iommu_vendor_name(enum iommu_vendor vendor)
{
	static const char *const names[IOMMU_VENDORS] = { "other", "intel", "amd", "arm" };

	return names[vendor];
}

enum iommu_vendor iommu_vendor_of(const char *unit_name)
{
	if (starts_with(unit_name, "dmar"))
		return IOMMU_INTEL;
	if (starts_with(unit_name, "ivhd"))
		return IOMMU_AMD;
	return starts_with(unit_name, "smmu3.") ? IOMMU_ARM : IOMMU_OTHER;
}

uint64_t field_mask(const struct register_field *field)
{
	return (UINT64_MAX >> (63 - field->high)) & (UINT64_MAX << field->low);
}

uint64_t field_value(const struct register_field *field, uint64_t word)
{
	return (word & field_mask(field)) >> field->low;
}

static uint64_t intel_domains(uint64_t nd)
{
	return UINT64_C(1) << (4 + 2 * nd);
}

static void list_set_bits(uint64_t value, const char *const *names, struct buffer *out)
{
	const char *separator = ": ";

	if (!value)
		buffer_puts(out, ": none");
	for (; value; value >>= 1, names++) {
		if (!(value & 1))
			continue;
		buffer_printf(out, "%s%s", separator, *names);
		separator = ", ";
	}
}

void field_describe(const struct register_field *field, uint64_t word, struct buffer *out)
{
	static const char *const widths[] = { "30-bit", "39-bit", "48-bit", "57-bit", "64-bit" };
	static const char *const sizes[] = { "2 MiB", "1 GiB", "512 GiB", "256 TiB" };
	uint64_t value = field_value(field, word);

	buffer_puts(out, field->meaning);
	switch (field->scale) {
	case SCALE_PLAIN:
		break;
	case SCALE_PLUS_ONE:
		buffer_printf(out, ": %" PRIu64, value + 1);
		break;
	case SCALE_POWER_OF_TWO:
		buffer_printf(out, ": %" PRIu64, UINT64_C(1) << value);
		break;
	case SCALE_OFFSET:
		buffer_printf(out, ": 0x%" PRIx64, value * 16);
		break;
	case SCALE_DOMAINS:
		buffer_printf(out, ": %" PRIu64, intel_domains(value));
		break;
	case SCALE_TABLE_WIDTHS:
		list_set_bits(value, widths, out);
		break;
	case SCALE_PAGE_SIZES:
		list_set_bits(value, sizes, out);
		break;
	}
}

static uint64_t unnamed_bits(enum iommu_register which)
{
	uint64_t bits = UINT64_MAX;

	for (const struct register_field *field = iommu_layouts[which].fields; field->name; field++)
		bits &= ~field_mask(field);
	return bits;
}

uint64_t iommu_unknown_bits(const struct iommu_unit *unit, enum iommu_register which)
{
	return unit->registers[which].known ? unit->registers[which].value & unnamed_bits(which) :
					      0;
}

struct fact iommu_field(const struct iommu_unit *unit, const char *name)
{
	for (enum iommu_register which = 0; which < IOMMU_REGISTERS; which++) {
		const struct register_field *field = iommu_layouts[which].fields;

		for (; unit->registers[which].known && field->name; field++)
			if (streq(field->name, name))
				return fact_known(field_value(field, unit->registers[which].value),
						  NULL);
	}
	return fact_unknown(NULL);
}

/* As print_iommu_info() has them, which names bit 5 by its number and leaves many out. */
static struct strings amd_flags(const struct iommu_unit *unit)
{
	static const char *const printed[64] = {
		"PreF", "PPR", "X2APIC",	  "NX",	       "GT", "[5]", "IA", "GA",
		"HE",	"PC",  [21] = "GA_vAPIC", [63] = "SNP"
	};
	struct strings flags = { 0 };

	for (size_t bit = 0; bit < ARRAY_SIZE(printed); bit++)
		if (printed[bit] && unit->registers[AMD_EFR].value >> bit & 1)
			*array_push(NULL, &flags) = printed[bit];
	return flags;
}

struct strings iommu_flags(const struct iommu_unit *unit)
{
	struct strings flags = { 0 };

	if (unit->vendor == IOMMU_AMD)
		return amd_flags(unit);
	for (enum iommu_register which = 0; which < IOMMU_REGISTERS; which++) {
		const struct register_field *field = iommu_layouts[which].fields;

		for (; field->name; field++)
			if (field->high == field->low &&
			    field_value(field, unit->registers[which].value))
				*array_push(NULL, &flags) = field->name;
	}
	return flags;
}

bool iommu_same_registers(const struct iommu_unit *a, const struct iommu_unit *b)
{
	for (enum iommu_register which = 0; which < IOMMU_REGISTERS; which++)
		if (a->registers[which].known != b->registers[which].known ||
		    a->registers[which].value != b->registers[which].value)
			return false;
	return a->vendor == b->vendor;
}

static uint64_t differing_bits(const struct iommu_state *state, enum iommu_register which)
{
	uint64_t in_any = 0, in_all = UINT64_MAX;

	array_for_each_pointer(unit, &state->units) {
		if (!unit->registers[which].known)
			continue;
		in_any |= unit->registers[which].value;
		in_all &= unit->registers[which].value;
	}
	return in_any & ~in_all;
}

bool iommu_bits_differ(const struct iommu_state *state, enum iommu_register which, uint64_t mask)
{
	return differing_bits(state, which) & mask;
}

struct strings iommu_differences(const struct iommu_state *state, struct arena *arena)
{
	struct strings names = { 0 };

	for (enum iommu_register which = 0; which < IOMMU_REGISTERS; which++) {
		const struct register_layout *layout = &iommu_layouts[which];
		uint64_t bits = differing_bits(state, which);

		for (const struct register_field *field = layout->fields; field->name; field++)
			if (bits & field_mask(field))
				*array_push(arena, &names) = field->name;
		for (bits &= unnamed_bits(which); bits; bits &= bits - 1)
			*array_push(arena, &names) = arena_printf(arena, "%s bit %d", layout->name,
								  __builtin_ctzll(bits));
	}
	return names;
}

int iommu_set_amd_features(struct iommu_unit *unit, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;
	uint64_t first, second = 0;

	if (parse_hex(strsep(&rest, ":"), &first) || (rest && parse_hex(rest, &second)))
		return -EINVAL;
	/*
	 * Linux 6.1 writes EFR2:EFR and 6.12 EFR:EFR2, and a pasted listing names no kernel. EFR2
	 * has a few low bits, while EFR has bits above 31 on all hardware: the larger word is EFR.
	 */
	unit->registers[AMD_EFR] = fact_known(MAX(first, second), NULL);
	if (rest)
		unit->registers[AMD_EFR2] = fact_known(MIN(first, second), NULL);
	return 0;
}

static enum truth field_bit(const struct iommu_unit *unit, const char *name, unsigned int bit)
{
	struct fact field = iommu_field(unit, name);

	return field.known ? truth_of(field.value >> bit & 1) : TRUTH_UNKNOWN;
}

static struct iommu_traits intel_traits(const struct iommu_unit *unit)
{
	struct fact nd = iommu_field(unit, "ND");
	struct iommu_traits traits = {
		.caching_mode = field_bit(unit, "CM", 0),
		.coherent_walks = field_bit(unit, "C", 0),
		.pages_2m = field_bit(unit, "SLLPS", 0),
		.pages_1g = field_bit(unit, "SLLPS", 1),
		.domains_supported = nd.known ? fact_known(intel_domains(nd.value), NULL) :
						unit->domains_supported,
	};

	/* Scalable mode has a bit of its own, and sysfs does not say which mode is in use. */
	if (field_bit(unit, "SMTS", 0) == TRUTH_YES &&
	    field_bit(unit, "SMPWC", 0) != traits.coherent_walks)
		traits.coherent_walks = TRUTH_UNKNOWN;
	return traits;
}

struct iommu_traits iommu_traits(const struct iommu_unit *unit)
{
	switch (unit ? unit->vendor : IOMMU_OTHER) {
	case IOMMU_INTEL:
		return intel_traits(unit);
	case IOMMU_AMD: /* The driver turns coherence on, and large pages are no option. */
		return (struct iommu_traits){ .caching_mode = field_bit(unit, "NPCACHE", 0),
					      .coherent_walks = TRUTH_YES,
					      .pages_2m = TRUTH_YES,
					      .pages_1g = TRUTH_YES };
	case IOMMU_ARM:
		return (struct iommu_traits){ .coherent_walks = field_bit(unit, "COHERENCY", 0) };
	default:
		return (struct iommu_traits){ 0 };
	}
}

const char *domain_flush(const char *domain)
{
	if (streq(domain, "DMA"))
		return "strict";
	return streq(domain, "DMA-FQ") ? "lazy" : NULL;
}

enum truth domain_translates(const char *domain)
{
	if (streq_any(domain, "identity", "none"))
		return TRUTH_NO;
	return streq_any(domain, "DMA", "DMA-FQ", "unmanaged") ? TRUTH_YES : TRUTH_UNKNOWN;
}
