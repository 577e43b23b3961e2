#!/usr/bin/env bats
# kernels: 6.12
# scripts/try, driven through its terminal as a newcomer would.

load ../../helpers
load ../../lab/cache
load ../../lab/cards

# expect TEXT: reads the terminal up to TEXT, into $output.
expect() {
	local character
	output=
	while [[ $output != *"$1" ]]; do
		IFS= read -r -t 600 -N 1 -u "$from_guest" character || flunk "no '$1' after: $output" || return
		[ "$character" = $'\r' ] || output+=$character
	done
}

answer() {
	echo "$1" >&"$to_guest"
}

# try MACHINE: up to the first prompt. $suggested is the reclaim command of the greeting.
try() {
	cards_fit_qemu || skip "the emulated cards need QEMU 7.2"
	take_slot
	mkfifo "$BATS_TEST_TMPDIR"/{in,out}
	timeout 900 "$SOURCE_DIR/scripts/try" "$1" <"$BATS_TEST_TMPDIR/in" >"$BATS_TEST_TMPDIR/out" 2>&1 3>&- &
	guest=$!
	exec {to_guest}>"$BATS_TEST_TMPDIR/in" {from_guest}<"$BATS_TEST_TMPDIR/out"
	expect 'guest# '
	suggested=$(grep -o 'rdmacost reclaim.*' <<<"$output")
}

# reclaims COUNT: the suggested command asks, and parks so many functions.
reclaims() {
	answer "$suggested"
	expect '[y/N] '
	answer y
	expect 'guest# '
	same "$(grep -c '^0000:.*done' <<<"$output")" "$1"
	answer exit
	wait "$guest"
	guest=
}

teardown() {
	[ -z "${guest:-}" ] || kill "$guest"
}

@test "the Spark's greeting leads to a real reclaim" {
	try spark
	reclaims 2
}

@test "so does the edge box's" {
	try edge-box
	reclaims 4
}

@test "another machine is a usage error" {
	run -2 "$SOURCE_DIR/scripts/try" mainframe
	contains "$output" 'spark|edge-box'
}
