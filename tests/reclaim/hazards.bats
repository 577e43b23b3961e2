#!/usr/bin/env bats
# Hazards that no emulated card can make, on trees. Each is swept too.

load ../helpers
load ../report/tree
load ../report/verdicts

A=0000:01:00.0 B=0000:01:00.1

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	machine tree
}

teardown_file() {
	check_documents
}

# judged FUNCTION RDMA USE [ID...]: also after redaction.
judged() {
	rdmacost snapshot --redact --from tree hazard.snapshot >/dev/null
	run -0 rdmacost --json --from hazard.snapshot
	use_is "$@"
	rdmacost snapshot --from tree hazard.snapshot >/dev/null
	sweep hazard.snapshot
	report
	use_is "$@"
}

# irdma ADDRESS DRIVER NUMBER [DEVICE_ID]: an unwired function.
irdma() {
	pci "$1" "$2" 0x8086 "${4:-0x1593}"
	aux "$1" "$2.roce.$3" irdma
	rdma "$1" "irdma$3" DOWN
	objects "irdma$3" "${IDLE_PORT[@]}"
	netdev "$1" "eth$3" no-carrier
	put sys/module/irdma/taint ''
}

with_address() {
	mlx5 $A 0 no-carrier
	mlx5 $B 1 carrier "$@"
	address "$INDEX" 10.0.0.1/24 10.0.0.0/24
}

@test "a failed read is named, makes every function unknown, and is not blamed on the caller" {
	mlx5 $A 0 no-carrier
	mkdir -p "$TREE/proc/mounts"
	report
	use_is $A unknown unknown rdma-users-unknown
	contains "$(jq -c .not_read <<<"$output")" /proc/mounts
	run -3 rdmacost reclaim --dry-run --from tree $A
	contains "$output" 'could not read, and try again'
}

@test "one of a function's own files takes only that function's verdict" {
	mlx5 $A 0 no-carrier
	mlx5 $B 1 no-carrier
	mkdir -p "$TREE/sys/kernel/debug/mlx5/$A/lag/state"
	report
	use_is $A unknown unknown rdma-users-unknown
	use_is $B idle idle
}

@test "firmware's count of lost links, if it fails, bars only the whole of that function" {
	mlx5 $A 0 no-carrier
	mlx5 $B 1 carrier
	rdmacost snapshot --from tree - 2>/dev/null | sed '/^error query statistic/s/ENODATA/ENODEV/' >failed
	run -0 rdmacost --json --from failed
	use_is $A idle unknown function-unknown
	use_is $B idle busy carrier port-active
}

@test "one that no verdict depends on does not" {
	mlx5 $A 0 no-carrier
	mkdir -p "$TREE/proc/meminfo" "$TREE/sys/kernel/debug/mlx5/$A/commands/CREATE_QP/failed"
	report
	use_is $A idle idle
}

@test "a collector cannot read the host directly" {
	compile() {
		printf '#include "%s"\nint f(struct host *h, char **t) { return host_read(h, t, "/x"); }\n' "$1" |
			gcc -fsyntax-only -D_GNU_SOURCE -I"$SOURCE_DIR/src" -xc -
	}
	run -0 compile host/host.h
	for header in machine/collect/collector.h reclaim/device.h; do
		run -1 compile $header
		contains "$output" poisoned
	done
}

@test "a storage server between connections, where a client could reach it" {
	with_address 'cm_id 1 module=rpcrdma listen=any'
	objects mlx5_0 'cm_id 1 module=rpcrdma listen=any'
	answer rdma 'summary device=mlx5_0 pd=3 cq=3 qp=1 srq=2'
	judged $B unknown busy address carrier port-active rdma-storage route
	use_is $A idle idle
	same "$(findings_of rdma-unused)" ''
}

@test "RDS listens as soon as it is loaded, which is only a remark" {
	with_address 'cm_id 1 module=rds_rdma listen=any'
	judged $B idle busy address carrier port-active route
}

@test "an SRP target may be reached on InfiniBand, with no address" {
	pci $A mlx5_core
	aux $A mlx5_core.rdma.0 mlx5_ib.rdma
	rdma $A mlx5_0 ACTIVE InfiniBand
	objects mlx5_0 "${IDLE_MLX5[@]}" 'pd 1 module=ib_srpt'
	put sys/kernel/config/target/srpt/version 1
	judged $A idle busy port-active
	put sys/kernel/config/target/srpt/port/tpgt_1/enable 1
	judged $A unknown busy port-active rdma-storage
}

