#!/usr/bin/env bats
# `trace alloc`, `pages` and the I/O page table on the real irdma, against what its card knows.
# kernels: 6.12 newest

load checks

setup_file() {
	local cards
	mapfile -t cards < <(card 1 x722 link=0)
	boot -c 2 -r 1536 -i intel tools-irdma.bash -- "${cards[@]}"
}

# Leaves the card's table_bytes after NAME in $tables.
read_truth() {
	tables=$(<"$RECORDS/$1.truth")
	[ "$tables" -gt $((100 << 20)) ]
}

@test "--linger waits for a late start, beyond 15 s, and finds exactly the card's tables" {
	recorded late
	read_truth late
	output=$(<"$RECORDS/late.json")
	json_is '[.stacks[] | select(any(.frames[]; startswith("irdma_add_sd_table_entry")) and
		(.frames | map(select(test("alloc_.*pages") | not))[0] | test("dma_alloc")))
		| .bytes] | add' "$tables"
	json_is ".owners[0] | [.module, .bytes > $tables]" '["irdma",true]'
	json_is '[.settled, .seconds > 15, .notes]' '[true,true,[]]'
	valid_json trace-alloc "$RECORDS"/{late,cut}.json
}

@test "a trace that ends before its command says that it may have missed some" {
	recorded cut
	read_truth cut
	output=$(<"$RECORDS/cut.json")
	json_is "[.settled, .total_bytes < $tables]" '[null,true]'
	json_is '.notes[]' 'The trace ended before the command did, so more may have been taken.'
}

@test "pages leaves irdma's tables with the kernel, as DMA memory of no named driver" {
	local before mib
	recorded closed
	before=$(jq .unnamed_dma_bytes <<<"$output")
	recorded open
	read_truth open
	# irdma's queues are DMA memory too.
	json_is "(.unnamed_dma_bytes - $before) / $tables | . >= 1 and . < 1.02" true
	json_is ".owners[0] | [.module, .bytes > $tables]" '["kernel",true]'
	valid_json pages "$RECORDS"/{closed,open}.out
	mib=$(jq '.unnamed_dma_bytes / 1048576' <<<"$output")
	recorded open-table
	contains "$output" "Note: $(LC_ALL=C printf %.1f "$mib") MiB is DMA memory"
}

@test "both commands that its note advises name irdma" {
	recorded advised-report
	read_truth open
	json_is '[.functions[].memory | .rdma_bytes, (.parts[] | select(.method == "driver-tables").bytes)]' \
		"[$tables,$tables]"
	recorded advised-trace
	read_truth advised-trace
	[ "$(awk '$1 == "irdma" && $3 == "MiB" { print int($2) }' <<<"$stderr")" -ge $((tables >> 20)) ]
}

@test "the I/O page table has 92 to 101% of what an unbind frees, also without the modules' BTF" {
	explains whole whole-freed iommu-table 92
	read_truth whole
	same "$tables" $((160 * MIB))
	explains bare whole-freed iommu-table 92
	json_is '[.functions[0].memory.parts[].method] | unique - ["combined"]' '["iommu-table"]'
}

@test "a loaded ib_core without BTF is not walked with vmlinux's types" {
	recorded bare
	json_is '[.not_read[].reason]' '["this kernel has no BTF for ib_core"]'
}
