#!/usr/bin/env bats
# The ways in which a busy function looks idle, on trees: QEMU cannot make most of them.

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

@test "mlx5's own objects, and those of modules that are merely loaded, are idle" {
	mlx5 $A 0 no-carrier 'qp 1 module=mlx5_ib type=UD' 'qp 1 module=mlx5_ib type=DRIVER' \
		'qp 1 module=ib_core type=SMI' 'pd 1 module=ib_srp' 'srq 1 module=ib_srpt' \
		'pd 1 module=rds_rdma'
	report
	use_is $A idle idle
}

@test "any other kernel object is use" {
	local object number=0
	for object in 'qp 1 module=mlx5_ib type=RC' 'qp 1 module=ib_core type=RC' 'mr 1 module=ib_srp' \
		'qp 1 module=ib_uverbs type=XRC_TGT' 'pd 1 module=ko2iblnd' 'cm_id 1 module=rpcrdma' \
		'cm_id 1 module=nvmet_rdma listen=address'; do
		mlx5 0000:0$number:00.0 $number no-carrier "$object"
		number=$((number + 1))
	done
	report
	json_is '[.functions[].use | .rdma + " " + .evidence[0].id] | [length, unique[]]' \
		'[7,"busy rdma-kernel-user"]'
}

@test "a context with no QP is use, and so is an object with no owner" {
	process 4711 dpdk
	mlx5 $A 0 no-carrier 'ctx 1 pid=4711'
	mlx5 $B 1 no-carrier 'qp 2 type=RC'
	report
	use_is $A busy busy rdma-process
	same "$(evidence $A rdma-process)" "dpdk (pid 4711) holds 1 ctx on mlx5_0"
	use_is $B busy busy rdma-process
}

@test "a wildcard listener is a remark" {
	mlx5 $A 0 no-carrier 'cm_id 1 module=rpcrdma listen=any'
	report
	use_is $A idle idle
	contains "$(evidence $A rdma-listener)" "rpcrdma listens on every RDMA device"
}

@test "objects that were counted but not listed are never idle" {
	mlx5 $A 0 no-carrier
	mlx5 $B 1 no-carrier
	answer rdma 'summary device=mlx5_0 qp=2' 'summary device=mlx5_1 qp=261935'
	report
	use_is $A unknown unknown rdma-users-unknown
	use_is $B busy busy rdma-kernel-user
}

@test "each search that is missing or incomplete makes the verdict unknown" {
	mlx5 $A 0 no-carrier
	put sys/class/infiniband_verbs/uverbs0/ibdev mlx5_0
	put sys/class/infiniband_verbs/uverbs0/dev 231:192
	report
	use_is $A idle idle
	put queries/holders 'scan processes=9 unreadable=1'
	report
	use_is $A unknown unknown rdma-users-unknown
	put queries/holders 'scan processes=9 unreadable=0'
	sed -i 's/unreadable=0/unreadable=2/' "$TREE/queries/net"
	report
	use_is $A idle unknown namespaces-unknown
	rm "$TREE/queries/net"
	report
	use_is $A idle unknown function-unknown namespaces-unknown
	rm "$TREE/queries/rdma"
	report
	use_is $A unknown unknown function-unknown namespaces-unknown rdma-users-unknown
}

@test "a plain tree is never idle, but an ACTIVE port is busy and a down one looks unwired" {
	mlx5 $A 0 no-carrier
	mlx5 $B 1 carrier
	rm -r "$TREE/queries"
	report
	json_is '[.functions[].use | .rdma, .function]' '["unknown","unknown","unknown","busy"]'
	json_is .host.page_size null
	same "$(findings_of looks-unwired)" $A
	same "$(findings_of idle-function)" ""
}

@test "an InfiniBand port in INIT is cabled" {
	pci $A mlx5_core
	rdma $A mlx5_0 INIT InfiniBand
	objects mlx5_0 "${IDLE_MLX5[@]}"
	report
	use_is $A idle busy port-cabled
}

@test "IPoIB is judged by its netdev" {
	local ipoib=('pd 1 module=ib_ipoib' 'qp 1 module=ib_ipoib type=UD')
	mlx5 $A 0 no-carrier "${ipoib[@]}"
	mlx5 $B 1 no-carrier "${ipoib[@]}"
	address "$INDEX" 10.0.0.1/24 10.0.0.0/24
	report
	use_is $A idle idle
	use_is $B busy busy address rdma-kernel-user route
}