@test "BeeGFS, Lustre, and NFS at a mount point with a no-break space" {
	local mount
	with_address
	for mount in 'beegfs_nodev /scratch beegfs rw' '10.0.0.9@tcp:/fs /scratch lustre rw' \
		$'filer:/a /my\xc2\xa0files nfs4 rw,proto=rdma'; do
		put proc/mounts "$mount 0 0"
		judged $B unknown busy address carrier port-active rdma-storage route
	done
}

@test "an NVMe controller that is reconnecting, and a subnet manager" {
	with_address
	put sys/class/nvme/nvme0/transport rdma
	put sys/class/nvme/nvme0/state connecting
	put sys/class/infiniband_mad/umad0/ibdev mlx5_0
	put sys/class/infiniband_mad/umad0/dev 231:0
	process 7 ibacm
	answer holders 'holder device=231:0 pid=7'
	judged $B unknown busy address carrier port-active rdma-storage route
	use_is $A busy busy rdma-open-file
	run -3 rdmacost reclaim --dry-run --from tree $A
	contains "$output" ibacm.socket
}

@test "a DPU's host" {
	mlx5 $A 0 no-carrier
	pages $A 25600 host_pf=100
	judged $A idle busy dpu-host
}

@test "the ice port that owns the clock, while a sibling is bound" {
	irdma $A ice 0
	put "$DEVICE/ptp/ptp0/dev" 246:0
	irdma 0000:02:00.1 ice 2
	report
	use_is $A idle idle
	irdma $B ice 1
	judged $A idle busy clock-owner
	use_is $B idle idle
}

@test "all E825-C functions share one clock" {
	irdma $A ice 0 0x579c
	put "$DEVICE/ptp/ptp0/dev" 246:0
	irdma 0000:02:00.0 ice 1 0x579d
	judged $A idle busy clock-owner
}

@test "an irdma PF with VFs keeps its RDMA, unless the driver is known to be Linux's own" {
	irdma $A i40e 0
	vf $A 0000:01:02.0 iavf
	report
	use_is $A idle busy vfs
	put sys/module/irdma/taint OE
	judged $A unknown busy rdma-shared vfs
	rm "$TREE/sys/module/irdma/taint"
	judged $A unknown busy rdma-shared vfs
}

@test "a vDPA device, and a holder of an fwctl file" {
	mlx5 $A 0 down
	put "$DEVICE/vdpa0/uevent" ''
	link sys/bus/vdpa/devices/vdpa0 "$DEVICE/vdpa0"
	mlx5 $B 1 down
	put "$DEVICE/fwctl/fwctl1/dev" 240:1
	process 7 mstconfig
	answer holders 'holder device=240:1 pid=7'
	judged $A idle busy vdpa
	use_is $B idle busy fwctl
}

@test "QPs that were not listed are answered for by their PDs' owners, unless one is a standby module" {
	mlx5 $A 0 no-carrier
	mlx5 $B 1 no-carrier 'pd 1 module=ib_srp'
	sed -i '/kind=\(qp\|cq\|srq\|mr\)/d' "$TREE/queries/rdma"
	report
	use_is $B idle idle
	answer rdma 'summary device=mlx5_0 qp=2' 'summary device=mlx5_1 qp=2'
	judged $B unknown unknown rdma-users-unknown
	use_is $A idle idle
	answer rdma 'summary device=mlx5_0 mr=1'
	judged $A busy busy rdma-kernel-user
}

@test "the CQs that SMC keeps after its last link are no use" {
	mlx5 $A 0 no-carrier 'cq 2 module=smc'
	mlx5 $B 1 no-carrier 'cq 2 module=smc' 'pd 1 module=smc'
	judged $B busy busy rdma-kernel-user
	use_is $A idle idle
}

@test "--rdma-only --driver leaves VFs alone, as its boot rule does" {
	mlx5 $A 0 carrier
	mlx5 $B 1 carrier
	vf $A $B mlx5_core
	run -0 rdmacost reclaim --json --dry-run --from tree --rdma-only --driver mlx5_ib
	json_is '[.steps[].pci]' "[\"$A\"]"
	run -0 rdmacost reclaim --json --dry-run --from tree --rdma-only --driver mlx5_ib --allow virtual-function
	json_is '[.steps[].pci]' "[\"$A\",\"$B\"]"
}

@test "a tree from macOS, or one that has lost its links, invents no device and no user" {
	mlx5 $A 0 no-carrier
	put sys/class/infiniband/._mlx5_0 ''
	put "$DEVICE/infiniband/._mlx5_0" ''
	rm "$TREE/$DEVICE/driver"
	report
	json_is '[.functions[].rdma_devices[].name]' '["mlx5_0"]'
	use_is $A unknown unknown rdma-users-unknown
}
