// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Whether a module's struct has a member: the one trace that some backported fixes leave. */
#include <errno.h>

#include "base/record.h"
#include "base/text.h"
#include "config.h"
#include "host/query/queries.h"

#if HAVE_BPF
#include "bpf/loader.h"

static bool has_member(const struct btf *types, const struct btf_type *type, const char *name)
{
	for (int i = 0; i < btf_vlen(type); i++)
		if (streq(btf__name_by_offset(types, btf_members(type)[i].name_off), name))
			return true;
	return false;
}

/* A struct that cannot be found is an error: it says nothing about the member. */
static int look_up(const char *module, const char *name, const char *member, bool *present)
{
	AUTO_FREE char *path = xasprintf("/sys/kernel/btf/%s", module);
	AUTO_BTF struct btf *kernel = btf__parse_raw("/sys/kernel/btf/vmlinux");
	AUTO_BTF struct btf *own = kernel ? btf__parse_raw_split(path, kernel) : NULL;
	/* A driver that is built in has its types among the kernel's. */
	const struct btf *types = own ?: kernel;
	int id;

	if (!kernel || (!own && errno != ENOENT))
		return -errno;
	id = btf__find_by_name_kind(types, name, BTF_KIND_STRUCT);
	if (id < 0)
		return id;
	*present = has_member(types, btf__type_by_id(types, id), member);
	return 0;
}

int query_btf_member(const char *argument, struct buffer *out)
{
	AUTO_FREE char *copy = xstrdup(argument ?: "");
	char *member = copy;
	const char *module = strsep(&member, "/"), *name = strsep(&member, "/");
	bool present = false;
	int err;

	if (!member)
		return -EINVAL;
	libbpf_set_print(NULL);
	err = look_up(module, name, member, &present);
	if (err)
		return err;
	record_begin(out, "member");
	record_number(out, "present", present);
	record_end(out);
	return 0;
}
#else
int query_btf_member(const char *argument, struct buffer *out)
{
	return -EOPNOTSUPP;
}
#endif
