// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/walk/kernel.h"

#include <errno.h>
#include <fcntl.h>

#include "base/array.h"
#include "bpf/loader.h"
#include "peek.bpf.skel.h"

/*
 * The way from a descriptor of ours, open on a device's sysfs folder, to that device. It spares us
 * hooking a kernel function to be handed the pointer.
 */
enum {
	TASK_FILES,
	FILES_TABLE,
	TABLE_FILES,
	FILE_INODE,
	INODE_NODE,
	NODE_KOBJECT,
	KOBJECT_NODE,
};

static const struct path kobject_paths[] = {
	[TASK_FILES] = { "task_struct", "files", FIELD_POINTER },
	[FILES_TABLE] = { "files_struct", "fdt", FIELD_POINTER },
	[TABLE_FILES] = { "fdtable", "fd", FIELD_POINTER },
	[FILE_INODE] = { "file", "f_inode", FIELD_POINTER },
	[INODE_NODE] = { "inode", "i_private", FIELD_POINTER },
	[NODE_KOBJECT] = { "kernfs_node", "priv", FIELD_POINTER },
	[KOBJECT_NODE] = { "kobject", "sd", FIELD_POINTER },
};

struct layout {
	const struct path *paths;
	int err;
	struct error error;
	struct field *fields;
};

struct kernel {
	struct kernel_memory memory;
	struct peek_bpf *program;
	struct btf *vmlinux;
	struct field kobject_fields[ARRAY_SIZE(kobject_paths)];
	struct arena arena;
	ARRAY(struct layout) layouts;
};

static const uint8_t *peek(struct kernel_memory *memory, uint64_t address)
{
	struct peek_bpf *program = ((struct kernel *)memory)->program;
	struct bpf_test_run_opts run = { .sz = sizeof(run) };

	program->bss->address = address;
	if (bpf_prog_test_run_opts(bpf_program__fd(program->progs.peek), &run) || run.retval)
		return NULL;
	return program->bss->block;
}

static bool peek_table(struct kernel_memory *memory, struct peek_table *table)
{
	struct peek_bpf *program = ((struct kernel *)memory)->program;
	struct bpf_test_run_opts run = { .sz = sizeof(run) };

	memcpy(&program->bss->table, table, offsetof(struct peek_table, entries));
	if (bpf_prog_test_run_opts(bpf_program__fd(program->progs.peek_table), &run) || run.retval)
		return false;
	*table = program->bss->table;
	return true;
}

struct kernel_memory *kernel_memory(struct kernel *kernel)
{
	return &kernel->memory;
}

int kernel_resolve(struct kernel *kernel, const char *module, const struct path *paths,
		   size_t count, struct field *fields, struct error *error)
{
	AUTO_BTF struct btf *types = module ? btf__load_module_btf(module, kernel->vmlinux) : NULL;
	int err = types ? 0 : -errno;
	AUTO_FREE char *state = NULL;

	if (!module)
		return layout_resolve(kernel->vmlinux, paths, count, fields, error);
	if (types)
		return layout_resolve(types, paths, count, fields, error);
	if (err != -ENOENT)
		return error_errno(error, err, "cannot read the BTF of %s", module);
	/* It may be built in. One that is loaded may be a vendor's, with other types. */
	state = xasprintf("/sys/module/%s/initstate", module);
	if (!access(state, F_OK) || layout_resolve(kernel->vmlinux, paths, count, fields, NULL))
		return error_set(error, -ENOENT, "this kernel has no BTF for %s", module);
	return 0;
}

int kernel_open(struct kernel **opened, struct error *error)
{
	AUTO_KERNEL struct kernel *kernel = xcalloc(1, sizeof(*kernel));
	int err = bpf_prepare(error);

	if (err)
		return err;
	kernel->memory = (struct kernel_memory){ peek, peek_table };
	kernel->vmlinux = btf__load_vmlinux_btf();
	if (!kernel->vmlinux)
		return error_errno(error, -errno, "cannot read the kernel's BTF");
	err = kernel_resolve(kernel, NULL, kobject_paths, ARRAY_SIZE(kobject_paths),
			     kernel->kobject_fields, error);
	if (err)
		return err;
	kernel->program = peek_bpf__open_and_load();
	if (!kernel->program)
		return bpf_failed(error, -errno, "load");
	/* Any run tells us our task, and no kernel has anything to read at 0. */
	peek(&kernel->memory, 0);
	if (!kernel->program->bss->task)
		return error_set(error, -EOPNOTSUPP,
				 "this kernel cannot run a BPF program on demand");
	*opened = TAKE(kernel);
	return 0;
}

void kernel_close(struct kernel *kernel)
{
	peek_bpf__destroy(kernel->program);
	btf__free(kernel->vmlinux);
	arena_release(&kernel->arena);
	free(kernel);
}

int kernel_layout(struct kernel *kernel, const char *module, const struct path *paths, size_t count,
		  const struct field **fields, struct error *error)
{
	struct layout *layout = NULL;

	array_for_each(known, &kernel->layouts)
		if (known->paths == paths)
			layout = known;
	if (!layout) {
		layout = array_push(&kernel->arena, &kernel->layouts);
		layout->paths = paths;
		layout->fields = arena_alloc(&kernel->arena, count * sizeof(**fields));
		layout->err = kernel_resolve(kernel, module, paths, count, layout->fields,
					     &layout->error);
	}
	*fields = layout->fields;
	return layout->err ? error_set(error, layout->err, "%s", layout->error.text) : 0;
}

uint64_t kernel_own_task(const struct kernel *kernel)
{
	return kernel->program->bss->task;
}

uint64_t kernel_find_file(struct kernel *kernel, int fd)
{
	struct walk walk = { .memory = &kernel->memory, .fields = kernel->kobject_fields };
	uint64_t at = walk_follow(&walk, kernel_own_task(kernel), TASK_FILES);

	at = walk_follow(&walk, walk_follow(&walk, at, FILES_TABLE), TABLE_FILES);
	return walk_read_slot(&walk, at, (uint64_t)fd, TABLE_FILES);
}

int kernel_find_kobject(struct kernel *kernel, int folder, uint64_t *kobject, struct error *error)
{
	uint64_t file = kernel_find_file(kernel, folder), node;
	struct walk walk = { .memory = &kernel->memory, .fields = kernel->kobject_fields };

	node = walk_follow(&walk, walk_follow(&walk, file, FILE_INODE), INODE_NODE);
	*kobject = walk_follow(&walk, node, NODE_KOBJECT);
	walk_require(&walk, walk_read(&walk, *kobject, KOBJECT_NODE) == node,
		     "its sysfs folder does not lead to a live device");
	return walk.err ? error_set(error, walk.err, "%s", walk.error.text) : 0;
}
