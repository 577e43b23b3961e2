#!/usr/bin/env bats
# sosreports as they are sent: cleaned, cut, or made by NVIDIA's fork. guest/sos.bats runs the real sos.

load ../helpers
load captures

REDIRECTING='ReqRedir+ CmpltRedir+ UpstreamFwd+ EgressCtrl-'
FUNCTION=/devices/pci0000:15/0000:15:00.0/0000:16:00.0/0000:17:01.0/0000:19:00.0

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	switch_listing "$REDIRECTING" | saved pci/lspci_-nnvv
}

udev_database() {
	printf 'P: %s\nE: SUBSYSTEM=%s\n\n' $FUNCTION/infiniband/mlx5_0 infiniband $FUNCTION/net/eth2 net
	printf 'P: %s\nE: SUBSYSTEM=infiniband_verbs\nE: MAJOR=231\nE: MINOR=192\n' $FUNCTION/infiniband_verbs/uverbs0
}

report() {
	run -0 rdmacost "$@" --from sos --json
}

@test "the fork's file names, and its copy of the function's folder" {
	local rdma=rdma/opt.mellanox.iproute2.sbin.rdma
	saved rdma/ibdev2netdev <<<'mlx5_0 port 1 ==> eth2 (Up)'
	saved ${rdma}_link_show_-d <<<'link mlx5_0/1 state ACTIVE physical_state LINK_UP'
	saved ${rdma}_resource_show_qp_-d <<<'link mlx5_0/1 lqpn 300 type RC state RTS pdn 3 pid 4242 comm trainer'
	mkdir -p sos/sys/class/infiniband sos/sys$FUNCTION/{infiniband/mlx5_0,msi_irqs}
	ln -s ../..$FUNCTION/infiniband/mlx5_0 sos/sys/class/infiniband
	echo 3 >sos/sys$FUNCTION/numa_node
	ln -s ../../sos_strings/pci/lspci_-nnvvvxxxx.tailed sos/sos_commands/pci/lspci_-nnvvvxxxx
	# Its size limit stops the copy anywhere, so this is no count.
	echo msix >sos/sys$FUNCTION/msi_irqs/42
	report
	json_is '.functions[] | [.pci, .numa_node, .msix_vectors, .use.rdma, (.rdma_devices[].ports[] | .state, .netdev)]' \
		'["0000:19:00.0",3,null,"busy","ACTIVE","eth2"]'
	contains "$output" 'trainer (pid 4242) holds 1 qp'
	json_is .not_read '[]'
}

@test "masks are no routes, GUIDs or firmware versions" {
	udev_database | saved devices/udevadm_info_--export-db
	printf '%s\n' '4: eth2: <BROADCAST,UP> mtu 9000' ' link/ether 53:4f:53:00:00:01' | saved networking/ip_-d_address
	printf '%s\n' 'hca_id: mlx5_0' 'fw_ver: 172.17.0.2' 'node_guid: 534f:53ff:fe00:0002' 'port: 1' 'state: PORT_DOWN (1)' |
		saved infiniband/ibv_devinfo_-v
	for type in multicast ''; do
		printf '%s\n' 'local 127.0.0.1 dev lo table local' "$type 5301::/8 dev eth2 table local metric 256" |
			saved networking/ip_route_show_table_all
		report
		json_is '.functions[] | [.use.function, .firmware, (.rdma_devices[] | .node_guid, .ports[].netdev)]' \
			'["unknown",null,null,"eth2"]'
		contains "$output" looks-unwired
		json_is '.not_read[].reason' 'sos clean masked them'
	done
	echo '5301::/8 dev eth2 metric 1024' >>sos/sos_commands/networking/ip_route_show_table_all
	report
	json_is '.functions[].use.function' busy
}

@test "after cleaning, a software device is found by the address in its GID" {
	rm -r sos
	saved networking/ethtool_-i_eth0 <<<'bus-info: 0000:00:08.0'
	printf '%s\n' '2: eth0: <UP> mtu 1500' ' link/ether 53:4f:53:00:00:01' ' inet 100.0.0.1/24' | saved networking/ip_-d_address
	printf '%s\n' 'hca_id: rxe0' 'node_guid: 534f:53ff:fe00:0002' 'port: 1' 'state: PORT_ACTIVE (4)' \
		'GID[  1]: ::ffff:100.0.0.1, RoCE v2' | saved infiniband/ibv_devinfo_-v
	report
	json_is '.functions[] | [.pci, .rdma_devices[].name]' '["0000:00:08.0","rxe0"]'
}

