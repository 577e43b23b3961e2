// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/iommu/frames.h"

#include <sys/param.h>

#include "base/alloc.h"

enum {
	WORD_FRAMES = 64,
	CHUNK_WORDS = 512,
	CHUNK_FRAMES = WORD_FRAMES * CHUNK_WORDS,
};

/* The bits that the span has in the word of its first frame, which it then loses. */
static uint64_t take_word(struct span *span)
{
	uint64_t bit = span->first % WORD_FRAMES;
	uint64_t count = MIN(WORD_FRAMES - bit, span->end - span->first);

	span->first += count;
	return UINT64_MAX >> (WORD_FRAMES - count) << bit;
}

void frames_add(struct frames *frames, struct span span)
{
	while (span.first < span.end) {
		uint64_t chunk = span.first / CHUNK_FRAMES, *word, added;

		while (frames->chunks.count <= chunk)
			array_push(NULL, &frames->chunks);
		if (!frames->chunks.items[chunk])
			frames->chunks.items[chunk] = xcalloc(CHUNK_WORDS, sizeof(*word));
		word = &frames->chunks.items[chunk][span.first / WORD_FRAMES % CHUNK_WORDS];
		added = take_word(&span) & ~*word;
		*word |= added;
		frames->count += (uint64_t)__builtin_popcountll(added);
	}
}

uint64_t frames_within(const struct frames *frames, struct span span)
{
	uint64_t count = 0;

	while (span.first < span.end && span.first / CHUNK_FRAMES < frames->chunks.count) {
		const uint64_t *words = frames->chunks.items[span.first / CHUNK_FRAMES];
		uint64_t index = span.first / WORD_FRAMES % CHUNK_WORDS;

		if (words)
			count += (uint64_t)__builtin_popcountll(words[index] & take_word(&span));
		else
			span.first += CHUNK_FRAMES - span.first % CHUNK_FRAMES;
	}
	return count;
}

/* The first frame at or after `from` that is in the set, or is not. At most the chunks' end. */
static uint64_t find_frame(const struct frames *frames, uint64_t from, bool present)
{
	while (from / CHUNK_FRAMES < frames->chunks.count) {
		const uint64_t *words = frames->chunks.items[from / CHUNK_FRAMES];
		uint64_t word = words ? words[from / WORD_FRAMES % CHUNK_WORDS] : 0;
		uint64_t step = words ? WORD_FRAMES : CHUNK_FRAMES;

		word = (present ? word : ~word) >> from % WORD_FRAMES;
		if (word)
			return from + (uint64_t)__builtin_ctzll(word);
		from += step - from % step;
	}
	return from;
}

struct span frames_next(const struct frames *frames, uint64_t from)
{
	uint64_t first = find_frame(frames, from, true);

	return (struct span){ first, find_frame(frames, first, false) };
}

void frames_release(struct frames *frames)
{
	array_for_each_pointer(words, &frames->chunks)
		free(words);
	free(frames->chunks.items);
	*frames = (struct frames){ 0 };
}
