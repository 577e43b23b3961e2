/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Which threads are watched, and the call that each is in. */
#pragma once

#include "bpf/tables.bpf.h"
#include "bpf/verbs/kernel.bpf.h"
#include "bpf/verbs/shared.h"

enum {
	MOST_NAMESPACES = 8,
	MOST_GENERATIONS = 32,
	NO_LEVEL = -1,
};

/* Pids are those of the tracer's own namespace. */
const volatile __u32 pid_namespace;
const volatile __u32 watched_pid; /* with its descendants; 0 for any process */
const volatile bool watches_cgroup;

enum qp_trial {
	TRIAL_NONE,
	TRIAL_MADE,
	TRIAL_DROPPED,
};

struct thread {
	bool is_judged, is_watched, privilege_is_told;
	__u8 door;
	__u8 trial; /* enum qp_trial */
	__u32 trial_inline_bytes;
	__u32 pid, device;
	__u64 start_ns; /* 0 between calls */
	__u64 argument;
	struct verb_evidence evidence;
};

#define DEFINE_TASK_STORAGE(name, value_type)            \
	struct {                                         \
		__uint(type, BPF_MAP_TYPE_TASK_STORAGE); \
		__uint(map_flags, BPF_F_NO_PREALLOC);    \
		__type(key, int);                        \
		__type(value, value_type);               \
	} name SEC(".maps")

DEFINE_TASK_STORAGE(threads, struct thread);
DEFINE_MAP(watched_cgroup, CGROUP_ARRAY, __u32, __u32, 1);

static __always_inline struct upid *number_at(struct pid *pid, int level)
{
	return (void *)pid->numbers + level * bpf_core_type_size(struct upid);
}

/* How deep the tracer's namespace lies, if the task is in it or below it. */
static __noinline int level_of(struct task_struct *task)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	int deepest = (int)BPF_CORE_READ(pid, level);

	for (int level = 0; level < MOST_NAMESPACES && level <= deepest; level++) {
		struct upid *number = number_at(pid, level);

		if (BPF_CORE_READ(number, ns, ns.inum) == pid_namespace)
			return level;
	}
	return NO_LEVEL;
}

/* 0 if the process has none there. */
static __always_inline __u32 pid_of(struct task_struct *task, int level)
{
	struct pid *pid = BPF_CORE_READ(task, group_leader, thread_pid);
	struct upid *number = number_at(pid, level);

	if (level == NO_LEVEL || (int)BPF_CORE_READ(pid, level) < level)
		return 0;
	return BPF_CORE_READ(number, nr);
}

static __noinline bool descends_from_watched(struct task_struct *task, int level)
{
	for (int i = 0; i < MOST_GENERATIONS; i++) {
		__u32 pid = pid_of(task, level);

		if (pid == watched_pid || pid <= 1)
			return pid == watched_pid;
		task = BPF_CORE_READ(task, real_parent);
	}
	return false;
}

static __always_inline bool is_in_watched_cgroup(void)
{
	return !watches_cgroup || bpf_current_task_under_cgroup(&watched_cgroup, 0) == 1;
}

/* The running thread, or NULL if it is not watched. */
static __always_inline struct thread *watched_thread(void)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread *thread;

	if (!counting || !is_in_watched_cgroup())
		return NULL;
	thread = bpf_task_storage_get(&threads, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (!thread) {
		lose_event();
		return NULL;
	}
	if (!thread->is_judged) {
		int level = level_of(task);

		thread->pid = pid_of(task, level);
		if (!thread->is_watched)
			thread->is_watched = !watched_pid || descends_from_watched(task, level);
		thread->is_judged = true;
	}
	return thread->is_watched ? thread : NULL;
}

/* The running thread, if it is in a watched call. */
static __always_inline struct thread *calling_thread(void)
{
	struct thread *thread = bpf_task_storage_get(&threads, bpf_get_current_task_btf(), NULL, 0);

	return thread && thread->start_ns ? thread : NULL;
}

/* A daemon leaves its ancestors before its first verb, so descent is also noted at birth. */
SEC("tp_btf/sched_process_fork")
int BPF_PROG(forked, struct task_struct *parent, struct task_struct *child)
{
	struct thread *thread = bpf_task_storage_get(&threads, parent, NULL, 0);

	if (thread ? !thread->is_watched : !descends_from_watched(parent, level_of(parent)))
		return 0;
	thread = bpf_task_storage_get(&threads, child, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (!thread)
		return lose_event();
	thread->is_watched = true;
	return 0;
}
