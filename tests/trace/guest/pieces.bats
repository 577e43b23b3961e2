#!/usr/bin/env bats
# `trace dma` where NVMe maps piece by piece, and both tracers on a preemptible kernel.
# kernels: newest

load ../../helpers
load ../../lab/lab

setup_file() {
	boot -t 300 -i intel pieces.bash
}

# disk_is FILE FILTER EXPECTED
disk_is() {
	json_is ".devices[] | select(.device == \"0000:00:09.0\") | $2" "$3" "$RECORDS/$1.json"
}

SHAPES='[.shapes[] | [.count, .nents_in, .nents_out]]'

@test "pieces that are linked into one range have the shapes of a list" {
	disk_is translated "$SHAPES" '[[40,30,1],[20,4,1]]'
	disk_is translated '[.bytes, .failures, .map.calls, .unmap.calls]' "[$((1280 * 4096)),0,60,60]"
	disk_is translated '[.map, .unmap | 0 < .p50_ns and .max_ns < .total_ns]' '[true,true]'
	valid_json trace-dma "$RECORDS"/{translated,passthrough}.json
}

@test "without translation as many come out as go in" {
	disk_is passthrough "[.domain, $SHAPES]" '["identity",[[40,30,30],[20,4,4]]]'
	disk_is passthrough '[.bytes, .map.calls, .map.p50_ns > 0]' "[$((1280 * 4096)),60,true]"
	contains "$(jq -r '.notes[]' "$RECORDS/passthrough.json")" 'unmapping is seen only behind a translating IOMMU'
}

@test "the driver is the caller, not the block layer" {
	disk_is translated '[.callers[].caller[:5]] | unique' '["nvme_"]'
	disk_is passthrough '[.callers[].caller[:5]] | unique' '["nvme_"]'
}

@test "--events and --device apply to pieces too" {
	recorded events
	# shellcheck disable=SC2154
	same "$(grep -c '09.0 map .* 30 -> 1  120.0 KiB' <<<"$stderr")" 40
	json_is '[.devices[].mappings]' '[0]' "$RECORDS/filtered.json"
}

@test "under preemption a mapping is counted rightly, or as lost" {
	disk_is crowd '[.shapes[] | [.nents_in, .nents_out]]' '[[30,1]]'
	# shellcheck disable=SC2016
	json_is '.devices[0].mappings as $seen | $seen <= 1600 and $seen + .lost_events >= 1600' true "$RECORDS/crowd.json"
}

PIPE_PAGES='([.stacks[] | select(.frames | map(select(test("alloc_.*pages") | not))[0] // "" |
	test("^(anon_)?pipe_")).bytes] | add / 4096)'

@test "trace alloc misses no page of a task that preempts another inside a hook" {
	recorded pipes-1
	json_is "$PIPE_PAGES" 1600 "$RECORDS/pipes-1.json"
	jq -e 'any(.name == "page_alloc" and .recursion_misses > 0)' "$RECORDS/programs-1.json" ||
		skip "this kernel skipped no hook"
}

@test "the pages that it misses when the spare hook is taken too are among its lost events" {
	local wrong
	recorded pipes-3
	wrong=$(jq "$PIPE_PAGES - 1600 | fabs" "$RECORDS/pipes-3.json")
	[ "$wrong" -gt 0 ] || skip "it missed none this time"
	json_is ".lost_events >= $wrong" true "$RECORDS/pipes-3.json"
}
