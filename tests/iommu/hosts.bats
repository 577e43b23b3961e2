#!/usr/bin/env bats
# `iommu` and the report's findings, on machines that QEMU cannot play.

load ../helpers
load ../report/tree

NIC=0000:03:00.0

# intel_unit CAP ECAP DOMAINS_USED
intel_unit() {
	local folder=sys/devices/virtual/iommu/dmar1
	put $folder/intel-iommu/cap "$1"
	put $folder/intel-iommu/ecap "$2"
	put $folder/intel-iommu/domains_used "$3"
	link sys/class/iommu/dmar1 $folder
}

# group ADDRESS NUMBER TYPE [UNIT]
group() {
	device_of "$1"
	put "sys/kernel/iommu_groups/$2/type" "$3"
	link "sys/kernel/iommu_groups/$2/devices/$1" "$DEVICE"
	link "$DEVICE/iommu_group" "sys/kernel/iommu_groups/$2"
	link "$DEVICE/iommu" "sys/devices/virtual/iommu/${4:-dmar1}"
}

findings() {
	rdmacost --json --from "$TREE" | jq -c '[.findings[].id | select(test("^(iommu|acs)-"))] | sort'
}

setup() {
	machine "$BATS_TEST_TMPDIR/host"
	pci $NIC mlx4_core 0x15b3 0x1007
	rdma $NIC mlx4_0 ACTIVE
}

@test "the host of the NFS/RDMA case" {
	intel_unit d2078c106f0466 f020de 62
	group $NIC 20 DMA
	run -0 rdmacost iommu --from "$TREE"
	contains "$output" "$NIC mlx4_0 DMA translated, strict dmar1 20, alone"
	contains "$output" 'dmar1 intel no no 2 MiB, 1 GiB 62 of 65536'
	same "$(findings)" '["iommu-incoherent","iommu-strict"]'
	run -0 rdmacost -v --from "$TREE"
	contains "$output" "rdmacost trace dma --device $NIC"
	lacks "$output" iommu=pt
}

@test "lazy flushing with coherent walks is no finding" {
	intel_unit d2078c106f0466 f020df 62
	group $NIC 20 DMA-FQ
	same "$(findings)" '[]'
}

@test "pass-through has no mapping costs, but its price is told" {
	intel_unit d2078c106f04e6 f020de 62
	group $NIC 20 identity
	same "$(findings)" '[]'
	run -0 rdmacost iommu --from "$TREE"
	contains "$output" 'The loss of merging has broken NFS/RDMA'
}

@test "caching mode, and domains that run out" {
	intel_unit d2078c106f04e2 f020df 250
	group $NIC 20 DMA
	same "$(findings)" '["iommu-caching-mode","iommu-domains"]'
}

@test "a garbled register is unknown" {
	intel_unit nonsense '' 62
	group $NIC 20 DMA-FQ
	run -0 rdmacost iommu --json --from "$TREE"
	json_is '.units[] | [.registers[], .caching_mode, .coherent_walks]' '[null,null,null,null]'
}

@test "an SMMU points at the log" {
	group $NIC 3 DMA-FQ smmu3.0x0000000013000000
	run -0 rdmacost iommu --from "$TREE"
	contains "$output" 'smmu3.0x0000000013000000 arm unknown unknown'
	contains "$output" 'dmesg | rdmacost iommu --log -'
}

@test "in someone else's capture, no group is not no IOMMU" {
	rm -r "$TREE/queries"
	run -0 rdmacost iommu --json --from "$TREE"
	json_is '.functions[] | [.domain, .translated]' '[null,null]'
}

@test "a management controller's VGA is no GPU" {
	pci 0000:05:00.0 ast 0x1a03
	put "$DEVICE/class" 0x030000
	pci 0000:06:00.0 nvidia 0x10de
	put "$DEVICE/class" 0x030000
	run -0 rdmacost iommu --json --from "$TREE"
	json_is '[.functions[].gpus[] | .pci, .route]' '["0000:06:00.0","root-complex"]'
}

@test "a redacted snapshot keeps the IOMMU" {
	intel_unit d2078c106f0466 f020de 62
	group $NIC 20 DMA
	rdmacost snapshot --redact --from "$TREE" "$BATS_TEST_TMPDIR/redacted"
	same "$(rdmacost iommu --from "$BATS_TEST_TMPDIR/redacted")" "$(rdmacost iommu --from "$TREE")"
}

@test "an unknown device gets status 2" {
	for name in mlx5_9 0000:09:00.0 ../net ''; do
		run -2 rdmacost iommu --from "$TREE" "$name"
		contains "$output" 'no PCI function in the capture'
	done
}
