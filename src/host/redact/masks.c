// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/redact/masks.h"

#include <ctype.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

enum {
	MAC_DIGITS = 12,
	/* What is left of an address after "enx" in a name that was cut to make room for a VLAN. */
	FEWEST_DIGITS_AFTER_X = 6,
	LONGEST_PREFIX = 128,
};

void masks_release(struct masks *masks)
{
	for (size_t i = 0; i < MASK_KINDS; i++)
		map_release(&masks->numbers[i]);
	arena_release(&masks->arena);
}

static size_t number_of(struct masks *masks, enum mask_kind kind, const char *value)
{
	struct map *numbers = &masks->numbers[kind];
	size_t *number = map_get(numbers, value);

	if (!number) {
		number = arena_new(&masks->arena, size_t);
		*number = numbers->count + 1;
		map_put(numbers, arena_strdup(&masks->arena, value), number);
	}
	return *number;
}

void mask_word(struct masks *masks, enum mask_kind kind, const char *word, struct buffer *out)
{
	static const char *const labels[MASK_KINDS] = {
		[MASK_HARDWARE] = "address", [MASK_IP] = "ip",		 [MASK_HOST] = "host",
		[MASK_PROCESS] = "process",  [MASK_NAMESPACE] = "netns", [MASK_SERVER] = "server",
		[MASK_MOUNT] = "/mount",     [MASK_CGROUP] = "cgroup",
	};

	if (*word)
		buffer_printf(out, "%s-%zu", labels[kind], number_of(masks, kind, word));
}

void mask_hardware_address(struct masks *masks, const char *address, struct buffer *out)
{
	AUTO_BUFFER struct buffer digits = { 0 };
	AUTO_FREE char *mask = NULL;
	const char *next;

	if (!address[strspn(address, "0:")]) {
		buffer_puts(out, address);
		return;
	}
	for (const char *at = address; *at; at++)
		if (*at != ':')
			buffer_printf(&digits, "%c", tolower((unsigned char)*at));
	if (digits.size < FEWEST_DIGITS_AFTER_X || digits.data[strspn(digits.data, HEX_DIGITS)]) {
		mask_word(masks, MASK_HARDWARE, address, out);
		return;
	}
	/* 02 marks an address that no vendor has assigned. */
	mask = xasprintf("02%0*zx", (int)digits.size - 2,
			 number_of(masks, MASK_HARDWARE, digits.data));
	next = mask;
	for (const char *at = address; *at; at++)
		buffer_append(out, *at == ':' ? at : next++, 1);
}

/* The masks come from the ranges for benchmarks (RFC 2544) and for documentation (RFC 3849). */
static void mask_ip_address(struct masks *masks, char *prefix, struct buffer *out)
{
	const char *address = strsep(&prefix, "/");
	uint64_t length;
	size_t number;

	if (!*address || streq_any(address, "default", "nexthop", "non-IP")) {
		buffer_puts(out, address);
		return;
	}
	number = number_of(masks, MASK_IP, address);
	if (strchr(address, ':'))
		buffer_printf(out, "2001:db8::%zx:%zx", number >> 16, number & 0xffff);
	else
		buffer_printf(out, "198.%zu.%zu.%zu", 18 + (number >> 16), number >> 8 & 0xff,
			      number & 0xff);
	if (!parse_u64(prefix, &length) && length <= LONGEST_PREFIX)
		buffer_printf(out, "/%s", prefix);
}

void mask_ip_addresses(struct masks *masks, const char *addresses, struct buffer *out)
{
	AUTO_FREE char *copy = xstrdup(addresses);
	char *rest = copy;

	for (char *address; (address = strsep(&rest, ","));) {
		mask_ip_address(masks, address, out);
		buffer_puts(out, rest ? "," : "");
	}
}

void mask_name(struct masks *masks, const char *name, struct buffer *out)
{
	while (*name) {
		size_t plain = strcspn(name, HEX_DIGITS), digits = strspn(name + plain, HEX_DIGITS);
		bool after_x = plain && name[plain - 1] == 'x';
		AUTO_FREE char *run = xmemdup(name + plain, digits);

		buffer_append(out, name, plain);
		if (digits >= (after_x ? FEWEST_DIGITS_AFTER_X : MAC_DIGITS))
			mask_hardware_address(masks, run, out);
		else
			buffer_puts(out, run);
		name += plain + digits;
	}
}

static bool is_numbered(const char *name, const char *before, const char *after)
{
	const char *number = after_text(name, before);

	return number && streq(number + strspn(number, "0123456789"), after);
}

void mask_cgroup(struct masks *masks, const char *path, struct buffer *out)
{
	AUTO_FREE char *copy = xstrdup(path);
	char *rest = copy;

	for (const char *name; (name = strsep(&rest, "/"));) {
		const char *type = strrchr(name, '.');

		if (streq_any(name, "..", "rdma", "memory", "unified", "slurm",
			      "slurmstepd.scope") ||
		    is_numbered(name, "job_", "") || is_numbered(name, "step_", "") ||
		    is_numbered(name, "session-", ".scope")) {
			buffer_puts(out, name);
		} else {
			mask_word(masks, MASK_CGROUP, name, out);
			/* Slurm may put the node's name in those of its folders. */
			buffer_puts(out, strstr(name, "slurm") ? "-slurm" : "");
			buffer_puts(out,
				    streq_any(type, ".slice", ".service", ".scope") ? type : "");
		}
		buffer_puts(out, rest ? "/" : "");
	}
}
