#!/usr/bin/env bats
# kernels: 6.12
# `iommu` on QEMU's AMD IOMMU.

load ../../helpers
load ../../lab/lab

setup_file() {
	boot -t 240 -i amd amd.bash
}

@test "the domain is the kernel's" {
	recorded iommu
	json_is '.functions[] | [.domain, .translated, .unit]' "[\"$(<"$RECORDS/type")\",true,\"ivhd0\"]"
	valid_json iommu "$RECORDS/iommu.out"
	run -0 rdmacost iommu --json --log "$RECORDS/dmesg"
	json_is .default_domain "$(<"$RECORDS/type")"
}

@test "the flags from sysfs are those that the kernel printed, in either order of the words" {
	local printed
	printed=$(sed -n 's/.*Extended features ([^)]*): //p' "$RECORDS/dmesg")
	[ -n "$printed" ]
	recorded iommu
	json_is '.units[] | .flags | join(" ")' "$printed"
	for file in dmesg listing; do
		run -0 rdmacost iommu --json --log "$RECORDS/$file"
		json_is '.units[] | .flags | join(" ")' "$printed"
	done
}
