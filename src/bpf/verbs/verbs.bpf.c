// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Every verb and rdma_cm call that enters the kernel. Three file operations carry them all. Their
 * addresses are taken, so they cannot be inlined, and kprobes on them need no module's BTF.
 */
#include "base/histogram_bucket.h"
#include "bpf/verbs/evidence.bpf.h"
#include "bpf/verbs/firmware.bpf.h"
#include "bpf/verbs/request.bpf.h"

enum {
	MOST_NEWCOMERS = 1 << 15,
	MOST_CGROUP_LEVELS = 16,
};

const volatile bool wants_calls, wants_failures;

struct user {
	__u32 pid, device;
};

DEFINE_MAP(cells, HASH, struct verb_cell, struct verb_sums, VERBS_MAX_CELLS);
DEFINE_MAP(users, HASH, struct user, bool, MOST_NEWCOMERS);
/* By the kernel's own pid. */
DEFINE_MAP(last_devices, LRU_HASH, __u32, __u32, MOST_NEWCOMERS);
DEFINE_MAP(balance, PERCPU_ARRAY, __u32, struct verb_balance, 1);

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 4 << 20);
} events SEC(".maps");

static __always_inline struct verb_balance *balance_here(void)
{
	const __u32 only = 0;

	return bpf_map_lookup_elem(&balance, &only);
}

/* Names must be learnt while the process and the device are there. */
static __noinline void introduce(__u32 pid, __u32 device)
{
	struct verb_newcomer newcomer = { EVENT_NEWCOMER, pid, device };
	struct task_struct *task = bpf_get_current_task_btf();
	const struct user user = { pid, device };
	const __u32 process = bpf_get_current_pid_tgid() >> 32;
	const bool known = true;

	if (wants_failures && device)
		bpf_map_update_elem(&last_devices, &process, &device, BPF_ANY);
	if (bpf_map_lookup_elem(&users, &user))
		return;
	BPF_CORE_READ_STR_INTO(&newcomer.command, task, group_leader, comm);
	if (!bpf_ringbuf_output(&events, &newcomer, sizeof(newcomer), 0))
		bpf_map_update_elem(&users, &user, &known, BPF_ANY);
}

static __always_inline int begin(enum verb_door door, struct file *file, __u64 argument)
{
	struct thread *thread = watched_thread();
	struct verb_balance *counts = balance_here();
	__u32 device;

	if (!thread || !counts)
		return 0;
	device = file ? BPF_CORE_READ(file, f_inode, i_rdev) : 0;
	if (!thread->door || (device && device != thread->device) ||
	    (door == DOOR_CM && thread->door != DOOR_CM))
		introduce(thread->pid, device);
	counts->entries++;
	thread->door = door;
	thread->device = device ?: thread->device;
	thread->argument = argument;
	thread->evidence.seen = 0;
	thread->start_ns = bpf_ktime_get_ns();
	return 0;
}

SEC("kprobe")
int ioctl_in(struct pt_regs *registers)
{
	if ((__u32)ARGUMENT_2(registers) != RDMA_VERBS_IOCTL)
		return 0;
	return begin(DOOR_METHOD, (void *)ARGUMENT_1(registers), ARGUMENT_3(registers));
}

SEC("kprobe")
int write_in(struct pt_regs *registers)
{
	return begin(DOOR_WRITE, (void *)ARGUMENT_1(registers), ARGUMENT_2(registers));
}

/* rdma_cm's file belongs to no device. */
SEC("kprobe")
int cm_in(struct pt_regs *registers)
{
	return begin(DOOR_CM, NULL, ARGUMENT_2(registers));
}

static __always_inline int count_call(const struct verb_call *call)
{
	struct verb_cell cell = { call->pid, call->device, call->verb,
				  histogram_bucket(call->duration_ns) };
	const struct verb_sums none = { 0 };
	struct verb_sums *sums = find_or_add(&cells, &cell, &none);

	if (!sums)
		return lose_event();
	__sync_fetch_and_add(&sums->calls, 1);
	__sync_fetch_and_add(&sums->total_ns, call->duration_ns);
	if (call->error && !call->is_routine)
		__sync_fetch_and_add(&sums->errors, 1);
	if (!call->error && call->bytes)
		__sync_fetch_and_add(&sums->bytes, call->bytes);
	if (call->duration_ns > sums->max_ns)
		sums->max_ns = call->duration_ns;
	return 0;
}

