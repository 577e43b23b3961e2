#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Each hazard that QEMU can make is refused by its own guard, with all the others waived.

load ../../helpers
load ../../lab/lab
load checks

setup_file() {
	boot guards.bash
}

@test "a run without root" {
	refused root root
	recorded root-restore 3
	json_is .refused.id root
}

@test "a device that the policy keeps: by reclaim, measure and the boot run, and once renamed" {
	refused kept policy
	refused kept-measure policy
	recorded kept-boot
	json_is '[.steps[] | [.pci, .result, .guards[].id]]' "[[\"$F0\",\"refused\",\"policy\"],[\"$F1\",\"done\"]]"
	refused kept-renamed policy
	contains "$output" "line 1: no RDMA function is called 'wn0'"
}

@test "a bad policy bars reclaim, but not restore" {
	refused bad-policy policy
	contains "$output" 'line 1: a line starts with keep or ignore'
	recorded bad-policy-restore
	json_is "[.steps[] | select(.pci == \"$F1\").result]" '["done"]'
}

@test "the index of rxe's IPv4 GID is the one that libibverbs lists" {
	local index
	recorded gid-table
	index=$(sed -n 's/.*GID\[ *\([0-9]*\)\]:.*::ffff:192.0.2.1, RoCE v2/\1/p' <<<"$output")
	recorded gid-report
	json_is '.functions[].rdma_devices[] | select(.name == "rxe0").ports[0].ipv4_gid_index' "${index:?}"
}

@test "an ACTIVE port" {
	refused port-active port-active
	json_is '[.steps[0].waived[].id]' '["carrier"]'
}

@test "one refused device stops the other too" {
	refused one-of-two 'carrier port-active'
	json_is '[.steps[].result]' '["planned","refused"]'
}

@test "an address" {
	refused address address
	contains "$output" 192.0.2.1/24
}

@test "a route in another table" {
	refused route route
}

@test "a bond member" {
	refused bond master
}

@test "a VLAN" {
	refused vlan upper
}

@test "a macvlan in another namespace" {
	refused macvlan namespace
	contains "$output" mv0
}

@test "the netdev itself in another namespace" {
	refused moved namespace
}

@test "namespaces that cannot be seen from a container" {
	refused container namespaces-unknown
}

@test "a link that flaps in the quiet window" {
	refused flap link-flap
}

@test "a port that is admin-down or has had link is taken only when named" {
	for doubt in admin-down had-link; do
		recorded bare-$doubt
		json_is '[.steps[0].guards[].id]' "[\"$doubt\"]"
		unchanged bare-$doubt
	done
	recorded accepted
	contains "$output" "$F0 done"
	unchanged accepted accepted-restore
}

@test "the answer no changes nothing" {
	recorded declined 3
	contains "$output" "Park $F0? [y/N]"
	unchanged declined
}

@test "beside a refused function the question names the other, and the refusal is told once" {
	recorded mixed
	contains "$output" "Park $F0? [y/N]"
	same "$(grep -c 'refused \[port-active\]' <<<"$output")" 1
}

@test "the guards run again after the question" {
	recorded changed 3
	contains "$output" 'refused [address]'
	unchanged changed
}

@test "an open verbs context, for both actions" {
	refused verbs rdma-process
	contains "$output" ibv_asyncwatch
	refused verbs-rdma-only rdma-process
	refused open-file rdma-open-file
}

@test "an NVMe-oF connection" {
	refused nvme rdma-kernel-user
}

@test "the JSON obeys its schema" {
	valid_records reclaim
}
