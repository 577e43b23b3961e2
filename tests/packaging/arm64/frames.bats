#!/usr/bin/env bats
# The walk of SMMUv3's I/O page tables, with the 16 KiB granule.

load ../../helpers
load ../../lab/lab
load ../../iommu/guest/frames-checks

setup_file() {
	"$BATS_TEST_DIRNAME/guest" "$SOURCE_DIR/tests/iommu/guest/frames.bash" "$RECORDS" \
		-machine iommu=smmuv3 -smp 2 "${TWO_NODES[@]}" 3>&-
}

@test "under lockdown, it finds the frames that the driver noted, and no other" {
	finds_exactly_the_noted_frames
}

@test "each node has the bytes that the driver says" {
	agrees_on_the_nodes
}

@test "a process's pages count once and apart, and huge ones take few lookups" {
	keeps_pinned_pages_apart
}

@test "1,000 walks find no false frame while tables and a job's pages are freed and reused" {
	is_not_misled_by_churn
}
