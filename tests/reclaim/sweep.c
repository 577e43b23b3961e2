// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * sweep SNAPSHOT...: fails each recorded answer in turn, with each of three errors, and prints
 * every case in which a refusal becomes a plan. A snapshot that holds no refusal is an error.
 */
#include <errno.h>

#include "base/file.h"
#include "base/text.h"
#include "host/capture/recording.h"
#include "machine/assess/assess.h"
#include "machine/collect/collect.h"
#include "reclaim/planner.h"

struct failing {
	struct backend backend;
	const struct recording *recording;
	const struct answer *victim;
	int err;
};

static int failing_fetch(struct backend *backend, enum fetch_kind request, const char *key,
			 struct buffer *answer)
{
	const struct failing *failing = (struct failing *)backend;
	const struct answer *recorded = recording_find(failing->recording, request, key);

	if (recorded && recorded == failing->victim)
		return failing->err;
	return recording_replay(failing->recording, request, key, answer);
}

static void failing_close(struct backend *backend)
{
}

/* Appends " FUNCTION/HOW" for each way in which a function would be refused, or else taken. */
static void judge(struct failing *failing, struct buffer *refused, struct buffer *planned)
{
	static const struct {
		const char *how;
		enum parked action;
		bool named;
	} ways[] = {
		{ "bare", PARKED_FUNCTION, false },
		{ "named", PARKED_FUNCTION, true },
		{ "rdma-only", PARKED_RDMA_ONLY, true },
	};
	AUTO_HOST struct host *host = host_new(&failing->backend, false);
	AUTO_MACHINE struct machine *machine = collect(host);
	AUTO_PLAN struct plan plan = { 0 };

	assess(machine);
	/* A plan for a partial capture defers what it cannot see, and one for the machine does not.
	 */
	machine->system.live = true;
	array_for_each_pointer(function, &machine->functions) {
		for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
			struct step *step = plan_add_step(&plan, function, ways[i].action);

			step->named = ways[i].named;
			guard_step(&plan, step, machine);
			buffer_printf(step->result == RESULT_REFUSED ? refused : planned, " %s/%s",
				      function->name, ways[i].how);
		}
	}
}

static size_t count_escapes(struct failing *failing, const char *must_refuse)
{
	AUTO_BUFFER struct buffer refused = { 0 };
	AUTO_BUFFER struct buffer planned = { 0 };
	size_t escapes = 0;
	char *rest;

	judge(failing, &refused, &planned);
	rest = buffer_text(&planned);
	for (const char *way; (way = next_word(&rest));) {
		if (!has_word(must_refuse, way))
			continue;
		printf("%s is planned once %s fails: %s\n", way, failing->victim->key,
		       strerror(-failing->err));
		escapes++;
	}
	return escapes;
}

static bool sweep(const char *path, struct recording *recording)
{
	static const int errors[] = { -EIO, -ETIMEDOUT, -EACCES };
	struct failing failing = { { failing_fetch, failing_close }, recording };
	AUTO_BUFFER struct buffer refused = { 0 };
	AUTO_BUFFER struct buffer planned = { 0 };
	AUTO_BUFFER struct buffer text = { 0 };
	size_t escapes = 0;
	struct error error;

	if (file_read(path, SNAPSHOT_LIMIT, &text, &error) ||
	    snapshot_parse(&text, recording, &error)) {
		printf("%s\n", error.text);
		return false;
	}
	judge(&failing, &refused, &planned);
	array_for_each_pointer(answer, &recording->answers) {
		for (size_t i = 0; i < ARRAY_SIZE(errors); i++) {
			failing.victim = answer;
			failing.err = errors[i];
			escapes += count_escapes(&failing, refused.data);
		}
	}
	printf("%s: %zu failures, %zu escapes from%s\n", path,
	       recording->answers.count * ARRAY_SIZE(errors), escapes,
	       refused.data ?: " no refusal");
	return refused.size && !escapes;
}

int main(int argc, char **argv)
{
	bool good = argc > 1;

	for (int i = 1; i < argc; i++) {
		struct recording *recording = recording_new();

		good &= sweep(argv[i], recording);
		recording_free(recording);
	}
	return !good;
}
