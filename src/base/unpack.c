// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <zlib.h>

#include "base/text.h"

#define GZIP_MAGIC "\x1f\x8b"
#define LIBRARY "libarchive.so.13"

enum {
	/* The live page_owner gives one record a read, and wants room for a page. */
	BLOCK_SIZE = 64 * KIB,
	HEAD_SIZE = 512,
	MOST_PADDING_BLOCKS = 256,
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

/* libarchive is loaded only for these, so that plain files need none and a report starts fast. */
#define MAGIC(name, offset, bytes)                     \
	{                                              \
		name, offset, bytes, sizeof(bytes) - 1 \
	}
static const struct {
	const char *name;
	size_t offset;
	const char *bytes;
	size_t size;
} packings[] = {
	MAGIC("gzip", 0, GZIP_MAGIC),
	MAGIC("tar", 257, "ustar"),
	MAGIC("bzip2", 0, "BZh"),
	MAGIC("compress", 0, "\x1f\x9d"),
	MAGIC("lz4", 0, "\x04\x22\x4d\x18"),
	MAGIC("lz4", 0, "\x02\x21\x4c\x18"),
	MAGIC("lzip", 0, "LZIP"),
	MAGIC("lzma", 5, "\xff\xff\xff\xff\xff\xff\xff\xff"), /* no size */
	MAGIC("xz", 0, "\3757zXZ"),
	MAGIC("zip", 0, "PK\3\4"),
	MAGIC("zip", 0, "PK\7\10"),
	MAGIC("zstd", 0, "\x28\xb5\x2f\xfd"),
	MAGIC("zstd", 1, "\x2a\x4d\x18"), /* a skippable frame, as pzstd starts with */
	MAGIC("tar", 99, "\000000"),	  /* v7 has no magic: the end of a name, and a mode */
};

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
#define LOAD(name) &&(unpacker->name = (__typeof__(name) *)dlsym(library, #name))

struct unpacker {
	int fd, patience_ms;
	uint64_t file_offset;
	bool started, at_end;
	const char *packing;
	struct buffer head; /* read ahead to tell the packing */

	bool gzipped, inside_member, has_trailer;
	z_stream gzip;
	struct buffer deflated;

	FOR_EACH_FUNCTION(DECLARE)
	struct archive *archive;
	struct buffer fed;
	ssize_t last_fed; /* a size or an errno */
	struct error feed_error;
};

static ssize_t read_file(struct unpacker *unpacker, struct buffer *bytes, struct error *error)
{
	char *room = buffer_reserve(bytes, BLOCK_SIZE);

	while (!unpacker->at_end) {
		struct pollfd wait = { .fd = unpacker->fd, .events = POLLIN };
		int ready = poll(&wait, 1, unpacker->patience_ms);
		ssize_t got = ready > 0 ? read(unpacker->fd, room, BLOCK_SIZE) : -1;

		if (!ready)
			return error_set(error, -ETIMEDOUT, "gave up after %d s without data",
					 unpacker->patience_ms / 1000);
		if (got < 0 && errno != EINTR && errno != EAGAIN)
			return error_errno(error, -errno, "cannot read it");
		if (got > 0) {
			unpacker->file_offset += (uint64_t)got;
			buffer_commit(bytes, (size_t)got);
			return got;
		}
		unpacker->at_end = !got;
	}
	return 0;
}

/*
 * By zlib itself. libarchive checks no gzip checksum, so damage would read as wrong figures, and
 * it drops the last 64 KiB before a cut.
 */
static ssize_t read_gzip(struct unpacker *unpacker, struct buffer *bytes, struct error *error)
{
	z_stream *gzip = &unpacker->gzip;

	gzip->next_out = (Bytef *)buffer_reserve(bytes, BLOCK_SIZE);
	gzip->avail_out = BLOCK_SIZE;
	for (;;) {
		ssize_t got;
		int result;

		/* Tapes and dd pad with zeroes. Anything else that starts no member ends the data.
		 */
		while (!unpacker->inside_member && gzip->avail_in && !*gzip->next_in) {
			gzip->next_in++;
			gzip->avail_in--;
		}
		if (!unpacker->inside_member && gzip->avail_in &&
		    memcmp(gzip->next_in, GZIP_MAGIC, MIN(gzip->avail_in, strlen(GZIP_MAGIC))) !=
			    0) {
			unpacker->has_trailer = true;
			return 0;
		}
		unpacker->inside_member |= gzip->avail_in > 0;
		result = inflate(gzip, Z_NO_FLUSH);
		got = BLOCK_SIZE - (ssize_t)gzip->avail_out;
		buffer_commit(bytes, (size_t)got);
		if (result == Z_STREAM_END) {
			unpacker->inside_member = false;
			inflateReset(gzip);
		} else if (result != Z_OK && result != Z_BUF_ERROR) {
			return error_set(error, -EBADMSG, "its gzip data is damaged (%s)",
					 gzip->msg ?: zError(result));
		}
		if (got)
			return got;
		if (gzip->avail_in)
			continue;
		buffer_truncate(&unpacker->deflated, 0);
		got = read_file(unpacker, &unpacker->deflated, error);
		if (!got && unpacker->inside_member)
			return error_set(error, -ENODATA, "its gzip data is truncated");
		if (got <= 0)
			return got;
		gzip->next_in = (Bytef *)unpacker->deflated.data;
		gzip->avail_in = (uInt)got;
	}
}

static ssize_t read_block(struct unpacker *unpacker, struct buffer *bytes, struct error *error)
{
	size_t held = unpacker->head.size;

	if (!held || bytes == &unpacker->head)
		return (unpacker->gzipped ? read_gzip : read_file)(unpacker, bytes, error);
	buffer_append(bytes, unpacker->head.data, held);
	buffer_release(&unpacker->head);
	return (ssize_t)held;
}

static int read_head(struct unpacker *unpacker, struct error *error)
{
	struct buffer *head = &unpacker->head;
	ssize_t got;

	do
		got = read_block(unpacker, head, error);
	while (got > 0 && head->size < HEAD_SIZE);
	unpacker->packing = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(packings) && !unpacker->packing; i++)
		if (head->size >= packings[i].offset + packings[i].size &&
		    !memcmp(head->data + packings[i].offset, packings[i].bytes, packings[i].size))
			unpacker->packing = packings[i].name;
	/* lzma has no magic: a byte of settings, and then a round size for its dictionary. */
	if (!unpacker->packing && head->size > 2 && head->data[0] && !head->data[1] &&
	    !head->data[2])
		unpacker->packing = "lzma";
	/* A cut is met again, after what came before it. */
	return got < 0 && got != -ENODATA ? (int)got : 0;
}

