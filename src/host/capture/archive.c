// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Archives are read into memory, never extracted. */
#include "host/capture/archive.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "host/capture/paste.h"
#include "host/capture/recording.h"
#include "host/capture/tree.h"

/* A large sosreport has some 200,000 entries and unpacks to a few GiB, nearly all of it logs. */
#define MOST_ENTRIES 2000000
#define UNPACKED_LIMIT (32 * GIB)
#define KEPT_LIMIT (512 * MIB)
/* A snapshot that was packed to be mailed has little beside it. */
#define ENTRIES_SEARCHED_FOR_SNAPSHOT 16
#define OTHER_TEXT_LIMIT (64 * MIB)
#define LONGEST_PREAMBLE (64 * KIB)

/* What follows the first component called `name`, or NULL. */
static const char *below(const char *path, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = path; (at = strstr(at, name)); at++)
		if ((at == path || at[-1] == '/') && (at[length] == '/' || !at[length]))
			return at + length + (at[length] == '/');
	return NULL;
}

static bool is_wanted_output(const char *path)
{
	static const char *const plugins[] = { "devices",    "infiniband", "kernel",
					       "networking", "pci",	   "rdma" };

	for (size_t i = 0; i < ARRAY_SIZE(plugins); i++)
		if (below(path, plugins[i]))
			return true;
	return !*path || starts_with(path, "process/lsof");
}

/* What is read of a copy of /sys/class/infiniband, under whatever name. */
static bool is_wanted_attribute(const struct unpack_entry *entry)
{
	const char *name = last_component(entry->path);

	if (below(entry->path, "ports"))
		return streq_any(name, "state", "phys_state", "link_layer") ||
		       below(entry->path, "ndevs") || below(entry->path, "gids") ||
		       below(entry->path, "types");
	return streq_any(name, "fw_ver", "node_guid", "parent") ||
	       (entry->type == S_IFLNK && streq(name, "device"));
}

/* The top folder is not known yet, so this goes by any component. Logs are the bulk, and go. */
static bool is_wanted(const char *path)
{
	const char *rest = below(path, "sos_commands") ?: below(path, "sos_strings");

	if (rest)
		return is_wanted_output(rest);
	if (starts_with(below(path, "boot"), "config-"))
		return true;
	rest = below(path, "proc");
	if (rest && isdigit((unsigned char)*rest))
		return streq_any(last_component(path), "cgroup", "comm", "limits", "maps", "mounts",
				 "status", "uid_map");
	return rest || below(path, "sys") || below(path, "queries") ||
	       below(path, "etc/rdmacost") || below(path, "run/rdmacost") ||
	       below(path, "var/lib/rdmacost");
}

static int keep_file(struct input *input, const struct unpack_entry *entry, struct backend *store,
		     struct error *error)
{
	AUTO_BUFFER struct buffer bytes = { 0 };
	ssize_t got = 1;

	while (got > 0 && entry->size <= FILE_LIMIT && bytes.size <= FILE_LIMIT)
		got = unpack_read(input->unpacker, &bytes, error);
	if (got)
		memory_add_unreadable(store, entry->path, -EFBIG);
	else
		memory_add_file(store, entry->path, bytes.data, bytes.size);
	return got < 0 ? (int)got : 0;
}

static int keep_entry(struct input *input, const struct unpack_entry *entry, struct backend *store,
		      struct error *error)
{
	if (entry->hardlink)
		memory_add_hard_link(store, entry->path, entry->hardlink);
	else if (entry->type == S_IFDIR)
		memory_add_folder(store, entry->path);
	else if (entry->type == S_IFLNK)
		memory_add_link(store, entry->path, entry->symlink);
	else if (entry->type != S_IFREG)
		memory_add_unreadable(store, entry->path, -EBADFD);
	else
		return keep_file(input, entry, store, error);
	return 0;
}

