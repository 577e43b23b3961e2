// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/available.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/text.h"
#include "config.h"

enum {
	/* Older headers lack the names. */
	CAPABILITY_PERFMON = 38,
	CAPABILITY_BPF = 39,
};

bool has_capability(unsigned int number)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capget, &header, data) &&
	       data[CAP_TO_INDEX(number)].effective >> number % 32 & 1;
}

static bool is_privileged(void)
{
	return has_capability(CAP_SYS_ADMIN) ||
	       (has_capability(CAPABILITY_BPF) && has_capability(CAPABILITY_PERFMON));
}

static bool lockdown_hides_memory(void)
{
	AUTO_BUFFER struct buffer modes = { 0 };

	return !file_read("/sys/kernel/security/lockdown", KIB, &modes, NULL) &&
	       strstr(buffer_text(&modes), "[confidentiality]");
}

int bpf_check_available(struct error *error)
{
	if (!HAVE_BPF)
		return error_set(
			error, -ENOSYS,
			"this rdmacost was built without BPF, which takes libbpf 1.0, clang and bpftool");
	if (!is_privileged())
		return error_set(error, -EPERM, "BPF needs root%s",
				 geteuid() ? "" : " with CAP_SYS_ADMIN, which this one lacks");
	if (lockdown_hides_memory())
		return error_set(
			error, -EACCES,
			"kernel lockdown (confidentiality) keeps BPF from reading the kernel");
	if (access("/sys/kernel/btf/vmlinux", R_OK))
		return error_set(
			error, -ENOENT,
			"this kernel has no BTF: /sys/kernel/btf/vmlinux needs CONFIG_DEBUG_INFO_BTF");
	return 0;
}