static __noinline void name_cgroup(struct verb_cgroup *path, struct cgroup_subsys_state *state)
{
	path->size = 0;
	path->is_whole = false;
	for (int i = 0; state && i < MOST_CGROUP_LEVELS; i++) {
		struct cgroup_subsys_state *parent = BPF_CORE_READ(state, parent);
		const char *name = BPF_CORE_READ(state, cgroup, kn, name);
		/* Read back, so that the verifier meets the same range in each round. */
		__u64 at = *(volatile __u32 *)&path->size;
		long size;

		path->is_whole = !parent;
		if (!parent || at >= VERBS_PATH_SIZE)
			return;
		size = bpf_probe_read_kernel_str(path->names + at, VERBS_PATH_SIZE, name);
		if (size <= 0)
			return;
		path->size = at + size;
		state = parent;
	}
}

static __noinline int tell_failure(const struct verb_call *call, const struct verb_request *request,
				   const struct verb_evidence *evidence)
{
	struct verb_failure *failure = bpf_ringbuf_reserve(&events, sizeof(*failure), 0);
	struct task_struct *task = bpf_get_current_task_btf(), *ancestor = task;
	bool was_refused = evidence->seen & (SEEN_RDMA_CGROUP | SEEN_MEMORY_CGROUP);
	struct cgroup *own = BPF_CORE_READ(task, cgroups, dfl_cgrp);
	int level = level_of(task);

	if (!failure)
		return lose_event();
	failure->call = *call;
	failure->call.kind = EVENT_FAILURE;
	failure->request = *request;
	failure->evidence = *evidence;
	failure->mappings = BPF_CORE_READ(task, mm, map_count);
	for (int i = 0; i < VERBS_ANCESTORS; i++) {
		ancestor = BPF_CORE_READ(ancestor, real_parent);
		failure->ancestors[i] = pid_of(ancestor, level);
	}
	name_cgroup(&failure->own_cgroup, &own->self);
	name_cgroup(&failure->refusing_cgroup, was_refused ? (void *)evidence->cgroup.state : NULL);
	bpf_ringbuf_submit(failure, 0);
	return 0;
}

static __always_inline void tell_limits(__u32 device, __u64 response)
{
	struct verb_limits *limits = bpf_ringbuf_reserve(&events, sizeof(*limits), 0);

	if (!limits)
		return;
	limits->kind = EVENT_LIMITS;
	limits->device = device;
	if (READ_USER(limits->response, response))
		bpf_ringbuf_discard(limits, 0);
	else
		bpf_ringbuf_submit(limits, 0);
}

/* rdma_cm reports a failure as an event, which a later call fetches with success. */
static __always_inline void blame_event(struct verb_call *call, const struct verb_request *request)
{
	switch (request->cm_event) {
	case CM_EVENT_ADDR_ERROR:
		call->verb.method = CM_RESOLVE_ADDR;
		break;
	case CM_EVENT_ROUTE_ERROR:
		call->verb.method = CM_RESOLVE_ROUTE;
		break;
	case CM_EVENT_MULTICAST_ERROR:
		call->verb.method = CM_JOIN_MULTICAST;
		break;
	case CM_EVENT_CONNECT_ERROR:
	case CM_EVENT_UNREACHABLE:
	case CM_EVENT_REJECTED:
		call->verb.method = CM_CONNECT;
		break;
	default:
		return;
	}
	/* A positive status is the peer's reason. */
	call->error = error_of(request->cm_status) ?: ECONNREFUSED;
}

static __always_inline void judge(struct thread *thread, struct verb_call *call,
				  const struct parsed *parsed)
{
	if (call->verb.door == DOOR_CM)
		blame_event(call, &parsed->request);
	if (call->error) {
		if (!call->is_routine)
			tell_failure(call, &parsed->request, &thread->evidence);
	} else if (thread->evidence.seen & SEEN_PRIVILEGE && !thread->privilege_is_told) {
		thread->privilege_is_told = true;
		tell_failure(call, &parsed->request, &thread->evidence);
	} else if (call->verb.door == DOOR_WRITE && call->verb.method == WRITE_QUERY_DEVICE) {
		tell_limits(call->device, parsed->response);
	}
}

