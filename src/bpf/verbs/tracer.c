// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/verbs/tracer.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "bpf/tracing.h"
#include "bpf/verbs/hooks.h"

#include "verbs.bpf.skel.h"

#if defined(__x86_64__) || defined(__aarch64__)
#define KNOWS_REGISTERS true
#else
#define KNOWS_REGISTERS false
#endif

enum {
	/* A flood of events must not keep the loop from its signals and its clock. */
	EVENTS_PER_DRAIN = 1024,
	PREALLOCATED_CELLS = 1 << 16,
	KERNEL_MINOR_BITS = 20,
	CAUSE_SIGHTS = SIGHT_FIRMWARE | SIGHT_MEMLOCK | SIGHT_PINS | SIGHT_RDMA_CGROUP |
		       SIGHT_MEMORY | SIGHT_MAPPINGS | SIGHT_PATHS | SIGHT_POOLS,
};

_Static_assert(sizeof(struct ib_uverbs_query_device_resp) == VERBS_LIMITS_SIZE, "it is an ABI");

struct verbs_tracer {
	const struct verbs_options *options;
	struct verbs_bpf *bpf;
	struct hooks hooks;
	struct ring_buffer *events;
	struct arena arena;
	struct map users, limits; /* by pid and device; by device */
	unsigned int drained;
};

struct key {
	char text[sizeof("ffffffff ffffffff")];
};

static struct key key_of(uint32_t pid, uint32_t device)
{
	struct key key;

	snprintf(key.text, sizeof(key.text), "%x %x", pid, device);
	return key;
}

static const char *name_device(struct arena *arena, uint32_t device)
{
	AUTO_FREE char *path = xasprintf("/sys/dev/char/%u:%u/ibdev", device >> KERNEL_MINOR_BITS,
					 device & ((1U << KERNEL_MINOR_BITS) - 1));
	AUTO_BUFFER struct buffer name = { 0 };

	if (!device || file_read(path, KIB, &name, NULL))
		return NULL;
	return arena_strdup(arena, trim(buffer_text(&name)));
}

/* A number may be another device's later, so each process has its own name for it. */
static struct verb_user *find_user(struct verbs_tracer *tracer, uint32_t pid, uint32_t device)
{
	struct key key = key_of(pid, device);
	struct verb_user *user = map_get(&tracer->users, key.text);

	if (user)
		return user;
	user = arena_new(&tracer->arena, struct verb_user);
	user->device = name_device(&tracer->arena, device);
	map_put(&tracer->users, arena_strdup(&tracer->arena, key.text), user);
	return user;
}

struct verb_user verbs_tracer_user(struct verbs_tracer *tracer, uint32_t pid, uint32_t device)
{
	struct verb_user user = *find_user(tracer, pid, device);

	user.limits = map_get(&tracer->limits, key_of(0, device).text);
	return user;
}

static void meet(struct verbs_tracer *tracer, const struct verb_newcomer *newcomer)
{
	struct verb_user *user = find_user(tracer, newcomer->pid, newcomer->device);

	/* Those outside our namespace all have the pid 0. */
	if (newcomer->pid && !user->command)
		user->command =
			arena_printf(&tracer->arena, "%.*s", VERBS_COMMAND_SIZE, newcomer->command);
}

static void keep_limits(struct verbs_tracer *tracer, const struct verb_limits *limits)
{
	struct key key = key_of(0, limits->device);
	void *kept = map_get(&tracer->limits, key.text);

	if (!kept) {
		kept = arena_alloc(&tracer->arena, sizeof(limits->response));
		map_put(&tracer->limits, arena_strdup(&tracer->arena, key.text), kept);
	}
	memcpy(kept, limits->response, sizeof(limits->response));
}

