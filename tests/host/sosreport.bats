#!/usr/bin/env bats

load ../helpers
load captures

PORTS='[.functions[].rdma_devices[] | .name + " " + (.ports[] | "\(.state) \(.phys_state) \(.link_layer)")]'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# dumps PLUGIN/FILE=DUMP...: reports on a sosreport of these outside dumps alone.
dumps() {
	rm -rf sos
	for pair; do
		saved "${pair%=*}" <"$RDMACOST_TEST_DATA/dumps/${pair#*=}.txt"
	done
	run -0 rdmacost --from sos --json
	json_is '[.functions[].use | .rdma, .function | select(. == "idle")]' '[]'
}

@test "a report by Debian's sos, packed and unpacked" {
	run -0 rdmacost --from "$SAMPLES/sos-4.0.tar.xz" --json
	json_is '.host | [.name, .kernel, .arch, .page_size]' '["secret-host","6.12.122+deb12-amd64","x86_64",4096]'
	json_is '[.functions[] | [.pci, .device_id, .driver, .in_tree, .rdma_devices[].name, .netdevs[].name]]' \
		'[["0000:00:08.0","0x10d3","e1000e",true,"rxe0","eth0"],["0000:00:0b.0","0x0005","weightnic",false,"weight_0","wn0"],["0000:00:0b.1","0x0005","weightnic",false,"weight_1","wn1"]]'
	json_is "$PORTS" '["rxe0 ACTIVE LinkUp Ethernet"]'
	json_is '[.functions[].use | .rdma + " " + .function]' '["unknown busy","unknown unknown","unknown busy"]'
	json_is '.totals.unexplained_bytes > 0' true
	contains "$output" 'eth0 has address 192.0.2.1/24'
	contains "$output" 'eth0 carries 3 routes'
	contains "$output" 'wn1 carries tenant0'

	tar -xf "$SAMPLES/sos-4.0.tar.xz"
	same_report sosreport-* "$SAMPLES/sos-4.0.tar.xz"
	rdmacost snapshot --from sosreport-* plain
	rdmacost snapshot --from sosreport-* --redact redacted
	same_report plain sosreport-*
	redaction_is_whole plain redacted
	hides redacted secret-host 192.0.2. 5054:00ff
}

@test "saved output reads the same with CRLF, and with spaces for tabs" {
	tar -xf "$SAMPLES/sos-4.0.tar.xz"
	find sosreport-*/sos_commands -type f -exec sed -i 's/\t/        /g; s/$/\r/' {} +
	same_report sosreport-* "$SAMPLES/sos-4.0.tar.xz"
}

@test "without udev's database, a device is found by its netdev's address" {
	tar -xf "$SAMPLES/sos-4.0.tar.xz"
	rm -r sosreport-*/sos_commands/devices sosreport-*/sys
	run -0 rdmacost --from sosreport-* --json
	json_is '[.functions[] | [.pci, .driver, .rdma_devices[].software_driver]]' '[["0000:00:08.0","e1000e","rxe"]]'
}

@test "the message of a command that failed is not taken for facts" {
	for file in infiniband/ibv_devinfo_-v infiniband/ibstat rdma/rdma_link_show_-d pci/lspci_-nnvv \
		rdma/rdma_resource_show_qp_-d networking/ip_-d_address kernel/uname_-a; do
		printf '%s\n' "timeout: failed to run command 'x': No such file or directory" \
			'Failed to get IB devices list: Function not implemented' | saved $file
	done
	run -0 rdmacost --from sos --json
	json_is '[.functions, .host.kernel]' '[[],null]'
}

@test "lspci gives VFs, NUMA node and VPD, and a copied debugfs the counter" {
	saved pci/lspci_-nnvv <<-'OUTPUT'
		0000:3b:00.0 Ethernet controller [0200]: Mellanox Technologies MT27800 Family [ConnectX-5] [15b3:1017]
		 Subsystem: Mellanox Technologies Device [15b3:0007]
		 NUMA node: 1
		 Initial VFs: 8, Total VFs: 8, Number of VFs: 2, Function Dependency Link: 00
		 VF offset: 7, stride: 1, Device ID: 1018
		 Kernel driver in use: mlx5_core

		0000:3b:00.7 Ethernet controller [0200]: Mellanox Technologies MT27800 Family [15b3:1018]
		 Kernel driver in use: mlx5_core

		0000:3b:01.0 Ethernet controller [0200]: Mellanox Technologies MT27800 Family [15b3:1018]
		 Kernel driver in use: mlx5_core

		0000:3b:01.1 Infiniband controller [0207]: Mellanox Technologies MT2910 Family [15b3:1021]
		 [VA] Vendor specific: MLX:MN=MLNX:SMDL=SW_MNG
		 Kernel driver in use: mlx5_core
	OUTPUT
	mkdir -p sos/sys/kernel/debug/mlx5/0000:3b:00.0/pages
	echo 256 >sos/sys/kernel/debug/mlx5/0000:3b:00.0/pages/fw_pages_total
	run -0 rdmacost --from sos --json
	json_is '.functions[0] | [.device_id, .numa_node, .vfs, .memory.bytes, .memory.lower_bound]' \
		'["0x1017",1,2,1048576,true]'
	json_is '[.functions[].parent]' '[null,"0000:3b:00.0","0000:3b:00.0",null]'
	json_is '.functions[3].use.rdma' busy
}

