// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "who/who.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"

/* Less than this may be a job caught between two calls, or I/O in flight. */
#define WORTH_A_NOTE (4 * MIB)

enum {
	MOST_KEEPERS_NAMED = 4,
};

PRINTF_LIKE(4)
static void add_note(struct who *who, const char *id, const struct rdma_owner *owner,
		     const char *format, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(format);

	*array_push(&who->arena, &who->notes) =
		(struct note){ id, arena_strdup(&who->arena, text), owner };
}

static const char *name_processes(struct who *who, const struct processes *processes)
{
	AUTO_BUFFER struct buffer text = { 0 };

	for (size_t i = 0; i < processes->count && i < MOST_KEEPERS_NAMED; i++)
		buffer_join(&text, ", ", "%s (pid %" PRIu64 ")",
			    processes->items[i]->name ?: "a process", processes->items[i]->pid);
	if (processes->count > MOST_KEEPERS_NAMED)
		buffer_printf(&text, " and %zu more", processes->count - MOST_KEEPERS_NAMED);
	return arena_strdup(&who->arena, buffer_text(&text));
}

static void note_process(struct who *who, const struct rdma_owner *owner)
{
	if (!owner->process && owner->keepers.count)
		add_note(
			who, "owner-in-doubt", owner,
			"Some objects were made by threads that have ended. Their holder is among: %s.",
			name_processes(who, &owner->keepers));
	else if (!owner->process)
		add_note(who, "owner-in-doubt", owner,
			 "Some objects belong to a process that is exiting, or is out of sight.");
	else if (owner->orphaned == TRUTH_YES)
		add_note(
			who, "orphaned", owner,
			"A process that has ended left objects with %s registered, which is in no VmPin. They are kept alive by %s.",
			format_bytes(owner->orphaned_bytes).text,
			name_processes(who,
				       owner->keepers.count ? &owner->keepers : &owner->processes));
	if (owner->unpinned_bytes.value >= WORTH_A_NOTE && owner->orphaned != TRUTH_UNKNOWN)
		add_note(
			who, "not-pinned", owner,
			"%s has registered at least %s more than it has pinned: a GPU's memory, a dma-buf, or on-demand paging.",
			name_processes(who, &owner->processes),
			format_bytes(owner->unpinned_bytes.value).text);
}

static bool is_above_an_owner(const struct who *who, const char *cgroup)
{
	array_for_each_pointer(owner, &who->owners) {
		const char *rest =
			cgroup && owner->cgroup ? after_text(owner->cgroup, cgroup) : NULL;

		if (rest && owner->devices.count && (*rest == '/' || streq(cgroup, "/")))
			return true;
	}
	return false;
}

static void note_cgroup(struct who *who, const struct rdma_owner *owner)
{
	const char *name = owner->cgroup   ? arena_printf(&who->arena, "cgroup %s", owner->cgroup) :
			   owner->job.name ? owner->job.name :
			   owner->pages && owner->pages->uncharged ?
					     "no cgroup" :
					     "a cgroup that is out of sight";

	if (owner->repeats && owner->pinned_bytes.value >= WORTH_A_NOTE)
		add_note(who, "registered-repeatedly", owner,
			 "In %s the same memory is registered on one card %" PRIu64
			 " times or more. Each time counts against memlock.",
			 name, owner->repeats);
	if (owner->unmapped_bytes.value >= WORTH_A_NOTE)
		add_note(
			who, "pinned-unmapped", owner,
			"%s charged to %s is pinned, yet in no process's RSS: it was unmapped, or its process ended, while it was registered. A dma-buf of host memory looks the same.",
			format_bytes(owner->unmapped_bytes.value).text, name);
	if (owner->devices.count || (who->by != BY_CGROUP && who->by != BY_JOB))
		return;
	if (is_above_an_owner(who, owner->pages ? owner->pages->cgroup : owner->cgroup))
		add_note(
			who, "charged-elsewhere", owner,
			"%s of pinned pages is charged to %s. It pays for those cgroups below it that have no memory controller of their own.",
			format_bytes(owner->resident_bytes.value).text, name);
	else
		add_note(
			who, "charged-elsewhere", owner,
			"%s of pinned pages is charged to %s, which has no RDMA object: huge pages, shared memory, or what a job left behind.",
			format_bytes(owner->resident_bytes.value).text, name);
}

static void note_device(struct who *who, const struct rdma_device *device)
{
	const struct holdings *holdings = device->holdings;

	for (enum rdma_kind kind = 0; holdings && kind < RDMA_KINDS; kind++) {
		if (!holdings->cut_short[kind])
			continue;
		if (device->counts[kind].known)
			add_note(
				who, "cut-short", NULL,
				"%s has %" PRIu64
				" %s, and the list was cut short. Its figures are lower bounds, but the pinned bytes (VmPin) are whole.",
				device->name, device->counts[kind].value, rdma_kind_name(kind));
		else
			add_note(
				who, "cut-short", NULL,
				"The list of %s on %s may be cut short, so its figures are lower bounds.",
				rdma_kind_name(kind), device->name);
	}
}

/* One reason stands for all the rows that lack the figure. */
static void note_unknown(struct who *who, const char *what,
			 struct fact (*figure)(const struct rdma_owner *owner))
{
	array_for_each_pointer(owner, &who->owners) {
		if (figure(owner).known || !figure(owner).note || !owner->devices.count)
			continue;
		add_note(who, "unknown", NULL, "%s are unknown: %s.", what, figure(owner).note);
		return;
	}
}

static struct fact registered(const struct rdma_owner *owner)
{
	return owner->registered_bytes;
}

static struct fact pinned(const struct rdma_owner *owner)
{
	return owner->pinned_bytes;
}

static struct fact resident(const struct rdma_owner *owner)
{
	return owner->resident_bytes;
}

static struct fact qps(const struct rdma_owner *owner)
{
	return owner->objects[RDMA_QP];
}

void who_add_notes(struct who *who)
{
	const struct machine *machine = who->machine;
	struct rdma_devices devices = machine_rdma_devices(&who->arena, machine);
	struct rdma_owners processes =
		who->by == BY_PROCESS ?
			who->owners :
			rdma_owners_by(&who->arena, machine, BY_PROCESS, who->only_uid);
	struct rdma_owners cgroups =
		who->by == BY_CGROUP || who->by == BY_JOB ?
			who->owners :
			rdma_owners_by(&who->arena, machine, BY_CGROUP, who->only_uid);

	array_for_each_pointer(owner, &processes)
		note_process(who, owner);
	array_for_each_pointer(owner, &cgroups)
		note_cgroup(who, owner);
	array_for_each_pointer(device, &devices)
		if (machine_shows(machine, device->function))
			note_device(who, device);
	note_unknown(who, "Registered bytes", registered);
	note_unknown(who, "Pinned bytes", pinned);
	note_unknown(who, "Resident bytes", resident);
	note_unknown(who, "The owners of QPs", qps);
	if (who->owners.unseen)
		add_note(who, "incomplete", NULL, "Owners may be missing: %s.", who->owners.unseen);
	if (who->only_uid.known)
		add_note(who, "incomplete", NULL,
			 "These are your own processes. Root sees everyone's.");
	else if (machine->system.container == TRUTH_YES)
		add_note(who, "incomplete", NULL,
			 "This ran inside a container, which may hide the host's processes.");
}
