// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "who/who.h"

#include <inttypes.h>
#include <pwd.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "common/table.h"

enum column {
	COLUMN_PID,
	COLUMN_COMMAND,
	COLUMN_USER,
	COLUMN_UID,
	COLUMN_JOB,
	COLUMN_CGROUP,
	COLUMN_PROCS,
	COLUMN_DEVICES,
	COLUMN_REGISTERED,
	COLUMN_PINNED,
	COLUMN_RESIDENT,
	COLUMN_CARDS,
	COLUMN_UNMAPPED,
	COLUMN_ON_DEMAND,
	COLUMN_UNPINNED,
	COLUMN_ORPHANED,
	COLUMN_OTHER,
	COLUMN_OBJECTS, /* one for each kind */
	COLUMNS = COLUMN_OBJECTS + RDMA_KINDS,
};

#define COLUMN_OF(kind) (COLUMN_OBJECTS + RDMA_##kind)

static const struct {
	const char *name, *help;
	bool is_text;
} columns[COLUMNS] = {
	[COLUMN_PID] = { "PID", "the process, with all its threads" },
	[COLUMN_COMMAND] = { "COMMAND", "its name", true },
	[COLUMN_USER] = { "USER", "its real user", true },
	[COLUMN_UID] = { "UID", "the same as a number" },
	[COLUMN_JOB] = { "JOB", "Slurm job, pod and container, or systemd unit", true },
	[COLUMN_CGROUP] = { "CGROUP", "as in /proc/PID/cgroup", true },
	[COLUMN_PROCS] = { "PROCS", "how many processes" },
	[COLUMN_DEVICES] = { "DEVICES", "the RDMA devices that it has objects on", true },
	[COLUMN_REGISTERED] = { "REGISTERED", "the sum of its regions' lengths" },
	[COLUMN_PINNED] = { "PINNED", "VmPin, which memlock limits" },
	[COLUMN_RESIDENT] = { "RESIDENT",
			      "host pages behind them, each once; by cgroup or device" },
	[COLUMN_CARDS] = { "CARDS", "how many cards can reach those" },
	[COLUMN_UNMAPPED] = { "UNMAPPED", "those of them that are in no process's RSS" },
	[COLUMN_ON_DEMAND] = { "ON-DEMAND", "regions that are paged on demand, and so not pinned" },
	[COLUMN_UNPINNED] = { "UNPINNED", "registered beyond VmPin: a GPU's memory, or a dma-buf" },
	[COLUMN_ORPHANED] = { "ORPHANED", "registered by a process that has ended" },
	[COLUMN_OTHER] = { "QP+AH", "QPs, SRQs and address handles, known without listing them" },
	[COLUMN_OF(PD)] = { "PD", "protection domains" },
	[COLUMN_OF(CQ)] = { "CQ", "completion queues" },
	[COLUMN_OF(QP)] = { "QP", "queue pairs" },
	[COLUMN_OF(CM_ID)] = { "CM_ID", "rdma_cm identifiers" },
	[COLUMN_OF(MR)] = { "MR", "memory regions" },
	[COLUMN_OF(CTX)] = { "CTX", "verbs contexts" },
	[COLUMN_OF(SRQ)] = { "SRQ", "shared receive queues; in a capture only" },
};

static const char *const default_columns[] = {
	[BY_PROCESS] = "pid,command,user,registered,pinned,mr,qp,devices,job",
	[BY_CGROUP] = "procs,registered,pinned,resident,cards,mr,qp,job,cgroup",
	[BY_JOB] = "job,user,procs,registered,pinned,resident,cards,mr,qp,cgroup",
	[BY_USER] = "user,procs,registered,pinned,mr,qp,devices",
	[BY_DEVICE] = "devices,procs,registered,pinned,resident,mr,qp",
};

static bool find_column(const char *name, size_t *index)
{
	for (*index = 0; *index < COLUMNS; ++*index)
		if (!strcasecmp(columns[*index].name, name))
			return true;
	return false;
}

int who_choose_columns(struct who_style *style, enum owner_key by, const char *list,
		       struct error *error)
{
	int err = columns_choose(default_columns[by], find_column, style->columns,
				 &style->column_count, error);

	return err || !list ? err :
			      columns_choose(list, find_column, style->columns,
					     &style->column_count, error);
}

static void insert_after(struct who_style *style, size_t before, size_t column)
{
	size_t at = style->column_count++;

	for (; style->columns[at - 1] != before; at--)
		style->columns[at] = style->columns[at - 1];
	style->columns[at] = column;
}

void who_fit_columns(struct who_style *style, const struct who *who)
{
	bool on_demand = false, orphaned = false, lacks_qps = false;

	array_for_each_pointer(owner, &who->owners) {
		on_demand |= owner->on_demand_bytes.value || owner->implicit_regions.value;
		orphaned |= owner->orphaned_bytes > 0;
		lacks_qps |= !owner->objects[RDMA_QP].known && owner->other_pd_users.known;
	}
	if (on_demand)
		insert_after(style, COLUMN_PINNED, COLUMN_ON_DEMAND);
	if (orphaned)
		insert_after(style, COLUMN_PINNED, COLUMN_ORPHANED);
	if (lacks_qps)
		insert_after(style, COLUMN_OF(QP), COLUMN_OTHER);
}

