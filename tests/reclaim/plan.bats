#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Plans on trees, for the hazards that QEMU cannot make; options; and the emitted files.

load ../helpers
load ../report/tree
load waivers

A=0000:01:00.0 B=0000:01:00.1

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	machine tree
	mlx5 $A 0 no-carrier
}

plan() {
	rdmacost reclaim --from tree --dry-run --json "$@"
}

# refused_by GUARD [ARGUMENT...]: that guard refuses A when all others are waived, and only then.
# Nor does any one failed read hide the hazard.
refused_by() {
	waive_all_but "$1"
	run -3 plan "$OTHERS" $A "${@:2}"
	json_is '.steps[0] | [.result, ([.guards[].id] | unique)]' "[\"refused\",[\"$1\"]]"
	rdmacost snapshot --from tree hazard.snapshot
	sweep hazard.snapshot
	run -0 plan "$OTHERS" --allow "$1" $A "${@:2}"
	json_is "[.steps[0].waived[].id] | any(. == \"$1\")" true
}

@test "the Spark: a bare plan parks the two unwired functions" {
	rdmacost reclaim --example spark --dry-run --json >plan.json
	json_is '[.steps[] | select(.result == "planned") | .pci]' '["0000:01:00.0","0002:01:00.0"]' plan.json
	json_is '[.steps[].predicted_bytes / 104857.6 | round]' '[1426,1427,1426,1426]' plan.json
	json_is '[.unchecked[].id] | any(. == "link-flap")' true plan.json
	valid_json reclaim plan.json
	run -0 rdmacost reclaim --example spark --dry-run
	contains "$output" 'Only a real run on the machine itself can check'
	contains "$output" 'Predicted to come back: at least 285.2 MiB'
}

@test "the edge box: nothing is idle, but its RDMA can go" {
	run -0 rdmacost reclaim --example edge-box --dry-run
	contains "$output" 'There is nothing to park'
	run -0 rdmacost reclaim --example edge-box --dry-run --rdma-only --driver irdma --json
	json_is '[.steps[] | .action + " " + .result] | unique' '["rdma-only planned"]'
}

@test "an idle function is planned by any of its names" {
	for name in $A 01:00.0 mlx5_0 eth0; do
		run -0 plan "$name"
		json_is '[.steps[] | [.pci, .result, .predicted_bytes]]' "[[\"$A\",\"planned\",104857600]]"
	done
}

@test "VFs bar their PF, and an idle VF is taken only when named" {
	vf $A $B mlx5_core
	rdma $B mlx5_1 DOWN
	objects mlx5_1 "${IDLE_MLX5[@]}"
	netdev $B eth1 no-carrier
	refused_by vfs
	run -0 plan
	json_is '[.steps[].guards[].id]' '["vfs","virtual-function"]'
	run -0 plan $B
}

@test "subfunctions" {
	pages $A 25600 sfs=100
	refused_by subfunctions
}

@test "a LAG member" {
	put sys/kernel/debug/mlx5/$A/lag/state active
	refused_by lag
}

@test "a multi-port slave" {
	aux $A mlx5_core.multiport.0 mlx5_ib.multiport
	refused_by multiport
}

@test "a Socket Direct secondary" {
	mlx5 $B 1 no-carrier
	put sys/kernel/debug/mlx5/$B/multi-pf/primary "$B vhca 0x0"
	put sys/kernel/debug/mlx5/$B/multi-pf/secondary_0 "$A vhca 0x2"
	refused_by socket-direct
}

@test "a switchdev PF" {
	aux $A mlx5_core.eth-rep.0 mlx5_core.eth-rep
	refused_by switchdev
}

@test "a function that manages NVSwitches, for both actions" {
	put "sys/class/infiniband/mlx5_0/ports/1/link_layer" InfiniBand
	put "sys/bus/pci/devices/$A/vpd" 'SMDL=SW_MNG'
	refused_by nvswitch
	refused_by rdma-shared --rdma-only
}

@test "a process that holds the PTP clock" {
	put "sys/bus/pci/devices/$A/ptp/ptp1/dev" 246:1
	process 70 ptp4l
	answer holders 'holder device=246:1 pid=70'
	refused_by ptp
}

@test "one cabled port of a two-port mlx4, which has no auxiliary device on 6.1" {
	rm -r tree
	machine tree
	pci $A mlx4_core
	rdma $A mlx4_0 DOWN InfiniBand
	objects mlx4_0 "${IDLE_PORT[@]}"
	put sys/class/infiniband/mlx4_0/ports/2/state '2: INIT'
	put sys/class/infiniband/mlx4_0/ports/2/phys_state '5: LinkUp'
	put sys/class/infiniband/mlx4_0/ports/2/link_layer InfiniBand
	refused_by port-cabled
	run -3 plan --rdma-only $A
	json_is '.steps[0].guards[0].id' no-aux-device
	contains "$output" 'rmmod mlx4_ib'
}