static int start_gzip(struct unpacker *unpacker, struct error *error)
{
	if (inflateInit2(&unpacker->gzip, GZIP_WINDOW_BITS) != Z_OK)
		return error_errno(error, -ENOMEM, "cannot start zlib");
	unpacker->gzipped = true;
	unpacker->gzip.avail_in = (uInt)read_block(unpacker, &unpacker->deflated, error);
	unpacker->gzip.next_in = (Bytef *)unpacker->deflated.data;
	return read_head(unpacker, error);
}

static ssize_t feed(struct archive *archive, void *context, const void **bytes)
{
	struct unpacker *unpacker = context;

	buffer_truncate(&unpacker->fed, 0);
	unpacker->last_fed = read_block(unpacker, &unpacker->fed, &unpacker->feed_error);
	*bytes = unpacker->fed.data;
	return unpacker->last_fed < 0 ? ARCHIVE_FATAL : unpacker->last_fed;
}

static int64_t seek(struct archive *archive, void *context, int64_t offset, int whence)
{
	struct unpacker *unpacker = context;
	off_t position = lseek(unpacker->fd, offset, whence);

	unpacker->at_end = false;
	return position < 0 ? ARCHIVE_FATAL : position;
}

/* libarchive has no code for a cut, but it fails then right after it is fed the end. */
static int explain_failure(const struct unpacker *unpacker, struct error *error)
{
	if (unpacker->last_fed < 0)
		return error_set(error, (int)unpacker->last_fed, "%s", unpacker->feed_error.text);
	if (!unpacker->last_fed)
		return error_set(error, -ENODATA, "its %s data is truncated", unpacker->packing);
	return error_set(error, -EBADMSG, "its %s data is truncated or damaged (%s)",
			 unpacker->packing,
			 unpacker->archive_error_string(unpacker->archive) ?: "no reason given");
}

static int start_libarchive(struct unpacker *unpacker, struct error *error)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY);

	if (!(library FOR_EACH_FUNCTION(LOAD)))
		return error_set(error, -ENOSYS,
				 "%s files need " LIBRARY ": install it, or unpack the file",
				 unpacker->packing);
	unpacker->archive = must_exist(unpacker->archive_read_new());
	for (size_t i = 0; i < ARRAY_SIZE(supported); i++) {
		AUTO_FREE char *name = xasprintf("archive_read_support_%s", supported[i]);
		int (*support)(struct archive *) = (int (*)(struct archive *))dlsym(library, name);

		if (support)
			support(unpacker->archive);
	}
	if (!unpacker->gzipped && lseek(unpacker->fd, 0, SEEK_CUR) == (off_t)unpacker->head.size)
		unpacker->archive_read_set_seek_callback(unpacker->archive, seek);
	if (unpacker->archive_read_open(unpacker->archive, unpacker, NULL, feed, NULL))
		return explain_failure(unpacker, error);
	return 0;
}

