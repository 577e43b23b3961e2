// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Properties of the snapshot format and of redaction, over seeded random recordings. */
#include <errno.h>

#include "../memory_file.h"
#include "../unit.h"
#include "base/record.h"
#include "base/text.h"
#include "host/capture/recording.h"
#include "host/redact/masks.h"
#include "machine/drivers/drivers.h"

DEFINE_CLEANUP(struct recording *, recording_free)
#define AUTO_RECORDING CLEANUP(recording_free_pointer)

enum {
	ROUNDS = 400,
};

/* Mostly what means something to the format or to a paste. */
static void random_bytes(uint64_t *seed, const char *barred, bool with_nul, struct buffer *out)
{
	static const char *const pieces[] = {
		" ", "\n",	 "\r",	 "\t",		 "|",
		">", "#",	 "\\",	 "\\x41",	 "end",
		"a", "\xc2\xa0", "\n\n", "\xef\xbb\xbf", "rdmacost-snapshot 1",
	};

	for (uint64_t count = random_below(seed, 8); count; count--) {
		const char *piece = pieces[random_below(seed, ARRAY_SIZE(pieces))];
		char byte = (char)random_next(seed);

		if (random_below(seed, 4))
			buffer_puts(out, piece);
		else if (byte ? !strchr(barred, byte) : with_nul)
			buffer_append(out, &byte, 1);
	}
}

static void random_data(uint64_t *seed, enum fetch_kind kind, struct buffer *data)
{
	if (kind == FETCH_FILE || kind == FETCH_LINK) {
		random_bytes(seed, "", kind == FETCH_FILE, data);
		buffer_puts(data, random_below(seed, 2) ? "\n" : "");
		return;
	}
	for (uint64_t count = random_below(seed, 4); count; count--) {
		AUTO_BUFFER struct buffer word = { 0 };

		random_bytes(seed, "/", false, &word);
		if (kind == FETCH_QUERY) {
			record_begin(data, "type");
			record_text(data, "key", buffer_text(&word));
			record_end(data);
		} else if (word.size) {
			buffer_printf(data, "%s/", word.data);
		}
	}
}

static struct recording *random_recording(uint64_t *seed)
{
	struct recording *recording = recording_new();

	for (uint64_t count = random_below(seed, 12); count; count--) {
		enum fetch_kind kind = (enum fetch_kind)random_below(seed, FETCH_KINDS);
		int err = random_below(seed, 5) ? 0 : -1 - (int)random_below(seed, EHWPOISON);
		AUTO_BUFFER struct buffer key = { 0 };
		AUTO_BUFFER struct buffer data = { 0 };

		buffer_puts(&key, "/");
		random_bytes(seed, "", false, &key);
		if (!err)
			random_data(seed, kind, &data);
		recording_add(recording, kind, key.data, err, buffer_text(&data), data.size);
	}
	return recording;
}

static void assert_reads_as(struct buffer *text, const struct recording *expected)
{
	AUTO_RECORDING struct recording *read = recording_new();
	struct error error;

	if (snapshot_parse(text, read, &error))
		fail_msg("%s", error.text);
	assert_int_equal(read->answers.count, expected->answers.count);
	array_for_each_pointer(answer, &expected->answers) {
		const struct answer *found = recording_find(read, answer->kind, answer->key);

		assert_true(found && found->err == answer->err && found->size == answer->size &&
			    !memcmp(found->data, answer->data, answer->size));
	}
}

static void any_recording_comes_back_from_printable_text(void **state)
{
	uint64_t seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		AUTO_RECORDING struct recording *recording = random_recording(&seed);
		AUTO_BUFFER struct buffer text = { 0 };

		snapshot_write(recording, &text);
		for (size_t i = 0; i < text.size; i++)
			assert_true(text.data[i] == '\n' ||
				    (text.data[i] >= ' ' && text.data[i] <= '~'));
		assert_reads_as(&text, recording);
	}
}

static void any_recording_comes_back_from_a_quoted_mail(void **state)
{
	uint64_t seed = 2;

	for (int round = 0; round < ROUNDS; round++) {
		AUTO_RECORDING struct recording *recording = random_recording(&seed);
		AUTO_BUFFER struct buffer text = { 0 };
		AUTO_BUFFER struct buffer mail = { 0 };

		snapshot_write(recording, &text);
		buffer_puts(&mail, "\xef\xbb\xbfHere is the rdmacost-snapshot file:\r\n\r\n");
		for_each_line(line, text.data)
			buffer_printf(&mail, "> > %s \r\n", line);
		buffer_puts(&mail, "Thanks");
		buffer_truncate(&text, 0);
		assert_int_equal(read_as_input(mail.data, mail.size, &text), 0);
		assert_true(snapshot_starts_in(&text));
		assert_reads_as(&text, recording);
	}
}

