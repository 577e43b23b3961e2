#!/usr/bin/env bats
# AMD-Vi on the kernel for which no test driver is built. The emulated ConnectX does not start
# behind it, so the truth is the kernel's trace of what e1000e maps.
# kernels: newest

load ../../helpers
load ../../lab/lab

setup_file() {
	boot -i amd traced.bash -- -device e1000e,addr=d.0,romfile=
}

@test "the walk finds as many pages as the kernel's trace has mapped" {
	local -A frames=()
	local event iova physical size page count
	recorded events
	while read -r event iova physical size; do
		for ((page = 0; page < size / 4096; page++)); do
			frames[$((iova + page * 4096))]=$((physical / 4096 + page))
			[ "$event" = map ] || unset "frames[$((iova + page * 4096))]"
		done
	done < <(sed -En 's/.* (map): IOMMU: iova=(\w+) .*paddr=(\w+) size=(\w+)/\1 \2 \3 \4/p
		s/.* (unmap): IOMMU: iova=(\w+) .*unmapped_size=(\w+)/\1 \2 0 \3/p' <<<"$output")
	count=$(printf '%s\n' "${frames[@]}" | sort -u | wc -l)
	echo "# $count pages" >&3
	((count > 100))
	recorded records
	same "${output%%$'\n'*}" "table pci=0000:00:0d.0 bytes=$((count * 4096)) pinned=0 cut_short=0"
}
