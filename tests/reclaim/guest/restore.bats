#!/usr/bin/env bats
# kernels: 6.12
# A restore of one whole function and one RDMA part, hindered in every way, and then run again.

load ../../helpers
load ../../lab/lab

setup_file() {
	boot -t 1800 restore.bash
}

# is_back NAME STATUS: the hindered run had that status, and the next brought the start back.
is_back() {
	recorded "$1" "$2"
	recorded "$1-again"
	grep -q 'wn0/mtu 1400' "$RECORDS/start"
	diff "$RECORDS/start" "$RECORDS/$1.after"
}

@test "with its standard descriptors closed, it restores" {
	is_back closed 0
	diff "$RECORDS/start" "$RECORDS/closed.between"
}

@test "with too few descriptors, or unable to fork, it fails and keeps the journal" {
	is_back few-descriptors 1
	is_back no-fork 1
	grep -qx /run/rdmacost/journal "$RECORDS/no-fork.between"
}

@test "on a full /run the function comes back, and that is what it reports" {
	recorded full
	json_is '.steps[0].result' 'done'
	contains "$output" 'The journal still has it'
}

@test "whichever system call fails, the next restore brings the start back, and no success is false" {
	recorded sweep
	echo "# $(wc -l <<<"$output") calls failed in turn; $(awk '$3 != 0' <<<"$output" | wc -l) of those runs failed" >&3
	same "$(awk '$4 != 0 || $5 != "back"' <<<"$output")" ''
	(($(awk '$3 == 1' <<<"$output" | wc -l) > 50))
}
