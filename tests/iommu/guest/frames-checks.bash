# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What must hold of frames.bash's records, on any IOMMU.

# shellcheck disable=SC2054 # QEMU's commas
TWO_NODES=(-object memory-backend-ram,id=low,size=512M -numa node,memdev=low,cpus=0-1
	-object memory-backend-ram,id=high,size=512M -numa node,memdev=high)

# boot_frames IOMMU: with two NUMA nodes, and tables that are freed at once.
boot_frames() {
	boot -c 2 -i "$1" -a iommu.strict=1 -m "$SOURCE_DIR/tests/iommu/noted" frames.bash -- \
		"${TWO_NODES[@]}"
}

finds_exactly_the_noted_frames() {
	recorded lockdown
	contains "$output" '[integrity]'
	recorded exact
	json_is '[.noted > 700, .missing, .false, .met_job]' '[true,0,0,0]'
}

agrees_on_the_nodes() {
	local first second expected
	recorded nodes
	IFS=, read -r first second <<<"$output"
	expected="table pci=0000:00:0b.0 bytes=$((first + second)) pinned=0 cut_short=0"
	expected+=$'\n'"node number=0 bytes=$first"
	expected+=$'\n'"node number=1 bytes=$second"
	recorded records
	same "$output" "$expected"
}

keeps_pinned_pages_apart() {
	local own lookups
	recorded nodes
	own=$((${output/,/+}))
	recorded small
	json_is '[.bytes, .pinned, .cut_short]' "[$own,$((32 << 20)),0]"
	lookups=$(jq .lookups <<<"$output")
	recorded huge
	json_is '[.bytes, .pinned, .cut_short]' "[$own,$((64 << 20)),0]"
	json_is ".lookups < $lookups / 3" true
	recorded late
	json_is '[.bytes, .pinned, .cut_short]' '[0,0,1]'
}

is_not_misled_by_churn() {
	recorded rounds
	[ "$output" -gt 100 ]
	recorded churned
	echo "# $output" >&3
	json_is '[.missing, .false, .walks >= 1000, .met_churn > 50, .met_job > 50]' '[0,0,true,true,true]'
	recorded complaints 1
}
