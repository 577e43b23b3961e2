// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reclaim/window.h"

#include <errno.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "machine/collect/collect.h"
#include "machine/drivers/drivers.h"

enum {
	/* InfiniBand ports have no count of their flaps that is safe to read, so look often. */
	INTERVAL_MS = 250,
};

static void append_file(struct session *session, struct buffer *state, const char *folder,
			const char *item, const char *file)
{
	AUTO_FREE char *text = NULL;
	int err = host_read(session->host, &text, "%s/%s/%s", folder, item, file);

	/* A netdev that is down gives EINVAL for its carrier. No two other failures are alike. */
	if (err && err != -EINVAL && err != -ENOENT)
		buffer_join(state, " ", "unread at %" PRId64, monotonic_ns());
	else
		buffer_join(state, " ", "%s", err ? "0" : text);
}

static void append_ports(struct session *session, struct buffer *state, const char *pci,
			 const char *device)
{
	AUTO_FREE char *folder = xasprintf(PCI_DEVICE "/infiniband/%s/ports", pci, device);
	AUTO_LISTING struct listing ports = { 0 };

	host_list(session->host, &ports, "%s", folder);
	array_for_each_pointer(port, &ports)
		append_file(session, state, folder, port, "state");
}

/* A text that differs while a link of the function is there. */
static const char *link_state(struct session *session, const char *pci)
{
	AUTO_FREE char *folder = xasprintf(PCI_DEVICE "/net", pci);
	AUTO_LISTING struct listing netdevs = { 0 };
	AUTO_LISTING struct listing devices = { 0 };
	AUTO_BUFFER struct buffer state = { 0 };

	host_list(session->host, &netdevs, "%s", folder);
	array_for_each_pointer(netdev, &netdevs)
		append_file(session, &state, folder, netdev, "carrier");
	host_list(session->host, &devices, PCI_DEVICE "/infiniband", pci);
	array_for_each_pointer(device, &devices)
		append_ports(session, &state, pci, device);
	return arena_strdup(&session->plan->arena, buffer_text(&state));
}

/* A text that differs once a link has come and gone. mlx5's carrier counts move without one. */
static const char *link_counts(struct session *session, const char *pci, const char *driver)
{
	const struct nic_driver *nic = nic_driver_named(driver);
	AUTO_FREE char *folder = xasprintf(PCI_DEVICE "/net", pci);
	AUTO_LISTING struct listing netdevs = { 0 };
	AUTO_BUFFER struct buffer counts = { 0 };
	AUTO_FREE char *parent = NULL;
	bool ask_firmware = nic && nic->link_loss_statistic &&
			    host_link(session->host, &parent, PCI_DEVICE "/physfn", pci) == -ENOENT;

	host_list(session->host, &netdevs, "%s", folder);
	array_for_each_pointer(netdev, &netdevs) {
		AUTO_FREE char *records = NULL;

		if (ask_firmware &&
		    !host_query(session->host, &records, "statistic/%s/%s", netdev,
				nic->link_loss_statistic) &&
		    *records)
			buffer_puts(&counts, records);
		else
			append_file(session, &counts, folder, netdev, "carrier_up_count");
	}
	return arena_strdup(&session->plan->arena, buffer_text(&counts));
}

bool window_open(struct session *session)
{
	bool watching = false;

	array_for_each(step, &session->plan->steps) {
		if (step->result != RESULT_PLANNED || step->action != PARKED_FUNCTION ||
		    step->already_parked)
			continue;
		step->link_state = link_state(session, step->pci);
		step->link_counts = link_counts(session, step->pci, step->before->driver);
		watching = true;
	}
	return watching;
}

static void compare(struct session *session, struct step *step)
{
	if (step->link_state && !step->link_moved)
		step->link_moved = !streq(step->link_state, link_state(session, step->pci));
}

void window_watch(struct session *session, int64_t milliseconds)
{
	int64_t deadline = monotonic_ms() + milliseconds;

	while (monotonic_ms() < deadline && !session_interrupted()) {
		sleep_ms(INTERVAL_MS);
		array_for_each(step, &session->plan->steps)
			compare(session, step);
	}
}

void window_look(struct session *session, struct step *step)
{
	compare(session, step);
	if (step->link_state && !step->link_moved)
		step->link_moved = !streq(step->link_counts,
					  link_counts(session, step->pci, step->before->driver));
}

void window_judge(struct session *session, struct step *step)
{
	if (step->link_moved)
		step_refuse(session->plan, step, GUARD_LINK_FLAP,
			    "Find out what is at the other end of its cable.",
			    "its link came or went, or could not be read, while it was watched");
}

void window_guard(struct session *session, struct step *step)
{
	if (step->already_parked)
		return;
	window_look(session, step);
	window_judge(session, step);
}

void window_run(struct session *session)
{
	if (!plan_can_run(session->plan) || !window_open(session))
		return;
	session_progress(session, "watching the links for %g s", (double)session->window_ms / 1000);
	window_watch(session, session->window_ms);
	array_for_each(step, &session->plan->steps)
		window_guard(session, step);
}
