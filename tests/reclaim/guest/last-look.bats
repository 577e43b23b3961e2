#!/usr/bin/env bats
# What changes while a run is under way, what it records, and what it must not be fooled by.

load ../../helpers
load ../../lab/lab
load checks

setup_file() {
	boot last-look.bash
}

# refused_late NAME GUARD
refused_late() {
	recorded "$1-status" 3
	json_is "[.steps[] | select(.pci == \"$F0\") | .guards[].id] | any(. == \"$2\")" true "$RECORDS/$1.out"
	unchanged "$1"
}

@test "a function that becomes busy while standard error stalls is refused" {
	refused_late stalled address
}

@test "a job that starts during the last search of /proc is seen, and a bare run then exits 3" {
	refused_late late-job rdma-process
}

@test "a container that exits, and a route withdrawn elsewhere, cause no rollback" {
	for name in unrelated unrelated-rdma unrelated-routed; do
		recorded $name
		json_is '[.steps[0].result, .fabric.losses]' '["done",[]]'
	done
}

@test "the result says how old its looks were" {
	recorded unrelated
	valid_json reclaim "$RECORDS/unrelated.out"
	json_is '.steps[0] | .look_age_ns > .witness_age_ns and .witness_age_ns > 0' true
}

@test "restore --dry-run shows the plan and changes nothing, without root too" {
	recorded dry-run
	contains "$output" "$F0 restore function"
	unchanged dry-run
	recorded dry-run-json
	json_is '[.steps[] | [.pci, .result]]' "[[\"$F0\",\"planned\"]]"
}

@test "with the journal lost, restore finds a function by its address too" {
	recorded orphan
	json_is '[.steps[].result]' '["done"]'
}

@test "a ping to the host itself is warned of, and passes no fabric check" {
	recorded own-peer
	contains "$output" '198.51.100.1 is this host itself'
	json_is .fabric.result link-state-only
}

@test "a unit that points into /tmp is warned of; it waits for the network, and for its program" {
	recorded own-peer
	contains "$output" 'the unit runs /tmp/rdmacost, which may be gone after a reboot'
	recorded unit
	contains "$output" Wants=network-online.target
	contains "$output" ConditionFileIsExecutable=/tmp/rdmacost
}

@test "the system log has who did what, with the waivers that were used" {
	recorded log
	contains "$output" "parking $F0 (function); waived: address route; by uid 0, through sudo from operator\\x0a"
	contains "$output" "reclaim $F0 (function): done; waived: address route; by uid 0"
	contains "$output" 'reclaim wrote /etc/rdmacost/parked'
	contains "$output" "restore $F0 (function): done; by uid 0"
	contains "$output" 'restore removed /etc/rdmacost/parked'
}

@test "a waiver that is commented out does not waive" {
	recorded commented
	json_is '[.steps[].result]' '["refused"]'
	unchanged commented
}

@test "--rdma-only takes both of a function's RDMA auxiliary devices, and restore brings both back" {
	recorded two-before
	same "$(wc -l <<<"$output")" 2
	recorded two
	recorded two-parked 2
	recorded two-restore
	diff "$RECORDS"/two-{before,after}.out
}

@test "watch keeps one child for each read that hangs, and reaps them afterwards" {
	recorded hung-children
	# Three files of each of three devices, netlink's counts, and the reader at work.
	((output > 1 && output <= 11)) || flunk "$output children"
	recorded recovered-children
	same "$output" 1
}

@test "bench runs with standard input and output closed" {
	recorded bench
	recorded bench-result
	json_is '.phases[0].calls > 0' true
}
