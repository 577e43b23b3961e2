/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The running kernel's types and memory. Only in builds with BPF. */
#pragma once

#include "base/cleanup.h"
#include "bpf/walk/walk.h"

struct kernel;

int kernel_open(struct kernel **opened, struct error *error);
void kernel_close(struct kernel *kernel);
DEFINE_CLEANUP(struct kernel *, kernel_close)
#define AUTO_KERNEL CLEANUP(kernel_close_pointer)

struct kernel_memory *kernel_memory(struct kernel *kernel);
/* In the BTF of `module`, or with NULL in the kernel's own. */
int kernel_resolve(struct kernel *kernel, const char *module, const struct path *paths,
		   size_t count, struct field *fields, struct error *error);
/* The same, resolved once for each `paths`. The fields last as long as `kernel`. */
int kernel_layout(struct kernel *kernel, const char *module, const struct path *paths, size_t count,
		  const struct field **fields, struct error *error);
/* The addresses of the caller's struct task_struct, and of its struct file, or 0. */
uint64_t kernel_own_task(const struct kernel *kernel);
uint64_t kernel_find_file(struct kernel *kernel, int fd);
/* The address of the kobject whose sysfs folder is open as `folder`. */
int kernel_find_kobject(struct kernel *kernel, int folder, uint64_t *kobject, struct error *error);