static int take_event(void *context, void *data, size_t size)
{
	struct verbs_tracer *tracer = context;
	const struct verbs_options *options = tracer->options;
	const struct verb_call *call = data;

	if (call->kind == EVENT_NEWCOMER)
		meet(tracer, data);
	else if (call->kind == EVENT_LIMITS)
		keep_limits(tracer, data);
	else if (call->kind == EVENT_CALL)
		options->on_call(call, verbs_tracer_user(tracer, call->pid, call->device),
				 options->context);
	else
		options->on_failure(data, verbs_tracer_user(tracer, call->pid, call->device),
				    options->context);
	return ++tracer->drained % EVENTS_PER_DRAIN ? 0 : -EAGAIN;
}

int verbs_tracer_events(const struct verbs_tracer *tracer)
{
	return ring_buffer__epoll_fd(tracer->events);
}

void verbs_tracer_drain(void *tracer)
{
	ring_buffer__consume(((struct verbs_tracer *)tracer)->events);
}

static void size_tables(struct verbs_tracer *tracer, const struct btf *btf)
{
	struct verbs_bpf *bpf = tracer->bpf;

	if (!tracer->options->profiles) {
		bpf_map__set_max_entries(bpf->maps.cells, 1);
		bpf_map__set_max_entries(bpf->maps.queue, 1);
		bpf_map__set_max_entries(bpf->maps.firmware, 1);
	} else if (btf_function_arity(btf, "bpf_mem_cache_alloc") >= 0) {
		bpf_map__set_map_flags(bpf->maps.cells, BPF_F_NO_PREALLOC);
	} else {
		/* Before Linux 6.1, it is not safe for a kprobe's table to grow. */
		bpf_map__set_max_entries(bpf->maps.cells, PREALLOCATED_CELLS);
	}
}

static int load_programs(struct verbs_tracer *tracer, struct error *error)
{
	const struct verbs_options *options = tracer->options;
	AUTO_BTF struct btf *btf = NULL;
	struct stat namespace;
	int err = trace_prepare(&btf, error);

	if (err)
		return err;
	if (!KNOWS_REGISTERS)
		return error_set(error, -ENOSYS, "verbs are traced on x86-64 and arm64 only");
	if (stat("/proc/self/ns/pid", &namespace))
		return error_errno(error, -errno, "cannot read /proc/self/ns/pid");
	tracer->bpf = verbs_bpf__open();
	if (!tracer->bpf)
		return bpf_failed(error, -errno, "open");
	tracer->bpf->rodata->pid_namespace = (__u32) namespace.st_ino;
	tracer->bpf->rodata->watched_pid = (__u32)options->pid;
	tracer->bpf->rodata->watches_cgroup = options->cgroup >= 0;
	tracer->bpf->rodata->profiles = options->profiles;
	tracer->bpf->rodata->wants_calls = options->on_call != NULL;
	tracer->bpf->rodata->wants_failures = options->on_failure != NULL;
	size_tables(tracer, btf);
	tracer->hooks.wanted = SIGHT_VERBS | SIGHT_CM | (options->pid ? SIGHT_ORPHANS : 0) |
			       (options->profiles ? SIGHT_FIRMWARE | SIGHT_QUEUE : 0) |
			       (options->on_failure ? CAUSE_SIGHTS : 0);
	hooks_choose(&tracer->hooks, tracer->bpf->obj, btf);
	err = verbs_bpf__load(tracer->bpf);
	return err ? bpf_failed(error, err, "load") : 0;
}

int verbs_tracer_attach(const struct verbs_options *options, struct verbs_tracer **attached,
			struct error *error)
{
	AUTO_VERBS_TRACER struct verbs_tracer *tracer = xcalloc(1, sizeof(*tracer));
	const __u32 only = 0;
	int err;

	tracer->options = options;
	err = load_programs(tracer, error);
	if (err)
		return err;
	if (options->cgroup >= 0 &&
	    bpf_map_update_elem(bpf_map__fd(tracer->bpf->maps.watched_cgroup), &only,
				&options->cgroup, BPF_ANY))
		return error_errno(error, -errno, "cannot watch that cgroup");
	tracer->events =
		ring_buffer__new(bpf_map__fd(tracer->bpf->maps.events), take_event, tracer, NULL);
	if (!tracer->events)
		return error_errno(error, -errno, "cannot open the event buffer");
	err = hooks_attach(&tracer->hooks, tracer->bpf->obj, error);
	if (err)
		return err;
	tracer->bpf->bss->counting = true;
	*attached = TAKE(tracer);
	return 0;
}