static int take_paste(struct input *input, struct buffer *text, struct file_contents *contents,
		      struct error *error)
{
	int err = input_read_entry(input, FILE_LIMIT, text, error);

	buffer_append(&contents->paste, text->data, text->size);
	buffer_puts(&contents->paste, "\n");
	if (input->size > FILE_LIMIT || contents->paste.size > FILE_LIMIT)
		return error_set(error, -EFBIG,
				 "larger than the limit of %s for a command's output",
				 format_bytes(FILE_LIMIT).text);
	return err;
}

/* What does not start as a snapshot or a paste is not worth unpacking further, unless `other` wants
 * it. */
static int take_text(struct input *input, const struct unpack_entry *entry,
		     struct file_contents *contents, struct error *error)
{
	struct buffer *other =
		input->files == 1 && entry->size <= OTHER_TEXT_LIMIT ? contents->other : NULL;
	AUTO_BUFFER struct buffer text = { 0 };
	int err =
		input_read_entry(input, other ? OTHER_TEXT_LIMIT : LONGEST_PREAMBLE, &text, error);
	bool is_json = other && buffer_text(&text)[strspn(buffer_text(&text), " \t\n")] == '{';

	if (!contents->tree && !err && !input->size)
		return error_set(error, -EINVAL, "the file is empty");
	if (is_json || !snapshot_starts_in(&text)) {
		if (!is_json && !err && paste_starts_in(&text))
			return take_paste(input, &text, contents, error);
		if (other && !err) {
			buffer_release(other);
			*other = text;
			text = (struct buffer){ 0 };
		}
		if (other && input->size > OTHER_TEXT_LIMIT)
			return error_set(error, -EFBIG, "larger than the limit of %s for JSON",
					 format_bytes(OTHER_TEXT_LIMIT).text);
		/* An archive may hold anything beside its capture. */
		return err == -EILSEQ && contents->tree ? 0 : err;
	}
	err = err ?: input_read_entry(input, SNAPSHOT_LIMIT, &text, error);
	buffer_append(&contents->snapshot, text.data, text.size);
	if (input->size > SNAPSHOT_LIMIT || contents->snapshot.size > SNAPSHOT_LIMIT)
		return error_set(error, -EFBIG, "larger than the limit of %s for a snapshot",
				 format_bytes(SNAPSHOT_LIMIT).text);
	return err;
}

int archive_load(struct input *input, struct file_contents *contents, struct error *error)
{
	uint64_t declared = 0;

	for (size_t count = 1;; count++) {
		struct unpack_entry entry;
		int found = input_next(input, &entry, error), err = 0;

		if (found <= 0)
			return found;
		if (!entry.path)
			return take_text(input, &entry, contents, error);
		contents->tree = contents->tree ?: memory_store();
		if (count > MOST_ENTRIES)
			return error_set(error, -EFBIG, "has more than the limit of %d entries",
					 MOST_ENTRIES);
		/* By the header, so that an oversized entry is refused before it is unpacked. */
		declared = add_saturating(declared, entry.size);
		if (declared > UNPACKED_LIMIT ||
		    unpack_archive_offset(input->unpacker) > UNPACKED_LIMIT)
			return error_set(error, -EFBIG, "unpacks to more than the limit of %s",
					 format_bytes(UNPACKED_LIMIT).text);
		if (contents->other && input->files > 1)
			buffer_release(contents->other);
		if (strlen(entry.path) < PATH_MAX &&
		    (is_wanted(entry.path) || is_wanted_attribute(&entry)))
			err = keep_entry(input, &entry, contents->tree, error);
		else if (count <= ENTRIES_SEARCHED_FOR_SNAPSHOT && input->in_file)
			err = take_text(input, &entry, contents, error);
		if (err)
			return err;
		if (memory_size(contents->tree) > KEPT_LIMIT)
			return error_set(error, -EFBIG, "its sys/ and proc/ exceed the limit of %s",
					 format_bytes(KEPT_LIMIT).text);
	}
}
