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
