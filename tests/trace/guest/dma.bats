#!/usr/bin/env bats
# `trace dma` behind an emulated Intel IOMMU.

load ../../helpers
load ../../lab/lab

setup_file() {
	boot -t 240 -i intel -m "$SOURCE_DIR/tests/trace/mapper" dma.bash
}

# device_is ADDRESS FILTER EXPECTED [FILE]
device_is() {
	json_is ".devices[] | select(.device == \"$1\") | $2" "$3" "$RECORDS/${4:-callers.json}"
}

SHAPES='[.shapes[] | [.count, .nents_in, .nents_out]]'

@test "40 reads of 30 scattered pages and 20 of 4 each map to one entry" {
	device_is 0000:00:09.0 "$SHAPES" '[[40,30,1],[20,4,1]]'
	device_is 0000:00:09.0 '[.bytes, .failures, .domain]' "[$((1280 * 4096)),0,\"DMA-FQ\"]"
	json_is .lost_events 0 "$RECORDS/callers.json"
	valid_json trace-dma "$RECORDS"/{callers,integrity}.json
}

@test "every mapping and unmapping is timed" {
	device_is 0000:00:09.0 '[.map, .unmap | .calls, ([.histogram[].count] | add)]' '[60,60,60,60]'
	device_is 0000:00:09.0 \
		'[.map, .unmap | 0 < .p50_ns and .p50_ns <= .p99_ns and .p99_ns <= .max_ns and
		  .max_ns < .total_ns and (.histogram[-1].low_ns <= .max_ns) and
		  .max_ns < .histogram[-1].high_ns]' '[true,true]'
}

@test "chained tables, as of user memory regions, are counted with their failures" {
	device_is 0000:00:0b.0 "$SHAPES" '[[5,300,1]]'
	device_is 0000:00:0b.0 '[.bytes, .failures, .map.calls, .unmap.calls]' "[$((1500 * 4096)),2,7,5]"
}

@test "callers are named, also in a module that was loaded during the trace" {
	device_is 0000:00:0b.0 '[.callers[] | .caller, .mappings, .failures]' '["map_region",5,2]'
	device_is 0000:00:09.0 '[.callers[] | select(.mappings > 0) | .caller[:5], .mappings]' '["nvme_",60]'
}

@test "the command keeps its output and its status" {
	recorded callers 7
	same "$output" 'from the command'
	recorded not-found 127
	contains "$stderr" "cannot run '/no/such/program'"
}

@test "a signal reaches the command, and the summary is still printed" {
	recorded terminated 143
	contains "$stderr" 'No device mapped a list'
}

@test "a lost terminal ends a command that has a process group of its own" {
	recorded hung-up
	same "$output" 129
}

@test "--device filters, and --events prints a line for each call" {
	recorded table
	same "$output" ''
	lacks "$stderr" 0000:00:0b.0
	same "$(grep -c '09.0 map .* 30 -> 1  120.0 KiB  nvme_' <<<"$stderr")" 40
	same "$(grep -c '09.0 unmap ' <<<"$stderr")" 60
	contains "$stderr" '30 -> 1 40 4.7 MiB 4 -> 1 20 320.0 KiB'
	contains "$stderr" '0000:00:08.1 (domain DMA-FQ): 0 mappings'
	contains "$stderr" 'Time to unmap: p50'
}

@test "Ctrl-C prints the summary and leaves nothing attached" {
	recorded lines
	json_is 'select(.kind == "trace dma") | .devices[0].mappings' 3
	same "$(grep -c 'attach_type' "$RECORDS/attached")" 6
	same "$(<"$RECORDS/detached")" ''
}

@test "with --json, events are JSON lines" {
	recorded lines
	same "$(jq -sc '[.[:-1][].call]' <<<"$output")" '["map","unmap","map","unmap","map","unmap"]'
	head -n 2 <<<"$output" | split -l 1 - "$BATS_TEST_TMPDIR/event-"
	valid_json trace-dma-event "$BATS_TEST_TMPDIR"/event-*
}

@test "events that overflow the buffer are reported as lost, and the counts stay whole" {
	local log=$RECORDS/flood.out lost
	lost=$(sed -n 's/.*Lost events: \([0-9]*\).*/\1/p' "$log")
	[ "$lost" -gt 0 ]
	same "$((lost + $(grep -c ' 0000:00:0b.0 .*map ' "$log")))" 46000
	grep -q ': 23000 mappings of' "$log"
}

@test "rxe is said never to reach the DMA API" {
	recorded rxe
	json_is .devices '[]'
	contains "$(jq -r '.notes[]' <<<"$output")" 'rxe0 never reaches the DMA API'
	contains "$stderr" 'rxe0 never reaches the DMA API'
}

@test "integrity lockdown is no obstacle" {
	device_is 0000:00:09.0 "$SHAPES" '[[40,30,1],[20,4,1]]' integrity.json
}

@test "what keeps BPF from running is named" {
	recorded nobody 1
	contains "$stderr" 'BPF needs root'
	recorded no-btf 1
	contains "$stderr" 'this kernel has no BTF'
	recorded lockdown 1
	contains "$stderr" 'kernel lockdown (confidentiality)'
}
