// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "why/log.h"

#include <errno.h>
#include <inttypes.h>

#include "base/map.h"
#include "base/text.h"
#include "base/units.h"
#include "machine/drivers/mlx5.h"
#include "why/cause.h"
#include "why/message.h"
#include "why/message_errno.h"

enum {
	MOST_KINDS = 256,
	LONGEST_QUOTE = 400,
	ERRNO_WITHIN = 6, /* lines; Open MPI gives it in a table below the message */
};

/* Lines that are no failed verb, yet bear on those with ENOMEM. The last is the strongest. */
static const struct sign {
	const char *text;
	enum cause cause;
} signs[] = {
	{ "page allocation failure", CAUSE_KERNEL_MEMORY },
	{ "vmalloc error", CAUSE_KERNEL_MEMORY },
	{ "Memory cgroup out of memory", CAUSE_MEMORY_CGROUP },
	{ "RLIMIT_MEMLOCK is", CAUSE_MEMLOCK },
	{ "Memlock limit:", CAUSE_MEMLOCK },
};

/* Lines that say the same, but for the process. */
struct kind {
	struct message message;
	uint64_t count, line;
	const char *quote;
};

struct log {
	struct arena *arena;
	uint64_t lines, left_out, long_lines;
	ARRAY(struct kind *) kinds;
	struct map by_key;
	uint64_t sign_lines[ARRAY_SIZE(signs)];
	bool nccl_gave_up;

	/* The last message, while its errno may still follow. */
	struct kind held;
	char held_quote[LONGEST_QUOTE + sizeof("...")];
};

static void file_held(struct log *log)
{
	const struct message *message = &log->held.message;
	AUTO_FREE char *key = NULL;
	struct kind *kind;

	if (!log->held.line)
		return;
	key = xasprintf("%s %s %d %d %d %s %x %x", message->verb, message->device, message->error,
			message->hint, message->host_memory, message->command, message->status,
			message->syndrome);
	kind = map_get(&log->by_key, key);
	if (!kind && log->kinds.count < MOST_KINDS) {
		kind = arena_new(log->arena, struct kind);
		*kind = log->held;
		kind->quote = arena_strdup(log->arena, log->held_quote);
		map_put(&log->by_key, arena_strdup(log->arena, key), kind);
		*array_push(log->arena, &log->kinds) = kind;
	}
	if (kind && kind->message.pid != message->pid)
		kind->message.pid = 0;
	++*(kind ? &kind->count : &log->left_out);
	log->held.line = 0;
}

/* On the next line if the message was wrapped, or in a row such as "Error: Bad address". */
static void take_late_errno(struct log *log, const char *line)
{
	uint64_t distance = log->lines - log->held.line;

	if (distance == 1 || !strncasecmp(line, "err", strlen("err")))
		log->held.message.error = message_lone_errno(line, log->held_quote);
	if (log->held.message.error || distance >= ERRNO_WITHIN)
		file_held(log);
}

static void take_line(struct log *log, char *line, size_t length)
{
	struct message message;

	log->lines++;
	log->long_lines += length > LONGEST_MESSAGE;
	length = length > LONGEST_MESSAGE ? LONGEST_MESSAGE : length;
	/* A log that was cut short by a crash may have runs of NULs. */
	for (char *nul = line; (nul = memchr(nul, '\0', length - (size_t)(nul - line)));)
		*nul = ' ';
	line[length] = '\0';
	line = trim(line);
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (!log->sign_lines[i] && strstr(line, signs[i].text) &&
		    !strstr(line, "unlimited"))
			log->sign_lines[i] = log->lines;
	log->nccl_gave_up |=
		strstr(line, "unhandled system error") || strstr(line, "ncclSystemError");
	if (!message_parse(line, &message)) {
		if (log->held.line)
			take_late_errno(log, line);
		return;
	}
	file_held(log);
	log->held = (struct kind){ message, .line = log->lines };
	snprintf(log->held_quote, sizeof(log->held_quote), "%.*s%s", LONGEST_QUOTE, line,
		 strlen(line) > LONGEST_QUOTE ? "..." : "");
	if (message.error)
		file_held(log);
}