void who_list_columns(FILE *out)
{
	fputs("\nColumns for --output:\n", out);
	for (size_t i = 0; i < COLUMNS; i++)
		fprintf(out, "  %-10s %s\n", columns[i].name, columns[i].help);
}

static void put_bytes(struct buffer *cell, struct fact bytes, bool at_least)
{
	if (bytes.known)
		buffer_printf(cell, "%s%s", at_least ? ">=" : "", format_bytes(bytes.value).text);
	else
		buffer_puts(cell, "?");
}

static void put_count(struct buffer *cell, struct fact count, bool at_least)
{
	if (count.known)
		buffer_printf(cell, "%s%" PRIu64, at_least ? ">=" : "", count.value);
	else
		buffer_puts(cell, "?");
}

/* Another machine's numbers are not this one's users. */
static void put_user(struct buffer *cell, const struct who *who, struct fact uid)
{
	const struct passwd *user =
		uid.known && who->machine->system.live ? getpwuid((uid_t)uid.value) : NULL;

	if (user)
		buffer_puts(cell, user->pw_name);
	else
		put_count(cell, uid, false);
}

static void put_figure(struct buffer *cell, const struct rdma_owner *owner, size_t column)
{
	switch (column) {
	case COLUMN_REGISTERED:
		put_bytes(cell, owner->registered_bytes, owner->cut_short[RDMA_MR]);
		break;
	case COLUMN_PINNED:
		put_bytes(cell, owner->pinned_bytes, false);
		break;
	case COLUMN_RESIDENT:
		put_bytes(cell, owner->resident_bytes, owner->resident_is_partial);
		break;
	case COLUMN_CARDS:
		put_count(cell, (struct fact){ owner->cards, owner->cards },
			  owner->resident_is_partial);
		break;
	case COLUMN_UNMAPPED:
		put_bytes(cell, owner->unmapped_bytes, false);
		break;
	case COLUMN_ON_DEMAND:
		put_bytes(cell, owner->on_demand_bytes, owner->cut_short[RDMA_MR]);
		if (owner->implicit_regions.value)
			buffer_puts(cell, "+all");
		break;
	case COLUMN_UNPINNED:
		put_bytes(cell, owner->unpinned_bytes, owner->unpinned_bytes.value);
		break;
	case COLUMN_ORPHANED:
		put_bytes(cell,
			  (struct fact){ owner->orphaned != TRUTH_UNKNOWN, owner->orphaned_bytes },
			  false);
		break;
	case COLUMN_OTHER:
		put_count(cell, owner->other_pd_users, owner->cut_short[RDMA_PD]);
		break;
	default:
		put_count(cell, owner->objects[column - COLUMN_OBJECTS],
			  owner->cut_short[column - COLUMN_OBJECTS]);
	}
}

static void put_cell(struct buffer *cell, const struct who *who, const struct rdma_owner *owner,
		     size_t column)
{
	const struct process *process = owner->process;

	switch (column) {
	case COLUMN_PID:
		put_count(cell, process ? fact_known(process->pid, NULL) : fact_unknown(NULL),
			  false);
		break;
	case COLUMN_COMMAND:
		buffer_puts(cell, process && process->name ? process->name : "?");
		break;
	case COLUMN_USER:
		put_user(cell, who, owner->uid);
		break;
	case COLUMN_UID:
		put_count(cell, owner->uid, false);
		break;
	case COLUMN_JOB:
		job_describe(&owner->job, cell);
		break;
	case COLUMN_CGROUP:
		buffer_puts(cell, owner->cgroup					  ?:
					  owner->pages && owner->pages->uncharged ? "(none)" :
										    "?");
		break;
	case COLUMN_PROCS:
		buffer_printf(cell, "%zu", owner->processes.count);
		break;
	case COLUMN_DEVICES:
		array_for_each_pointer(device, &owner->devices)
			buffer_join(cell, ",", "%s", device->name);
		break;
	default:
		put_figure(cell, owner, column);
	}
}

static void render_table(FILE *out, const struct who *who, const struct who_style *style)
{
	AUTO_TABLE struct libscols_table *table = table_new(out);

	scols_table_enable_noheadings(table, style->no_headings);
	for (size_t i = 0; i < style->column_count; i++)
		table_column(table, columns[style->columns[i]].name,
			     columns[style->columns[i]].is_text ? 0 : SCOLS_FL_RIGHT);
	array_for_each_pointer(owner, &who->owners) {
		struct libscols_line *row = table_row(table, NULL);

		for (size_t i = 0; i < style->column_count; i++) {
			AUTO_BUFFER struct buffer cell = { 0 };

			put_cell(&cell, who, owner, style->columns[i]);
			table_cell(row, i, "%s", cell.size ? cell.data : "-");
		}
	}
	table_print(table);
}

void render_who(FILE *out, const struct who *who, const struct who_style *style)
{
	if (who->owners.count)
		render_table(out, who, style);
	if (style->no_headings)
		return;
	if (who->owners.count) {
		fputc('\n', out);
		print_wrapped(
			out, "", "Methods: REGISTERED is from RDMA netlink, and PINNED is VmPin.%s",
			who->by != BY_PROCESS && who->by != BY_USER ?
				" RESIDENT is from I/O page tables, and counts each page once." :
				"");
	} else if (!who->owners.unseen) {
		print_line(out, "No process%s holds an RDMA object.",
			   who->only_uid.known ? " of yours" : "");
	}
	array_for_each(note, &who->notes)
		print_wrapped(out, "* ", "%s", note->text);
}