@test "a storage client between connections may come back on any device with an address" {
	mlx5 $A 0 no-carrier
	mlx5 $B 1 carrier
	address "$INDEX" 10.0.0.1/24 10.0.0.0/24
	put sys/class/nvme/nvme0/transport rdma
	put sys/class/nvme/nvme0/state live
	report
	json_is '[.functions[].use.rdma]' '["idle","idle"]'
	put sys/class/nvme/nvme0/state connecting
	report
	json_is '[.functions[].use.rdma]' '["idle","unknown"]'
	rm -r "$TREE/sys/class/nvme"
	put proc/mounts 'filer:/home /home nfs4 rw,vers=4.2,proto=rdma,port=20049 0 0'
	report
	json_is '[.functions[].use.rdma]' '["idle","unknown"]'
	contains "$(evidence $B rdma-storage)" "the nfs4 mount /home"
}

@test "a VF that a guest has, and subfunctions, keep their PF busy" {
	mlx5 $A 0 no-carrier
	vf $A 0000:01:00.2 vfio-pci
	mlx5 $B 1 no-carrier
	aux $B mlx5_core.sf.2 mlx5_core.sf
	report
	use_is $A idle busy vfs
	use_is $B idle busy subfunctions
	json_is '[.functions[] | [.name, .type, .parent]]' \
		"[[\"$A\",\"pf\",null],[\"$B\",\"pf\",null],[\"mlx5_core.sf.2\",\"sf\",\"$B\"]]"
}

@test "sriov_numvfs, which a stuck unbind blocks, is not read on a running machine" {
	mlx5 $A 0 no-carrier
	put "$DEVICE/sriov_numvfs" 0
	run -0 rdmacost snapshot --from "$TREE" -
	contains "$output" "$A/vendor"
	lacks "$(grep -v '^list' <<<"$output")" sriov_numvfs
}

@test "without firmware's count, an mlx5 carrier count is a doubt and not a proof" {
	mlx5 $A 0 no-carrier
	put "$DEVICE/net/eth0/carrier_up_count" 1
	report
	contains "$(evidence $A had-link)" "may have had link"
	put queries/statistic 'statistic value=0'
	report
	same "$(evidence $A had-link)" ""
}

@test "neither end of a multi-port device is idle" {
	mlx5 $A 0 no-carrier
	answer rdma 'port device=mlx5_0 port=2 state=DOWN phys_state=Disabled'
	pci $B mlx5_core
	aux $B mlx5_core.multiport.1 mlx5_ib.multiport
	netdev $B eth1 no-carrier
	report
	use_is $A idle busy multiport
	use_is $B unknown busy multiport rdma-shared
}

@test "a Socket Direct secondary is found through its primary, and is unknown without debugfs" {
	mlx5 $A 0 no-carrier
	pci 0000:81:00.0 mlx5_core
	report
	use_is 0000:81:00.0 idle unknown netdev-hidden
	put $DEBUG/$A/multi-pf/primary "$A vhca 0x0"
	put $DEBUG/$A/multi-pf/secondary_0 "0000:81:00.0 vhca 0x2"
	report
	use_is $A idle busy socket-direct
	use_is 0000:81:00.0 unknown busy netdev-hidden rdma-shared socket-direct
}

@test "a DPU's host and a held clock are use; a clock alone is not" {
	mlx5 $B 1 no-carrier
	pages $B 25600 host_pf=100
	mlx5 0000:02:00.0 2 no-carrier
	put "$DEVICE/ptp/ptp2/dev" 247:2
	mlx5 0000:02:00.1 3 no-carrier
	put "$DEVICE/ptp/ptp3/dev" 247:3
	process 99 ptp4l
	answer holders 'holder device=247:2 pid=99'
	report
	use_is $B idle busy dpu-host
	use_is 0000:02:00.0 idle busy ptp
	use_is 0000:02:00.1 idle idle
}

@test "an RDMA device or netdev hidden in another namespace is unknown" {
	pci $A mlx5_core
	mkdir "$TREE/$DEVICE/infiniband"
	netdev $A eth0 no-carrier
	pci $B ice
	aux $B ice.roce.1 irdma
	mkdir "$TREE/$DEVICE/net"
	report
	use_is $A unknown unknown rdma-hidden
	use_is $B unknown unknown netdev-hidden rdma-hidden
}

@test "a moved RDMA device hides users beside an idle one too, and under any driver" {
	local function number=0
	pci $A mlx5_core
	rdma $A mlx5_0 DOWN
	objects mlx5_0
	netdev $A eth0 down
	pci $B novel 0x1234 0x1
	report
	json_is "$(at $A) | .use.rdma" idle
	answer rdma 'rdma netns=exclusive'
	for function in $A $B; do
		device_of "$function"
		put "$DEVICE/infiniband_verbs/uverbs$((++number))/ibdev" "moved_$number"
		put "$DEVICE/infiniband_verbs/uverbs$number/dev" "231:19$number"
		link "sys/class/infiniband_verbs/uverbs$number" "$DEVICE/infiniband_verbs/uverbs$number"
	done
	report
	json_is '[.functions[].use | .rdma, any(.evidence[]; .id == "rdma-hidden")]' '["unknown",true,"unknown",true]'
}