@test "the end of an output that sos cut is read, packed or not, and the cut is noted" {
	local name=udevadm_info_--export-db
	mkdir -p sos/sos_{strings,commands}/devices
	{
		head -c 25M /dev/zero | tr '\0' x
		echo
		udev_database
	} >sos/sos_strings/devices/$name.tailed
	ln -s ../../sos_strings/devices/$name.tailed sos/sos_commands/devices/$name
	tar -cf sos.tar sos
	same_report sos sos.tar
	report
	json_is '[.functions[] | .pci, .rdma_devices[].name]' '["0000:19:00.0","mlx5_0"]'
	json_is '[.not_read[] | .source, .reason]' "[\"sos_commands/devices/$name\",\"sos kept only its end\"]"

	truncate -s 27M sos/sos_strings/devices/$name.tailed
	report
	json_is '[.not_read[].reason]' '["beyond the size limit"]'
}

@test "lsof names the holder of a verbs file, by its number" {
	udev_database | saved devices/udevadm_info_--export-db
	saved process/lsof_M_-n_-l_-c <<-'OUTPUT'
		COMMAND    PID  TID TASKCMD USER   FD  TYPE  DEVICE SIZE/OFF NODE NAME
		long-name 4242                 0   3u   CHR 231,192      0t0  109 /dev/infiniband/uverbs7
		long-name 4242 4243 worker     0   3u   CHR 231,192      0t0  109 /dev/infiniband/uverbs7
		other       77                 0   3u   CHR 231,193      0t0  110 /dev/infiniband/uverbs0
	OUTPUT
	mkdir -p sos/proc/4242
	printf 'Name:\tlong-named-job\n' >sos/proc/4242/status
	tar -cf sos.tar sos
	same_report sos sos.tar
	report
	json_is '[.functions[].use.evidence[] | select(.verdict == "busy").text]' '["long-named-job (pid 4242) has uverbs0 open"]'
}

@test "dmesg gives refusals for lack of resources, and no other failure" {
	local start='[ 9.1] mlx5_core 0000:19:00.0:'
	saved kernel/dmesg <<-LOG
		$start mlx5_cmd_out_err:829:(pid 1): CREATE_MKEY(0x200) op_mod(0x0) failed, status no resources(0xf), syndrome (0x2aac7c), err(-11)
		$start mlx5_cmd_out_err:829:(pid 2): CREATE_MKEY(0x200) op_mod(0x0) failed, status no resources(0xf), syndrome (0x2aac7c), err(-11)
		$start mlx5_cmd_check:810:(pid 3): ALLOC_UAR(0x802) op_mod(0x0) failed, status limits exceeded(0x8), syndrome (0xcd69f)
		$start mlx5_cmd_out_err:829:(pid 4): CREATE_QP(0x500) op_mod(0x0) failed, status bad parameter(0x3), syndrome (0x1), err(-22)
		$start mlx5_cmd_out_err:829:(pid 5): ACCESS_REG(0x805) op_mod(0x1) failed, status no resources(0xf), syndrome (0x2), err(-11)
	LOG
	report
	json_is '.findings[] | select(.id == "firmware-refusing-commands").text' \
		"By the kernel's log, firmware has refused CREATE_MKEY 2 times (status 0xf, syndrome 0x2aac7c), ALLOC_UAR 1 time (status 0x8, syndrome 0xcd69f)."
}

@test "dmesg gives the units, and a function's own only if there is one" {
	udev_database | saved devices/udevadm_info_--export-db
	saved kernel/dmesg <<-'LOG'
		[ 0.1] DMAR: dmar0: reg_base_addr fed90000 ver 1:0 cap d2008c22260286 ecap f00f4a
		[ 0.2] iommu: Default domain type: Translated
		[ 0.3] iommu: DMA domain TLB invalidation policy: strict mode
	LOG
	report iommu
	json_is '.functions[] | [.unit, .domain, .group, .group_peers]' '["dmar0","DMA",20,["0000:18:00.0"]]'
	report
	contains "$output" iommu-caching-mode

	echo '[ 0.4] DMAR: dmar1: reg_base_addr fed91000 ver 1:0 cap d2008c22260206 ecap f00f4a' >>sos/sos_commands/kernel/dmesg
	report iommu
	json_is '[.functions[].unit, .units[].name]' '[null,"dmar0","dmar1"]'
}