/* The checksum lies beyond a tar file's end mark and padding. A cut there has lost nothing. */
static int finish_gzip(struct unpacker *unpacker, struct error *error)
{
	AUTO_BUFFER struct buffer padding = { 0 };
	ssize_t got = 1;

	for (int i = 0; i < MOST_PADDING_BLOCKS && got > 0 && unpacker->gzipped; i++) {
		buffer_truncate(&padding, 0);
		got = read_gzip(unpacker, &padding, error);
		for (size_t at = 0; at < padding.size; at++)
			unpacker->has_trailer |= padding.data[at] != 0;
	}
	return got == -EBADMSG ? -EBADMSG : 0;
}

static int next_in_archive(struct unpacker *unpacker, struct unpack_entry *entry,
			   struct error *error)
{
	struct archive *archive = unpacker->archive;
	struct archive_entry *header;
	int status = unpacker->archive_read_next_header(archive, &header);
	int format = unpacker->archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK;

	/* libarchive takes a tar file that is cut between two entries for a whole one. */
	if (status == ARCHIVE_EOF && format == ARCHIVE_FORMAT_TAR &&
	    unpacker->archive_filter_bytes(archive, 0) ==
		    unpacker->archive_read_header_position(archive))
		return error_set(error, -ENODATA, "the archive is truncated (it has no end mark)");
	if (status == ARCHIVE_EOF)
		return finish_gzip(unpacker, error);
	if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
		return explain_failure(unpacker, error);
	if (format == ARCHIVE_FORMAT_RAW && streq(unpacker->packing, "zip"))
		return error_set(error, -EBADMSG, "a zip file that is truncated or is in a pipe");
	if (format != ARCHIVE_FORMAT_RAW)
		*entry = (struct unpack_entry){
			.path = unpacker->archive_entry_pathname(header) ?: "",
			.symlink = unpacker->archive_entry_symlink(header) ?: "",
			.hardlink = unpacker->archive_entry_hardlink(header),
			.type = unpacker->archive_entry_filetype(header),
			.size = (uint64_t)unpacker->archive_entry_size(header),
		};
	return 1;
}

int unpack_next(struct unpacker *unpacker, struct unpack_entry *entry, struct error *error)
{
	int err;

	*entry = (struct unpack_entry){ .type = S_IFREG };
	if (unpacker->started)
		return unpacker->archive ? next_in_archive(unpacker, entry, error) : 0;
	unpacker->started = true;
	err = read_head(unpacker, error);
	if (!err && streq(unpacker->packing, "gzip"))
		err = start_gzip(unpacker, error);
	if (!err && unpacker->packing)
		err = start_libarchive(unpacker, error);
	if (err)
		return err;
	return unpacker->archive ? next_in_archive(unpacker, entry, error) : 1;
}

ssize_t unpack_read(struct unpacker *unpacker, struct buffer *bytes, struct error *error)
{
	ssize_t got;

	if (!unpacker->archive)
		return read_block(unpacker, bytes, error);
	got = unpacker->archive_read_data(unpacker->archive, buffer_reserve(bytes, BLOCK_SIZE),
					  BLOCK_SIZE);
	buffer_commit(bytes, got < 0 ? 0 : (size_t)got);
	return got < 0 ? explain_failure(unpacker, error) : got;
}

bool unpack_has_trailer(const struct unpacker *unpacker)
{
	return unpacker->has_trailer;
}

uint64_t unpack_file_offset(const struct unpacker *unpacker)
{
	return unpacker->file_offset;
}

uint64_t unpack_archive_offset(const struct unpacker *unpacker)
{
	return (uint64_t)unpacker->archive_filter_bytes(unpacker->archive, 0);
}

struct unpacker *unpack_new(int fd, int patience_ms)
{
	struct unpacker *unpacker = xcalloc(1, sizeof(*unpacker));

	unpacker->fd = fd;
	unpacker->patience_ms = patience_ms;
	return unpacker;
}

void unpack_free(struct unpacker *unpacker)
{
	if (unpacker->archive)
		unpacker->archive_read_free(unpacker->archive);
	if (unpacker->gzipped)
		inflateEnd(&unpacker->gzip);
	buffer_release(&unpacker->head);
	buffer_release(&unpacker->deflated);
	buffer_release(&unpacker->fed);
	free(unpacker);
}