static void a_snapshot_cut_anywhere_is_refused(void **state)
{
	uint64_t seed = 3;

	for (int round = 0; round < ROUNDS / 10; round++) {
		AUTO_RECORDING struct recording *recording = random_recording(&seed);
		AUTO_BUFFER struct buffer text = { 0 };

		snapshot_write(recording, &text);
		/* The last newline may be missing. */
		for (size_t size = 0; size + 1 < text.size; size++) {
			AUTO_RECORDING struct recording *read = recording_new();
			AUTO_BUFFER struct buffer part = { 0 };

			buffer_append(&part, text.data, size);
			assert_int_equal(snapshot_parse(&part, read, NULL), -EINVAL);
		}
	}
}

static void redaction_drops_what_it_does_not_know(void **state)
{
	static const struct {
		enum fetch_kind kind;
		const char *key, *data;
	} later[] = {
		{ FETCH_FILE, "/etc/machine-id", "secret\n" },
		{ FETCH_FILE, "/proc/42/cmdline", "secret\n" },
		{ FETCH_FILE, "/proc/42/status", "Name:\tsecret\nVmPin:\t4 kB\n" },
		{ FETCH_FILE, "/proc/cmdline", "root=secret\n" },
		{ FETCH_FILE, "/sys/class/infiniband/mlx5_0/node_desc", "secret mlx5_0\n" },
		{ FETCH_FILE, "/sys/class/net/eth0/ifalias", "secret\n" },
		{ FETCH_FILE, "/sys/class/net/eth0/address", "secret\n" },
		{ FETCH_FILE, "/sys/class/nvme/nvme0/address", "traddr=secret\n" },
		{ FETCH_FILE, "/sys/bus/pci/devices/0000:01:00.0/config", "secret" },
		{ FETCH_FILE, "/var/lib/rdmacost/new", "function pci=secret\n" },
		{ FETCH_FILE, "/etc/rdmacost/parked", "# secret\nfunction owner=secret\n" },
		{ FETCH_LIST, "/sys/kernel/config/nvmet/subsystems", "secret/" },
		{ FETCH_LINK, "/proc/42/exe", "/home/secret/job" },
		{ FETCH_QUERY, "new/secret", "system kernel=secret\n" },
		{ FETCH_QUERY, "rdma", "device name=mlx5_0 serial=secret\nsecret name=secret\n" },
	};
	AUTO_RECORDING struct recording *recording = recording_new();
	AUTO_RECORDING struct recording *redacted = NULL;
	CLEANUP(arena_release) struct arena arena = { 0 };
	struct kept_paths kept = drivers_kept_paths(&arena);
	AUTO_BUFFER struct buffer text = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(later); i++)
		recording_add(recording, later[i].kind, later[i].key, 0, later[i].data,
			      strlen(later[i].data));
	recording_add(recording, FETCH_FILE, "/home/secret", -ENOENT, "", 0);
	redacted = recording_redact(recording, &kept);
	snapshot_write(redacted, &text);
	assert_null(strstr(text.data, "secret"));
	assert_non_null(strstr(text.data, "| device name=mlx5_0\n"));
	assert_non_null(strstr(text.data, "/proc/42/status VmPin:"));
}

static void an_address_has_one_mask_in_every_spelling(void **state)
{
	CLEANUP(masks_release) struct masks masks = { 0 };
	AUTO_BUFFER struct buffer out = { 0 };

	mask_hardware_address(&masks, "52:54:00:AB:cd:ef", &out);
	mask_name(&masks, " enx525400abcdef enx525400abcdee enx525400ab.100 ", &out);
	mask_name(&masks, "0000:b5:00.0/mlx5_core.rdma.0/rocep1s0f0 ", &out);
	mask_hardware_address(&masks, "0000:0000:0000:0000", &out);
	buffer_puts(&out, " ");
	mask_ip_addresses(&masks, "10.1.2.3/24,fd00::1/64,default,10.1.2.3", &out);
	assert_string_equal(out.data,
			    "02:00:00:00:00:01 enx020000000001 enx020000000002 enx02000003.100 "
			    "0000:b5:00.0/mlx5_core.rdma.0/rocep1s0f0 0000:0000:0000:0000 "
			    "198.18.0.1/24,2001:db8::0:2/64,default,198.18.0.1");
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_recording_comes_back_from_printable_text),
		cmocka_unit_test(any_recording_comes_back_from_a_quoted_mail),
		cmocka_unit_test(a_snapshot_cut_anywhere_is_refused),
		cmocka_unit_test(redaction_drops_what_it_does_not_know),
		cmocka_unit_test(an_address_has_one_mask_in_every_spelling),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
