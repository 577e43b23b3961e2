#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# kernels: 6.12
# Three boots with one disk. The last two have real systemd and udev, and load the driver first.

load ../../helpers
load ../../lab/lab
load checks

MOVED=0000:00:0c.0

boot_round() {
	mkdir -p "$RECORDS"
	echo "$1" >"$RECORDS/round"
	boot persist.bash -- "${@:2}"
}

setup_file() (
	. "$SOURCE_DIR/tests/lab/cache.bash"
	take_slot
	boot_round first -device pci-testdev,addr=c.0
	boot_round second
	boot_round third -device pci-testdev,addr=c.0
)

# parked NAME LIST: what the report says of each function.
parked() {
	recorded "$1"
	json_is '[.functions[] | "\(.pci) \(.parked)"] | join(", ")' "$2" ||
		flunk "$(<"$RECORDS/$1-log.out")"
}

@test "--persist writes a list, a udev rule and a unit" {
	recorded persisted
	json_is '.files' '["/etc/rdmacost/parked","/etc/udev/rules.d/90-rdmacost.rules","/etc/systemd/system/rdmacost-reclaim.service"]'
	contains "$output" "systemd is not running here"
}

@test "the report warns of a function that came back" {
	recorded came-back
	json_is '[.findings[] | select(.id == "parked-came-back") | .pci]' "[\"$F0\"]"
}

@test "rdmacost=off keeps everything bound" {
	recorded switched-off
	json_is .steps '[]'
	unchanged switched-off
}

@test "a netdev that a killed run had raised is lowered again" {
	recorded raised
	same "$output" 0x1003
	recorded killed-raised-restore
	contains "$(<"$RECORDS/killed-raised-restore.after")" "wn0/flags 0x1002"
}

@test "an entry whose last attempt never finished is skipped" {
	recorded never-finished
	json_is '[.steps[].guards[].id]' '["unfinished"]'
	unchanged never-finished
}

@test "an emitted rule parks a driver's functions, and does not fight a restore" {
	recorded by-rule
	json_is '[.steps[] | [.action, .result]]' '[["rdma-only","done"],["rdma-only","done"]]'
	recorded by-rule-restore
	contains "$output" "applies again after a reboot"
	recorded by-rule-again
	json_is .steps '[]'
	unchanged by-rule-again
}

@test "two matches, or none, are skipped with a word" {
	recorded twins
	json_is '[.steps[].guards[].id]' '["ambiguous","ambiguous"]'
	unchanged twins
	recorded no-match
	contains "$output" "no function matches it"
}

@test "parked again after a reboot, with the driver loaded before udev" {
	parked rebooted "$F0 function, $F1 rdma-only"
}

@test "still parked after a PCI remove and rescan, and after an auxiliary rebind" {
	parked rescanned "$F0 function, $F1 rdma-only"
	recorded rescanned-log
	same "$(grep -c 'rdmacost: parking' <<<"$output")" 4
}

@test "left bound, and admin-down as it was, once it has a cable" {
	parked cabled "$F0 null, $F1 rdma-only"
	grep -q "$F0/net/.*/flags 0x1002" "$RECORDS/cabled.after"
	recorded cabled-log
	contains "$output" 'refused [carrier]'
}

@test "found at a new PCI address" {
	parked moved "$F1 rdma-only, $MOVED function"
}

@test "gone after restore" {
	recorded restored
	parked gone "$F1 null, $MOVED null"
	recorded files any
	same "$output" ""
}
