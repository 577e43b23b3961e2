// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The host and its kernel, from uname, the kernel's configuration and dmesg. */
#include <inttypes.h>

#include "base/input.h"
#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "base/words.h"
#include "host/sosreport/sosreport.h"

enum {
	LONGEST_MESSAGE = 400,
	LARGEST_PAGE_SHIFT = 20,
	MOST_MESSAGES = 4096,
};

/* Linux HOST RELEASE VERSION... MACHINE GNU/Linux, where MACHINE may be followed by "unknown". */
void sos_parse_uname(struct sosreport *sos, const char *file, char *text)
{
	char *words[SOS_MOST_WORDS];
	const char *arch = NULL;
	size_t at = 3;

	sos_split(trim(text), words);
	if (!streq(words[0], "Linux") || !words[2])
		return;
	for (; words[at] && !streq(words[at], "GNU/Linux"); at++)
		arch = streq(words[at], "unknown") ? arch : words[at];
	sos->hostname = arena_strdup(&sos->arena, words[1]);
	sos->kernel = arena_strdup(&sos->arena, words[2]);
	sos->arch = words[at] ? arena_strdup(&sos->arena, arch) : NULL;
}

/* 0 if it is unknown. Each architecture had its own option before Linux 6.9. */
static uint64_t page_size(struct sosreport *sos)
{
	AUTO_FREE char *path = xasprintf("/boot/config-%s", sos->kernel);
	AUTO_BUFFER struct buffer config = { 0 };
	uint64_t shift;

	if (streq_any(sos->arch, "x86_64", "s390x"))
		return 4 * KIB;
	if (sos->tree->fetch(sos->tree, FETCH_FILE, path, &config) || input_decode(&config))
		return 0;
	for_each_line(line, buffer_text(&config)) {
		const char *name = strsep(&line, "=");

		if (streq_any(name, "CONFIG_PAGE_SHIFT", "CONFIG_ARM64_PAGE_SHIFT",
			      "CONFIG_PPC_PAGE_SHIFT") &&
		    !parse_u64(line, &shift) && shift <= LARGEST_PAGE_SHIFT)
			return UINT64_C(1) << shift;
	}
	return 0;
}

void sos_finish_system(struct sosreport *sos)
{
	AUTO_BUFFER struct buffer record = { 0 };
	uint64_t page;

	if (!sos->kernel)
		return;
	page = page_size(sos);
	record_begin(&record, "system");
	record_text(&record, "hostname", sos->hostname);
	record_text(&record, "kernel", sos->kernel);
	record_text(&record, "arch", sos->arch);
	if (page)
		record_number(&record, "page_size", page);
	sos_put(sos, record.data, "/queries/system");
}

/* From the driver's name on, or NULL. Faults are left out, as they can fill a log. */
static const char *iommu_message(const char *line)
{
	static const char *const marks[] = { "DMAR: ", "AMD-Vi: ", "arm-smmu-v3 ", "iommu: " };
	static const char *const signs[] = { "Adding to iommu group", "as init process" };

	/* Together they tell whether the IOMMU was used at all. */
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (strstr(line, signs[i]))
			return signs[i];
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		const char *message = strstr(line, marks[i]);

		if (message && (message == line || message[-1] == ' ') &&
		    strlen(message) <= LONGEST_MESSAGE && !strcasestr(message, " fault") &&
		    !strcasestr(message, "event"))
			return message;
	}
	return NULL;
}

/*
 * mlx5_core 0000:01:00.0: mlx5_cmd_out_err:829:(pid 42): CREATE_MKEY(0x200) op_mod(0x0) failed,
 * status no resources(0xf), syndrome (0x2aac7c), err(-11)
 */
static void count_refusal(struct tally *refusals, const char *line)
{
	const char *message = strstr(line, "mlx5_core"),
		   *owner = message ? strstr(message, ":(pid ") : NULL;
	AUTO_BUFFER struct buffer record = { 0 };
	char function[64], command[64], status[16], syndrome[16];

	if (!owner || sscanf(message, "%*s %63s", function) != 1 || !ends_with(function, ":") ||
	    sscanf(owner,
		   ":(pid %*[0-9]): %63[A-Z0-9_](%*[^)]) op_mod(%*[^)]) failed, status %*[^(](0x%8[0-9a-f]), syndrome (0x%8[0-9a-f])",
		   command, status, syndrome) != 3)
		return;
	function[strlen(function) - 1] = '\0';
	record_begin(&record, "refusal");
	record_text(&record, "function", function);
	record_text(&record, "command", command);
	record_text(&record, "status", status);
	record_text(&record, "syndrome", syndrome);
	if (refusals->items.count < MOST_MESSAGES || map_get(&refusals->by_key, record.data))
		tally_add(refusals, record.data, NULL);
}

void sos_parse_dmesg(struct sosreport *sos, const char *file, char *text)
{
	AUTO_TALLY struct tally messages = { 0 };
	AUTO_TALLY struct tally refusals = { 0 };

	for_each_line(line, text) {
		const char *message = iommu_message(line);

		count_refusal(&refusals, line);
		if (!message || messages.items.count == MOST_MESSAGES ||
		    !tally_add(&messages, message, NULL))
			continue;
		record_begin(&sos->notes, "iommu");
		record_text(&sos->notes, "message", message);
		record_end(&sos->notes);
	}
	array_for_each_pointer(refusal, &refusals.items) {
		buffer_puts(&sos->notes, refusal->key);
		record_number(&sos->notes, "count", refusal->count);
		record_end(&sos->notes);
	}
}