@test "dmesg shows an IOMMU that is listed and not used, as it does to iommu --log" {
	local log=sos/sos_commands/kernel/dmesg
	sed -i '/IOMMU group/d' sos/sos_commands/pci/lspci_-nnvv
	saved kernel/dmesg <<-'LOG'
		[ 0.1] DMAR: dmar0: reg_base_addr fed90000 ver 1:0 cap d2008c22260286 ecap f00f4a
		[ 0.2] iommu: Default domain type: Translated
		[ 0.3] iommu: DMA domain TLB invalidation policy: lazy mode
		[ 0.9] Run /init as init process
	LOG
	report iommu
	json_is '[.default_domain, .functions[].domain]' '["none","none"]'
	sed -i '$i [ 0.4] pci 0000:00:00.0: Adding to iommu group 0' $log
	report iommu
	json_is '[.default_domain, .functions[].domain]' '["DMA-FQ",null]'
	sed -i '/DMAR\|Adding/d' $log
	report
	json_is '.functions[].iommu_domain' none
}

@test "lspci gives ACS, and leaves it unknown where it does not show the settings" {
	route() {
		saved pci/lspci_-nnvv
		report iommu
		json_is '.functions[].gpus[].route' "$1"
	}
	switch_listing "$REDIRECTING" | route redirected
	switch_listing 'ReqRedir- CmpltRedir- UpstreamFwd- EgressCtrl+' | route redirected
	switch_listing 'ReqRedir- CmpltRedir- UpstreamFwd+ EgressCtrl-' | route direct
	switch_listing "$REDIRECTING" | grep -v ACSC | route null
	switch_listing "$REDIRECTING" | grep -v ACSC | sed 's/Capabilities: .*/Capabilities: <access denied>/' | route null
}

@test "wherever sos cuts lspci's listing, what is still known is right" {
	local tailed=sos/sos_strings/pci/lspci_-nnvv.tailed before_gpu
	mkdir -p ${tailed%/*}
	mv sos/sos_commands/pci/lspci_-nnvv whole
	ln -s ../../${tailed#sos/} sos/sos_commands/pci/lspci_-nnvv
	before_gpu=$(grep -b ^18:00 whole | cut -d: -f1)
	RANDOM=17
	for _ in {1..12}; do
		tail -c +$((RANDOM % before_gpu + 1)) whole >$tailed
		report iommu
		json_is '.functions[] | [.group, .group_peers, (.gpus[].route | IN("redirected", null))]' '[20,null,true]'
	done
}

@test "the size of an MSI-X table is not the number in use" {
	report
	json_is '.functions[] | [.msix_vectors, .msix_entries]' '[null,64]'
	sed -i 's/Enable+/Enable-/' sos/sos_commands/pci/lspci_-nnvv
	report
	json_is '.functions[].msix_vectors' 0
}

@test "the running kernel's configuration gives the page size" {
	saved kernel/uname_-a <<<'Linux node1 6.8.0-64k #1 SMP aarch64 aarch64 aarch64 GNU/Linux'
	mkdir sos/boot
	echo CONFIG_PAGE_SHIFT=12 >sos/boot/config-6.8.0
	report
	json_is .host.page_size null
	for option in PAGE_SHIFT ARM64_PAGE_SHIFT; do
		echo "CONFIG_$option=16" >sos/boot/config-6.8.0-64k
		tar -cf sos.tar sos
		run -0 rdmacost --from sos.tar --json
		json_is .host.page_size 65536
	done
}

@test "ethtool gives mlx5's firmware, and devlink switchdev mode" {
	udev_database | saved devices/udevadm_info_--export-db
	printf '%s\n' 'driver: mlx5_core' 'firmware-version: 28.39.1002 (MT_0000000838)' 'bus-info: 0000:19:00.0' |
		saved networking/ethtool_-i_eth2
	for case in legacy=unknown switchdev=busy; do
		saved networking/devlink_dev_eswitch_show_pci.0000_19_00.0 <<<"pci/0000:19:00.0: mode ${case%=*} inline-mode none"
		report
		json_is '.functions[] | .firmware + " " + .use.function' "28.39.1002 ${case#*=}"
	done
}

@test "devlink gives the firmware that mlx5 runs, and not the one stored" {
	udev_database | saved devices/udevadm_info_--export-db
	printf '%s\n' pci/0000:19:00.0: '  driver mlx5_core' '  versions:' '      running:' '        fw.version 28.39.1002' \
		'      stored:' '        fw.version 28.41.1000' auxiliary/mlx5_core.sf.2: '  driver mlx5_core' '      running:' \
		'        fw.version 1.2.3' | saved networking/devlink_dev_info
	report
	json_is '.functions[].firmware' 28.39.1002
}
