// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "bpf/verbs/names.h"

#include <stdio.h>

#include "base/text.h"
#include "base/words.h"

#define NAME_AT(names, index) ((size_t)(index) < ARRAY_SIZE(names) ? (names)[index] : NULL)

/* All in the order of their numbers in include/uapi/rdma. */
/* clang-format off */
static const char *const commands[] = {
	"get_context", "query_device", "query_port", "alloc_pd", "dealloc_pd", "create_ah",
	"modify_ah", "query_ah", "destroy_ah", "reg_mr", "reg_smr", "rereg_mr", "query_mr",
	"dereg_mr", "alloc_mw", "bind_mw", "dealloc_mw", "create_comp_channel", "create_cq",
	"resize_cq", "destroy_cq", "poll_cq", "peek_cq", "req_notify_cq", "create_qp", "query_qp",
	"modify_qp", "destroy_qp", "post_send", "post_recv", "attach_mcast", "detach_mcast",
	"create_srq", "modify_srq", "query_srq", "destroy_srq", "post_srq_recv", "open_xrcd",
	"close_xrcd", "create_srq", "open_qp",
	[50] = "create_flow", "destroy_flow", "create_wq", "modify_wq", "destroy_wq",
	"create_rwq_ind_table", "destroy_rwq_ind_table", "modify_cq",
};

static const char *const cm_commands[] = {
	"create_id", "destroy_id", "bind_addr", "resolve_addr", "resolve_route", "query_route",
	"connect", "listen", "accept", "reject", "disconnect", "init_qp_attr", "get_cm_event",
	"get_option", "set_option", "notify", "join_multicast", "leave_multicast", "migrate_id",
	"query", "bind_addr", "resolve_addr", "join_multicast",
};
/* clang-format on */

struct object {
	uint16_t id;
	const char *methods[8];
};

static const struct object objects[] = {
	{ 0,
	  { NULL, "info_handles", "query_port", "get_context", "query_context", "query_gid_table",
	    "query_gid_entry", "query_port_speed" } },
	{ 1, { "dealloc_pd" } },
	{ 3, { "create_cq", "destroy_cq" } },
	{ 4, { "create_qp", "destroy_qp" } },
	{ 5, { "create_srq", "destroy_srq" } },
	{ 6, { "destroy_ah" } },
	{ 7, { "reg_dm_mr", "dereg_mr", "advise_mr", "query_mr", "reg_dmabuf_mr", "reg_mr" } },
	{ 8, { "dealloc_mw" } },
	{ 9, { "destroy_flow" } },
	{ 10, { "close_xrcd" } },
	{ 11, { "destroy_rwq_ind_table" } },
	{ 12, { "create_wq", "destroy_wq" } },
	{ 13, { "create_flow_action", "destroy_flow_action", "modify_flow_action" } },
	{ 14, { "alloc_dm", "free_dm" } },
	{ 15, { "create_counters", "destroy_counters", "read_counters" } },
	{ 16, { "alloc_async_event" } },
	{ 17, { "alloc_dmah", "dealloc_dmah" } },
};

/* Their methods count from FIRST_DRIVER_ID. */
static const struct object mlx5_objects[] = {
	{ 0, { "query_port" } },
	{ 1, { "query_pd" } },
	{ 9, { "create_flow", "destroy_flow" } },
	{ 13, { "create_flow_action", "create_flow_action" } },
	{ 14, { "map_dm_op", "query_dm" } },
	{ 0x1000,
	  { "devx_general_cmd", "devx_query_uar", "devx_query_eqn", "devx_subscribe_event" } },
	{ 0x1001,
	  { "devx_obj_create", "devx_obj_destroy", "devx_obj_modify", "devx_obj_query",
	    "devx_obj_query_async" } },
	{ 0x1002, { "devx_umem_reg", "devx_umem_dereg" } },
	{ 0x1003, { "create_flow_matcher", "destroy_flow_matcher" } },
	{ 0x1004, { "devx_create_cmd_comp" } },
	{ 0x1005, { "devx_create_event_channel" } },
	{ 0x1006, { "alloc_var", "free_var" } },
	{ 0x1007, { "alloc_pp", "free_pp" } },
	{ 0x1008, { "alloc_uar", "free_uar" } },
	{ 0x1009, { "create_steering_anchor", "destroy_steering_anchor" } },
};

static const char *find_method(const struct object *list, size_t count, unsigned int id,
			       unsigned int method)
{
	for (size_t i = 0; i < count; i++)
		if (list[i].id == id)
			return NAME_AT(list[i].methods, method);
	return NULL;
}

static const char *known_name(struct verb_id verb)
{
	switch (verb.door) {
	case DOOR_WRITE:
		return NAME_AT(commands, verb.method);
	case DOOR_CM:
		return NAME_AT(cm_commands, verb.method);
	case DOOR_METHOD:
		if (verb.driver == DRIVER_MLX5)
			return find_method(mlx5_objects, ARRAY_SIZE(mlx5_objects), verb.object,
					   verb.method - FIRST_DRIVER_ID);
		return find_method(objects, ARRAY_SIZE(objects), verb.object, verb.method);
	case DOOR_MMAP:
		return "mmap";
	case DOOR_MADVISE:
		return "madvise";
	default:
		return "unreadable";
	}
}

struct verb_name verb_name(struct verb_id verb)
{
	const char *known = known_name(verb), *prefix = verb.door == DOOR_CM ? "rdma_" : "";
	struct verb_name name;

	if (known)
		snprintf(name.text, sizeof(name.text), "%s%s", prefix, known);
	else if (verb.door == DOOR_METHOD)
		snprintf(name.text, sizeof(name.text), "method_0x%x_0x%x", verb.object,
			 verb.method);
	else
		snprintf(name.text, sizeof(name.text), "%scommand_%u", prefix, verb.method);
	return name;
}

bool verb_has_bytes(const char *name)
{
	return streq_any(name, "reg_mr", "rereg_mr", "reg_dmabuf_mr", "devx_umem_reg");
}

bool verb_is_idle(const char *name)
{
	return streq(name, "rdma_get_cm_event");
}
