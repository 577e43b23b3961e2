// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/verbs/hooks.h"

#include <errno.h>

#include "base/text.h"

static const struct hook {
	const char *program;
	enum sight sight;
	/* Of a kprobe. The others name their place themselves, and it is in vmlinux. */
	const char *module, *function;
	bool is_optional; /* it has an alternative, or only adds a figure */
	/* The kernel skips a kprobe that interrupts another, but such a call is no verb's. */
	bool runs_in_interrupts;
} table[] = {
	/* Exits come first, so that no entry goes without one. */
	{ "call_out", SIGHT_VERBS, "ib_uverbs", "ib_uverbs_ioctl" },
	{ "call_out", SIGHT_VERBS, "ib_uverbs", "ib_uverbs_write" },
	{ "call_out", SIGHT_CM, "rdma_ucm", "ucma_write" },
	{ "ioctl_in", SIGHT_VERBS, "ib_uverbs", "ib_uverbs_ioctl" },
	{ "write_in", SIGHT_VERBS, "ib_uverbs", "ib_uverbs_write" },
	{ "cm_in", SIGHT_CM, "rdma_ucm", "ucma_write" },
	{ "forked", SIGHT_ORPHANS },

	{ "command_out", SIGHT_FIRMWARE, "mlx5_core", "cmd_exec" },
	{ "command_in", SIGHT_FIRMWARE, "mlx5_core", "cmd_exec" },
	{ "handler_out", SIGHT_QUEUE, "mlx5_core", "cmd_work_handler" },
	{ "handler_in", SIGHT_QUEUE, "mlx5_core", "cmd_work_handler" },
	{ "work_queued", SIGHT_QUEUE },

	{ "capable_out", SIGHT_MEMLOCK },
	{ "buffer_in", SIGHT_MEMLOCK, "ib_uverbs", "ib_umem_get", true },
	{ "buffer_in", SIGHT_MEMLOCK, "ib_core", "__ib_umem_get_va", true },
	{ "pin_out", SIGHT_PINS },
	{ "charge_out", SIGHT_RDMA_CGROUP },
	{ "uncharge_in", SIGHT_RDMA_CGROUP, .is_optional = true },
	{ "out_of_memory_in", SIGHT_MEMORY },
	{ "no_memory_in", SIGHT_MEMORY, NULL, "warn_alloc", .runs_in_interrupts = true },
	{ "madvise_out", SIGHT_MAPPINGS },
	{ "mmap_out", SIGHT_MAPPINGS },
	{ "gid_out", SIGHT_PATHS, "ib_core", "rdma_get_gid_attr", .runs_in_interrupts = true },
	{ "gid_in", SIGHT_PATHS, "ib_core", "rdma_get_gid_attr", .runs_in_interrupts = true },
	{ "route_out", SIGHT_PATHS, "ib_core", "rdma_addr_find_l2_eth_by_grh" },
	{ "route_in", SIGHT_PATHS, "ib_core", "rdma_addr_find_l2_eth_by_grh" },
	{ "pool_out", SIGHT_POOLS, "rdma_rxe", "__rxe_add_to_pool", true },
};

#define for_each_hook(hook) \
	for (const struct hook *hook = table; hook < table + ARRAY_SIZE(table); hook++)

static bool module_has(const char *module, const char *file)
{
	AUTO_FREE char *path = xasprintf("/sys/module/%s/%s", module, file);

	return !access(path, F_OK);
}

static bool has_place(const struct bpf_program *program, const struct btf *btf)
{
	const char *section = bpf_program__section_name(program);
	const char *function = after_text(section, "fentry/") ?: after_text(section, "fexit/");

	return !function || btf_function_arity(btf, function) >= 0;
}

void hooks_choose(struct hooks *hooks, struct bpf_object *object, const struct btf *btf)
{
	if (!module_has("mlx5_core", ""))
		hooks->wanted &= ~(SIGHT_FIRMWARE | SIGHT_QUEUE);
	for_each_hook(hook)
	{
		struct bpf_program *program =
			bpf_object__find_program_by_name(object, hook->program);

		if (!(hooks->wanted & hook->sight) || !has_place(program, btf))
			bpf_program__set_autoload(program, false);
	}
}

static struct bpf_link *attach_kprobe(struct kprobes *kprobes, const struct hook *hook,
				      const struct bpf_program *program)
{
	bool at_return = streq(bpf_program__section_name(program), "kretprobe");
	AUTO_FREE char *place = NULL;

	if (!hook->module || !module_has(hook->module, "initstate")) {
		/* It may be built in. If not, the program may yet make the kernel load it. */
		struct bpf_link *link = kprobes_attach(kprobes, program, hook->function, at_return,
						       !hook->runs_in_interrupts);

		if (link || !hook->module || hook->is_optional)
			return link;
	}
	place = xasprintf("%s:%s", hook->module, hook->function);
	return kprobes_attach(kprobes, program, place, at_return, !hook->runs_in_interrupts);
}

int hooks_attach(struct hooks *hooks, struct bpf_object *object, struct error *error)
{
	int err = kprobes_open(&hooks->kprobes, error);

	if (err)
		return err;
	for_each_hook(hook)
	{
		struct bpf_program *program =
			bpf_object__find_program_by_name(object, hook->program);
		struct bpf_link *link = NULL;

		if (!(hooks->wanted & ~hooks->blind & hook->sight))
			continue;
		if (hook->function)
			link = attach_kprobe(&hooks->kprobes, hook, program);
		else if (bpf_program__autoload(program))
			link = bpf_program__attach(program);
		if (link)
			*array_push(NULL, &hooks->links) = link;
		else if (hook->sight == SIGHT_VERBS)
			return error_errno(error, -errno, "cannot put a kprobe on %s()",
					   hook->function);
		else if (!hook->is_optional)
			hooks->blind |= hook->sight;
	}
	return 0;
}

void hooks_detach(struct hooks *hooks)
{
	while (hooks->links.count)
		bpf_link__destroy(hooks->links.items[--hooks->links.count]);
	free(TAKE(hooks->links.items));
	kprobes_close(&hooks->kprobes);
}
