// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/tracing.h"

#include <errno.h>

int trace_prepare(struct btf **btf, struct error *error)
{
	int err = bpf_prepare(error);

	if (err)
		return err;
	*btf = btf__load_vmlinux_btf();
	if (!*btf)
		return error_errno(error, -errno, "cannot read the kernel's BTF");
	if (btf_function_arity(*btf, "bpf_loop") < 0)
		return error_set(error, -ENOSYS,
				 "this kernel's BPF lacks bpf_loop(), which came with Linux 5.17");
	return 0;
}

bool trace_map_next(const struct bpf_map *map, bool *started, void *key, void *value)
{
	int fd = bpf_map__fd(map);

	if (bpf_map_get_next_key(fd, *started ? key : NULL, key))
		return false;
	*started = true;
	return !bpf_map_lookup_elem(fd, key, value);
}
