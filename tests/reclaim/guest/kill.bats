#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# SIGKILL after each change to the machine, and the way back from there.

load ../../helpers
load ../../lab/lab
load checks

setup_file() {
	boot -t 900 kill.bash
}

# recovers NAME POINTS: it was killed at least so often, and each restore led back to the start.
recovers() {
	local point=0
	while [ -e "$RECORDS/$1-$((++point + 1)).status" ]; do
		recorded "$1-$point" 137
		recorded "$1-$point-restore"
		unchanged "$1-$point"
	done
	recorded "$1-$point"
	unchanged "$1-$point"
	((point > $2)) || flunk "only $((point - 1)) kill points"
}

@test "SIGKILL after every change of a whole-function reclaim --persist" {
	recovers kill-function 7
}

@test "SIGKILL after every change of an rdma-only reclaim" {
	recovers kill-rdma-only 3
}

@test "SIGKILL after every change of a measure" {
	recovers kill-measure 9
}

@test "SIGKILL after every change of a restore" {
	recovers kill-restore 8
}

@test "the shipped binary has no kill points" {
	recorded shipped
	run -1 grep -c KILL_AFTER "$RDMACOST_BUILD/rdmacost"
}

@test "what a killed run left must be restored first" {
	refused unfinished unfinished
}
