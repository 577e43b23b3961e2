#!/usr/bin/env bats
# Users that have no address, no carrier and no verbs object, or that /proc/PID/fd does not show.

load ../../helpers
load ../../lab/lab
load checks
load ../../report/verdicts

setup_file() {
	boot users.bash
}

# seen NAME RDMA FUNCTION [ID...]: wn0's verdicts and evidence, which redaction keeps, and which no
# one failed read undoes.
seen() {
	recorded "$1"
	rdmacost snapshot --redact --from "$RECORDS/$1.out" "$BATS_TEST_TMPDIR/redacted" >/dev/null
	run -0 rdmacost --json --from "$BATS_TEST_TMPDIR/redacted"
	[ "$1" = dhclient ] || use_is "${FUNCTION:-$F0}" "${@:2}"
	run -0 rdmacost --json --from "$RECORDS/$1.out"
	use_is "${FUNCTION:-$F0}" "${@:2}"
	sweep "$RECORDS/$1.out"
}

@test "with none of them it is idle" {
	seen nobody idle idle
}

@test "a packet socket is use, but not an LLDP or a DHCP client's" {
	seen capture idle busy packet-socket
	contains "$(evidence "$F0" packet-socket)" 'use-nic (pid'
	seen lldp idle idle
	seen dhclient idle idle
	contains "$(evidence "$F0" packet-socket)" 'dhclient (pid'
}

@test "an XDP program, and an AF_XDP socket, which Debian's 6.1 cannot place" {
	seen xdp idle busy xdp
	seen xsk idle "$([ "$LAB_KERNEL" = 6.1 ] && echo unknown || echo busy)" xdp
}

@test "a mirred target, and a netdev with a filter of its own" {
	seen mirred idle busy tc
	use_is "$F1" idle busy tc
}

@test "a tcx program" {
	[ "$LAB_KERNEL" != 6.1 ] || skip "tcx came with Linux 6.6"
	seen tcx idle busy tc
}

@test "root that may not ask for tcx programs does not take them for absent" {
	recorded tcx-denied
	contains "$(evidence "$F0" tc)" 'root was denied bpf()'
	json_is '.functions[0].use.function' unknown
}

@test "a link-local address that was set by hand" {
	seen link-local idle busy address
}

@test "restore brings back such an address, a peer, a scope and a broadcast address" {
	recorded addresses-before
	contains "$output" 'peer 192.0.2.9/32 scope link'
	diff <(cut -d' ' -f2- "$RECORDS/addresses-before.out" | sort) <(cut -d' ' -f2- "$RECORDS/addresses-after.out" | sort)
}

@test "netconsole, where it can be placed and where it cannot" {
	seen netconsole-target idle busy netconsole
	seen netconsole-parameter idle unknown netconsole
}

@test "a VXLAN in another namespace" {
	seen vxlan idle busy namespace
}

@test "a macvlan in a namespace that only a descriptor, or a socket and its id, keeps" {
	for name in open leader-exits thread-table with-id; do seen "namespace-$name" idle busy namespace; done
}

@test "however the namespace is held, reclaim refuses and changes nothing" {
	for way in open leader-exits thread-table socket in-flight; do refused "namespace-$way-reclaim" namespace; done
}

@test "a umad file or a clock whose holder's main thread does not show it" {
	for way in open leader-exits thread-table; do seen "umad-$way" busy busy rdma-open-file; done
	seen umad-in-flight unknown unknown rdma-users-unknown
	FUNCTION=0000:00:08.1 seen clock idle busy ptp
}

@test "a job with SRQs too large for a netlink message is named all the same" {
	seen srqs busy busy rdma-open-file rdma-process
	json_is .not_read '[]'
}

@test "a storage server that no client has connected to" {
	seen nvme-target unknown busy address rdma-storage route
}
