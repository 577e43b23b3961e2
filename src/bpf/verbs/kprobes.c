// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/verbs/kprobes.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "base/words.h"

#define GROUP_PREFIX "rdmacost_"
#define MOST_TEXT (16 * MIB)
#define LONGEST_ATTACH_NS (10 * UINT64_C(1000000000))

enum {
	MOST_CALLS_AT_ONCE = 4096, /* the kernel allows no more */
};

static int read_tracefs(const struct kprobes *kprobes, const char *name, struct buffer *text)
{
	AUTO_FREE char *path = xasprintf("%s/%s", kprobes->tracefs, name);

	return file_read(path, MOST_TEXT, text, NULL);
}

/* Never truncate this file: that removes everyone's probes. */
static PRINTF_LIKE(2) int tell_tracefs(const struct kprobes *kprobes, const char *format, ...)
{
	AUTO_FREE char *path = xasprintf("%s/kprobe_events", kprobes->tracefs);
	AUTO_FREE char *line = FORMAT_ARGUMENTS(format);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

	return fd < 0 ? -errno : write_all(fd, line, strlen(line));
}

/*
 * Of "rdmacost_PID/EVENT_STAMP". The kernel keeps an event that is in use, whatever this says, so
 * only one that is about to be opened needs sparing. A pid alone does not tell: it may be a
 * zombie's, another process's by now, or from a container.
 */
static bool is_orphan(const char *name)
{
	const char *number = after_text(name, GROUP_PREFIX), *last = strrchr(name, '_');
	AUTO_FREE char *digits = number ? xmemdup(number, strcspn(number, "/")) : NULL;
	uint64_t pid, stamp;

	if (parse_u64(digits, &pid) || !pid || pid > INT32_MAX || parse_hex(last + 1, &stamp))
		return false;
	return (uint64_t)monotonic_ns() - stamp > LONGEST_ATTACH_NS || (pid_t)pid == getpid() ||
	       (kill((pid_t)pid, 0) && errno == ESRCH);
}

static int sweep(const struct kprobes *kprobes)
{
	AUTO_BUFFER struct buffer definitions = { 0 };
	int err = read_tracefs(kprobes, "kprobe_events", &definitions);

	if (err)
		return err;
	for_each_line(line, buffer_text(&definitions)) {
		const char *name = strchr(next_word(&line) ?: "", ':');

		if (name && is_orphan(name + 1))
			tell_tracefs(kprobes, "-:%s\n", name + 1);
	}
	return 0;
}

int kprobes_open(struct kprobes *kprobes, struct error *error)
{
	int err;

	*kprobes = (struct kprobes){ "/sys/kernel/tracing" };
	if (access("/sys/kernel/tracing/events", F_OK) && errno == ENOENT)
		kprobes->tracefs = "/sys/kernel/debug/tracing";
	err = sweep(kprobes);
	if (err == -ENOENT)
		return error_set(
			error, err,
			"there is no kprobe_events in /sys/kernel/tracing: it needs CONFIG_KPROBE_EVENTS, and `mount -t tracefs tracefs /sys/kernel/tracing`");
	if (err)
		return error_errno(error, err, "cannot read %s/kprobe_events", kprobes->tracefs);
	kprobes->group = arena_printf(&kprobes->arena, GROUP_PREFIX "%d", getpid());
	return 0;
}

static int open_event(const struct kprobes *kprobes, const char *event)
{
	AUTO_FREE char *name = xasprintf("events/%s/%s/id", kprobes->group, event);
	struct perf_event_attr wanted = { .type = PERF_TYPE_TRACEPOINT, .size = sizeof(wanted) };
	AUTO_BUFFER struct buffer text = { 0 };
	uint64_t id = 0;
	int fd = read_tracefs(kprobes, name, &text) ?: parse_u64(trim(buffer_text(&text)), &id);

	if (fd)
		return fd;
	wanted.config = id;
	/* A program runs on every CPU, whichever its event is opened for. */
	fd = (int)syscall(SYS_perf_event_open, &wanted, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

struct bpf_link *kprobes_attach(struct kprobes *kprobes, const struct bpf_program *program,
				const char *place, bool at_return, bool counts_misses)
{
	/* The stamp makes it unique too: kprobe_profile leaves the group out. */
	const char *event =
		arena_printf(&kprobes->arena, "%s_%zu_%" PRIx64, bpf_program__name(program),
			     kprobes->events.count, (uint64_t)monotonic_ns());
	struct bpf_link *link;
	int fd, err;

	if (at_return)
		err = tell_tracefs(kprobes, "r%d:%s/%s %s\n", MOST_CALLS_AT_ONCE, kprobes->group,
				   event, place);
	else
		err = tell_tracefs(kprobes, "p:%s/%s %s\n", kprobes->group, event, place);
	if (!err)
		*array_push(&kprobes->arena, &kprobes->events) = event;
	if (!err && counts_misses)
		*array_push(&kprobes->arena, &kprobes->counted) = event;
	fd = err ?: open_event(kprobes, event);
	if (fd < 0) {
		errno = -fd;
		return NULL;
	}
	link = bpf_program__attach_perf_event(program, fd);
	if (!link) {
		err = errno;
		close(fd);
		errno = err;
	}
	return link;
}

int kprobes_count_misses(const struct kprobes *kprobes, uint64_t *misses)
{
	AUTO_BUFFER struct buffer profile = { 0 };
	int err = read_tracefs(kprobes, "kprobe_profile", &profile);

	*misses = 0;
	for_each_line(line, buffer_text(&profile)) {
		const char *event = next_word(&line), *hits = next_word(&line);
		uint64_t missed;

		if (hits && strings_have(&kprobes->counted, event) &&
		    !parse_u64(next_word(&line), &missed))
			*misses += missed;
	}
	return err;
}

void kprobes_close(struct kprobes *kprobes)
{
	array_for_each_pointer(event, &kprobes->events)
		tell_tracefs(kprobes, "-:%s/%s\n", kprobes->group, event);
	arena_release(&kprobes->arena);
	*kprobes = (struct kprobes){ 0 };
}
