/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Hooks that only leave evidence in the running call. Good calls pass them too, so it is judged at
 * the call's end, and only if that failed.
 */
#pragma once

#include "bpf/verbs/threads.bpf.h"

enum {
	MOST_POOLS = 64,
	RDMACG_OBJECTS = 1,
	GFP_DIRECT_RECLAIM = 0x400,
	GFP_NOWARN = 0x2000,
};

static __always_inline struct verb_evidence *evidence_of_call(void)
{
	struct thread *thread = calling_thread();

	return thread ? &thread->evidence : NULL;
}

/* ib_umem_get(device, address, size, access). Drivers pin their queues with it too. */
SEC("kprobe")
int buffer_in(struct pt_regs *registers)
{
	struct verb_evidence *evidence = evidence_of_call();

	if (!evidence)
		return 0;
	evidence->buffer.address = ARGUMENT_2(registers);
	evidence->buffer.bytes = ARGUMENT_3(registers);
	evidence->seen |= SEEN_BUFFER;
	return 0;
}

/* The kernel asks this only once the limit is exceeded, or if it is 0. */
SEC("fexit/capable")
int BPF_PROG(capable_out, int capability)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct verb_evidence *evidence = capability == CAP_IPC_LOCK ? evidence_of_call() : NULL;

	if (!evidence)
		return 0;
	evidence->memlock.soft = task->signal->rlim[RLIMIT_MEMLOCK].rlim_cur;
	evidence->memlock.hard = task->signal->rlim[RLIMIT_MEMLOCK].rlim_max;
	evidence->memlock.pinned_pages = task->mm->pinned_vm.counter;
	evidence->seen |= (__u8)fexit_result(ctx) ? SEEN_PRIVILEGE : SEEN_MEMLOCK;
	return 0;
}

static long note_mapping(struct task_struct *task, struct vm_area_struct *area,
			 struct verb_mapping *mapping)
{
	struct file *file = BPF_CORE_READ(area, vm_file);
	struct inode *inode = BPF_CORE_READ(file, f_inode);

	mapping->flags = BPF_CORE_READ(area, vm_flags);
	mapping->start = BPF_CORE_READ(area, vm_start);
	mapping->end = BPF_CORE_READ(area, vm_end);
	if (!file)
		return 0;
	mapping->first_page = BPF_CORE_READ(area, vm_pgoff);
	mapping->file_system = BPF_CORE_READ(inode, i_sb, s_magic);
	mapping->file_bytes = BPF_CORE_READ(inode, i_size);
	mapping->file_mode = BPF_CORE_READ(inode, i_mode);
	bpf_probe_read_kernel_str(mapping->file, sizeof(mapping->file),
				  BPF_CORE_READ(file, f_path.dentry, d_name.name));
	return 0;
}

/* A pin that gets part of the way returns a count, so one that fails starts at the bad page. */
SEC("fexit/pin_user_pages_fast")
int BPF_PROG(pin_out, unsigned long start, int count, unsigned int flags, void *pages, int result)
{
	struct verb_evidence *evidence = result < 0 ? evidence_of_call() : NULL;
	struct verb_mapping mapping;

	if (!evidence)
		return 0;
	__builtin_memset(&mapping, 0, sizeof(mapping));
	evidence->pin.lookup_error =
		-bpf_find_vma(bpf_get_current_task_btf(), start, note_mapping, &mapping, 0);
	evidence->pin.mapping = mapping;
	evidence->pin.address = start;
	evidence->pin.error = -result;
	evidence->pin.writes = flags & FOLL_WRITE;
	evidence->seen |= SEEN_PIN;
	return 0;
}

/* A controller's own struct starts with its state. */
static __always_inline void note_cgroup(struct verb_evidence *evidence, void *controlled)
{
	struct cgroup_subsys_state *state = controlled;

	evidence->cgroup.state = (__u64)state;
	evidence->cgroup.is_v1 = BPF_CORE_READ(state, cgroup, root, hierarchy_id);
}

SEC("fexit/rdmacg_try_charge")
int BPF_PROG(charge_out, void *charged, void *device, int resource, int result)
{
	struct verb_evidence *evidence = result == -EAGAIN ? evidence_of_call() : NULL;

	if (!evidence)
		return 0;
	evidence->cgroup.of_objects = resource == RDMACG_OBJECTS;
	evidence->seen |= SEEN_CHARGE;
	return 0;
}

