// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/loader.h"

#include <errno.h>
#include <string.h>

enum {
	KERNEL_ENOTSUPP = 524, /* leaks to user space, where it has no name */
};

static VPRINTF_LIKE(2) int print_when_asked(enum libbpf_print_level level, const char *format,
					    va_list arguments)
{
	if (level == LIBBPF_DEBUG || !getenv("RDMACOST_BPF_DEBUG"))
		return 0;
	return vfprintf(stderr, format, arguments);
}

int bpf_prepare(struct error *error)
{
	libbpf_set_print(print_when_asked);
	return bpf_check_available(error);
}

int bpf_failed(struct error *error, int code, const char *step)
{
	if (code == -EPERM)
		return error_set(
			error, code,
			"not permitted to %s a BPF program: a container or a security policy forbids it",
			step);
	if (code == -KERNEL_ENOTSUPP || code == -ENOSYS)
		return error_set(error, code, "this kernel cannot %s this kind of BPF program",
				 step);
	return error_set(
		error, code,
		"the kernel would not %s the BPF program: %s (RDMACOST_BPF_DEBUG=1 shows more)",
		step, strerror(-code));
}

int btf_function_arity(const struct btf *btf, const char *name)
{
	int id = btf__find_by_name_kind(btf, name, BTF_KIND_FUNC);

	return id < 0 ? -ENOENT : btf_vlen(btf__type_by_id(btf, btf__type_by_id(btf, id)->type));
}

uint64_t bpf_missed_runs_of(const struct bpf_program *program)
{
	struct bpf_prog_info info;
	__u32 size = sizeof(info);
	int fd = bpf_program__fd(program);

	memset(&info, 0, sizeof(info));
	return fd >= 0 && !bpf_obj_get_info_by_fd(fd, &info, &size) ? info.recursion_misses : 0;
}

uint64_t bpf_missed_runs(const struct bpf_object *object)
{
	struct bpf_program *program = NULL;
	uint64_t missed = 0;

	while ((program = bpf_object__next_program(object, program)))
		missed += bpf_missed_runs_of(program);
	return missed;
}
