/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The kernel's types and constants that the verbs tracer uses. None is a module's. */
#pragma once

#include "bpf/prelude.bpf.h"

enum {
	ENOENT = 2,
	EINTR = 4,
	EBADF = 9,
	EAGAIN = 11,
	ENOMEM = 12,
	EINVAL = 22,
	ENOTTY = 25,
	ENOSPC = 28,
	ENODATA = 61,
	EPROTONOSUPPORT = 93,
	EOPNOTSUPP = 95,
	ECONNREFUSED = 111,
	ERESTARTSYS = 512,
	MAX_ERRNO = 4095,

	CAP_IPC_LOCK = 14,
	RLIMIT_MEMLOCK = 8,
	MADV_DONTFORK = 10,
	FOLL_WRITE = 1,
};

typedef struct {
	long long counter;
} KERNEL_TYPE atomic64_t;

struct list_head {
	struct list_head *next;
} KERNEL_TYPE;

struct super_block {
	unsigned long s_magic;
} KERNEL_TYPE;

struct inode {
	unsigned short i_mode;
	struct super_block *i_sb;
	__u32 i_rdev;
	long long i_size;
} KERNEL_TYPE;

struct qstr {
	const unsigned char *name;
} KERNEL_TYPE;

struct dentry {
	struct qstr d_name;
} KERNEL_TYPE;

struct path {
	struct dentry *dentry;
} KERNEL_TYPE;

struct file {
	struct path f_path;
	struct inode *f_inode;
} KERNEL_TYPE;

struct vm_area_struct {
	unsigned long vm_start, vm_end, vm_flags, vm_pgoff;
	struct file *vm_file;
} KERNEL_TYPE;

struct mm_struct {
	int map_count;
	atomic64_t pinned_vm;
} KERNEL_TYPE;

struct rlimit {
	unsigned long rlim_cur, rlim_max;
} KERNEL_TYPE;

struct signal_struct {
	struct rlimit rlim[16];
} KERNEL_TYPE;

struct ns_common {
	unsigned int inum;
} KERNEL_TYPE;

struct pid_namespace {
	struct ns_common ns;
} KERNEL_TYPE;

struct upid {
	int nr;
	struct pid_namespace *ns;
} KERNEL_TYPE;

struct pid {
	unsigned int level;
	struct upid numbers[1];
} KERNEL_TYPE;

struct kernfs_node {
	const char *name;
} KERNEL_TYPE;

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
} KERNEL_TYPE;

struct cgroup_root {
	int hierarchy_id;
} KERNEL_TYPE;

struct cgroup {
	struct cgroup_subsys_state self;
	struct kernfs_node *kn;
	struct cgroup_root *root;
} KERNEL_TYPE;

struct css_set {
	struct cgroup *dfl_cgrp;
} KERNEL_TYPE;

struct task_struct {
	struct mm_struct *mm;
	struct task_struct *real_parent, *group_leader;
	struct pid *thread_pid;
	char comm[16];
	struct signal_struct *signal;
	struct css_set *cgroups;
} KERNEL_TYPE;

struct page_counter {
	unsigned long max;
} KERNEL_TYPE;

struct mem_cgroup {
	struct page_counter memory;
} KERNEL_TYPE;

struct oom_control {
	struct mem_cgroup *memcg;
} KERNEL_TYPE;

struct rdma_cgroup {
	struct list_head rpools;
} KERNEL_TYPE;

struct rdmacg_resource {
	int max;
} KERNEL_TYPE;

struct rdmacg_resource_pool {
	struct rdmacg_device *device;
	struct rdmacg_resource resources[2];
	struct list_head cg_node;
} KERNEL_TYPE;

struct kobject {
	const char *name;
} KERNEL_TYPE;

struct device {
	struct kobject kobj;
} KERNEL_TYPE;

struct workqueue_struct {
	char name[24];
} KERNEL_TYPE;

struct pool_workqueue {
	struct workqueue_struct *wq;
} KERNEL_TYPE;

/* libbpf picks the registers when it loads the program, so that one object fits both machines. */
struct pt_regs___x86_64 {
	unsigned long di, si, dx, cx, r8, r9, ax;
} KERNEL_TYPE;

struct pt_regs___arm64 {
	__u64 regs[31];
} KERNEL_TYPE;

#define REGISTER(registers, x86_64, arm64)                                     \
	(bpf_core_field_exists(((struct pt_regs___x86_64 *)0)->di) ?           \
		 LOAD_HERE(((struct pt_regs___x86_64 *)(registers))->x86_64) : \
		 LOAD_HERE(((struct pt_regs___arm64 *)(registers))->regs[arm64]))
/* The verifier refuses one load from either of two offsets, which is what clang would make. */
#define LOAD_HERE(member)                                      \
	({                                                     \
		__u64 value_ = (member);                       \
		__asm__ volatile("# " #member : "+r"(value_)); \
		value_;                                        \
	})
#define ARGUMENT_1(registers) REGISTER(registers, di, 0)
#define ARGUMENT_2(registers) REGISTER(registers, si, 1)
#define ARGUMENT_3(registers) REGISTER(registers, dx, 2)
#define ARGUMENT_4(registers) REGISTER(registers, cx, 3)
#define ARGUMENT_6(registers) REGISTER(registers, r9, 5)
#define RETURNED(registers) REGISTER(registers, ax, 0)

/* In an fexit program, whatever the number of the function's parameters. */
static __always_inline long fexit_result(void *context)
{
	__u64 result = 0;

	bpf_get_func_ret(context, &result);
	return (long)result;
}

static __always_inline __u32 error_of(long result)
{
	return result < 0 && result >= -MAX_ERRNO ? -result : 0;
}
