// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The default domain that was in force. The core logs its wish early, even where no IOMMU is used,
 * and a driver may overrule it later.
 */
#include "base/text.h"
#include "base/words.h"
#include "machine/iommu/log_reader.h"

/* The words may be wrapped. In quoted source code a backslash follows them. */
static bool says(const struct message *message, const char *words)
{
	const char *at = message->window;

	for (; *words; words++, at++)
		if (*at != *words && !(*words == ' ' && *at == '\n'))
			return false;
	return *at != '\\';
}

static void begin_boot(struct log_reader *reader, const char *type)
{
	reader->boot = (struct log_boot){ .disabled = reader->next_boot_disabled };
	reader->next_boot_disabled = false;
	if (starts_with(type, "Passthrough"))
		reader->boot.type = LOG_PASSTHROUGH;
	else if (starts_with(type, "Translated"))
		reader->boot.type = LOG_TRANSLATED;
}

int log_read_domain(struct log_reader *reader, const struct message *message)
{
	struct log_boot *boot = &reader->boot;
	char word[WORD_SIZE];

	if (sscanf(message->window, "Default domain type: " WORD, word) == 1 && *word != '%') {
		begin_boot(reader, word);
	} else if (sscanf(message->window, "invalidation policy: " WORD, word) == 1 &&
		   streq_any(word, "strict", "lazy")) {
		boot->by_policy = streq(word, "lazy") ? "DMA-FQ" : "DMA";
	} else if (says(message, "due to virtualization")) {
		/* Intel's "batching disallowed", and AMD's "Using strict mode". */
		log_word_before(message->line, message->match, word);
		boot->strict |= streq_any(word, "disallowed", "disabled", "mode", "");
	} else if (says(message, "DMAR: IOMMU disabled") || says(message, "DMAR: IOMMU enabled")) {
		boot->disabled = reader->next_boot_disabled = says(message, "DMAR: IOMMU disabled");
		boot->in_use = false;
	} else if (says(message, "Adding to iommu group") ||
		   says(message, "DMAR: Intel(R) Virtualization Technology")) {
		boot->in_use = true;
	} else if (says(message, "as init process")) {
		boot->reached_init = true;
	}
	return 0;
}

static bool is_off(const struct log_reader *reader)
{
	const struct log_boot *boot = &reader->boot;

	/* intel_iommu=off is logged on any x86 machine. */
	array_for_each_pointer(unit, &reader->state->units)
		if (unit->vendor != IOMMU_INTEL)
			return false;
	/* Where it is off by default, the only sign is a whole boot in which no device joins it. */
	return !boot->in_use && !boot->strict &&
	       (boot->disabled || (boot->type && boot->reached_init));
}

const char *log_default_domain(const struct log_reader *reader)
{
	const struct log_boot *boot = &reader->boot;

	if (is_off(reader))
		return "none";
	if (boot->type == LOG_PASSTHROUGH)
		return "identity";
	return boot->strict && (boot->type || boot->by_policy) ? "DMA" : boot->by_policy;
}