# An idle function beside a moved device, which has umad1.
beside_a_pod() {
	mlx5 $A 0 down
	pci $B mlx5_core
	answer rdma 'rdma netns=exclusive'
	put "$DEVICE/infiniband_verbs/uverbs1/ibdev" mlx5_1
	put "$DEVICE/infiniband_verbs/uverbs1/dev" 231:193
	link sys/class/infiniband_verbs/uverbs1 "$DEVICE/infiniband_verbs/uverbs1"
	put sys/class/infiniband_mad/umad0/ibdev mlx5_0
	put sys/class/infiniband_mad/umad0/dev 231:0
	put sys/class/infiniband_mad/umad1/ibdev mlx5_1
}

@test "an open umad file is a pod's only if it names a moved device" {
	local name
	beside_a_pod
	put sys/class/infiniband_mad/umad1/dev 231:1
	put sys/module/ib_umad/refcnt 1
	process 7 ibacm
	answer holders 'holder device=231:1 pid=7'
	report
	json_is "$(at $A) | .use.rdma" idle
	for name in renamed_meanwhile ''; do
		put sys/class/infiniband_mad/umad1/ibdev "$name"
		report
		json_is "$(at $A) | .use.rdma" unknown
	done
}

@test "a umad file of no known device hides a user, whatever else is open or is there" {
	beside_a_pod
	put sys/class/infiniband_mad/umad0/ibdev renamed_meanwhile
	put sys/class/infiniband_mad/umad1/dev 231:1
	put sys/module/ib_umad/refcnt 2
	process 7 ibacm
	answer holders 'holder device=231:1 pid=7'
	report
	json_is "$(at $A) | .use.rdma" unknown
	rm -r "$TREE/sys/class/infiniband_mad/umad1"
	report
	json_is "$(at $A) | .use.rdma" unknown
	put sys/module/ib_umad/refcnt 0
	report
	json_is "$(at $A) | .use.rdma" idle
}

@test "a snapshot without the number of a moved device's umad file keeps its verdicts" {
	beside_a_pod
	rdmacost snapshot --from "$TREE" "$BATS_TEST_TMPDIR/new"
	grep -v umad1/dev "$BATS_TEST_TMPDIR/new" >"$BATS_TEST_TMPDIR/old"
	run -0 rdmacost --json --from "$BATS_TEST_TMPDIR/old"
	json_is "$(at $A) | .use.rdma" idle
}

@test "a PSM program on hfi1 has no verbs object, yet is a user" {
	pci $A hfi1
	rdma $A opap1s0 DOWN InfiniBand
	objects opap1s0 "${IDLE_PORT[@]}"
	put sys/class/hfi1_user/hfi1_0/dev 240:0
	process 7 mpi_job
	answer holders 'holder device=240:0 pid=7'
	report
	use_is $A busy busy rdma-open-file
}

@test "every listed driver gets a row without an RDMA device, and others do not" {
	local driver number=0
	for driver in mlx5_core i40e ice idpf mlx4_core bnxt_en qede efa hfi1 igb; do
		pci 0000:0$((number++)):00.0 $driver
	done
	report
	json_is '[.functions[].driver] | join(" ")' "mlx5_core i40e ice idpf mlx4_core bnxt_en qede efa hfi1"
	json_is '[.functions[] | select(.memory.bytes == null and (.memory.reason | length > 10)) | .driver] | join(" ")' \
		"mlx5_core mlx4_core bnxt_en qede efa hfi1"
}

@test "siw, which has no parent and no file for its netdev, is listed under that netdev's function" {
	pci $A igb 0x8086 0x1521
	netdev $A eth0 carrier
	put sys/devices/virtual/net/eth0.7/lower_eth0 ''
	link sys/class/net/eth0.7 sys/devices/virtual/net/eth0.7
	put sys/devices/virtual/infiniband/siw0/ports/1/link_layer Ethernet
	link sys/class/infiniband/siw0 sys/devices/virtual/infiniband/siw0
	answer rdma 'device name=siw0 protocol=iw' 'port device=siw0 port=1 state=ACTIVE netdev=eth0.7'
	objects siw0
	report
	json_is '[.functions[] | .pci, .driver, .rdma_devices[].software_driver]' "[\"$A\",\"igb\",\"siw\"]"
	use_is $A idle busy carrier port-active
}
