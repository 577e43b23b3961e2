// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "who/who.h"

static void put_pids(struct json_object *object, const char *key, const struct processes *processes)
{
	struct json_object *pids = json_put_array(object, key);

	array_for_each_pointer(process, processes)
		json_append(pids, json_object_new_int64((int64_t)process->pid));
}

static void put_identity(struct json_object *object, const struct rdma_owner *owner)
{
	const struct process *process = owner->process;
	const struct job *job = &owner->job;
	struct json_object *devices;

	json_put_u64_or_null(object, "pid", process, process ? process->pid : 0);
	json_put_text(object, "command", process ? process->name : NULL);
	json_put_fact(object, "uid", owner->uid);
	json_put_text(object, "cgroup", owner->cgroup);
	json_put_text(object, "job", job->name);
	json_put_text(object, "step", job->kind == JOB_SLURM ? job->part : NULL);
	json_put_text(object, "pod", job->label);
	json_put_text(object, "container", job->part_label);
	json_put_text(object, "container_id",
		      job->kind == JOB_POD	 ? job->part :
		      job->kind == JOB_CONTAINER ? job->id :
						   NULL);
	put_pids(object, "pids", &owner->processes);
	devices = json_put_array(object, "devices");
	array_for_each_pointer(device, &owner->devices)
		json_append(devices, json_text(device->name));
}

static struct json_object *owner_json(const void *context, size_t index)
{
	const struct rdma_owner *owner = ((const struct who *)context)->owners.items[index];
	struct json_object *object = json_new_object(), *objects;
	bool cut_short = false;

	put_identity(object, owner);
	objects = json_put_object(object, "objects");
	for (enum rdma_kind kind = 0; kind < RDMA_KINDS; kind++) {
		json_put_fact(objects, rdma_kind_name(kind), owner->objects[kind]);
		cut_short |= owner->cut_short[kind];
	}
	json_put_fact(object, "other_pd_users", owner->other_pd_users);
	json_put_fact(object, "registered_bytes", owner->registered_bytes);
	json_put_fact(object, "on_demand_bytes", owner->on_demand_bytes);
	json_put_fact(object, "implicit_regions", owner->implicit_regions);
	json_put_bool(object, "cut_short", cut_short);
	json_put_fact(object, "pinned_bytes", owner->pinned_bytes);
	json_put_fact(object, "unpinned_bytes", owner->unpinned_bytes);
	json_put_fact(object, "resident_bytes", owner->resident_bytes);
	json_put_bool(object, "resident_is_partial", owner->resident_is_partial);
	json_put_fact(object, "unmapped_bytes", owner->unmapped_bytes);
	json_put_u64_or_null(object, "cards", owner->cards, owner->cards);
	json_put_truth(object, "orphaned", owner->orphaned);
	json_put_u64_or_null(object, "orphaned_bytes", owner->orphaned != TRUTH_UNKNOWN,
			     owner->orphaned_bytes);
	put_pids(object, "kept_by", &owner->keepers);
	return object;
}

struct json_object *who_json(const struct who *who)
{
	struct json_object *document = json_document("who"), *methods, *notes;

	json_put_text(document, "hostname", who->machine->system.hostname);
	json_put_text(document, "by", owner_key_name(who->by));
	json_put_fact(document, "only_uid", who->only_uid);
	methods = json_put_object(document, "methods");
	json_put_text(methods, "registered_bytes", "netlink");
	json_put_text(methods, "pinned_bytes", "VmPin");
	json_put_text(methods, "resident_bytes", "iommu-table");
	json_put_lazy_array(document, "owners", who->owners.count, owner_json, who);
	notes = json_put_array(document, "notes");
	array_for_each(note, &who->notes) {
		struct json_object *object = json_append_object(notes);
		const struct process *process = note->owner ? note->owner->process : NULL;

		json_put_text(object, "id", note->id);
		json_put_u64_or_null(object, "pid", process, process ? process->pid : 0);
		json_put_text(object, "cgroup", note->owner ? note->owner->cgroup : NULL);
		json_put_text(object, "text", note->text);
	}
	return document;
}
