// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The accesses that an IOMMU refused, summed by device, kind of access and reason. */
#include <inttypes.h>

#include "base/parse.h"
#include "base/text.h"
#include "machine/iommu/log_reader.h"

/* Of an IO_PAGE_FAULT's flags. */
enum {
	AMD_INTERRUPT = 0x08,
	AMD_WRITE = 0x20,
};

/* The window up to where `next` stands again, so that a cut line borrows nothing from the next. */
static char *own_text(const struct message *message, const char *next)
{
	const char *end = strstr(message->window + 1, next);

	return xmemdup(message->window,
		       end ? (size_t)(end - message->window) : strlen(message->window));
}

/* The word after `label`, which may be on the next line. */
static bool word_after(const char *text, const char *label, char word[WORD_SIZE])
{
	const char *at = strstr(text, label);

	return at && sscanf(at + strlen(label), " %63[^] \n]", word) == 1;
}

static struct fact hex_after(const char *text, const char *label)
{
	char word[WORD_SIZE];
	uint64_t value;

	return word_after(text, label, word) && !parse_hex(word, &value) ? fact_known(value, NULL) :
									   fact_unknown(NULL);
}

/* As sysfs names it. Some messages leave out the PCI domain, and Linux 5.14 has "0x19:0x00.0". */
static bool normalize_pci(char name[WORD_SIZE])
{
	char bus[3], rest[6];
	AUTO_FREE char *whole = sscanf(name, "0x%2[0-9a-f]:0x%5s", bus, rest) == 2 ?
					xasprintf("0000:%s:%s", bus, rest) :
					xasprintf("0000:%s", name);

	if (is_pci_address(whole))
		snprintf(name, WORD_SIZE, "%s", whole);
	return is_pci_address(name);
}

static int add_fault(struct log_reader *reader, const struct iommu_fault *fault,
		     struct fact address)
{
	AUTO_FREE char *kind =
		xasprintf("%s %s %s", fault->device, fault->access ?: "", fault->reason ?: "");
	struct iommu_fault *sum = map_get(&reader->faults_by_kind, kind);
	struct arena *arena = reader->arena;

	if (!sum) {
		sum = *array_push(arena, &reader->state->faults) =
			arena_new(arena, struct iommu_fault);
		sum->device = arena_strdup(arena, fault->device);
		sum->access = fault->access;
		sum->reason = arena_strdup(arena, fault->reason);
		map_put(&reader->faults_by_kind, arena_strdup(arena, kind), sum);
	}
	sum->count++;
	sum->text = sum->text ?: arena_strdup(arena, fault->text);
	if (address.known && (!sum->lowest.known || address.value < sum->lowest.value))
		sum->lowest = address;
	if (address.known && address.value >= sum->highest.value)
		sum->highest = address;
	return 0;
}

/* "[DMA Read NO_PASID] Request device [19:00.0] fault addr 0x1000 [fault reason 0x71] SM: ..." */
int log_read_intel_fault(struct log_reader *reader, const struct message *message)
{
	AUTO_FREE char *text =
		own_text(message, starts_with(message->window, "[DMA") ? "[DMA" : "[INTR");
	char device[WORD_SIZE], reason[WORD_SIZE], words[WINDOW + 1];
	struct iommu_fault fault = { device, "interrupt" };
	const char *request = strstr(text, "Request"), *at = strstr(text, "reason");
	uint64_t code;

	if (!request || sscanf(request, "Request device [%63[^]]", device) != 1 ||
	    !normalize_pci(device))
		return 0;
	if (sscanf(text, "[DMA " WORD, words) == 1)
		fault.access = starts_with(words, "Read") ? "read" : "write";
	/* Before Linux 5.14 it is in decimal. */
	if (at && word_after(at, "reason", reason) && strchr(at, ']') &&
	    !(starts_with(reason, "0x") ? parse_hex : parse_u64)(reason, &code)) {
		snprintf(reason, sizeof(reason), "0x%02" PRIx64, code);
		fault.reason = reason;
		if (sscanf(strchr(at, ']'), "] %300[^\n]", words) == 1 && strchr(at, ']')[1] == ' ')
			fault.text = words;
	}
	return add_fault(reader, &fault, hex_after(text, "addr"));
}

/* "mlx5_core 0000:c1:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x2f address=0x1000
 * flags=0x0]" */
int log_read_amd_fault(struct log_reader *reader, const struct message *message)
{
	AUTO_FREE char *text = own_text(message, "AMD-Vi:");
	char device[WORD_SIZE], event[WORD_SIZE];
	struct iommu_fault fault = { device, .reason = event };
	struct fact flags = hex_after(text, "flags=");

	if (sscanf(text, "AMD-Vi: Event logged [%63[A-Z_]", event) != 1)
		return 0;
	if (!word_after(text, "device=", device)) {
		log_word_before(message->line, message->match, device);
		if (ends_with(device, ":"))
			device[strlen(device) - 1] = '\0';
	}
	if (!normalize_pci(device))
		strcpy(device, "unknown");
	if (flags.known && streq(event, "IO_PAGE_FAULT"))
		fault.access = flags.value & AMD_INTERRUPT ? "interrupt" :
			       flags.value & AMD_WRITE	   ? "write" :
							     "read";
	return add_fault(reader, &fault, hex_after(text, "address="));
}

void log_finish_faults(struct log_reader *reader)
{
	if (*reader->raw_event)
		add_fault(reader, &(struct iommu_fault){ "unknown", .reason = reader->raw_event },
			  fact_unknown(NULL));
	*reader->raw_event = '\0';
}

/*
 * "arm-smmu-v3 arm-smmu-v3.0.auto: event 0x10 received:", and then the record in hexadecimal. Newer
 * kernels go on to decode it, so it counts only once another event or the log's end has come.
 */
int log_read_raw_arm_fault(struct log_reader *reader, const struct message *message)
{
	char number[3], colon;

	if (sscanf(message->window, "event 0x%2[0-9a-f] received%c", number, &colon) != 2 ||
	    colon != ':')
		return 0;
	log_finish_faults(reader);
	snprintf(reader->raw_event, sizeof(reader->raw_event), "0x%s", number);
	return 0;
}

/* "event: F_TRANSLATION client: 0000:01:00.0 sid: 0x100 ssid: 0x0 iova: 0x1000 ipa: 0x0" */
int log_read_arm_fault(struct log_reader *reader, const struct message *message)
{
	AUTO_FREE char *text = own_text(message, "event:");
	char device[WORD_SIZE], event[WORD_SIZE];
	struct iommu_fault fault = { device, .reason = event };

	if (sscanf(text, "event: %63[A-Z_] client: " WORD, event, device) != 2)
		return 0;
	*reader->raw_event = '\0';
	if (*device == '(')
		strcpy(device, "unknown");
	/* Its second line is like "unpriv data write s1". */
	if (strstr(text, " write s"))
		fault.access = "write";
	else if (strstr(text, " read s"))
		fault.access = "read";
	return add_fault(reader, &fault, hex_after(text, "iova:"));
}