unsigned int verbs_tracer_blind(const struct verbs_tracer *tracer)
{
	return tracer->hooks.blind;
}

static uint64_t count_unfinished(const struct verbs_tracer *tracer)
{
	int cpus = libbpf_num_possible_cpus();
	AUTO_FREE struct verb_balance *counts = xcalloc(cpus > 0 ? cpus : 1, sizeof(*counts));
	uint64_t unfinished = 0;
	const __u32 only = 0;

	if (cpus <= 0 || bpf_map_lookup_elem(bpf_map__fd(tracer->bpf->maps.balance), &only, counts))
		return 0;
	for (int cpu = 0; cpu < cpus; cpu++)
		unfinished += counts[cpu].entries - counts[cpu].exits;
	return unfinished;
}

static void note_blindness(struct arena *arena, unsigned int blind, struct strings *notes)
{
	static const struct {
		enum sight sight;
		const char *subject;
	} subjects[] = {
		{ SIGHT_CM, "rdma_cm" },
		{ SIGHT_ORPHANS, "children whose parent has ended" },
		{ SIGHT_FIRMWARE, "mlx5's firmware commands" },
		{ SIGHT_QUEUE, "the queue of mlx5's firmware commands" },
		{ SIGHT_MEMLOCK, "memlock" },
		{ SIGHT_PINS, "failed pins" },
		{ SIGHT_RDMA_CGROUP, "the rdma cgroup" },
		{ SIGHT_MEMORY, "lack of memory" },
		{ SIGHT_MAPPINGS, "the count of mappings" },
		{ SIGHT_PATHS, "GIDs and routes" },
	};
	AUTO_BUFFER struct buffer list = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(subjects); i++)
		if (blind & subjects[i].sight)
			buffer_join(&list, ", ", "%s", subjects[i].subject);
	if (list.size)
		*array_push(arena, notes) = arena_printf(
			arena, "This kernel has no place for a hook on: %s.", list.data);
}

struct verbs_outcome verbs_tracer_finish(struct verbs_tracer *tracer, struct arena *arena)
{
	struct verbs_outcome outcome = { 0 };

	tracer->bpf->bss->counting = false;
	if (kprobes_count_misses(&tracer->hooks.kprobes, &outcome.lost_events))
		*array_push(arena, &outcome.notes) =
			"kprobe_profile cannot be read, so more events may have been lost.";
	outcome.lost_events += bpf_missed_runs(tracer->bpf->obj);
	while (ring_buffer__consume(tracer->events) == -EAGAIN)
		;
	hooks_detach(&tracer->hooks);
	outcome.lost_events += tracer->bpf->bss->lost_events;
	outcome.unfinished = count_unfinished(tracer);
	note_blindness(arena, tracer->hooks.blind, &outcome.notes);
	return outcome;
}

bool verbs_tracer_next_cell(struct verbs_tracer *tracer, bool *started, struct verb_cell *cell,
			    struct verb_sums *sums)
{
	return trace_map_next(tracer->bpf->maps.cells, started, cell, sums);
}

bool verbs_tracer_next_command(struct verbs_tracer *tracer, bool *started, struct firmware_key *key,
			       struct firmware_sums *sums)
{
	return trace_map_next(tracer->bpf->maps.firmware, started, key, sums);
}

void verbs_tracer_free(struct verbs_tracer *tracer)
{
	hooks_detach(&tracer->hooks);
	ring_buffer__free(tracer->events);
	verbs_bpf__destroy(tracer->bpf);
	map_release(&tracer->users);
	map_release(&tracer->limits);
	arena_release(&tracer->arena);
	free(tracer);
}
