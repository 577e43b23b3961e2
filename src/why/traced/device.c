// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Failures because a device, or a job's share of it, has no more to give. */
#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "bpf/verbs/names.h"
#include "machine/drivers/mlx5.h"
#include "why/traced/rules.h"

static bool fits_rdma_cgroup(const struct failed_call *call)
{
	return failed_at(call, SEEN_CHARGE, EAGAIN);
}

static void explain_rdma_cgroup(const struct failed_call *call, struct failure *failure)
{
	const struct verb_evidence *evidence = &call->seen->evidence;
	const char *resource = evidence->cgroup.of_objects ? "hca_object" : "hca_handle";
	const char *things = evidence->cgroup.of_objects ? "objects" : "open contexts";
	const char *limit = "no more";

	if (saw(call, SEEN_RDMA_CGROUP) && evidence->cgroup.has_limit)
		limit = arena_printf(call->arena, "%" PRIu64, (uint64_t)evidence->cgroup.limit);
	failure->text =
		arena_printf(call->arena, "%s allows %s %s on %s (%s in rdma.max).",
			     refusing_cgroup(call), limit, things, device_of(call), resource);
	if (call->user.device)
		failure->fix = advise_cgroup(
			call, "rdma", "rdma.max",
			arena_printf(call->arena, "%s %s=max", call->user.device, resource));
}

const struct rule rule_rdma_cgroup = { CAUSE_RDMA_CGROUP, fits_rdma_cgroup, explain_rdma_cgroup };

struct excess {
	const char *things, *name; /* the maximum's, in ibv_devinfo */
	uint64_t asked, most;
};

/* Its `name` is NULL if the request is within all that is known of the device. */
static struct excess find_excess(const struct failed_call *call,
				 const struct ib_uverbs_query_device_resp *most)
{
	const struct verb_request *asked = &call->seen->request;
	bool is_srq = streq(verb_name(call->seen->call.verb).text, "create_srq");
	const char *wr_name = is_srq ? "max_srq_wr" : "max_qp_wr";
	uint32_t most_wr = is_srq ? most->max_srq_wr : most->max_qp_wr;
	/* max_sge is the lesser of two maxima, so a request above it may be good. */
	const struct excess sizes[] = {
		{ "entries", "max_cqe", asked->cqe, most->max_cqe },
		{ "send requests", wr_name, asked->send_wr, most_wr },
		{ "receive requests", wr_name, asked->recv_wr, most_wr },
		{ "bytes", "max_mr_size", asked->bytes, most->max_mr_size },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		if (sizes[i].most && sizes[i].asked > sizes[i].most)
			return sizes[i];
	return (struct excess){ 0 };
}

static bool fits_too_large(const struct failed_call *call)
{
	uint32_t error = call->seen->call.error;

	return (error == EINVAL || error == ENOMEM) && call->user.limits &&
	       find_excess(call, call->user.limits).name;
}

static void explain_too_large(const struct failed_call *call, struct failure *failure)
{
	struct excess excess = find_excess(call, call->user.limits);

	failure->text = arena_printf(
		call->arena, "it asked for %" PRIu64 " %s, and the %s of %s is %" PRIu64 ".",
		excess.asked, excess.things, excess.name, device_of(call), excess.most);
	failure->fix = arena_printf(
		call->arena, "Ask for at most %" PRIu64 ". A provider may round a request up.",
		excess.most);
}

const struct rule rule_too_large = { CAUSE_DEVICE_LIMIT, fits_too_large, explain_too_large };

static bool fits_full_pool(const struct failed_call *call)
{
	return saw(call, SEEN_FULL_POOL);
}

/* " Its max_ah is 32767.", or "". */
static const char *tell_maximum(const struct failed_call *call, const char *verb)
{
	const struct ib_uverbs_query_device_resp none = { 0 }, *most = call->user.limits ?: &none;
	const struct {
		const char *verb, *name;
		uint32_t most;
	} kinds[] = {
		{ "alloc_pd", "max_pd", most->max_pd },	    { "create_ah", "max_ah", most->max_ah },
		{ "create_cq", "max_cq", most->max_cq },    { "create_qp", "max_qp", most->max_qp },
		{ "create_srq", "max_srq", most->max_srq }, { "reg_mr", "max_mr", most->max_mr },
		{ "alloc_mw", "max_mw", most->max_mw },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].most && streq(verb, kinds[i].verb))
			return arena_printf(call->arena, " Its %s is %" PRIu32 ".", kinds[i].name,
					    kinds[i].most);
	return "";
}

static void explain_full_pool(const struct failed_call *call, struct failure *failure)
{
	failure->text = arena_printf(call->arena, "%s has as many of these as it can hold.%s",
				     device_of(call), tell_maximum(call, failure->verb));
}

const struct rule rule_full_pool = { CAUSE_DEVICE_LIMIT, fits_full_pool, explain_full_pool };

/* The driver needs memory to send a command. */
static bool fits_firmware(const struct failed_call *call)
{
	return saw(call, SEEN_FIRMWARE) && call->seen->evidence.firmware.error != ENOMEM;
}

static void explain_firmware(const struct failed_call *call, struct failure *failure)
{
	const struct verb_evidence *evidence = &call->seen->evidence;
	struct verb_name command = firmware_command_name(evidence->firmware.opcode);
	uint32_t status = evidence->firmware.status;

	if (evidence->firmware.error) {
		failure->text = arena_printf(call->arena, "firmware did not answer %s: %s.",
					     command.text, strerror((int)evidence->firmware.error));
		failure->fix = "See the kernel's log for the device's health.";
		return;
	}
	failure->text = arena_printf(
		call->arena,
		"firmware refused %s with status 0x%" PRIx32 " (%s), syndrome 0x%" PRIx32 ".",
		command.text, status, firmware_status_text(status), evidence->firmware.syndrome);
	if (status == STATUS_LIMITS_EXCEEDED || status == STATUS_NO_RESOURCES)
		failure->fix =
			"Keep fewer such objects: `rdmacost who` shows who holds them. The syndrome tells the vendor which limit it is.";
}

static uint64_t variant_of_firmware(const struct failed_call *call)
{
	const struct verb_evidence *evidence = &call->seen->evidence;

	return (uint64_t)evidence->firmware.syndrome << 32 | evidence->firmware.opcode << 8 |
	       evidence->firmware.status;
}

const struct rule rule_firmware = { CAUSE_FIRMWARE, fits_firmware, explain_firmware,
				    variant_of_firmware };
