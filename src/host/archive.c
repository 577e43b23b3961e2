// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Archives are read into memory, never extracted. libarchive is loaded only when one is met. */
#include <archive.h>
#include <archive_entry.h>
#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>

#include "base/text.h"
#include "base/units.h"
#include "host/input.h"
#include "host/recording.h"
#include "host/tree.h"

#define LIBRARY "libarchive.so.13"
#define FOREIGN "not a snapshot, a tar archive or a sosreport"

/* A large sosreport has some 200,000 entries and unpacks to a few GiB, nearly all of it logs. */
#define MOST_ENTRIES 2000000
#define UNPACKED_LIMIT (32 * GIB)
#define KEPT_LIMIT (512 * MIB)

/* Not archive_read_support_filter_all(): some of its filters run other programs. */
static const char *const supported[] = {
	"filter_bzip2", "filter_compress", "filter_gzip", "filter_lz4",
	"filter_lzip",	"filter_lzma",	   "filter_xz",	  "filter_zstd",
	"format_raw",	"format_tar",	   "format_zip",
};

#define FOR_EACH_FUNCTION(X)        \
	X(archive_entry_filetype)   \
	X(archive_entry_hardlink)   \
	X(archive_entry_pathname)   \
	X(archive_entry_size)       \
	X(archive_entry_symlink)    \
	X(archive_error_string)     \
	X(archive_filter_bytes)     \
	X(archive_format)           \
	X(archive_read_data)        \
	X(archive_read_free)        \
	X(archive_read_new)         \
	X(archive_read_next_header) \
	X(archive_read_open)

#define DECLARE(name) __typeof__(name) *name;
#define LOAD(name) &&(reader->name = (__typeof__(name) *)dlsym(library, #name))

struct archive_reader {
	FOR_EACH_FUNCTION(DECLARE)
	struct archive *archive;
	struct input *input;
	bool head_given;
	int input_err;
	char chunk[64 * KIB];
};

static ssize_t feed(struct archive *archive, void *context, const void **bytes)
{
	struct archive_reader *reader = context;
	ssize_t size;

	if (!reader->head_given) {
		reader->head_given = true;
		*bytes = reader->input->head.data;
		return (ssize_t)reader->input->head.size;
	}
	*bytes = reader->chunk;
	size = input_read(reader->input, reader->chunk, sizeof(reader->chunk));
	if (size < 0)
		reader->input_err = (int)size;
	return size < 0 ? -1 : size;
}

static int explain_failure(const struct archive_reader *reader, struct error *error)
{
	if (reader->input_err)
		return error_errno(error, reader->input_err, "cannot read it");
	return error_set(error, -EINVAL, "the archive is truncated or damaged (%s)",
			 reader->archive_error_string(reader->archive) ?: "no reason given");
}

static int start_reading(struct archive_reader *reader, struct error *error)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY);

	if (!(library FOR_EACH_FUNCTION(LOAD)))
		return error_set(error, -ENOSYS,
				 "not a snapshot, and archives need " LIBRARY
				 ": install it, or unpack the file and name the folder");
	reader->archive = must_exist(reader->archive_read_new());
	for (size_t i = 0; i < ARRAY_SIZE(supported); i++) {
		AUTO_FREE char *name = xasprintf("archive_read_support_%s", supported[i]);
		int (*support)(struct archive *) = (int (*)(struct archive *))dlsym(library, name);

		if (support)
			support(reader->archive);
	}
	if (reader->archive_read_open(reader->archive, reader, NULL, feed, NULL) != ARCHIVE_OK)
		return explain_failure(reader, error);
	return 0;
}

/* Stops once there is more than `limit`. */
static int read_entry(struct archive_reader *reader, size_t limit, struct buffer *contents,
		      struct error *error)
{
	char chunk[16 * KIB];
	ssize_t size;

	do {
		size = reader->archive_read_data(reader->archive, chunk, sizeof(chunk));
		if (size < 0)
			return explain_failure(reader, error);
		buffer_append(contents, chunk, (size_t)size);
	} while (size && contents->size <= limit);
	return 0;
}

/* What follows the first component called `name`, or NULL. */
static const char *below(const char *path, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = path; (at = strstr(at, name)); at++)
		if ((at == path || at[-1] == '/') && (at[length] == '/' || !at[length]))
			return at + length + (at[length] == '/');
	return NULL;
}

