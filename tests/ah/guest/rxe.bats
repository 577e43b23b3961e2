#!/usr/bin/env bats
# kernels: 6.12
# shellcheck disable=SC2154

load ../../helpers
load ../../lab/lab

setup_file() {
	boot rxe.bash
}

# counts_of NAME "CREATES DUPLICATES REAL_CREATES FAILURES"
counts_of() {
	json_is '[.creates, .duplicates, .real_creates, .failures] | join(" ")' "$2" "$RECORDS/$1.json"
}

@test "alone, the 32,768th identical handle fails" {
	recorded alone 1
	same "$output" "create 32768 failed"
}

@test "without sharing, the kernel holds every handle" {
	recorded few-counted
	same "$output" $'0\nholding 100\n100\n0'
}

@test "shared, 100,000 are held with a few in the kernel, and none at the end" {
	local real
	real=$(jq .real_creates "$RECORDS/shared.json")
	recorded shared
	same "$output" $'0\nholding 100000\n'"$real"$'\n0'
	counts_of shared "100000 99999 $real 0"
	# One for each second that the loop took.
	((real >= 1 && real < 100))
}

@test "ibv_ud_pingpong carries data in both modes" {
	for mode in count share; do
		recorded pingpong-$mode
		same "$(grep -c '^20 iters in' <<<"$output")" 2
		lacks "$output" "invalid data"
		counts_of pingpong-$mode "2 0 2 0"
	done
}

@test "a program that loads libibverbs with RTLD_LOCAL carries data in both modes" {
	for mode in count share; do
		recorded local-$mode
		same "$output" $'question\nanswer'
	done
	counts_of local-count "4 2 4 0"
	counts_of local-share "4 2 2 0"
}

@test "a program that finds verbs by dlsym() runs unshared, and the report says so" {
	recorded private
	json_is '[.creates, .notes[].id]' '[0,"no-call-seen"]' "$RECORDS/private.json"
	recorded private-from-wc
	json_is '[.real_creates, .notes[].id]' '[2,"indirect"]' "$RECORDS/private-from-wc.json"
}

@test "the library's example needs one handle" {
	recorded example
	same "$output" "references: 100000, address handles: 1"
}

@test "it needs no root" {
	recorded nobody
	output=$stderr json_is '[.creates, .real_creates]' '[10,1]'
}

@test "the table names the device and its limit" {
	recorded table
	contains "$stderr" "rxe0 1000 999 0 1000 1 32767"
}

@test "the documents obey the schema" {
	valid_json ah "$RECORDS"/*.json
}
