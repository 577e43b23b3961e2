// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "machine/iommu/log_reader.h"

#include <ctype.h>
#include <errno.h>

#include "base/parse.h"
#include "base/text.h"
#include "machine/iommu/decode.h"

enum {
	MOST_UNITS = 1024,
};

int log_add_unit(struct log_reader *reader, const struct iommu_unit *unit)
{
	struct iommu_state *state = reader->state;
	struct iommu_unit *added;

	array_for_each_pointer(known, &state->units) {
		if (!iommu_same_registers(known, unit) ||
		    known->address.value != unit->address.value ||
		    (known->name && unit->name && !streq(known->name, unit->name)))
			continue;
		known->name = known->name ?: arena_strdup(reader->arena, unit->name);
		if (unit->domains_used.known)
			known->domains_used = unit->domains_used;
		return 0;
	}
	if (state->units.count == MOST_UNITS)
		return error_set(reader->error, -EINVAL, "line %zu: more than %d different units",
				 reader->line_number, MOST_UNITS);
	added = arena_new(reader->arena, struct iommu_unit);
	*added = *unit;
	added->name = arena_strdup(reader->arena, unit->name);
	added->version = arena_strdup(reader->arena, unit->version);
	*array_push(reader->arena, &state->units) = added;
	return 0;
}

int log_read_register(struct log_reader *reader, const char *name, const char *text,
		      struct fact *value)
{
	size_t length = strcspn(text, "\"'`\\<|)\033");
	AUTO_FREE char *number = NULL;

	while (length && strchr(".,;", text[length - 1]))
		length--;
	number = xmemdup(text, length);
	if (parse_hex(number, &value->value))
		return error_set(
			reader->error, -EINVAL,
			"line %zu: %s is '%.40s', which is no hexadecimal number of up to 64 bits",
			reader->line_number, name, text);
	value->known = true;
	return 0;
}

const char *log_word_before(const char *line, const char *end, char word[WORD_SIZE])
{
	const char *start;

	while (end > line && isspace((unsigned char)end[-1]))
		end--;
	for (start = end; start > line && end - start < WORD_SIZE - 1; start--)
		if (isspace((unsigned char)start[-1]))
			break;
	snprintf(word, WORD_SIZE, "%.*s", (int)(end - start), start);
	return start;
}

/* "dmar0" from "dmar0:", or NULL. */
static char *as_label(char *word)
{
	if (!ends_with(word, ":"))
		return NULL;
	word[strlen(word) - 1] = '\0';
	return word;
}

/* "DMAR: dmar0: reg_base_addr c7ffc000 ver 1:0 cap d2078c106f0466 ecap f020de" */
static int read_intel(struct log_reader *reader, const struct message *message)
{
	char address[WORD_SIZE], version[WORD_SIZE], cap[WORD_SIZE], ecap[WORD_SIZE];
	struct iommu_unit unit = { .vendor = IOMMU_INTEL, .version = version };
	int found = sscanf(message->window,
			   "reg_base_addr " WORD " ver " WORD " cap " WORD " ecap " WORD, address,
			   version, cap, ecap);
	char label[WORD_SIZE];

	/* Source code and prose name it too. */
	if (found < 2 || address[0] == '%')
		return 0;
	if (found < 4)
		return error_set(reader->error, -EINVAL,
				 "line %zu: it is cut off before the value of %s",
				 reader->line_number, found == 2 ? "cap" : "ecap");
	log_word_before(message->line, message->match, label);
	unit.name = as_label(label) ? strstr(label, "dmar") : NULL;
	if (log_read_register(reader, "reg_base_addr", address, &unit.address) ||
	    log_read_register(reader, "cap", cap, &unit.registers[INTEL_CAP]) ||
	    log_read_register(reader, "ecap", ecap, &unit.registers[INTEL_ECAP]))
		return -EINVAL;
	return log_add_unit(reader, &unit);
}

static int add_amd(struct log_reader *reader, const char *efr, const char *efr2)
{
	struct iommu_unit unit = { .vendor = IOMMU_AMD };

	if (log_read_register(reader, "EFR", efr, &unit.registers[AMD_EFR]) ||
	    (efr2 && log_read_register(reader, "EFR2", efr2, &unit.registers[AMD_EFR2])))
		return -EINVAL;
	return log_add_unit(reader, &unit);
}

/* "AMD-Vi: Extended features (0x246577efa2254afa, 0x0): PPR NX", once without the second word */
static int read_amd(struct log_reader *reader, const struct message *message)
{
	char words[WORD_SIZE], closing, *second = words;
	const char *first;
	int found = sscanf(message->window, "Extended features ( %63[^)]%c", words, &closing);

	if (found < 1 || !starts_with(words, "0"))
		return 0;
	if (found < 2 || closing != ')')
		return error_set(reader->error, -EINVAL,
				 "line %zu: it is cut off within the features",
				 reader->line_number);
	first = trim(strsep(&second, ","));
	return add_amd(reader, first, second ? trim(second) : NULL);
}

