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
#include "host/capture/input.h"
#include "host/capture/recording.h"
#include "host/capture/tree.h"

#define LIBRARY "libarchive.so.13"

/* A large sosreport has some 200,000 entries and unpacks to a few GiB, nearly all of it logs. */
#define MOST_ENTRIES 2000000
#define UNPACKED_LIMIT (32 * GIB)
#define KEPT_LIMIT (512 * MIB)
/* A snapshot that was packed to be mailed has little beside it. */
#define ENTRIES_SEARCHED_FOR_SNAPSHOT 16

/*
 * Not archive_read_support_filter_all(): some of its filters always run other programs. And not
 * zip as a stream, where a link looks like a file.
 */
static const char *const supported[] = {
	"filter_bzip2", "filter_compress", "filter_gzip",	  "filter_lz4",
	"filter_lzip",	"filter_lzma",	   "filter_xz",		  "filter_zstd",
	"format_raw",	"format_tar",	   "format_zip_seekable",
};

#define FOR_EACH_FUNCTION(X)              \
	X(archive_entry_filetype)         \
	X(archive_entry_hardlink)         \
	X(archive_entry_pathname)         \
	X(archive_entry_size)             \
	X(archive_entry_symlink)          \
	X(archive_error_string)           \
	X(archive_filter_bytes)           \
	X(archive_format)                 \
	X(archive_read_data)              \
	X(archive_read_free)              \
	X(archive_read_header_position)   \
	X(archive_read_set_seek_callback) \
	X(archive_read_new)               \
	X(archive_read_next_header)       \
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

static int64_t seek(struct archive *archive, void *context, int64_t offset, int whence)
{
	struct archive_reader *reader = context;
	off_t position = lseek(reader->input->fd, offset, whence);

	return position < 0 ? ARCHIVE_FATAL : position;
}

static int explain_failure(const struct archive_reader *reader, struct error *error)
{
	if (reader->input_err == -ETIMEDOUT)
		return error_set(error, -ETIMEDOUT, "gave up after %d s without data",
				 reader->input->patience_ms / 1000);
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
	if (lseek(reader->input->fd, 0, SEEK_CUR) == (off_t)reader->input->head.size)
		reader->archive_read_set_seek_callback(reader->archive, seek);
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
	static const char *const commands[] = { "devices",    "infiniband", "kernel",
						"networking", "pci",	    "rdma" };
	const char *rest;

	if (!path || strlen(path) >= PATH_MAX)
		return false;
	rest = below(path, "sos_commands");
	if (rest) {
		for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
			if (below(rest, commands[i]))
				return true;
		return !*rest;
	}
	rest = below(path, "proc");
	if (rest && isdigit((unsigned char)*rest))
		return is_one_of(last_component(path), "comm limits mounts status uid_map");
	return rest || below(path, "sys") || below(path, "queries") ||
	       below(path, "etc/rdmacost") || below(path, "run/rdmacost") ||
	       below(path, "var/lib/rdmacost");
}

static int keep_entry(struct archive_reader *reader, struct archive_entry *entry,
		      struct backend *store, struct error *error)
{
	const char *path = reader->archive_entry_pathname(entry);
	mode_t type = reader->archive_entry_filetype(entry);
	AUTO_BUFFER struct buffer contents = { 0 };
	int err = 0;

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

/* Appends the entry to `snapshot` if it is one. If not, it is not worth unpacking any further. */
static int take_snapshot(struct archive_reader *reader, struct buffer *snapshot,
			 struct error *error)
{
	AUTO_BUFFER struct buffer head = { 0 };
	int err = read_entry(reader, 64 * KIB, &head, error);

	if (err || !snapshot_starts_in(&head))
		return err;
	buffer_append(snapshot, head.data, head.size);
	return read_entry(reader, SNAPSHOT_LIMIT, snapshot, error);
}

static int read_lone_file(struct archive_reader *reader, struct buffer *snapshot,
			  struct error *error)
{
	int err = take_snapshot(reader, snapshot, error);

	if (err || snapshot->size)
		return err;
	if (starts_with(reader->input->head.data, "PK\3\4"))
		return error_set(error, -EINVAL, "a zip file that is truncated or is in a pipe");
	return error_set(error, -EINVAL, "not a snapshot, a tar archive or a sosreport");
}

/* libarchive takes a tar file that is cut between two entries for a whole one. */
static int check_end(const struct archive_reader *reader, struct error *error)
{
	if ((reader->archive_format(reader->archive) & ARCHIVE_FORMAT_BASE_MASK) ==
		    ARCHIVE_FORMAT_TAR &&
	    reader->archive_filter_bytes(reader->archive, 0) ==
		    reader->archive_read_header_position(reader->archive))
		return error_set(error, -EINVAL, "the archive is truncated (it has no end mark)");
	return 0;
}

static int read_entries(struct archive_reader *reader, struct backend *store,
			struct buffer *snapshot, struct error *error)
{
	uint64_t declared = 0;

	for (size_t count = 1;; count++) {
		struct archive_entry *entry;
		int status = reader->archive_read_next_header(reader->archive, &entry), err = 0;

		if (status == ARCHIVE_EOF)
			return check_end(reader, error);
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return explain_failure(reader, error);
		if (reader->archive_format(reader->archive) == ARCHIVE_FORMAT_RAW)
			return read_lone_file(reader, snapshot, error);
		if (count > MOST_ENTRIES)
			return error_set(error, -EFBIG, "has more than the limit of %d entries",
					 MOST_ENTRIES);
		/* By the header, so that an oversized entry is refused before it is unpacked. */
		declared = add_saturating(declared, (uint64_t)reader->archive_entry_size(entry));
		if (declared > UNPACKED_LIMIT ||
		    (uint64_t)reader->archive_filter_bytes(reader->archive, 0) > UNPACKED_LIMIT)
			return error_set(error, -EFBIG, "unpacks to more than the limit of %s",
					 format_bytes(UNPACKED_LIMIT).text);
		if (is_wanted(reader->archive_entry_pathname(entry)))
			err = keep_entry(reader, entry, store, error);
		else if (count <= ENTRIES_SEARCHED_FOR_SNAPSHOT &&
			 reader->archive_entry_filetype(entry) == AE_IFREG)
			err = take_snapshot(reader, snapshot, error);
		if (err)
			return err;
		if (memory_size(store) > KEPT_LIMIT)
			return error_set(error, -EFBIG, "its sys/ and proc/ exceed the limit of %s",
					 format_bytes(KEPT_LIMIT).text);
	}
}

int archive_load(struct input *input, struct backend *store, struct buffer *snapshot,
		 struct error *error)
{
	AUTO_FREE struct archive_reader *reader = xcalloc(1, sizeof(*reader));
	int err;

	reader->input = input;
	err = start_reading(reader, error) ?: read_entries(reader, store, snapshot, error);
	if (reader->archive)
		reader->archive_read_free(reader->archive);
	return err;
}
