#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Runs that cannot write, meet one another, hang or do harm.

load ../../helpers
load ../../lab/lab
load checks

setup_file() {
	boot faults.bash
}

@test "a full or read-only state directory is refused before any change" {
	for name in {full,read-only}-{run,lib,etc}; do
		refused "$name" state-directory
	done
}

@test "of runs at once, one waits or refuses; a lost terminal ends none" {
	recorded first
	json_is '.steps[0].result' 'done' "$RECORDS/first.json"
	recorded second 3
	json_is .refused.id locked
	recorded third
	json_is '[.steps[] | [.pci, .result]]' "[[\"$F0\",\"done\"]]"
	unchanged first third
}

@test "SIGTERM rolls the run back" {
	recorded interrupted 1
	json_is '[.steps[0].result, .error]' '["rolled-back","interrupted"]' "$RECORDS/interrupted.json"
	unchanged interrupted
}

@test "a driver that hangs in remove gives status 5 at the deadline" {
	recorded stuck 5
	contains "$output" "$F0 stuck"
	contains "$output" "has not returned after 2 s"
	recorded stuck-journal
	contains "$output" phase=stuck
}

@test "meanwhile the report answers and restore queues nothing; later it works" {
	recorded stuck-report
	json_is '[.functions[].pci]' "[\"$F0\",\"$F1\"]"
	recorded stuck-restore 5
	json_is '[.refused.id, .steps[0].result]' '["stuck","stuck"]'
	recorded unstuck
	unchanged stuck unstuck
}

@test "restore waits for the write of a run that was killed inside the driver" {
	recorded abandoned-early 5
	recorded abandoned
	unchanged abandoned
}

@test "after a measure that stopped half way, the RDMA device gets its name back" {
	recorded half-measured
	recorded half-measured-name
	same "$output" by-hand
}

@test "Ethernet that such a measure never took keeps what was set since" {
	recorded half-measured-mtu
	same "$output" 1300
	recorded half-measured
	contains "$output" 'wn0 MTU: was '
}

@test "a damaged journal is named, and without it a parked function is still found" {
	recorded damaged-journal 3
	contains "$output" '/run/rdmacost/journal: it does not start with'
	recorded orphan
	contains "$output" 'The journal had lost it'
	unchanged lost-journal orphan
}

@test "a probe that fails is retried within bounds, and can be tried again later" {
	recorded retried
	unchanged retried
	recorded probe-fails 1
	json_is '.steps[0].result' failed
	recorded probe-works
	unchanged retried probe-works
}

@test "a peer that is silent beforehand stops the run" {
	refused silent-before peer-silent
}

@test "peers that answer pass, over IPv4 and IPv6" {
	recorded answers
	json_is '[.fabric.result, .steps[0].waived[0].id]' '["passed","route"]'
}

@test "restore says what came back different" {
	recorded different
	json_is '.steps[0].differences' '["netdev: was renamed, is wn0","wn0 routes: was 1, is 0"]'
}

@test "a peer that falls silent rolls all back, and nothing is persisted" {
	recorded falls-silent 1
	json_is '[.steps[].result]' '["rolled-back","rolled-back"]'
	json_is .fabric '{"result":"lost","losses":["the answer of 192.0.2.1 to a ping"]}'
	unchanged falls-silent
	recorded falls-silent-address
	contains "$output" 192.0.2.1/24
}

@test "a lost link, route, port and GID that the rollback does not bring back need a person" {
	recorded bond-lost 5
	json_is '.steps[0].result' rolled-back
	for loss in 'carrier on lag0' 'a route through lag0' 'the ACTIVE state of rxe0' 'GID fe80'; do
		json_is ".fabric.losses | any(startswith(\"$loss\"))" true
	done
	contains "$output" "The rollback did not bring back carrier on lag0"
}

@test "the JSON obeys its schemas" {
	valid_records reclaim
	valid_records restore
}
