#!/usr/bin/env bats
# What `trace` refuses before it attaches anything, and `diff` of saved traces.

load ../helpers

MERGED=$BATS_TEST_DIRNAME/samples/dma-1-translated.json
UNMERGED=$BATS_TEST_DIRNAME/samples/dma-1-passthrough.json
CALM=$BATS_TEST_DIRNAME/samples/verbs-1-calm.json
STALLED=$BATS_TEST_DIRNAME/samples/verbs-1-stalled.json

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

@test "trace verbs says what is wrong with its scope" {
	run -2 rdmacost trace verbs --pid 2000000000 --cgroup /no/such
	contains "$output" 'not both'
	run -2 rdmacost trace dma --pid 1
	contains "$output" 'are for trace verbs'
	run -2 rdmacost trace verbs --device mlx5_0
	contains "$output" 'are for trace dma'
	run -2 rdmacost trace verbs --cgroup "$BATS_TEST_TMPDIR"
	contains "$output" 'is no cgroup of version 2'
	run -2 rdmacost trace verbs --pid 2000000000
	contains "$output" 'no process 2000000000'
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

@test "diff sets two traces of verbs side by side, the largest change first" {
	run -0 rdmacost diff "$CALM" "$STALLED"
	contains "$output" 'mlx5_0 alloc_pd calls 64 64'
	contains "$output" '0000:01:00.0 ALLOC_PD calls 64 64'
	rdmacost diff --json "$CALM" "$STALLED" >"$BATS_TEST_TMPDIR/diff.json"
	json_is '.firmware[0].wait_ns | [.before, .after]' \
		"$(jq -sc '[.[].firmware[] | select(.command == "ALLOC_PD") | .wait_ns]' "$CALM" "$STALLED")" \
		"$BATS_TEST_TMPDIR/diff.json"
	valid_json diff-trace-verbs "$BATS_TEST_TMPDIR/diff.json"
	valid_json trace-verbs "$CALM" "$STALLED"
}

@test "lone devices' verbs pair up, and a wait that was not seen stays unknown" {
	cd "$BATS_TEST_TMPDIR"
	jq '.totals[].device = "other" | .firmware[].wait_ns = null' "$STALLED" >other.json
	run -0 rdmacost diff --json "$CALM" other.json
	json_is '[.verbs[].device[], ([.firmware[].wait_ns.after] | unique)]' '["mlx5_0","other",[null]]'
}

@test "a damaged trace of verbs, or one of another kind, gets status 2" {
	cd "$BATS_TEST_TMPDIR"
	for damage in 'del(.totals)' 'del(.firmware)' '.totals[0] = 1' '.totals[0].calls = -1' \
		'.firmware += .firmware' '.totals = [range(16385) | { verb: tostring, calls: 1 }]'; do
		jq "$damage" "$CALM" >damaged.json
		run -2 rdmacost diff "$CALM" damaged.json
		contains "$output" 'damaged.json is not a whole trace of verbs'
	done
	run -2 rdmacost diff "$CALM" "$MERGED"
}
