#!/usr/bin/env bats

load ../helpers
load tree
load verdicts

A=0000:01:00.0
B=0000:01:00.1
DEBUG=sys/kernel/debug/mlx5

setup() {
	machine "$BATS_TEST_TMPDIR/host"
}

teardown_file() {
	check_documents
}

# nic ADDRESS DRIVER RDMA_DEVICE [AUX AUX_DRIVER]: a function whose Ethernet alone is busy.
nic() {
	pci "$1" "$2"
	[ $# -lt 4 ] || aux "$1" "$4" "$5"
	rdma "$1" "$3" ACTIVE
	objects "$3" "${IDLE_PORT[@]}"
	netdev "$1" "eth_$3" carrier
}

@test "an idle function is named with the command that parks it" {
	mlx5 $A 0 no-carrier
	mlx5 $B 1 carrier
	report
	same "$(findings_of idle-function)" $A
	contains "$(finding idle-function)" "warning Idle, yet holds at least 100.0 MiB (counter). Park it: rdmacost reclaim $A"
	json_is '.totals.idle | [.known_bytes, .command]' '[104857600,"rdmacost reclaim"]'
}

@test "one that is admin-down has to be named" {
	mlx5 $A 0 down
	report
	contains "$(finding idle-function)" "check that it is spare"
	json_is .totals.idle.command "rdmacost reclaim $A"
}

@test "unused RDMA gets the smallest fix that its driver build has" {
	nic $A i40e irdma0 i40e.iwarp.0 irdma.gen_1
	report
	contains "$(finding rdma-unused)" "rdmacost reclaim --rdma-only $A"
	lacks "$(finding rdma-unused)" limits_sel
	put sys/module/irdma/parameters/limits_sel 3
	put sys/module/irdma/taint OE
	report
	contains "$(finding rdma-unused)" limits_sel
	json_is '.functions[0].in_tree' false
	nic $B qede qedr0
	report $B
	contains "$(finding rdma-unused)" "rmmod qedr"
}

@test "RDMA in use, and an InfiniBand port between jobs, are not called unused" {
	mlx5 $A 0 carrier 'ctx 1 pid=1'
	pci $B mlx5_core
	rdma $B mlx5_1 ACTIVE InfiniBand
	objects mlx5_1 "${IDLE_MLX5[@]}"
	netdev $B ib0 down
	report
	same "$(findings_of rdma-unused)" ""
}

@test "a full mkey cache is 94.5 MiB, and lockdown bars trimming it but not prof_sel" {
	local order
	mlx5 $A 0 carrier
	put sys/module/mlx5_core/parameters/prof_sel 2
	for order in {2..13}; do
		put "$DEBUG/$A/mr_cache/$order/cur" 500
	done
	for order in 14 15 16 17; do
		put "$DEBUG/$A/mr_cache/$order/cur" $((64 >> (order - 14)))
	done
	put "$DEBUG/$A/mr_cache/23/cur" 8
	put sys/kernel/security/lockdown '[none] integrity confidentiality'
	report
	contains "$(finding mlx5-mkey-cache)" "about 94.5 MiB on 1 PF"
	contains "$(finding mlx5-mkey-cache)" "slower memory registration"
	contains "$(finding mlx5-mkey-cache)" "mr_cache/*/limit"
	put sys/kernel/security/lockdown 'none [integrity] confidentiality'
	report
	contains "$(finding mlx5-mkey-cache)" "Lockdown bars trimming"
	lacks "$(finding mlx5-mkey-cache)" "limit"
	contains "$(finding mlx5-prof-sel)" "caps QPs at 4096. Both work under lockdown"
}

@test "NVIDIA's driver has the cache in sysfs, where lockdown does not bar trimming it" {
	local command
	mlx5 $A 0 carrier
	put "$DEVICE/infiniband/mlx5_0/mr_cache/13/cur" 512
	put "$DEVICE/infiniband/mlx5_0/mr_cache/rel_timeout" 300
	put sys/kernel/security/lockdown 'none [integrity] confidentiality'
	report
	contains "$(finding mlx5-mkey-cache)" "about 32.0 MiB"
	contains "$(finding mlx5-mkey-cache)" "tee /sys/class/infiniband/*/mr_cache/*/limit"
	put "$DEVICE/infiniband/mlx5_0/mr_cache/13/limit" 256
	command=$(jq -er '.findings[] | select(.id == "mlx5-mkey-cache").command' <<<"$output")
	# shellcheck disable=SC2016 # for the inner shell
	TREE=$TREE run -0 sh -c "${command// \/sys/' "$TREE"/sys'}"
	same "$(<"$TREE/$DEVICE/infiniband/mlx5_0/mr_cache/13/limit")" 0
	same "$(<"$TREE/$DEVICE/infiniband/mlx5_0/mr_cache/rel_timeout")" 300
}

@test "with no cache in sight prof_sel proves none, and rings are said to cost on top" {
	mlx5 $A 0 carrier
	put sys/module/mlx5_core/parameters/prof_sel 2
	report
	json_is '[.findings[].id | select(startswith("mlx5"))]' '["mlx5-tuning-no-help"]'
	contains "$(finding mlx5-tuning-no-help)" "rings of a netdev that is up come on top"
}

@test "irdma blocks ethtool -L on Linux's own ice, while it is bound" {
	nic $A ice irdma0 ice.roce.1 irdma
	nic $B i40e irdma1 i40e.iwarp.0 irdma.gen_1
	pci 0000:02:00.0 ice
	aux 0000:02:00.0 ice.roce.2
	report
	same "$(findings_of irdma-blocks-channels)" $A
	put sys/module/irdma/taint OE
	report
	same "$(findings_of irdma-blocks-channels)" $A
	put sys/module/ice/taint OE
	report
	same "$(findings_of irdma-blocks-channels)" ""
}

@test "irdma's third generation is not said to fill tables in host memory" {
	nic $A idpf irdma0 idpf.8086.rdma.0 irdma.core
	report
	same "$(finding rdma-unused | head -n 2)" $'info\nEthernet is busy, but nothing uses RDMA just now.'
}

@test "a finding that is told once for several functions says that it holds for each" {
	run -0 rdmacost --example edge-box
	contains "$output" "Each: Ethernet is busy"
	run -0 rdmacost --example edge-box irdma0
	lacks "$output" "Each:"
}

@test "removing bnxt_re is said not to help" {
	nic $A bnxt_en bnxt_re0 bnxt_en.rdma.0 bnxt_re.rdma
	report
	contains "$(finding bnxt-context-no-help)" "bnxt_en takes it"
}

@test "pages left behind are found in the metrics too, which list no QP" {
	mlx5 $A 0 carrier 'pd 1 module=rds_rdma' 'qp 1 module=mlx5_ib type=DRIVER'
	sed -i '/kind=qp/d' "$TREE/queries/rdma"
	pages $A $((9 << 18))
	run -4 rdmacost --from "$TREE" --format prometheus --fail-on firmware-pages-left
	contains "$output" 'scope="rdma",verdict="unknown"} 1'
	contains "$output" "rdmacost_function_rdma_processes{function=\"$A\"} 0"
}

@test "gigabytes of firmware pages are a finding only with no process left, and come first" {
	local pages=$((345 * 262144 / 10))
	mlx5 $A 0 no-carrier
	mlx5 $B 1 carrier
	pages $B $pages
	mlx5 0000:02:00.0 2 carrier 'ctx 1 pid=1'
	pages 0000:02:00.0 $pages
	mlx5 0000:02:00.1 3 carrier
	pages 0000:02:00.1 $pages vfs=$((pages - 25600))
	report
	same "$(findings_of firmware-pages-left)" $B
	contains "$(finding firmware-pages-left)" "critical Firmware holds 34.5 GiB"
	json_is '[.findings[].id] | .[:3]' '["firmware-pages-left","vf-pages","idle-function"]'
}

@test "refused allocations are a finding, and routine failures and timeouts are not" {
	mlx5 $A 0 carrier
	put $DEBUG/$A/commands/ACCESS_REG/failed 12
	put $DEBUG/$A/commands/CREATE_CQ/failed 0
	put $DEBUG/$A/commands/MANAGE_PAGES/failed 2
	put $DEBUG/$A/commands/ALLOC_MEMIC/failed 2
	put $DEBUG/$A/commands/CREATE_MKEY/failed 1
	put $DEBUG/$A/commands/CREATE_MKEY/last_failed_mbox_status 0
	report
	same "$(findings_of firmware-refusing-commands)" ""
	put $DEBUG/$A/commands/CREATE_QP/failed 7
	pages $A 25600 alloc_failed=3
	report
	contains "$(finding firmware-refusing-commands)" "refused CREATE_QP 7 times."
	contains "$(finding firmware-pages-denied)" "3 pages"
}

@test "memlock is a finding from four fifths of the process's own limit" {
	process 1 close 820 1048576
	process 2 far 810 1048576
	process 3 unlimited 999999
	process 4 capable 1020 1048576 0000000000004000
	process 5 contained 1020 1048576 0000000000004000
	put proc/5/uid_map '0 100000 65536'
	mlx5 $A 0 carrier 'ctx 1 pid='{1..5} 'mr 1 pid=1'
	report
	json_is '[.findings[] | select(.id == "memlock-near-limit") | .command]' \
		'["prlimit --memlock=unlimited --pid 1","prlimit --memlock=unlimited --pid 5"]'
}

@test "mlx4 without the fair scan warns on a PF with VFs only" {
	pci $A mlx4_core 0x15b3 0x1003
	pci $B mlx4_core 0x15b3 0x1003
	vf $B 0000:01:00.2 vfio-pci
	report
	json_is '[.functions[].mlx4_fair_scan]' '[null,null]'
	same "$(findings_of mlx4-unfair-vfs)" ""
	put queries/btf-member 'member present=0'
	report
	same "$(findings_of mlx4-unfair-vfs)" $B
	put queries/btf-member 'member present=1'
	report
	json_is '[.functions[].mlx4_fair_scan]' '[true,true]'
	same "$(findings_of mlx4-unfair-vfs)" ""
}

@test "--fail-on gives status 4 from that severity up, and still prints" {
	mlx5 $A 0 no-carrier
	mlx5 $B 1 carrier
	run -0 rdmacost --from "$TREE" --fail-on critical
	run -4 rdmacost --from "$TREE" --fail-on warning
	contains "$output" idle-function
	run -0 rdmacost --from "$TREE" --fail-on warning $B
	run -4 rdmacost --from "$TREE" --fail-on info $B
}

@test "the manual lists every finding and evidence id" {
	local id count=0
	while read -r id; do
		grep -qE "^(\*[-a-z]+\*, )*\*$id\*(,|$)" "$SOURCE_DIR/man/rdmacost-ids.7.scd" || flunk "no entry: $id"
		count=$((count + 1))
	done < <(
		sed -n 's/.*\[EVIDENCE_.*= "\(.*\)",/\1/p' "$SOURCE_DIR/src/machine/model/use.c"
		cat "$SOURCE_DIR"/src/machine/{assess,drivers}/*.c | tr -d ' \t\n' | grep -oE 'add_finding\([^"]*"[a-z0-9-]+"' |
			cut -d'"' -f2
	)
	[ $count -gt 45 ]
}
