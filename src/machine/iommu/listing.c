// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The files of a unit's folder in sysfs, as a shell loop, grep, cat or head prints them. */
#include <errno.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"
#include "machine/iommu/decode.h"
#include "machine/iommu/log_reader.h"

enum key {
	KEY_ADDRESS,
	KEY_CAP,
	KEY_ECAP,
	KEY_FEATURES,
	KEY_VERSION,
	KEY_DOMAINS_SUPPORTED,
	KEY_DOMAINS_USED,
	KEYS,
};

static const char *const key_names[KEYS] = {
	"address", "cap", "ecap", "features", "version", "domains_supported", "domains_used",
};

static enum key key_of(const char *path)
{
	enum key key = 0;

	while (key < KEYS && strcasecmp(last_component(path), key_names[key]) != 0)
		key++;
	return key;
}

int listing_finish(struct log_reader *reader)
{
	struct iommu_unit unit = reader->listed;
	struct fact *registers = unit.registers;

	reader->listed = (struct iommu_unit){ 0 };
	reader->listed_keys = 0;
	/* Both makers have a `cap`. Intel's is wider than 32 bits; anything else may be prose. */
	if (registers[AMD_EFR].known || unit.vendor == IOMMU_AMD) {
		unit.vendor = IOMMU_AMD;
		registers[AMD_CAP] = registers[INTEL_CAP];
		registers[INTEL_CAP] = registers[INTEL_ECAP] = fact_unknown(NULL);
	} else if (registers[INTEL_ECAP].known || registers[INTEL_CAP].value > UINT32_MAX) {
		unit.vendor = IOMMU_INTEL;
	} else {
		return 0;
	}
	return log_add_unit(reader, &unit);
}

/* The part of the path that names a unit, cut off in place, or NULL. */
static const char *unit_in_path(char *path)
{
	for (const char *part; (part = strsep(&path, "/"));)
		if (streq_any(iommu_vendor_name(iommu_vendor_of(part)), "intel", "amd"))
			return part;
	return NULL;
}

static bool is_version(const char *text)
{
	return strlen(text) == strlen("1:0") && text[1] == ':';
}

/* Only a bad register is an error: the other names are common words. */
static int set_value(struct log_reader *reader, enum key key, const char *value)
{
	struct iommu_unit *unit = &reader->listed;

	switch (key) {
	case KEY_CAP:
		return log_read_register(reader, "cap", value, &unit->registers[INTEL_CAP]);
	case KEY_ECAP:
		return log_read_register(reader, "ecap", value, &unit->registers[INTEL_ECAP]);
	case KEY_FEATURES:
		if (unit->vendor != IOMMU_AMD && !unit->registers[INTEL_CAP].known &&
		    !strchr(value, ':'))
			return 0;
		if (iommu_set_amd_features(unit, value))
			return error_set(
				reader->error, -EINVAL,
				"line %zu: features is '%.40s', not one or two hexadecimal numbers",
				reader->line_number, value);
		return 0;
	case KEY_VERSION:
		unit->version = is_version(value) ? arena_strdup(reader->arena, value) : NULL;
		return 0;
	case KEY_ADDRESS:
		unit->address.known = !parse_hex(value, &unit->address.value);
		return 0;
	case KEY_DOMAINS_SUPPORTED:
		unit->domains_supported.known = !parse_u64(value, &unit->domains_supported.value);
		return 0;
	default:
		unit->domains_used.known = !parse_u64(value, &unit->domains_used.value);
		return 0;
	}
}

static int read_file(struct log_reader *reader, char *path, const char *value)
{
	struct iommu_unit *unit = &reader->listed;
	enum key key = key_of(path);
	const char *name;

	if (key == KEYS || !*value || strpbrk(value, " \t"))
		return 0;
	name = unit_in_path(path);
	if (reader->listed_keys & 1U << key || (name && !streq(name, unit->name))) {
		int err = listing_finish(reader);

		if (err)
			return err;
	}
	if (name && !unit->name) {
		unit->name = arena_strdup(reader->arena, name);
		unit->vendor = iommu_vendor_of(name);
	}
	reader->listed_keys |= 1U << key;
	return set_value(reader, key, value);
}

/* The file that "$ cat FILE" or "==> FILE <==" is about to show, or NULL. */
static const char *announced_file(char *line)
{
	char *command = strstr(line, "cat ");

	if (starts_with(line, "==> ") && ends_with(line, " <=="))
		command = line;
	if (!command)
		return NULL;
	next_word(&command);
	return next_word(&command);
}

/* A path may have colons of its own, and so may a value: the one to split at follows a key. */
static int read_pair(struct log_reader *reader, char *line)
{
	for (char *at = line;
	     (at = strpbrk(at, ":=")) && at - line < (ptrdiff_t)sizeof(reader->announced); at++) {
		AUTO_FREE char *copy = xmemdup(line, (size_t)(at - line));
		char *path = trim(copy);

		if (strpbrk(path, " \t"))
			break;
		if (key_of(path) != KEYS)
			return read_file(reader, path, trim(at + 1));
	}
	return 0;
}

int listing_read_line(struct log_reader *reader, char *line)
{
	const char *file;
	int err = 0;

	if (reader->announced[0])
		err = read_file(reader, reader->announced, line);
	err = err ?: read_pair(reader, line);
	file = announced_file(line);
	snprintf(reader->announced, sizeof(reader->announced), "%s", file ?: "");
	return err;
}