@test "an address that two netdevs share places no device" {
	for number in 0 1; do
		echo "bus-info: 0000:01:00.$number" | saved networking/ethtool_-i_eth$number
	done
	saved networking/ip_-d_address <<-'OUTPUT'
		2: eth0: <BROADCAST,SLAVE,UP,LOWER_UP> mtu 9000 master bond0 state UP
		 link/ether 0c:42:a1:00:00:10 brd ff:ff:ff:ff:ff:ff
	OUTPUT
	printf '%s\n' "CA 'mlx5_0'" 'Node GUID: 0x0c42a10300000010' 'Port 1:' 'State: Initializing' |
		saved infiniband/ibstat
	run -0 rdmacost --from sos --json
	json_is '.functions[] | [.pci, .rdma_devices[].ports[].state]' '["0000:01:00.0","INIT"]'
	contains "$output" 'eth0 is a member of bond0'

	cat >>sos/sos_commands/networking/ip_-d_address <<-'OUTPUT'
		3: eth1: <BROADCAST,SLAVE,UP,LOWER_UP> mtu 9000 master bond0 state UP
		 link/ether 0c:42:a1:00:00:10 brd ff:ff:ff:ff:ff:ff
	OUTPUT
	run -0 rdmacost --from sos --json
	json_is '[.functions[].pci]' '[null]'
}

@test "a listener on every address is not use, and one on the device's own is" {
	line='link mlx5_0/1 cm-idn 0 state LISTEN ps TCP comm [nvmet_rdma] src-addr ADDRESS:4420'
	for case in 0.0.0.0=unknown '[::]=unknown' 192.0.2.1=busy; do
		saved rdma/rdma_resource_show_cm_id_-d <<<"${line/ADDRESS/${case%=*}}"
		run -0 rdmacost --from sos --json
		json_is '.functions[].use.rdma' "${case#*=}"
	done
}

@test "each outside ibv_devinfo" {
	needs_test_data
	for dump in "$RDMACOST_TEST_DATA"/dumps/*ibv_devinfo*.txt; do
		dumps "infiniband/ibv_devinfo_-v=$(basename "$dump" .txt)"
		diff <(awk '
			$1 == "hca_id:" { name = $2 }
			$1 == "fw_ver:" || $1 == "node_guid:" || $1 == "link_layer:" { print name, $2 }
			$1 == "state:" { print name, substr($2, 6) }' "$dump" | sort) \
			<(jq -r '.functions[] | .firmware as $firmware | .rdma_devices[] |
				.name + " " + ($firmware, .node_guid, (.ports[] | .state, .link_layer))' <<<"$output" | sort)
	done
	dumps infiniband/ibv_devinfo_-v=ibv_devinfo-v-connectx4lx
	json_is "$PORTS" '["mlx5_0 DOWN Disabled Ethernet"]'
}

@test "each outside rdma link and ibdev2netdev" {
	needs_test_data
	dumps rdma/rdma_link_show_-d=rdma-link-e810
	json_is "$PORTS" '["irdma0 DOWN Disabled null","irdma1 ACTIVE LinkUp null"]'
	json_is '[.functions[].netdevs[].name]' '["enp23s0f0","enp23s0f1"]'
	dumps infiniband/rdma_link_show=rdma-link-mlx5-in-container
	json_is '[.functions[].rdma_devices[].ports[].netdev]' '[null,null,null,"gpu3rdma0",null,null,null,null]'
	dumps infiniband/rdma_link_show=rdma-link-mlx5-old-format
	json_is '[.functions[].rdma_devices[].ports[].state]' '["DOWN","ACTIVE","ACTIVE","ACTIVE","DOWN","ACTIVE"]'
	json_is "${PORTS}[5]" 'mlx5_5 ACTIVE LinkUp InfiniBand'
	dumps infiniband/ibv_devinfo_-v=spark-ibv_devinfo infiniband/ibdev2netdev=spark-ibdev2netdev
	json_is '[.functions[].netdevs[].name] | sort' '["enP2p1s0f0np0","enP2p1s0f1np1","enp1s0f0np0","enp1s0f1np1"]'
}

@test "each outside rdma res" {
	needs_test_data
	while read -r dump expected; do
		dumps "rdma/rdma_resource_show=rdma-res-$dump"
		json_is '[.functions[] | .rdma_devices[].objects.qp, .use.rdma]' "$expected"
	done <<-'CASES'
		dd-mlx5-ib-idle [4,"unknown",4,"unknown"]
		mlx5-ib-idle [3,"unknown",3,"unknown"]
		efa-busy [2,"busy"]
		mlx5-261935-qps [261935,"busy"]
		mlx5-one-idle-one-busy [1,"unknown",65,"busy"]
	CASES
}

@test "each outside rdma res show qp" {
	needs_test_data
	while read -r dump device driver verdict evidence; do
		rm -rf sos
		saved rdma/rdma_resource_show_qp_-d <"$RDMACOST_TEST_DATA/dumps/rdma-res-qp-$dump.txt"
		saved infiniband/ibdev2netdev_-v <<<"0000:08:00.1 $device (MT4123) fw 20.1 port 1 (DOWN  ) ==> ib0 (Down)"
		printf '%s\n' '08:00.1 0207: 15b3:101b' "Kernel driver in use: $driver" | saved pci/lspci_-nvv
		run -0 rdmacost --from sos --json
		json_is '.functions[] | .pci + " " + .use.rdma' "0000:08:00.1 $verdict"
		contains "$output" "$evidence"
	done <<-'CASES'
		dd-mlx5-ib-idle ibp8s0f1 mlx5_core unknown not all were listed
		mlx5-ib-idle ibp8s0f1 mlx5_core unknown not all were listed
		roce-idle rocep0s9 mlx5_core unknown not all were listed
		roce-idle-no-brackets rocep0s9 mlx5_core unknown not all were listed
		efa-busy efa_0 efa busy ib_send_bw (pid 17847) holds 1 qp
		mlx5-xrc-busy ibp0s9 mlx5_core busy ibv_xsrq_pingpong (pid 419) holds 1 qp
	CASES
}
