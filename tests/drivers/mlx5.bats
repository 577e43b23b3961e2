#!/usr/bin/env bats
# mlx5's other sources of figures, on trees laid out from the source of Linux and of NVIDIA's driver.

load ../helpers
load ../report/tree
load ../report/verdicts

A=0000:01:00.0 VF0=0000:01:00.2 VF1=0000:01:00.3
MIB=1048576
PARTS='[.functions[0].memory.parts[] | .name, .bytes / 4096]'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	machine tree
}

teardown_file() {
	check_documents
}

# The report of a redacted snapshot, which must hold all that was read.
redacted_report() {
	rdmacost snapshot --redact --from tree redacted >/dev/null
	TREE=redacted report
}

# sysfs_pages COUNT: in place of debugfs.
sysfs_pages() {
	rm -rf "tree/sys/kernel/debug/mlx5/$A"
	put "sys/bus/pci/devices/$A/infiniband/mlx5_0/fw_pages" "$1"
}

# two_vfs DRIVER
two_vfs() {
	put "sys/bus/pci/devices/$A/sriov_numvfs" 2
	NEXT_INDEX=0 vf $A $VF0 "$1"
	NEXT_INDEX=1 vf $A $VF1 "$1"
}

# icm FUNCTION RECORD...
icm() {
	mkdir -p tree/queries/devlink-icm
	answer "devlink-icm/$1" "${@:2}"
}

@test "34.5 GiB that a job left under NVIDIA's driver are counted from sysfs, and are critical" {
	pci $A mlx5_core 0x15b3 0x101b
	put sys/module/mlx5_core/taint OE
	rdma $A mlx5_0 ACTIVE InfiniBand
	objects mlx5_0 "${IDLE_MLX5[@]}"
	netdev $A ib0 carrier
	sysfs_pages 9045694
	redacted_report
	json_is '.functions[0].memory | [.bytes, .method]' '[37051162624,"counter"]'
	contains "$(finding firmware-pages-left)" 'critical Firmware holds 34.5 GiB'
	run -4 rdmacost --from tree --fail-on critical
	sysfs_pages -5
	report
	json_is '.functions[0].memory.bytes' null
}

@test "that count takes in the VFs' pages, which are no leak, and paging_control tells them apart" {
	mlx5 $A 0 carrier
	two_vfs vfio-pci
	sysfs_pages 4025600
	report
	json_is "$PARTS" '["total",4025600]'
	same "$(findings_of firmware-pages-left)" ''
	put "sys/bus/pci/devices/$A/sriov/0/paging_control/num_pages" 1000000
	report
	json_is "$PARTS" '["total",4025600]'
	put "sys/bus/pci/devices/$A/sriov/1/paging_control/num_pages" 3000000
	redacted_report
	json_is "$PARTS" '["own",25600,"vfs",4000000]'
	contains "$(finding vf-pages)" "most of all 11.4 GiB for $VF1, 3.8 GiB for $VF0."
}

@test "pages that are held for guests are named, and dropping the PF's RDMA is not advised" {
	mlx5 $A 0 carrier
	two_vfs vfio-pci
	pages $A 4025600 vfs=4000000
	report
	contains "$(finding vf-pages)" 'warning 15.3 GiB of its 15.4 GiB of firmware pages is held for its VFs.'
	lacks "$output" --rdma-only
	pages $A 26600 vfs=1000
	report
	json_is '[.findings[].id | select(. == "vf-pages" or . == "rdma-unused")]' '["rdma-unused"]'
}

@test "icm_consumption comes from the switch's port or the VF itself, and enters no sum" {
	mlx5 $A 0 carrier
	two_vfs mlx5_core
	pages $A 1000 vfs=300
	pages $VF0 0
	pages $VF1 0
	icm $A 'icm pages=700' 'icm pages=100 vf=0' 'icm pages=5 vf=2'
	icm $VF1 'icm pages=200'
	redacted_report
	json_is '[.totals.known_bytes / 4096, .functions[].mlx5_icm_bytes]' '[1000,null,409600,819200]'
	contains "$(rdmacost --from tree --format prometheus)" "rdmacost_function_vf_bytes{function=\"$A\",vf=\"$VF1\"} 819200"
}

@test "icm_consumption stands in where a PF has neither debugfs nor an RDMA device" {
	pci $A mlx5_core
	icm $A 'icm pages=700'
	report
	json_is '.functions[0].memory | [.bytes / 4096, .lower_bound, .source]' "[700,true,\"devlink's icm_consumption\"]"
}

@test "NVIDIA's driver is not asked for icm_consumption, under which name it gives the limit" {
	pci $A mlx5_core
	two_vfs mlx5_core
	put sys/module/mlx5_core/taint OE
	icm $A 'icm pages=4294967295' 'icm pages=4294967295 vf=0' 'icm pages=1000 vf=1'
	report
	json_is '[.functions[0].memory.bytes, .functions[0].vf_shares, .functions[].mlx5_icm_bytes]' \
		'[null,[],null,null,null]'
	lacks "$(rdmacost snapshot --from tree - 2>/dev/null)" devlink-icm
}