@test "an ACTIVE port does not bar --rdma-only, and a user does" {
	mlx5 $B 1 carrier
	run -0 plan --rdma-only --driver mlx5_ib
	json_is '[.steps[].result]' '["planned","planned"]'
	mlx5 0000:02:00.0 2 carrier 'ctx 1 pid=9'
	run -3 plan --rdma-only --driver mlx5_ib
}

@test "a partial capture defers its unknowns for a named device only" {
	rm -r tree/queries
	run -0 plan $A
	json_is '[.unchecked[].id] | any(. == "rdma-users-unknown")' true
	run -0 plan
	json_is '.steps[0].result' refused
}

@test "bad usage names its cause" {
	while IFS='|' read -r arguments message; do
		read -ra words <<<"$arguments"
		run -2 rdmacost "${words[@]}"
		contains "$output" "$message"
	done <<-'CASES'
		reclaim --from tree|a capture cannot be changed
		reclaim --from tree -n --rdma-only|needs devices or --driver
		reclaim --from tree -n --driver irdma|no RDMA function has the driver 'irdma'
		reclaim --from tree -n --driver mlx5 eth0|either devices or --driver
		reclaim --from tree -n eth7|eth7
		reclaim --from tree -n --allow all|no guard is called 'all'
		reclaim --from tree -n --allow root|cannot be waived
		reclaim --from tree -n --timeout soon|--timeout takes seconds
		reclaim --from tree -n --boot|takes no other choice
		reclaim --emit image --driver ../x|one driver's name
		reclaim --emit image --blacklist|needs --emit and --driver
		restore|either devices or --all
		measure|name the devices
		measure --rounds 0 eth0|from 1 to 100
	CASES
	[ ! -e image ]
}

@test "the manual lists every guard that can refuse" {
	for guard in "${WAIVABLE[@]}" $(sed -n 's/^#define GUARD_.*"\(.*\)"/\1/p' "$SOURCE_DIR/src/reclaim/planner.h"); do
		grep -qE "^(\*[-a-z]+\*, )*\*$guard\*(,|$)" "$SOURCE_DIR/man/rdmacost-ids.7.scd" ||
			flunk "missing: $guard"
	done
}

@test "--emit writes the three files, adds to them, and records waivers" {
	put "sys/class/infiniband/mlx5_0/node_guid" 0000:00ff:fe00:0001
	run -0 rdmacost reclaim --from tree --emit 'my image' --allow had-link $A
	run -0 rdmacost reclaim --from tree --emit 'my image' --allow had-link $A
	run -0 rdmacost reclaim --emit 'my image' --rdma-only --driver irdma
	same "$(cd 'my image' && find . -type f | sort)" "./etc/rdmacost/parked
./etc/systemd/system/rdmacost-reclaim.service
./etc/udev/rules.d/90-rdmacost.rules"
	same "$(<'my image/etc/rdmacost/parked')" "rdmacost-parked version=1
function pci=$A action=function driver=mlx5_core vendor=0x15b3 device=0x1021 guid=0000:00ff:fe00:0001 allow=had-link link_wait_ms=30000
all action=rdma-only driver=irdma"
	grep -qx 'ExecStart=rdmacost reclaim --boot' 'my image'/etc/systemd/system/*
	grep -qx 'ConditionKernelCommandLine=!rdmacost=off' 'my image'/etc/systemd/system/*
}

@test "--emit writes nothing for a refused device, and keeps a list that it cannot read" {
	mlx5 $B 1 carrier
	run -3 rdmacost reclaim --from tree --emit image $A $B
	[ ! -e image ]
	mkdir -p image/etc/rdmacost
	echo 'rdmacost-parked version=2' >image/etc/rdmacost/parked
	run ! rdmacost reclaim --from tree --emit image $A
	contains "$output" 'it has version 2'
	same "$(<image/etc/rdmacost/parked)" 'rdmacost-parked version=2'
}

@test "a blacklist for i40e names irdma, and bars it however it is loaded" {
	run -0 rdmacost reclaim --emit image --blacklist --driver i40e
	same "$(grep -rv '^#' image)" "image/etc/modprobe.d/rdmacost-irdma.conf:blacklist irdma
image/etc/modprobe.d/rdmacost-irdma.conf:install irdma /bin/false"
}
