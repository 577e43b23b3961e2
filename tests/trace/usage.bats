#!/usr/bin/env bats
# What `trace` refuses before it attaches anything, and `diff` of saved traces.

load ../helpers

MERGED=$BATS_TEST_DIRNAME/samples/dma-1-translated.json
UNMERGED=$BATS_TEST_DIRNAME/samples/dma-1-passthrough.json

@test "bad usage gets status 2" {
	run -2 rdmacost trace
	contains "$output" 'dma or alloc'
	run -2 rdmacost trace dma sleep 1
	contains "$output" 'a command goes after --'
	run -2 rdmacost trace dma --seconds soon
	run -2 rdmacost trace dma --top 3
	run -2 rdmacost trace dma -v
	contains "$output" 'are for trace alloc'
	run -2 rdmacost trace alloc --events
	run -2 rdmacost trace alloc --
	run -2 rdmacost trace dma --device no-such-nic
	contains "$output" "'no-such-nic' is no PCI address"
}

@test "--linger takes seconds, and is for trace alloc with a command" {
	run -125 rdmacost trace alloc --linger 0 -- true
	contains "$output" '--linger takes seconds from 0.001'
	run -125 rdmacost trace dma --linger 5 -- true
	contains "$output" '--linger are for trace alloc'
	run -2 rdmacost trace alloc --linger 5
	contains "$output" '--linger needs a command'
}

@test "with a command, our own failures are 125 and it does not run" {
	run -125 rdmacost trace nothing -- touch "$BATS_TEST_TMPDIR/ran"
	run -125 rdmacost trace alloc --write /no/such/folder/out -- touch "$BATS_TEST_TMPDIR/ran"
	[ ! -e "$BATS_TEST_TMPDIR/ran" ]
}

@test "diff sets two traces side by side" {
	run -0 rdmacost diff "$MERGED" "$UNMERGED"
	contains "$output" 'domain DMA-FQ identity'
	contains "$output" 'entries out 60 1280 21.33x'
	contains "$output" '30 -> 1 40 0'
	contains "$output" '30 -> 30 0 40'
	rdmacost diff --json "$MERGED" "$UNMERGED" >"$BATS_TEST_TMPDIR/diff.json"
	json_is '.devices[].map_p50_ns | [.before, .after]' \
		"$(jq -sc '[.[].devices[].map.p50_ns]' "$MERGED" "$UNMERGED")" "$BATS_TEST_TMPDIR/diff.json"
	valid_json diff-trace-dma "$BATS_TEST_TMPDIR/diff.json"
	valid_json trace-dma "$MERGED" "$UNMERGED"
}

@test "lone devices pair up, and otherwise a missing one is unknown" {
	cd "$BATS_TEST_TMPDIR"
	jq '.devices[0].device = "other"' "$MERGED" >renamed.json
	run -0 rdmacost diff --json "$MERGED" renamed.json
	json_is '[.devices[].device[]]' '["0000:00:09.0","other"]'
	jq '.devices += [.devices[0] | .device = "other"]' "$MERGED" >two.json
	run -0 rdmacost diff --json "$MERGED" two.json
	json_is '[.devices[].mappings[]]' '[60,60,1,null,60,null]'
}

@test "a damaged trace gets status 2" {
	cd "$BATS_TEST_TMPDIR"
	for damage in 'del(.devices)' '.devices[0] = 1' '.devices[0].shapes[0].count = -1' \
		'.devices += .devices'; do
		jq "$damage" "$MERGED" >damaged.json
		run -2 rdmacost diff "$MERGED" damaged.json
		contains "$output" 'damaged.json is not a whole trace'
	done
}
