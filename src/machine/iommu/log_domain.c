// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The default domain that was in force. The core logs its wish early, even where no IOMMU is used,
 * and a driver may overrule it later.
 */
#include "base/text.h"
#include "base/words.h"
#include "machine/iommu/log_reader.h"

enum {
	INTEL = 1 << IOMMU_INTEL,
	AMD = 1 << IOMMU_AMD,
	ARM = 1 << IOMMU_ARM,
	FOR_GOOD = 1 << 16, /* by iommu=off, which intel_iommu=on does not undo */
	LONGEST_COMMAND_LINE = 4096,
};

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
	reader->next_boot_disabled = 0;
	if (starts_with(type, "Passthrough"))
		reader->boot.type = LOG_PASSTHROUGH;
	else if (starts_with(type, "Translated"))
		reader->boot.type = LOG_TRANSLATED;
}

/* A boot that logged its default keeps its options, until the next one does. */
static void disable(struct log_reader *reader, unsigned int vendors)
{
	reader->next_boot_disabled = vendors;
	if (reader->boot.type)
		return;
	reader->boot.disabled = vendors;
	reader->boot.in_use = false;
}

static unsigned int switch_intel(unsigned int disabled, bool on)
{
	return on && !(disabled & FOR_GOOD) ? disabled & ~INTEL : disabled | INTEL;
}

/* It counts after the default too: the outputs of two greps are pasted in either order. */
static void read_intel_switch(struct log_reader *reader, bool on)
{
	disable(reader, switch_intel(reader->next_boot_disabled, on));
	if (!reader->boot.is_over)
		reader->boot.disabled = switch_intel(reader->boot.disabled, on);
}

/*
 * It starts a boot. x86 logs it twice, and a wrap may hide an option of the second. The kernel
 * logs a long one in pieces, of which all but the last end in a backslash.
 */
static void read_command_line(struct log_reader *reader, const struct message *message)
{
	bool is_first = says(message, "Command line:");

	if (is_first || !reader->command_line_goes_on)
		disable(reader, 0);
	reader->boot.is_over = true;
	reader->command_line_goes_on = is_first || message->line_end[-1] == '\\';
}

static void read_option(struct log_reader *reader, const struct message *message)
{
	size_t before = (size_t)(message->match - message->line);
	const char *const label = "ommand line:";
	bool on = says(message, "iommu=on");

	if (before > LONGEST_COMMAND_LINE || !memmem(message->line, before, label, strlen(label)))
		return;
	if (starts_with(message->match - strlen(" intel_"), " intel_"))
		disable(reader, switch_intel(reader->next_boot_disabled, on));
	else if (!on && starts_with(message->match - strlen(" amd_"), " amd_"))
		disable(reader, reader->next_boot_disabled | AMD);
	else if (!on && message->match[-1] == ' ')
		disable(reader, INTEL | AMD | FOR_GOOD);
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
	} else if (says(message, "DMAR: IOMMU disabled")) {
		read_intel_switch(reader, false);
	} else if (says(message, "DMAR: IOMMU enabled")) {
		read_intel_switch(reader, true);
	} else if (says(message, "Command line:") || says(message, "Kernel command line:")) {
		read_command_line(reader, message);
	} else if (says(message, "iommu=off") || says(message, "iommu=on")) {
		read_option(reader, message);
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
	unsigned int vendors = 0;

	array_for_each_pointer(unit, &reader->state->units)
		vendors |= 1U << unit->vendor;
	if (boot->in_use || boot->strict)
		return false;
	/* One vendor's option may be given on another's machine. */
	if (boot->disabled && !(vendors & ~boot->disabled))
		return true;
	/*
	 * Where it is off by default, the only sign is a whole boot in which no device joins it. On
	 * Arm a device joins only as its driver binds, which may be later.
	 */
	return boot->type && boot->reached_init && !(vendors & ARM);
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
