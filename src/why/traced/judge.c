// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "bpf/verbs/names.h"
#include "why/cause.h"
#include "why/traced/rules.h"

enum {
	REJECTED_NO_LISTENER = 8,
};

const char *cgroup_path(struct arena *arena, const struct verb_cgroup *cgroup)
{
	const char *path = "";

	if (!cgroup->is_whole)
		return NULL;
	for (size_t at = 0; at < cgroup->size; at += strlen(cgroup->names + at) + 1)
		path = arena_printf(arena, "/%s%s", cgroup->names + at, path);
	return *path ? path : "/";
}

static const char *refusing_path(const struct failed_call *call)
{
	return cgroup_path(call->arena, &call->seen->refusing_cgroup);
}

const char *refusing_cgroup(const struct failed_call *call)
{
	const char *path = refusing_path(call);

	return path ? arena_printf(call->arena, "the cgroup %s", path) :
		      "its cgroup, or one above that,";
}

const char *advise_cgroup(const struct failed_call *call, const char *controller, const char *file,
			  const char *value)
{
	const char *path = refusing_path(call);
	bool is_v1 = call->seen->evidence.cgroup.is_v1;
	AUTO_FREE char *target = text_shell_word(
		arena_printf(call->arena, "/sys/fs/cgroup%s%s%s/%s", is_v1 ? "/" : "",
			     is_v1 ? controller : "", path ?: "", file));
	AUTO_FREE char *word = text_shell_word(value);

	if (!path)
		return NULL;
	return arena_printf(
		call->arena,
		"Raise the limit in whatever made that cgroup. While it lasts: `echo %s >%s`.",
		word, target);
}

static bool fits_always(const struct failed_call *call)
{
	return true;
}

/* Only soft-RoCE and siw name a parent. */
static bool is_software(const struct failed_call *call)
{
	AUTO_FREE char *parent = NULL;

	return call->user.device &&
	       !host_read(call->host, &parent, "/sys/class/infiniband/%s/parent",
			  call->user.device);
}

/* The causes that never fail a verb without passing one of the hooks. */
static unsigned int ruled_out(const struct failed_call *call)
{
	const struct verb_request *request = &call->seen->request;
	unsigned int causes = CAUSE_BIT(CAUSE_MAP_COUNT);

	if (!(call->blind & SIGHT_RDMA_CGROUP))
		causes |= CAUSE_BIT(CAUSE_RDMA_CGROUP);
	/* A few drivers count pinned pages by themselves, and so have no buffer to show. */
	if (!(call->blind & SIGHT_MEMLOCK) && !saw(call, SEEN_MEMLOCK) &&
	    (saw(call, SEEN_BUFFER) || !request->bytes))
		causes |= CAUSE_BIT(CAUSE_MEMLOCK);
	if (is_software(call))
		causes |= CAUSE_BIT(CAUSE_FIRMWARE);
	if (failed_to_pin(call))
		causes |= CAUSE_BIT(CAUSE_DEVICE_LIMIT) | CAUSE_BIT(CAUSE_FIRMWARE);
	return causes;
}

static void explain_unknown(const struct failed_call *call, struct failure *failure)
{
	const struct verb_request *request = &call->seen->request;
	const struct verb_evidence *evidence = &call->seen->evidence;

	if (request->cm_event == CM_EVENT_REJECTED) {
		failure->text = arena_printf(
			call->arena,
			"the peer rejected it with status %d. On InfiniBand and RoCE, 8 means that nothing listens on that port, and 28 that the program there refused.",
			request->cm_status);
		if (request->cm_status == REJECTED_NO_LISTENER)
			failure->fix = "Check the port, and start the server first.";
		return;
	}
	cause_rank(call->arena, failure, ruled_out(call));
	if (failed_to_pin(call))
		failure->text = arena_printf(
			call->arena, "the page at 0x%" PRIx64 " could not be pinned (%s).",
			(uint64_t)evidence->pin.address, strerror((int)evidence->pin.error));
	else
		failure->text = arena_printf(call->arena, "%s, and no hook saw the reason.",
					     strerror(failure->error));
}

static uint64_t variant_of_unknown(const struct failed_call *call)
{
	return (uint64_t)ruled_out(call) << 32 | (uint32_t)call->seen->request.cm_status;
}

static const struct rule rule_unknown = { CAUSE_UNKNOWN, fits_always, explain_unknown,
					  variant_of_unknown };

const struct rule *rule_find(const struct failed_call *call)
{
	/* Evidence that a call can survive comes last. */
	static const struct rule *const rules[] = {
		&rule_memlock,	     &rule_rdma_cgroup,	  &rule_gpu_memory, &rule_bad_address,
		&rule_empty_gid,     &rule_gid_family,	  &rule_route,	    &rule_no_gid,
		&rule_cm_route,	     &rule_full_pool,	  &rule_too_large,  &rule_firmware,
		&rule_memory_cgroup, &rule_kernel_memory,
	};
	enum verb_door door = call->seen->call.verb.door;

	/* Programs map and advise for their own reasons too. */
	if (door == DOOR_MMAP || door == DOOR_MADVISE)
		return rule_map_count.fits(call) ? &rule_map_count : NULL;
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (rules[i]->fits(call))
			return rules[i];
	return &rule_unknown;
}

struct failure rule_apply(const struct rule *rule, const struct failed_call *call)
{
	const struct verb_call *verb = &call->seen->call;
	struct failure failure = {
		.pid = verb->pid,
		.device = arena_strdup(call->arena, call->user.device),
		.verb = arena_strdup(call->arena, verb_name(verb->verb).text),
		.error = (int)verb->error,
		.count = 1,
		.cause = rule->cause,
	};

	rule->explain(call, &failure);
	failure.text =
		arena_printf(call->arena, "%s%s%s: %s", failure.verb, verb->bytes ? " of " : "",
			     verb->bytes ? format_bytes(verb->bytes).text : "", failure.text);
	failure.fix = failure.fix ?: cause_info(failure.cause)->fix;
	return failure;
}