@test "where a capture does not tell whether there are VFs, no share is the PF's own" {
	mlx5 $A 0 carrier
	sysfs_pages 4025600
	sed -i s/complete=1/complete=0/ tree/queries/system
	report
	json_is "$PARTS" '["total",4025600]'
	put "sys/bus/pci/devices/$A/sriov_numvfs" 0
	report
	json_is "$PARTS" '["own",4025600]'
}

@test "a devlink that blocks is a finding, and one that refuses is not" {
	pci $A mlx5_core
	rdmacost snapshot --from tree whole >/dev/null
	sed '/devlink-icm/s/E[A-Z]*$/ETIMEDOUT/' whole >blocked
	TREE=blocked report
	same "$(findings_of read-blocked)" host
	sed '/devlink-icm/s/E[A-Z]*$/EINVAL/' whole >refused
	TREE=refused report
	json_is '[.not_read, .functions[0].memory.bytes]' '[[],null]'
}

@test "a VF in a guest is a VF, whose keys and pages are its host's, and reclaim still takes it" {
	mlx5 $A 0 no-carrier
	put "$DEVICE/device" 0x1016
	pages $A 0
	put sys/module/mlx5_core/parameters/prof_sel 2
	put "sys/kernel/debug/mlx5/$A/mr_cache/13/limit" 0
	icm $A 'icm pages=700'
	report
	json_is '.functions[0] | [.type, .memory.bytes, .mlx5_icm_bytes / 4096]' '["vf",0,700]'
	json_is '[.findings[].id]' '["idle-function"]'
	run -0 rdmacost reclaim --from tree --dry-run --json
	json_is '[.steps[].result]' '["planned"]'
}

@test "the key cache counts keys in use too, and is never larger than the pages that hold it" {
	local bucket=sys/bus/pci/devices/$A/infiniband/mlx5_0/mr_cache/13
	mlx5 $A 0 carrier
	put $bucket/cur 32
	put $bucket/size 1024
	redacted_report
	json_is ".functions[0] | [.mlx5_mkey_cache_bytes, .mlx5_mkey_bytes] | map(. / $MIB)" '[2,64]'
	contains "$(finding mlx5-mkey-cache)" 'about 64.0 MiB on 1 PF, of which 2.0 MiB is spare'
	put $bucket/cur 0
	pages $A 2560
	report
	contains "$(finding mlx5-mkey-cache)" 'about 10.0 MiB on 1 PF'
	lacks "$(finding mlx5-mkey-cache)" Trim
	put sys/module/mlx5_core/parameters/prof_sel 2
	rm tree/$bucket/*
	report
	contains "$(finding mlx5-mkey-cache)" 'up to 10.0 MiB on 1 PF'
}

@test "under lockdown, debugfs is not asked for the size, which it would refuse and log" {
	mlx5 $A 0 carrier
	put "sys/kernel/debug/mlx5/$A/mr_cache/13/cur" 32
	put "sys/kernel/debug/mlx5/$A/mr_cache/13/size" 64
	put sys/kernel/security/lockdown '[none] integrity confidentiality'
	redacted_report
	json_is '.functions[0].mlx5_mkey_bytes' $((4 * MIB))
	put sys/kernel/security/lockdown 'none [integrity] confidentiality'
	lacks "$(rdmacost snapshot --from tree - 2>/dev/null)" 13/size
}

@test "FRMR pools give the same two figures, and no advice that is for the cache" {
	mlx5 $A 0 carrier
	put sys/module/mlx5_core/parameters/prof_sel 2
	put queries/rdma-pools/mlx5_0 'pool blocks=8191 vendor_key=0 spare=32 used=16
pool blocks=4096 vendor_key=1 spare=0 used=16'
	redacted_report
	json_is ".functions[0] | [.mlx5_mkey_cache_bytes, .mlx5_mkey_bytes] | map(. / $MIB)" '[2,4]'
	json_is '[.findings[] | select(.id | test("mkey|prof")) | .id, .command]' '["mlx5-mkey-cache",null]'
	answer rdma-pools/mlx5_0 'pool blocks=4096 vendor_key=0 spare=many used=0'
	report
	json_is '.functions[0].mlx5_mkey_bytes' null
}

@test "a Spark with no cable is told that hot-plug has removed its card" {
	local switch=sys/devices/platform/MTKP0001:00/pcie_hotplug/hotplug_enabled
	sed -i s/x86_64/aarch64/ tree/queries/system
	put $switch 1
	contains "$(rdmacost --from tree)" 'removes the card from the PCI bus while no cable is in'
	redacted_report
	same "$(findings_of card-unplugged)" host
	put $switch 0
	report
	same "$(findings_of card-unplugged)" ''
	put $switch 1
	mlx5 $A 0 carrier
	report
	same "$(findings_of card-unplugged)" ''
}