/* "AMD-Vi: Using global IVHD EFR:0x246577efa2254afa, EFR2:0x0" */
static int read_amd_firmware(struct log_reader *reader, const struct message *message)
{
	char efr[WORD_SIZE], efr2[WORD_SIZE];

	/* It is 0 where the firmware gives none, and the driver then reads the hardware. */
	if (sscanf(message->window, "EFR:" WORD " EFR2:" WORD, efr, efr2) != 2 || efr[0] == '%' ||
	    streq(efr, "0x0,"))
		return 0;
	return add_amd(reader, efr, efr2);
}

static struct fact address_bits(char *word)
{
	uint64_t bits;

	*strchrnul(word, '-') = '\0';
	return parse_u64(word, &bits) ? fact_unknown(NULL) : fact_known(bits, NULL);
}

/* "arm-smmu-v3 arm-smmu-v3.0.auto: ias 48-bit, oas 48-bit (features 0x001e1fbf)" */
static int read_arm(struct log_reader *reader, const struct message *message)
{
	char bits[WORD_SIZE], features[WORD_SIZE], word[WORD_SIZE];
	struct iommu_unit unit = { .vendor = IOMMU_ARM };
	const char *start;

	if (sscanf(message->window, "oas " WORD " (features " WORD, bits, features) != 2 ||
	    bits[0] == '%')
		return 0;
	if (!strchr(features, ')'))
		return error_set(reader->error, -EINVAL,
				 "line %zu: it is cut off within the features",
				 reader->line_number);
	unit.output_bits = address_bits(bits);
	start = log_word_before(message->line, message->match, word);
	if (ends_with(word, "-bit,")) {
		unit.input_bits = address_bits(word);
		log_word_before(message->line, log_word_before(message->line, start, word), word);
	}
	unit.name = as_label(word);
	return log_read_register(reader, "features", features, &unit.registers[ARM_FEATURES]) ?:
		       log_add_unit(reader, &unit);
}

static const struct {
	const char *first_word;
	int (*read)(struct log_reader *reader, const struct message *message);
} messages[] = {
	{ "reg_base_addr", read_intel },
	{ "Extended", read_amd },
	{ "EFR:", read_amd_firmware },
	{ "oas", read_arm },
	{ "Default", log_read_domain },
	{ "invalidation", log_read_domain },
	{ "due", log_read_domain },
	{ "DMAR:", log_read_domain },
	{ "Adding", log_read_domain },
	{ "as init", log_read_domain },
	{ "[DMA", log_read_intel_fault },
	{ "[INTR-REMAP]", log_read_intel_fault },
	{ "AMD-Vi:", log_read_amd_fault },
	{ "event:", log_read_arm_fault },
	{ "event 0x", log_read_raw_arm_fault },
	{ "Command line:", log_read_domain },
	{ "Kernel command line:", log_read_domain },
	{ "iommu=o", log_read_domain }, /* on and off in one pass, as the last one counts */
};

static int read_messages(struct log_reader *reader, const char *line, const char *end)
{
	for (size_t i = 0; i < ARRAY_SIZE(messages); i++) {
		const char *word = messages[i].first_word;
		struct message message = { .line = line, .line_end = end };

		for (const char *at = line;
		     (at = memmem(at, (size_t)(end - at), word, strlen(word))); at++) {
			size_t size = strnlen(at, WINDOW);
			int err;

			message.match = at;
			memcpy(message.window, at, size);
			message.window[size] = '\0';
			err = messages[i].read(reader, &message);
			if (err)
				return err;
		}
	}
	return 0;
}

/* Trims each line in place, so that a wrapped message fits the window. */
static void trim_lines(struct buffer *text)
{
	size_t kept = 0;

	/* A log that a crash cut short is padded with NULs. */
	for (size_t i = 0; i < text->size; i++)
		if (!text->data[i])
			text->data[i] = ' ';
	for (char *rest = buffer_text(text), *line; (line = strsep(&rest, "\n"));) {
		const char *bare = trim(line);
		size_t size = strlen(bare);

		memmove(text->data + kept, bare, size);
		kept += size;
		if (rest)
			text->data[kept++] = '\n';
	}
	buffer_truncate(text, kept);
}

int iommu_parse_log(struct buffer *text, struct arena *arena, struct iommu_state *state,
		    struct error *error)
{
	struct log_reader reader = { .arena = arena, .state = state, .error = error };
	int err = 0;

	state->has_log = true;
	trim_lines(text);
	for (char *line = buffer_text(text), *end; !err && *line; line = end) {
		end = strchrnul(line, '\n');
		reader.line_number++;
		err = read_messages(&reader, line, end);
		if (*end)
			*end++ = '\0';
		err = err ?: listing_read_line(&reader, line);
	}
	err = err ?: listing_finish(&reader);
	log_finish_faults(&reader);
	state->default_domain = log_default_domain(&reader);
	map_release(&reader.faults_by_kind);
	if (!err && !state->units.count && !state->faults.count && !state->default_domain)
		return error_set(
			error, -ENODATA,
			"no IOMMU registers found: they are in the boot lines with 'reg_base_addr', 'Extended features (0x' or '(features 0x', and in the files below /sys/class/iommu. It has no default domain or fault either");
	return err;
}
