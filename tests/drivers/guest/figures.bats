#!/usr/bin/env bats
# The report's figure for the real mlx5, beside what an unbind then frees. The domain is switched
# from translated to passed through while the function is parked.
# kernels: 6.1 6.12 newest

load checks

MEMORY='.functions[0].memory'

setup_file() {
	local cards
	mapfile -t cards < <(card 1 connectx pages=36506)
	boot -c 2 -a isolcpus=1 -t 1200 -i intel figures.bash -- "${cards[@]}"
}

needs_page_pools() {
	[ "$LAB_KERNEL" != 6.1 ] || skip "6.1 does not list page pools"
}

rings_in() {
	jq '.functions[0].netdevs[0].ring_bytes' "$RECORDS/$1.out"
}

@test "translated, the I/O page table has 94 to 101% of it, at either MTU" {
	explains translated-1500 translated-1500-freed iommu-table 94
	explains translated-9000 translated-9000-freed iommu-table 94
}

@test "passed through, the counter and the rings have 87 to 101%" {
	needs_page_pools
	explains passed-1500 passed-1500-freed combined 87
	explains passed-9000 passed-9000-freed combined 87
	json_is "[$MEMORY.parts[] | select(.method == \"combined\").bytes] | add" "$(jq "$MEMORY.bytes" <<<"$output")"
}

@test "neither needs the modules' BTF" {
	explains bare translated-9000-freed iommu-table 94
	[ "$LAB_KERNEL" = 6.1 ] || explains passed-bare passed-9000-freed combined 87
}

@test "the counter keeps its meaning beside them" {
	recorded translated-9000
	json_is "[$MEMORY.parts[] | select(.method == \"counter\") | [.name, .bytes]]" "[[\"own\",$((36506 * 4096))]]"
	json_is "$MEMORY | .lower_bound and .low_bytes == .bytes" true
	valid_json report "$RECORDS/translated-9000.out" "$RECORDS/passed-9000.out"
}

@test "a job's region is pinned memory, and no part of the function's" {
	local before
	recorded before-job
	json_is "$MEMORY.iommu_table.pinned_bytes" 0
	before=$(jq "$MEMORY.bytes" <<<"$output")
	recorded with-job
	echo "# $(jq -c "$MEMORY | [.bytes - $before, .iommu_table.pinned_bytes]" <<<"$output")" >&3
	json_is "$MEMORY.iommu_table.pinned_bytes / $MIB | floor" 64
	json_is "$MEMORY.bytes - $before | fabs < $MIB / 4" true
}

@test "pass-through, and a run without root, say why there is no table" {
	recorded passed-9000
	json_is "$MEMORY.iommu_table | [.bytes, (.reason | test(\"passes its DMA through\"))]" '[null,true]'
	recorded unprivileged
	json_is "$MEMORY.iommu_table | [.bytes, (.reason | test(\"root\"))]" '[null,true]'
}

@test "a redacted snapshot replays the figures, and has no kernel address" {
	recorded snapshot
	contains "$output" 'iommu-tables'
	run -1 grep -Ei 'ffff[0-9a-f]{12}|1844[0-9]{16}' < <(grep -A4 iommu-tables <<<"$output")
	explains replayed translated-9000-freed iommu-table 94
	[ "$LAB_KERNEL" = 6.1 ] || json_is '[.findings[].id | select(. == "rings")]' '["rings"]'
}

@test "one channel of two, and the advised smaller rings, each give back about half" {
	needs_page_pools
	recorded rings
	json_is '.findings[] | select(.id == "rings") | .text | test("Each of its 2 channels")' true
	obeyed halve "ethtool -G $(jq -r '.functions[0].netdevs[0].name' "$RECORDS/rings.out") rx 512"
	for after in one-channel halved; do
		same "$(jq -n "$(rings_in $after) / $(rings_in rings) | . > 0.45 and . < 0.55")" true
	done
}

@test "the kernel complained of nothing" {
	nothing_complained
}
