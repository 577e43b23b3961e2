#!/usr/bin/env bats
# The real mlx5 behind an SMMUv3, as on a Spark: the report's figure beside what an unbind frees.

load ../../drivers/guest/checks

# weighs_on PERCENT [KERNEL]
weighs_on() {
	local cards RECORDS=$RECORDS/${2:-16k}
	mapfile -t cards < <(card 1 connectx pages=36506)
	ARM64_KERNEL=${2:-} "$BATS_TEST_DIRNAME/guest" "$BATS_TEST_DIRNAME/figures.bash" \
		"$RECORDS" -machine iommu=smmuv3 "${cards[@]}" 3>&-
	explains translated translated-freed iommu-table "$1"
}

@test "on 6.12, with 16 KiB pages, the I/O page table has 94 to 101% of it" {
	weighs_on 94
}

@test "so it has on the newest kernel" {
	weighs_on 94 newest
}

# It misses 94% here, as docs/iommu-table.md says.
@test "on 6.1 it has at least 93%" {
	weighs_on 93 6.1
}
