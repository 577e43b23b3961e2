// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* What uses a netdev without an address on it. */
#include <linux/if_ether.h>

#include "base/text.h"
#include "base/words.h"
#include "machine/assess/assess.h"

/* These listen on every link, wanted there or not. The kernel cuts a name at 15 characters. */
#define ROUTINE_PROGRAMS                                                                        \
	"NetworkManager", "dhclient", "dhcpcd", "lldpad", "lldpd", "systemd-network", "udhcpc", \
		"wickedd", "wickedd-dhcp4"
static const struct kind {
	const char *name;
	enum evidence_id id;
	const char *text;
} kinds[] = {
	{ "xdp", EVIDENCE_XDP, "an XDP program" },
	{ "xsk", EVIDENCE_XDP, "an AF_XDP socket" },
	{ "tc", EVIDENCE_TC, "a tc filter or program" },
	{ "mirred", EVIDENCE_TC, "a tc action that mirrors or redirects packets" },
	{ "netconsole", EVIDENCE_NETCONSOLE, "netconsole" },
};

static enum verdict judge_packet_socket(const struct link_user *socket)
{
	const char *program = socket->process ? socket->process->name : NULL;

	/* DHCP, its probes for a free address, and LLDP. */
	if (socket->protocol == ETH_P_IP || socket->protocol == ETH_P_ARP ||
	    socket->protocol == ETH_P_LLDP || streq_any(program, ROUTINE_PROGRAMS))
		return VERDICT_IDLE;
	return program ? VERDICT_BUSY : VERDICT_UNKNOWN;
}

static void judge_user(struct machine *machine, struct function *function,
		       const struct netdev *netdev, const struct link_user *user,
		       enum verdict verdict)
{
	if (streq(user->kind, "packet"))
		add_evidence(machine, function, EVIDENCE_PACKET_SOCKET, judge_packet_socket(user),
			     "%s has a packet socket on %s",
			     user->process ? describe_process(machine, user->process) : "a process",
			     netdev->name);
	if (streq(user->kind, "tcx-denied") && netdev->up != TRUTH_NO)
		add_evidence(machine, function, EVIDENCE_TC, VERDICT_UNKNOWN,
			     "%s may have a tcx program: root was denied bpf()", netdev->name);
	for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++)
		if (streq(user->kind, kind->name))
			add_evidence(machine, function, kind->id, verdict,
				     verdict == VERDICT_BUSY ?
					     "%s uses %s" :
					     "%s uses some netdev, which may be %s",
				     kind->text, netdev->name);
}

void assess_link_users(struct machine *machine, struct function *function,
		       const struct netdev *netdev)
{
	array_for_each(user, &netdev->users)
		judge_user(machine, function, netdev, user, VERDICT_BUSY);
	/* None of these works on a netdev that is down. */
	if (netdev->up != TRUTH_NO)
		array_for_each(user, &machine->unplaced_users)
			judge_user(machine, function, netdev, user, VERDICT_UNKNOWN);
}
