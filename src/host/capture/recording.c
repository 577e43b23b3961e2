// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "host/capture/recording.h"

#include <errno.h>

struct replay {
	struct backend backend;
	struct recording *recording;
};

struct recording *recording_new(void)
{
	return xcalloc(1, sizeof(struct recording));
}

void recording_free(struct recording *recording)
{
	if (!recording)
		return;
	for (size_t i = 0; i < FETCH_KINDS; i++)
		map_release(&recording->by_key[i]);
	arena_release(&recording->arena);
	free(recording);
}

void recording_add(struct recording *recording, enum fetch_kind kind, const char *key, int err,
		   const char *data, size_t size)
{
	struct answer *answer = map_get(&recording->by_key[kind], key);

	if (!answer) {
		answer = arena_new(&recording->arena, struct answer);
		answer->kind = kind;
		answer->key = arena_strdup(&recording->arena, key);
		*array_push(&recording->arena, &recording->answers) = answer;
		map_put(&recording->by_key[kind], answer->key, answer);
	}
	answer->err = err;
	answer->data = arena_memdup(&recording->arena, data, size);
	answer->size = size;
}

const struct answer *recording_find(const struct recording *recording, enum fetch_kind kind,
				    const char *key)
{
	return map_get(&recording->by_key[kind], key);
}

int recording_replay(const struct recording *recording, enum fetch_kind kind, const char *key,
		     struct buffer *answer)
{
	const struct answer *recorded = recording_find(recording, kind, key);

	if (!recorded)
		return -ENODATA;
	buffer_append(answer, recorded->data, recorded->size);
	return recorded->err;
}

static int replay_fetch(struct backend *backend, enum fetch_kind kind, const char *key,
			struct buffer *answer)
{
	return recording_replay(((struct replay *)backend)->recording, kind, key, answer);
}

static void replay_close(struct backend *backend)
{
	recording_free(((struct replay *)backend)->recording);
	free(backend);
}

struct backend *recording_backend(struct recording *recording)
{
	struct replay *replay = xcalloc(1, sizeof(*replay));

	*replay = (struct replay){ { replay_fetch, replay_close }, recording };
	return &replay->backend;
}