/* The top folder is not known yet, so this goes by any component. Logs are the bulk, and go. */
static bool is_wanted(const char *path)
{
	static const char *const commands[] = { "general", "host",	 "infiniband", "kernel",
						"nvme",	   "networking", "pci",	       "rdma" };
	const char *rest = below(path, "sos_commands");

	if (rest) {
		for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
			if (below(rest, commands[i]))
				return true;
		return !*rest;
	}
	rest = below(path, "proc");
	if (rest && isdigit((unsigned char)*rest))
		return is_one_of(last_component(path), "comm limits status uid_map");
	return rest || below(path, "sys") || below(path, "queries") || below(path, "rdmacost");
}

static int keep_entry(struct archive_reader *reader, struct archive_entry *entry,
		      struct backend *store, struct error *error)
{
	const char *path = reader->archive_entry_pathname(entry);
	mode_t type = reader->archive_entry_filetype(entry);
	AUTO_BUFFER struct buffer contents = { 0 };
	int err = 0;

	if (!path || strlen(path) >= PATH_MAX || !is_wanted(path))
		return 0;
	if (reader->archive_entry_hardlink(entry)) {
		memory_add_hard_link(store, path, reader->archive_entry_hardlink(entry));
	} else if (type == AE_IFDIR) {
		memory_add_folder(store, path);
	} else if (type == AE_IFLNK) {
		memory_add_link(store, path, reader->archive_entry_symlink(entry) ?: "");
	} else if (type != AE_IFREG) {
		memory_add_unreadable(store, path, -EBADFD);
	} else {
		if ((uint64_t)reader->archive_entry_size(entry) <= FILE_LIMIT)
			err = read_entry(reader, FILE_LIMIT, &contents, error);
		if (contents.data && contents.size <= FILE_LIMIT)
			memory_add_file(store, path, contents.data, contents.size);
		else
			memory_add_unreadable(store, path, -EFBIG);
	}
	return err;
}

static int read_lone_file(struct archive_reader *reader, struct buffer *contents,
			  struct error *error)
{
	int err = read_entry(reader, 64 * KIB, contents, error);

	if (err)
		return err;
	/* Not worth unpacking any further. */
	if (!strstr(contents->data, SNAPSHOT_MAGIC))
		return error_set(error, -EINVAL, FOREIGN);
	return read_entry(reader, SNAPSHOT_LIMIT, contents, error);
}

static int read_entries(struct archive_reader *reader, struct backend *store,
			struct buffer *lone_file, struct error *error)
{
	uint64_t declared = 0;

	for (size_t count = 1;; count++) {
		struct archive_entry *entry;
		int status = reader->archive_read_next_header(reader->archive, &entry), err;

		if (status == ARCHIVE_EOF)
			return 0;
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return explain_failure(reader, error);
		if (reader->archive_format(reader->archive) == ARCHIVE_FORMAT_RAW)
			return read_lone_file(reader, lone_file, error);
		if (count > MOST_ENTRIES)
			return error_set(error, -EFBIG, "has more than the limit of %d entries",
					 MOST_ENTRIES);
		/* By the header, so that an oversized entry is refused before it is unpacked. */
		declared = add_saturating(declared, (uint64_t)reader->archive_entry_size(entry));
		if (declared > UNPACKED_LIMIT ||
		    (uint64_t)reader->archive_filter_bytes(reader->archive, 0) > UNPACKED_LIMIT)
			return error_set(error, -EFBIG, "unpacks to more than the limit of %s",
					 format_bytes(UNPACKED_LIMIT).text);
		err = keep_entry(reader, entry, store, error);
		if (err)
			return err;
		if (memory_size(store) > KEPT_LIMIT)
			return error_set(error, -EFBIG, "its sys/ and proc/ exceed the limit of %s",
					 format_bytes(KEPT_LIMIT).text);
	}
}

int archive_load(struct input *input, struct backend *store, struct buffer *lone_file,
		 struct error *error)
{
	AUTO_FREE struct archive_reader *reader = xcalloc(1, sizeof(*reader));
	int err;

	reader->input = input;
	err = start_reading(reader, error) ?: read_entries(reader, store, lone_file, error);
	if (reader->archive)
		reader->archive_read_free(reader->archive);
	return err;
}
