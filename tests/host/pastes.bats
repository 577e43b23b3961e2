#!/usr/bin/env bats

load ../helpers
load captures

STATES='[.functions[].rdma_devices[] | .name + " " + .ports[].state]'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cat >links <<-'OUTPUT'
		link rocep1s0f0/1 state ACTIVE physical_state LINK_UP netdev enp1s0f0np0
		link rocep1s0f1/1 state DOWN physical_state DISABLED netdev enp1s0f1np1
	OUTPUT
}

@test "rdma link, bare, packed, or quoted in a mail among other output" {
	run -0 rdmacost --from - --json <links
	json_is "$STATES" '["rocep1s0f0 ACTIVE","rocep1s0f1 DOWN"]'
	json_is '[.functions[].use.function]' '["busy","unknown"]'
	gzip -k links
	tar -cf links.tar links
	{
		printf '%s\n' 'link is down on one of them' '$ ip link' '2: eth0: <UP> mtu 1500 state UP' '$ rdma link'
		cat links
		echo 'link mlx5_9/1 lqpn 300 type RC state INIT'
	} | sed 's/^/>   /; s/$/\r/' >mail
	sed '1s/$/\x00/' links >padded
	for form in padded links.gz links.tar mail; do same_report links $form; done
}

@test "a netdev's name that a terminal broke in two is whole, whatever else is in the paste" {
	local start='link roceP2p1s0f1/1 state ACTIVE physical_state LINK_UP netdev' name at
	for name in enP2p1s0f1np1 ens10f0v12 enp8s0f0npf0vf1 eth_rail0.100 rail0_data1 ibp12s0d1; do
		echo "$start $name" >whole
		run -0 rdmacost --from whole --json
		json_is '[.functions[].netdevs[].name]' "[\"$name\"]"
		for ((at = 1; at < ${#name}; at++)); do
			printf '    %s\n' "Hello, here is the output from my Spark; one port is up, and I wonder what it costs." \
				"$start ${name:0:at}" "${name:at}" >wrapped
			same_report whole wrapped
		done
	done
}

@test "several links that a terminal wrapped read like the whole ones" {
	printf '%s\n' 'link roceP2p1s0f1/1 state ACTIVE physical_state LINK_UP netdev enP2p1s0f1np1' \
		'link rxe0/1 state ACTIVE physical_state LINK_UP netdev eth0' node2 \
		'link roceP2p1s0f0/1 state ACTIVE physical_state LINK_UP netdev eth_rail0.100' >links
	for width in {64..75}; do
		fold -w "$width" links >wrapped
		same_report links wrapped
	done
	run -0 rdmacost --from wrapped -v
	contains "$output" enP2p1s0f1np1
	lacks "$output" node2
}

@test "a label or a greeting on the next line is no part of a netdev's name" {
	local name label
	for name in eth0 ens1f0 ens1f0np0; do
		for label in node2 gpu-02 n01 dgx1 spark2 10.0.0.1 Thanks; do
			printf '%s\n' "link mlx5_bond_0/1 state ACTIVE physical_state LINK_UP netdev $name" $label >labelled
			run -0 rdmacost --from labelled --json
			json_is '[.functions[].netdevs[].name]' "[\"$name\"]"
		done
	done
}

@test "rdma link of InfiniBand ports, wherever a mailer wraps it" {
	printf 'link mlx5_%s/1 subnet_prefix fe80:0000:0000:0000 lid 3 sm_lid 1 lmc 0 state %s physical_state %s netdev ib%s\n' \
		0 ACTIVE LINK_UP 0 1 DOWN POLLING 1 >>links
	run -0 rdmacost --from links --json
	json_is "$STATES" '["mlx5_0 ACTIVE","mlx5_1 DOWN","rocep1s0f0 ACTIVE","rocep1s0f1 DOWN"]'
	for width in 60 68 72 76 80 100; do
		fold -s -w $width links >wrapped
		same_report links wrapped
	done
}

@test "another command's output is not the last device's" {
	printf '%s\n' "CA 'mlx5_0'" ' Firmware version: 28.1.1' ' Port 1:' '  State: Down' '  Physical state: Polling' >alone
	printf '%s\n' '# mlxlink -d mlx5_1' 'State : Active' 'Physical state : LinkUp' | cat alone - >mlxlink
	printf '%s\n' '# ethtool eth9' ' Port: FIBRE' '# ethtool -i eth9' 'firmware-version: 1.2' | cat alone - >ethtool
	same_report alone mlxlink
	same_report alone ethtool
}

@test "the outputs of several commands in one paste are joined" {
	{
		switch_listing 'ReqRedir+ CmpltRedir+ UpstreamFwd+ EgressCtrl-' | sed -E 's/ \[[0-9a-f:]{4,9}\]//g'
		echo '0000:19:00.0 mlx5_0 (MT4129 - X) fw 28.1.1 port 1 (ACTIVE) ==> eth2 (Up)'
		printf '%s\n' "CA 'mlx5_0'" ' Firmware version: 28.1.1' ' Port 1:' '  State: Active'
	} >several
	run -0 rdmacost --from several --json
	json_is '.functions[] | [.pci, .driver, .firmware, .rdma_devices[].ports[].state]' '["0000:19:00.0","mlx5_core","28.1.1","ACTIVE"]'
	contains "$output" acs-redirect
	sed '1s/$/\x00/' several >padded
	same_report several padded
}

@test "a paste of two hosts is refused, unless they agree" {
	sed 's/ACTIVE/DOWN/' links | cat links - >states
	refused states 'gives port 1 of rocep1s0f0 two states, so it is of several hosts or moments'
	printf '%s\n' "CA 'mlx5_0'" ' Node GUID: 0x0C42A10300ABCDEF' 'hca_id: mlx5_0' ' node_guid: 0c42:a103:00ab:cdef' >one
	run -0 rdmacost --from one
	sed '$s/cdef/0001/' one >guids
	refused guids 'gives mlx5_0 two GUIDs'
	cat links links >twice
	same_report links twice
}

@test "what stands before a line is not taken for a device" {
	printf '%s\n' 'node1: mlx5_0 port 1 ==> ib0 (Up)' 'I see mlx5_0 port 1 ==> ib0 (Up)' \
		'0: link mlx5_0/1 subnet_prefix fe80:0000:0000:0000 lid 3' >prefixed
	refused prefixed 'nor the output of rdma link'
	cat prefixed links >mail
	same_report links mail
	run -0 rdmacost --from - --json <<<'mlx5_0 port 1 ==> ib0 (Up)'
	json_is '.functions[].rdma_devices[] | [.name, .ports[].netdev]' '["mlx5_0","ib0"]'
}

@test "a part of lspci's listing tells neither a path nor a group's members" {
	switch_listing '' | sed -n '/^18:00/,$p' >part
	run -0 rdmacost iommu --from part --json
	json_is '.functions[] | [.group, .group_peers, .gpus[].route]' '[20,null,null]'
}

@test "lspci without drivers, and a paste beyond the limit" {
	switch_listing '' | grep '^1' >plain
	refused plain "lspci -vv with its 'Kernel driver in use' lines"
	head -c 27M /dev/zero | tr '\0' x >>links
	refused links 'limit of 26'
}

@test "diff takes pastes" {
	sed 's/DOWN/ACTIVE/' links >later
	run rdmacost diff links later
	contains "$output" rocep1s0f1
	contains "$output" ACTIVE
}

@test "each outside paste" {
	needs_test_data
	for dump in "$RDMACOST_TEST_DATA"/dumps/{*ibv_devinfo*,rdma-link-*}.txt; do
		rm -rf sos
		if [[ $dump == *ibv_devinfo* ]]; then saved infiniband/ibv_devinfo <"$dump"; else saved rdma/rdma_link <"$dump"; fi
		same_report "$dump" sos
	done
}

@test "a copy of /sys/class/infiniband, under any name" {
	mkdir -p copy/mlx5_0/ports/1 copy/notes
	echo 28.1.1 >copy/mlx5_0/fw_ver
	echo '4: ACTIVE' >copy/mlx5_0/ports/1/state
	ln -s ../../../0000:19:00.0 copy/mlx5_0/device
	run -0 rdmacost --from copy --json
	json_is '.functions[] | [.pci, .firmware, .rdma_devices[].ports[].state]' '["0000:19:00.0","28.1.1","ACTIVE"]'
	tar -cf named.tar copy
	tar -C copy -cf bare.tar mlx5_0
	same_report copy named.tar
	same_report copy bare.tar

	refused copy/mlx5_0 "one RDMA device's folder: give the folder that holds it"

	mkdir only-links
	ln -s ../../devices/pci0000:00/0000:19:00.0/infiniband/mlx5_0 only-links
	refused only-links 'links to them are not enough'
}

@test "an old kernel's vectors are folders" {
	local function=old/sys/bus/pci/devices/0000:82:00.0
	mkdir -p $function/msi_irqs/{120..122}
	ln -s ../../drivers/mlx4_core $function/driver
	echo msix | tee $function/msi_irqs/{120..122}/mode
	rdmacost snapshot --from old --redact redacted
	for capture in old redacted; do
		run -0 rdmacost --from $capture --json
		json_is '[.functions[].msix_vectors, .not_read]' '[3,[]]'
	done
}
