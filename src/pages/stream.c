// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "pages/stream.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>
#include <zstd.h>

#include "base/alloc.h"
#include "base/cleanup.h"

enum {
	LONGEST_MAGIC = 6,
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

struct stream {
	int fd;
	uint64_t file_bytes;
	bool at_end, inside_frame;
	/* Takes from `input`; returns the bytes made, which may be none. NULL for plain text. */
	ssize_t (*decode)(struct stream *stream, char *bytes, size_t size, struct error *error);
	z_stream gzip;
	ZSTD_DStream *zstd;
	size_t taken, filled;
	unsigned char input[STREAM_MIN_READ + LONGEST_MAGIC];
};

static ssize_t read_file(struct stream *stream, void *bytes, size_t size, struct error *error)
{
	ssize_t got = stream->at_end ? 0 : TEMP_FAILURE_RETRY(read(stream->fd, bytes, size));

	if (got < 0)
		return error_errno(error, -errno, "cannot read it");
	stream->file_bytes += (uint64_t)got;
	stream->at_end = !got;
	return got;
}

static ssize_t decode_gzip(struct stream *stream, char *bytes, size_t size, struct error *error)
{
	z_stream *gzip = &stream->gzip;
	int result;

	/* Like gzip, allow zeroes after a member: tapes and dd pad with them. */
	while (!stream->inside_frame && stream->taken < stream->filled &&
	       !stream->input[stream->taken])
		stream->taken++;
	stream->inside_frame |= stream->taken < stream->filled;
	gzip->next_in = stream->input + stream->taken;
	gzip->avail_in = (uInt)(stream->filled - stream->taken);
	gzip->next_out = (Bytef *)bytes;
	gzip->avail_out = (uInt)size;
	result = inflate(gzip, Z_NO_FLUSH);
	stream->taken = stream->filled - gzip->avail_in;
	if (result == Z_STREAM_END) {
		stream->inside_frame = false;
		inflateReset(gzip);
	} else if (result != Z_OK && result != Z_BUF_ERROR) {
		return error_set(error, -EILSEQ, "its gzip data is damaged: %s",
				 gzip->msg ?: zError(result));
	}
	return (ssize_t)(size - gzip->avail_out);
}

static ssize_t decode_zstd(struct stream *stream, char *bytes, size_t size, struct error *error)
{
	ZSTD_inBuffer in = { stream->input, stream->filled, stream->taken };
	ZSTD_outBuffer out = { bytes, size, 0 };
	size_t wanted = ZSTD_decompressStream(stream->zstd, &out, &in);

	if (ZSTD_isError(wanted))
		return error_set(error, -EILSEQ, "its zstd data cannot be read: %s",
				 ZSTD_getErrorName(wanted));
	if (in.pos > stream->taken || out.pos)
		stream->inside_frame = wanted;
	stream->taken = in.pos;
	return (ssize_t)out.pos;
}

#define HAS_MAGIC(stream, magic)                  \
	((stream)->filled >= sizeof(magic) - 1 && \
	 !memcmp((stream)->input, magic, sizeof(magic) - 1))

static int choose_decoder(struct stream *stream, struct error *error)
{
	if (HAS_MAGIC(stream, "\x1f\x8b")) {
		if (inflateInit2(&stream->gzip, GZIP_WINDOW_BITS) != Z_OK)
			return error_errno(error, -ENOMEM, "cannot start zlib");
		stream->decode = decode_gzip;
	} else if (HAS_MAGIC(stream, "\x28\xb5\x2f\xfd") || HAS_MAGIC(stream, "\x50\x2a\x4d\x18")) {
		/* The second is the skippable frame with which pzstd begins. */
		stream->zstd = must_exist(ZSTD_createDStream());
		stream->decode = decode_zstd;
	} else if (HAS_MAGIC(stream, "\3757zXZ")) {
		return error_set(error, -EILSEQ, "it is an xz file: pipe it through xzcat");
	} else if (HAS_MAGIC(stream, "BZh")) {
		return error_set(error, -EILSEQ, "it is a bzip2 file: pipe it through bzcat");
	} else if (HAS_MAGIC(stream, "PK\3\4")) {
		return error_set(error, -EILSEQ, "it is a zip file: pipe it through unzip -p");
	}
	return 0;
}

int stream_open(int fd, struct stream **opened, struct error *error)
{
	AUTO_FREE struct stream *stream = xcalloc(1, sizeof(*stream));
	int err;

	stream->fd = fd;
	while (stream->filled < LONGEST_MAGIC && !stream->at_end) {
		ssize_t got =
			read_file(stream, stream->input + stream->filled, STREAM_MIN_READ, error);

		if (got < 0)
			return (int)got;
		stream->filled += (size_t)got;
	}
	err = choose_decoder(stream, error);
	if (!err)
		*opened = TAKE(stream);
	return err;
}

static ssize_t read_plain(struct stream *stream, char *bytes, size_t size, struct error *error)
{
	size_t held = MIN(stream->filled - stream->taken, size);

	if (!held)
		return read_file(stream, bytes, size, error);
	memcpy(bytes, stream->input + stream->taken, held);
	stream->taken += held;
	return (ssize_t)held;
}

ssize_t stream_read(struct stream *stream, char *bytes, size_t size, struct error *error)
{
	if (!stream->decode)
		return read_plain(stream, bytes, size, error);
	for (;;) {
		ssize_t got = stream->decode(stream, bytes, size, error);

		if (got)
			return got;
		if (stream->taken < stream->filled)
			continue;
		got = read_file(stream, stream->input, STREAM_MIN_READ, error);
		if (got <= 0)
			return got;
		stream->taken = 0;
		stream->filled = (size_t)got;
	}
}

uint64_t stream_file_bytes(const struct stream *stream)
{
	return stream->file_bytes;
}

bool stream_was_cut(const struct stream *stream)
{
	return stream->inside_frame;
}

void stream_close(struct stream *stream)
{
	if (stream->decode == decode_gzip)
		inflateEnd(&stream->gzip);
	ZSTD_freeDStream(stream->zstd);
	free(stream);
}