/* A charge that fails is undone up to the ancestor that refused. Others go up to the root. */
SEC("fentry/rdmacg_uncharge_hierarchy")
int BPF_PROG(uncharge_in, void *own, void *device, struct rdma_cgroup *refusing, int resource)
{
	struct verb_evidence *evidence = refusing ? evidence_of_call() : NULL;
	struct list_head *node;

	if (!evidence)
		return 0;
	note_cgroup(evidence, refusing);
	evidence->cgroup.has_limit = false;
	evidence->seen |= SEEN_RDMA_CGROUP;
	node = BPF_CORE_READ(refusing, rpools.next);
	for (int i = 0; i < MOST_POOLS && node != &refusing->rpools; i++) {
		struct rdmacg_resource_pool *pool =
			(void *)node - bpf_core_field_offset(struct rdmacg_resource_pool, cg_node);

		if (BPF_CORE_READ(pool, device) == device) {
			int handles = BPF_CORE_READ(pool, resources[0].max);
			int objects = BPF_CORE_READ(pool, resources[RDMACG_OBJECTS].max);

			evidence->cgroup.limit = resource == RDMACG_OBJECTS ? objects : handles;
			evidence->cgroup.has_limit = true;
			break;
		}
		node = BPF_CORE_READ(node, next);
	}
	return 0;
}

SEC("fentry/out_of_memory")
int BPF_PROG(out_of_memory_in, struct oom_control *control)
{
	struct verb_evidence *evidence = evidence_of_call();
	struct mem_cgroup *full = BPF_CORE_READ(control, memcg);

	if (!evidence)
		return 0;
	evidence->seen |= full ? SEEN_MEMORY_CGROUP : SEEN_NO_MEMORY;
	if (full && bpf_core_field_exists(struct mem_cgroup, memory)) {
		note_cgroup(evidence, full);
		evidence->cgroup.limit = BPF_CORE_READ(full, memory.max);
	}
	return 0;
}

/*
 * warn_alloc(flags, ...) is variadic, which fentry refuses. It is also entered for a try that has a
 * fallback, as a huge page's has, and for an interrupt's.
 */
SEC("kprobe")
int no_memory_in(struct pt_regs *registers)
{
	struct verb_evidence *evidence = evidence_of_call();

	if (evidence &&
	    (ARGUMENT_1(registers) & (GFP_DIRECT_RECLAIM | GFP_NOWARN)) == GFP_DIRECT_RECLAIM)
		evidence->seen |= SEEN_NO_MEMORY;
	return 0;
}

/* rdma_get_gid_attr(device, port, index) */
SEC("kprobe")
int gid_in(struct pt_regs *registers)
{
	struct verb_evidence *evidence = evidence_of_call();

	if (!evidence || evidence->seen & SEEN_GID)
		return 0;
	evidence->gid.port = ARGUMENT_2(registers);
	evidence->gid.index = ARGUMENT_3(registers);
	return 0;
}

SEC("kretprobe")
int gid_out(struct pt_regs *registers)
{
	__u32 error = error_of((long)RETURNED(registers));
	struct verb_evidence *evidence = error ? evidence_of_call() : NULL;

	if (!evidence)
		return 0;
	evidence->gid.error = error;
	evidence->seen |= SEEN_GID;
	return 0;
}

/* rdma_addr_find_l2_eth_by_grh(source, destination, ...) */
SEC("kprobe")
int route_in(struct pt_regs *registers)
{
	struct verb_evidence *evidence = evidence_of_call();

	if (!evidence)
		return 0;
	bpf_probe_read_kernel(evidence->route.source, 16, (void *)ARGUMENT_1(registers));
	bpf_probe_read_kernel(evidence->route.destination, 16, (void *)ARGUMENT_2(registers));
	return 0;
}

SEC("kretprobe")
int route_out(struct pt_regs *registers)
{
	__u32 error = error_of((int)RETURNED(registers));
	struct verb_evidence *evidence = error ? evidence_of_call() : NULL;

	if (!evidence)
		return 0;
	evidence->route.error = error;
	evidence->seen |= SEEN_ROUTE;
	return 0;
}

/* __rxe_add_to_pool(). Devices with firmware keep their counts there. */
SEC("kretprobe")
int pool_out(struct pt_regs *registers)
{
	struct verb_evidence *evidence = (int)RETURNED(registers) ? evidence_of_call() : NULL;

	if (evidence)
		evidence->seen |= SEEN_FULL_POOL;
	return 0;
}
