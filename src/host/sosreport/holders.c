// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Who has a device file open, from lsof. */
#include <inttypes.h>

#include "base/parse.h"
#include "base/record.h"
#include "base/text.h"
#include "host/sosreport/sosreport.h"

/* lsof cuts a name to nine characters. sos copies the status of the first 2048 processes. */
static void put_name(struct sosreport *sos, uint64_t pid, const char *command)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu64 "/status", pid);
	AUTO_BUFFER struct buffer status = { 0 };
	char *name = NULL;

	if (!sos->tree->fetch(sos->tree, FETCH_FILE, path, &status) &&
	    starts_with(status.data, "Name:"))
		name = next_line(&(char *){ status.data + strlen("Name:") });
	sos_put(sos, name ? trim(name) : command, "/proc/%" PRIu64 "/comm", pid);
}

/* trainer 4242 0 3u CHR 231,192 0t0 109 /dev/infiniband/uverbs0 */
void sos_parse_lsof(struct sosreport *sos, const char *file, char *text)
{
	for_each_line(line, text) {
		AUTO_BUFFER struct buffer record = { 0 };
		char *words[SOS_MOST_WORDS], number[32], *comma;
		uint64_t pid;

		if (!strstr(line, "CHR"))
			continue;
		sos_split(line, words);
		snprintf(number, sizeof(number), "%s", sos_word_after(words + 2, "CHR") ?: "");
		comma = strchr(number, ',');
		if (!comma || parse_u64(words[1], &pid))
			continue;
		*comma = ':';
		if (!map_get(&sos->device_numbers, number))
			continue;
		record_begin(&record, "holder");
		record_text(&record, "device", number);
		record_number(&record, "pid", pid);
		record_end(&record);
		if (tally_add(&sos->holders, record.data, NULL))
			put_name(sos, pid, words[0]);
	}
}

/* No `scan` record is made: sos ends lsof after 15 seconds. */
void sos_finish_holders(struct sosreport *sos)
{
	AUTO_BUFFER struct buffer records = { 0 };

	array_for_each(file, &sos->device_files) {
		const struct sos_siblings *devices =
			sos_siblings(sos, SOS_INFINIBAND, file->folder);

		/* The devices of one function share its verdict, so any of them will do. */
		if (devices && (devices->count == 1 || starts_with(file->folder, SOS_PCI_DEVICES)))
			sos_put(sos, devices->first, "/sys/class/%s/%s/ibdev", file->class,
				file->name);
	}
	array_for_each_pointer(holder, &sos->holders.items)
		buffer_puts(&records, holder->key);
	sos_put(sos, records.data, "/queries/holders");
}