static __always_inline bool is_verb(const struct verb_id *verb, __u32 command, __u32 method)
{
	return verb->door == DOOR_WRITE ?
		       verb->method == command :
		       verb->door == DOOR_METHOD && METHOD(verb->object, verb->method) == method;
}

/*
 * No query tells the largest inline size, so libfabric makes and at once drops QPs with ever larger
 * ones.
 */
static __noinline bool ends_qp_trial(struct thread *thread, const struct parsed *parsed,
				     __u32 error)
{
	bool creates = is_verb(&parsed->verb, WRITE_CREATE_QP, CREATE_QP);
	bool destroys = is_verb(&parsed->verb, WRITE_DESTROY_QP, DESTROY_QP);

	if (creates && error == EINVAL && thread->trial == TRIAL_DROPPED &&
	    parsed->request.inline_bytes > thread->trial_inline_bytes)
		return true;
	if (creates && !error) {
		thread->trial = TRIAL_MADE;
		thread->trial_inline_bytes = parsed->request.inline_bytes;
	} else {
		thread->trial =
			destroys && thread->trial == TRIAL_MADE ? TRIAL_DROPPED : TRIAL_NONE;
	}
	return false;
}

/* Of all three. */
SEC("kretprobe")
int call_out(struct pt_regs *registers)
{
	struct thread *thread = calling_thread();
	struct verb_balance *counts = balance_here();
	struct verb_call call;
	struct parsed parsed;

	if (!thread || !counts || !counting)
		return 0;
	__builtin_memset(&call, 0, sizeof(call));
	call.end_ns = bpf_ktime_get_ns();
	call.duration_ns = call.end_ns - thread->start_ns;
	call.error = error_of((long)RETURNED(registers));
	thread->start_ns = 0;
	counts->exits++;

	__builtin_memset(&parsed, 0, sizeof(parsed));
	if (thread->door == DOOR_METHOD)
		parse_ioctl(&parsed, thread->argument);
	else if (thread->door == DOOR_WRITE)
		parse_write(&parsed, thread->argument);
	else
		parse_cm(&parsed, thread->argument, !call.error);
	call.kind = EVENT_CALL;
	call.pid = thread->pid;
	call.device = thread->door == DOOR_CM ? 0 : thread->device;
	call.verb = parsed.verb;
	/* That length stands for a whole address space, on demand. */
	call.bytes = parsed.request.bytes == ~0ULL ? 0 : parsed.request.bytes;
	call.is_routine = call.error && is_routine(&parsed, call.error);
	if (!call.is_routine)
		call.is_routine = ends_qp_trial(thread, &parsed, call.error);

	if (profiles)
		count_call(&call);
	if (wants_calls && bpf_ringbuf_output(&events, &call, sizeof(call), 0))
		lose_event();
	if (wants_failures)
		judge(thread, &call, &parsed);
	return 0;
}

/* Only a process that has used a device can have made these for a verb. */
static __always_inline int tell_no_mapping(enum verb_door door, __u32 error, __u64 bytes)
{
	const __u32 process = bpf_get_current_pid_tgid() >> 32;
	__u32 *device = bpf_map_lookup_elem(&last_devices, &process);
	struct thread *thread = device ? watched_thread() : NULL;
	struct verb_request request;
	struct verb_call call;

	if (!thread)
		return 0;
	__builtin_memset(&request, 0, sizeof(request));
	__builtin_memset(&call, 0, sizeof(call));
	call.pid = thread->pid;
	call.device = thread->device ?: *device;
	call.error = error;
	call.verb.door = door;
	call.bytes = bytes;
	thread->evidence.seen = 0;
	return tell_failure(&call, &request, &thread->evidence);
}

/* With fork protection, libibverbs does this before it registers, and it splits a mapping. */
SEC("fexit/do_madvise")
int BPF_PROG(madvise_out, void *memory, unsigned long start, unsigned long bytes, int advice)
{
	if (advice != MADV_DONTFORK || (int)fexit_result(ctx) != -EAGAIN)
		return 0;
	return tell_no_mapping(DOOR_MADVISE, EAGAIN, bytes);
}

/* Providers map queues and doorbells after the verb that made them. */
SEC("fexit/vm_mmap_pgoff")
int BPF_PROG(mmap_out, struct file *file, unsigned long address, unsigned long bytes)
{
	return fexit_result(ctx) == -ENOMEM ? tell_no_mapping(DOOR_MMAP, ENOMEM, bytes) : 0;
}
