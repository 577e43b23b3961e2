// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#define COLLECT_READ_C
#include <errno.h>

#include "base/text.h"
#include "base/words.h"
#include "machine/collect/collector.h"

enum {
	MOST_GAPS = 64,
	LONGEST_TEXT = 4096, /* a sysfs attribute is a page at most */
};

static const char blocked[] = "the read blocked and was given up";

const char *collector_failure(struct collector *collector, int err)
{
	const struct system *system = &collector->machine->system;

	switch (-err) {
	case EACCES:
	case EPERM:
		if (system->root == TRUTH_NO)
			return "needs root";
		return err == -EPERM &&
				       streq_any(system->lockdown, "integrity", "confidentiality") ?
			       "barred by lockdown" :
			       "permission denied";
	case ENOENT:
	case ENOTDIR:
		return system->complete ? "not on this host" : "not in the capture";
	case ENODATA:
		return "not in the capture";
	case ETIMEDOUT:
		return blocked;
	case EBADFD:
		return "not a regular file";
	case EILSEQ:
	case EINVAL:
		return "garbled or not readable";
	default:
		return arena_strdup(collector->arena, strerror(-err));
	}
}

void collector_add_gap(struct collector *collector, const char *source, const char *reason)
{
	struct machine *machine = collector->machine;

	array_for_each(gap, &machine->gaps) {
		if (streq(gap->reason, reason) &&
		    (machine->gaps.count >= MOST_GAPS ||
		     streq(last_component(gap->source), last_component(source)))) {
			gap->count++;
			return;
		}
	}
	*array_push(collector->arena, &machine->gaps) = (struct gap){
		.source = arena_strdup(collector->arena, source),
		.reason = arena_strdup(collector->arena, reason),
		.blocked = streq(reason, blocked),
		.count = 1,
	};
}

static bool is_absence(int err)
{
	return err == -ENOENT || err == -ENOTDIR;
}

/* The one place that tells what is absent from what could not be read. Returns whether it matters.
 */
static bool note_unseen(struct collector *collector, const char *source, int err)
{
	struct system *system = &collector->machine->system;
	const char **unseen = collector->unseen ?: &system->use_unseen;

	if (!err || is_absence(err) || collector->stakes == STAKES_NONE)
		return false;
	/* A partial capture is never idle anyway. */
	if (err == -ENODATA && !system->live &&
	    (!system->complete || collector->stakes == STAKES_NEWER_USE))
		return false;
	if (!*unseen)
		*unseen = arena_printf(collector->arena, "%s: %s", source,
				       collector_failure(collector, err));
	return true;
}

static const char *note_failure(struct collector *collector, const char *source, int err)
{
	const char *reason = collector_failure(collector, err);

	note_unseen(collector, source, err);
	if (!is_absence(err) && err != -ENODATA)
		collector_add_gap(collector, source, reason);
	return reason;
}

static int checked(struct collector *collector, const char *source, int err)
{
	if (note_unseen(collector, source, err))
		note_failure(collector, source, err);
	return err;
}

int collector_read(struct collector *collector, char **text, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);

	return checked(collector, path, host_read(collector->host, text, "%s", path));
}

int collector_read_bytes(struct collector *collector, struct buffer *bytes, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);

	return checked(collector, path, host_read_bytes(collector->host, bytes, "%s", path));
}

int collector_link(struct collector *collector, char **target, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);
	int err = host_link(collector->host, target, "%s", path);

	/* EINVAL says that it is there and is no link. */
	return err == -EINVAL ? err : checked(collector, path, err);
}

int collector_list(struct collector *collector, struct listing *listing, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);

	return checked(collector, path, host_list(collector->host, listing, "%s", path));
}

int collector_query(struct collector *collector, char **records, const char *format, ...)
{
	AUTO_FREE char *question = FORMAT_ARGUMENTS(format);

	return checked(collector, question, host_query(collector->host, records, "%s", question));
}

const char *collector_text(struct collector *collector, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);
	AUTO_FREE char *text = NULL;
	int err = host_read(collector->host, &text, "%s", path);

	if (!err && strlen(text) > LONGEST_TEXT)
		err = -EFBIG;
	if (err)
		note_failure(collector, path, err);
	return err || !*text ? NULL : arena_strdup(collector->arena, text);
}

/* Which devices there are, and whose, bears on every function. */
static void note_layout_failure(struct collector *collector, const char *source, int err)
{
	struct collector everyone = *collector;

	everyone.unseen = NULL;
	note_failure(&everyone, source, err);
}

const char *collector_link_name(struct collector *collector, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);
	AUTO_FREE char *target = NULL;
	int err = host_link(collector->host, &target, "%s", path);

	if (err) {
		WITH_STAKES(collector, err == -EINVAL ? STAKES_NONE : collector->stakes);
		note_layout_failure(collector, path, err);
		return NULL;
	}
	while (ends_with(target, "/"))
		target[strlen(target) - 1] = '\0';
	return *target ? arena_strdup(collector->arena, last_component(target)) : NULL;
}

struct fact collector_number(struct collector *collector, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);
	uint64_t value;
	int err = host_read_u64(collector->host, &value, "%s", path);

	return err ? fact_unknown(note_failure(collector, path, err)) : fact_known(value, "sysfs");
}

struct fact collector_hex(struct collector *collector, const char *format, ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);
	uint64_t value;
	int err = host_read_hex(collector->host, &value, "%s", path);

	return err ? fact_unknown(note_failure(collector, path, err)) : fact_known(value, "sysfs");
}

bool collector_listing(struct collector *collector, struct listing *listing, const char *format,
		       ...)
{
	AUTO_FREE char *path = FORMAT_ARGUMENTS(format);
	int err = host_list(collector->host, listing, "%s", path);

	if (err)
		note_layout_failure(collector, path, err);
	return !err;
}

char *collector_records(struct collector *collector, const char **reason, const char *format, ...)
{
	AUTO_FREE char *question = FORMAT_ARGUMENTS(format);
	char *records = NULL;
	int err = host_query(collector->host, &records, "%s", question);
	const char *failure;

	if (!err)
		return records;
	WITH_STAKES(collector, reason ? STAKES_NONE : collector->stakes);
	*strchrnul(question, '/') = '\0';
	failure = note_failure(collector, question, err);
	if (reason)
		*reason = failure;
	return NULL;
}

const char *field_text(struct collector *collector, const struct record *record, const char *key)
{
	const char *value = record_get(record, key);

	return value && *value ? arena_strdup(collector->arena, value) : NULL;
}

enum truth field_truth(const struct record *record, const char *key)
{
	const char *value = record_get(record, key);

	return streq_any(value, "0", "1") ? truth_of(*value == '1') : TRUTH_UNKNOWN;
}
