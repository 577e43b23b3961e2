#!/usr/bin/env bats
# kernels: 6.1 6.12 newest
# What shares an unwired mlx5 function's fate, and InfiniBand. Each refusal's way out is taken too.

load checks

VF=0000:01:00.2

setup_file() {
	mapfile -t cards < <(card 1 connectx pages=4096,total-vfs=3 pages=4096,total-vfs=3)
	boot guards.bash -- "${cards[@]}"
}

# refused NAME FUNCTION ID...
refused() {
	recorded "$1" 3
	guards_are "${@:2}"
}

planned() {
	recorded "$1"
	json_is '[.steps[].result]' '["planned"]'
}

@test "VFs keep their PF busy, and their pages are a part of its figure" {
	recorded vfs
	json_is "$(at "$A0") | .memory.parts[] | select(.name == \"vfs\") | .bytes / 4096" "$(<"$RECORDS/vf-pages.out")"
	refused vfs-whole "$A0" vfs
	planned vfs-undone
}

needs_icm_consumption() {
	grep -q icm_consumption "$RECORDS/vf-diagnosis.out" || skip "this kernel's mlx5 has no icm_consumption"
}

SHARES='[.vf_shares[] | .pci, .bytes / 4096]'

@test "icm_consumption gives each VF its own figure, which is not counted again" {
	needs_icm_consumption
	recorded vfs
	json_is "$(at "$A0") | $SHARES" "[\"0000:01:00.3\",8292,\"$VF\",8192]"
	json_is "$(at "$VF") | [.mlx5_icm_bytes / 4096, .memory.bytes < 4096 * 4096]" '[8192,true]'
	contains "$(finding vf-pages)" 'most of all 32.4 MiB for 0000:01:00.3'
}

@test "so do the switch's ports, for VFs that have no driver on the host" {
	needs_icm_consumption
	run -0 rdmacost --json --from "$RECORDS/guests.snapshot"
	json_is "$(at "$A0") | $SHARES" "[\"0000:01:00.3\",8292,\"$VF\",8192]"
}

@test "sysfs gives anyone the count of firmware pages, and the VFs' are not taken for the PF's own" {
	recorded vfs-as-nobody
	json_is "$(at "$A0") | [.memory.parts[] | select(.method == \"counter\") | .name, .bytes / 4096]" \
		"[\"total\",$((4096 + 8192 + 8292))]"
	json_is "$(at "$A1") | [.memory.parts[] | select(.method == \"counter\") | .name, .bytes / 4096]" '["own",4096]'
}

@test "a VF is taken only by name, is predicted as a lower bound, and its new MAC is named" {
	recorded vf-bare
	guards_are "$VF" admin-down virtual-function
	done_are vf-reclaim "$VF"
	json_is '.steps[0] | [.predicted_low_bytes, .predicted_high_bytes, .freed_bytes > 0]' '[0,null,true]'
	done_are vf-restore "$VF"
	json_is '[.steps[0].differences[] | test("^eth. MAC: was ..:.*, is ..:")]' '[true]'
}

@test "a LAG member with no RDMA device of its own is not idle" {
	recorded lag
	json_is "$(at "$A1") | .rdma_devices" '[]'
	use_is "$A1" unknown busy lag master rdma-shared
	refused lag-whole "$A1" lag master rdma-shared
	planned lag-undone
}

@test "switchdev is use" {
	refused switchdev-whole "$A0" switchdev
	planned switchdev-undone
}

@test "an InfiniBand port that polls is parked, though its IPoIB netdev is down" {
	recorded infiniband
	json_is "$(at "$A0") | [.rdma_devices[].ports[].link_layer, .netdevs[].up]" '["InfiniBand",false]'
	done_are polling "$A0"
}

@test "a cabled one is not promised that --rdma-only keeps its link" {
	refused infiniband-whole "$A1" port-active
	lacks "$output" --rdma-only
}

@test "--rdma-only says that it takes the IPoIB netdev, and restore sets that up again" {
	planned infiniband-rdma
	contains "$output" 'goes too: IPoIB runs on the RDMA device'
	done_are ipoib-reclaim "$A1"
	recorded ipoib-gone 1
	done_are ipoib-restore "$A1"
	json_is '.steps[0].differences' '[]'
	printed ipoib-back $'0x1003\n1400'
}

@test "the VPD's mark of an NVSwitch bridge bars both actions" {
	refused nvswitch-whole "$A0" nvswitch rdma-shared
	refused nvswitch-rdma "$A0" rdma-shared
}

@test "no one failed read hides any of these" {
	recorded nvswitch
	sweep "$RECORDS"/{vfs,lag,switchdev,infiniband,nvswitch}.snapshot
}

@test "the kernel has no complaint" {
	nothing_complained
}
