#!/usr/bin/env bats
# `trace alloc` against drivers of known weight.

load ../../helpers
load ../../lab/lab

setup_file() {
	boot -t 240 -m "$SOURCE_DIR/tests/trace/leaker" -m "$SOURCE_DIR/tests/trace/mapper" alloc.bash
}

# near VALUE TRUTH: within 2%.
near() {
	jq -en "($1) / ($2) - 1 | fabs <= 0.02" >/dev/null || flunk "$1 is not within 2% of $2"
}

bytes_of() {
	jq "[.owners[] | select(.module == \"$1\").bytes] | add // 0" "$RECORDS/$2.json"
}

# The bytes of the driver's stacks that have a frame which matches.
bytes_through() {
	jq "[.stacks[] | select(.module == \"weightnic\" and any(.frames[]; test(\"$1\"))).bytes] | add" \
		"$RECORDS/load.json"
}

@test "loading the driver weighs what its two functions took" {
	recorded load
	near "$(bytes_of weightnic load)" $((52 << 20))
	near "$(jq .total_bytes "$RECORDS/load.json")" $((52 << 20))
	json_is '[.unattributed_bytes, .settled]' '[0,true]' "$RECORDS/load.json"
	valid_json trace-alloc "$RECORDS"/{load,undone}.json
}

@test "pages taken on a kworker, slab, vmalloc and coherent DMA are each counted" {
	near "$(bytes_through worker_thread)" $((24 << 20))
	near "$(bytes_through slab)" $((8 << 20))
	near "$(bytes_through vmalloc)" $((12 << 20))
	near "$(bytes_through dmam_alloc)" $((8 << 20))
}

@test "a bind with other weights, as a table" {
	recorded bind
	near "$(awk '$1 == "weightnic" && $3 == "MiB" { print $2 }' <<<"$stderr")" 112
	contains "$stderr" 'Not attributed: 0 B. Lost events:'
	contains "$stderr" 'rdma_probe [weightnic]'
	lacks "$stderr" bpf_
}

@test "what was freed again, and the page cache, are not counted" {
	recorded undone
	[ "$(bytes_of weightnic undone)" -lt $((1 << 20)) ]
	[ "$(jq .total_bytes "$RECORDS/undone.json")" -lt $((5 << 20)) ]
}

@test "a leak is its module's, even once another has taken that module's addresses" {
	near "$(bytes_of leaker undone)" $((3 << 20))
	[ "$(bytes_of mapper undone)" -lt $((100 << 10)) ]
}

@test "without an IOMMU the domain is none" {
	recorded no-iommu
	json_is '[.functions[] | .domain, .translated] + .units' '["none",false,"none",false]'
}