static int take_lines(struct log *log, struct input *input, struct error *error)
{
	AUTO_BUFFER struct buffer text = { 0 };
	int more;

	do {
		char *rest, *end;
		size_t held;

		more = input_read(input, &text, error);
		rest = buffer_text(&text);
		held = text.size;
		while (held && (end = memchr(rest, '\n', held))) {
			take_line(log, rest, (size_t)(end - rest));
			held -= (size_t)(end + 1 - rest);
			rest = end + 1;
		}
		/* Of an overlong line, keep only enough to know it for one. */
		held = held > LONGEST_MESSAGE ? LONGEST_MESSAGE + 1 : held;
		if (held)
			memmove(text.data, rest, held);
		buffer_truncate(&text, held);
	} while (more > 0);
	if (text.size)
		take_line(log, text.data, text.size);
	file_held(log);
	return more;
}

static bool is_candidate(const struct failure *failure, enum cause cause)
{
	array_for_each(candidate, &failure->candidates)
		if (*candidate == cause)
			return true;
	return false;
}

static void explain_refusal(struct arena *arena, const struct message *message,
			    struct failure *failure)
{
	bool is_limit =
		message->status == STATUS_LIMITS_EXCEEDED || message->status == STATUS_NO_RESOURCES;

	failure->cause = CAUSE_FIRMWARE;
	failure->fix = cause_info(CAUSE_FIRMWARE)->fix;
	if (!is_limit)
		return;
	failure->fix = arena_printf(arena, "That status is a limit of the device. %s %s",
				    cause_info(CAUSE_DEVICE_LIMIT)->fix, failure->fix);
	cause_promote(arena, failure, CAUSE_DEVICE_LIMIT);
	cause_promote(arena, failure, CAUSE_FIRMWARE);
}

/* The same errno has many causes, so a library's message only orders them. */
static void rank(const struct log *log, const struct message *message, struct failure *failure)
{
	struct arena *arena = log->arena;

	if (failure->verb)
		cause_rank(arena, failure, message->host_memory ? CAUSE_BIT(CAUSE_GPU_MEMORY) : 0);
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (!log->sign_lines[i] || (failure->error && failure->error != ENOMEM) ||
		    !is_candidate(failure, signs[i].cause))
			continue;
		cause_promote(arena, failure, signs[i].cause);
		failure->text =
			arena_printf(arena, "%s Line %" PRIu64 " points to %s.", failure->text,
				     log->sign_lines[i], cause_name(signs[i].cause));
	}
	if (message->hint && (!failure->verb || is_candidate(failure, message->hint)))
		cause_promote(arena, failure, message->hint);
	/* A GPU's window for peers runs out with ENOMEM too. */
	else if (message->hint == CAUSE_GPU_MEMORY && !message->host_memory &&
		 strstr(failure->verb, "reg"))
		*array_push(arena, &failure->candidates) = CAUSE_GPU_MEMORY;
}

static void conclude(const struct log *log, struct failures *failures)
{
	struct arena *arena = log->arena;

	array_for_each_pointer(kind, &log->kinds) {
		const struct message *message = &kind->message;
		struct failure *failure = array_push(arena, &failures->list);

		*failure = (struct failure){
			message->pid,
			*message->device ? message->device : NULL,
			*message->verb ? message->verb : NULL,
			message->error,
			kind->count,
			.text = arena_printf(arena, "Line %" PRIu64 ": \"%s\".", kind->line,
					     kind->quote),
		};
		if (*message->command)
			explain_refusal(arena, message, failure);
		else
			rank(log, message, failure);
	}
	if (!log->kinds.count && log->nccl_gave_up)
		*array_push(arena, &failures->notes) =
			"NCCL names the call behind its system error only with NCCL_DEBUG=WARN.";
	if (log->left_out)
		*array_push(arena, &failures->notes) = arena_printf(
			arena, "Beyond the first %d kinds of failure, %" PRIu64 " line%s left out.",
			MOST_KINDS, log->left_out, log->left_out > 1 ? "s are" : " is");
	if (log->long_lines)
		*array_push(arena, &failures->notes) = arena_printf(
			arena, "Of %" PRIu64 " line%s, only the first %d bytes were read.",
			log->long_lines, plural(log->long_lines), LONGEST_MESSAGE);
}

int log_read(const char *path, struct failures *failures, struct error *error)
{
	AUTO_CLOSE int fd = input_open(path, error);
	AUTO_INPUT struct input input = input_new(fd, -1);
	struct log log = { &failures->arena };
	int err;

	if (fd < 0)
		return fd;
	err = take_lines(&log, &input, error);
	map_release(&log.by_key);
	if (err)
		return err;
	if (!log.lines)
		*array_push(log.arena, &failures->notes) = "The log is empty.";
	conclude(&log, failures);
	return 0;
}
