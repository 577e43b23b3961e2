#!/usr/bin/env bats
# kernels: 6.12

load ../../helpers
load ../../lab/lab

setup_file() {
	boot -m "$BATS_TEST_DIRNAME/stacksfs" live.bash
}

@test "the live show_stacks is refused by every path, and never opened" {
	for path in direct link remount folder renamed overlay proc; do
		recorded $path 3
		contains "$stderr" 'the live show_stacks'
		contains "$stderr" 'can crash the machine'
	done
	recorded opens
	same "$output" 0
}

@test "opened by the shell, it is refused and not read" {
	recorded stdin 3
	recorded descriptor 3
	recorded reads
	same "$output" $'2\n0'
}

@test "the live page_owner is read a record at a time" {
	recorded page_owner
	json_is '[.records, .total_bytes, .cut]' '[1000,8192000,false]'
}

@test "the live file has this machine's page size, and a saved one has not" {
	recorded large-live
	json_is '[.page_size, .total_bytes]' '[65536,131072000]'
	recorded large-saved
	json_is .page_size 4096
	recorded large-given
	json_is .page_size 16384
}

@test "this kernel's vmallocinfo is understood to the last line" {
	recorded vmallocinfo
	json_is '[.skipped_lines, .cut, .total_bytes > 0]' '[0,false,true]'
	run -0 rdmacost pages --json "$RECORDS/vmallocinfo"
	json_is .total_bytes $((4096 * ($(grep -oP ' pages=\K\d+' "$RECORDS/vmallocinfo" | paste -sd+))))
}
