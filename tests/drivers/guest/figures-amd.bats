#!/usr/bin/env bats
# AMD-Vi on the kernel for which no test driver is built. tests/iommu/guest has the older ones.
# kernels: newest

load checks

setup_file() {
	local cards
	mapfile -t cards < <(card 1 connectx pages=36506)
	boot -i amd figures-amd.bash -- "${cards[@]}"
}

@test "the I/O page table has 94 to 101% of what an unbind frees" {
	explains translated translated-freed iommu-table 94
}
