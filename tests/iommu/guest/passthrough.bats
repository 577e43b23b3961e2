#!/usr/bin/env bats
# kernels: 6.12
# A boot with iommu=pt, and with the kernel argument that the finding on ACS advises.

load ../../helpers
load ../../lab/lab
load topology

setup_file() {
	boot -t 240 -i intel -a 'iommu=pt pci=disable_acs_redir=0000:00:0c.0' passthrough.bash -- \
		"${GPU_TOPOLOGY[@]}"
}

@test "the domain is identity" {
	recorded iommu
	json_is '.functions[0] | [.pci, .domain, .translated]' '["0000:00:09.0","identity",false]'
	run -0 rdmacost iommu --json --log "$RECORDS/dmesg"
	json_is .default_domain identity
}

@test "lists are not merged" {
	recorded trace
	json_is '.devices[] | [.domain, .bytes, (.shapes[] | [.count, .nents_in, .nents_out])]' \
		"[\"identity\",$((1280 * 4096)),[40,30,30],[20,4,4]]" "$RECORDS/trace.json"
}

@test "the advice on ACS makes the path direct" {
	recorded iommu
	json_is '.functions[1].gpus[0] | [.pci, .route]' '["0000:01:00.0","direct"]'
}
