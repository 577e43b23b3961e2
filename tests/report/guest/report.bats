#!/usr/bin/env bats

load ../../helpers
load ../../lab/lab
load ../verdicts

RXE=0000:00:08.0
RXE_DOWN=0000:00:08.1
UNWIRED=0000:00:0b.0
WIRED=0000:00:0b.1

setup_file() {
	boot -i intel report.bash
}

@test "with no RDMA device it says so, and loads no module" {
	recorded empty
	contains "$output" "No RDMA device on this host"
	recorded modules_after_empty
	lacks "$output" ib_core
}

@test "an idle port with its GSI QP is idle" {
	recorded gsi
	contains "$output" "type GSI"
	recorded idle
	use_is $RXE idle busy address carrier port-active route
	json_is "$(at $RXE) | .rdma_devices[0].objects.qp" 1
}

@test "rxe is listed under the function of its netdev, with that function's facts" {
	recorded idle
	json_is "$(at $RXE) | [.driver, .in_tree, .model, .msix_vectors, .iommu_domain, .netdevs[].name]" \
		'["e1000e",true,"82574L Gigabit Network Connection",3,"DMA-FQ","eth0"]'
	json_is "$(at $RXE) | .rdma_devices[] | [.name, .software_driver, .ports[]]" \
		'["rxe0","rxe",{"port":1,"state":"ACTIVE","phys_state":"LinkUp","link_layer":"Ethernet","netdev":"eth0","has_ipv4_gid":true,"ipv4_gid_index":1}]'
}

@test "a driver that nobody listed gets a row, verdicts and an unknown figure" {
	recorded idle
	use_is $UNWIRED idle idle
	use_is $WIRED idle busy carrier port-active
	json_is "$(at $UNWIRED) | [.driver, .in_tree, .memory.bytes, .memory.method]" \
		'["weightnic",false,null,"unknown"]'
	same "$(findings_of idle-function)" $UNWIRED
	same "$(findings_of rdma-unused)" $WIRED
}

@test "two functions in one IOMMU group have one figure, which the total has once" {
	recorded idle
	json_is "[($(at $UNWIRED)), ($(at $WIRED)) | .memory.iommu_table | [.bytes, .shared_under, .in_totals]] | unique" \
		"[[$((2 * 8 << 20)),\"$UNWIRED\",true]]"
	json_is '.totals.known_bytes - ([.functions[].memory.bytes] | add)' $((2 * 8 << 20))
	recorded confidentiality
	json_is "$(at $UNWIRED) | .memory.iommu_table | [.bytes, (.reason | test(\"lockdown\"))]" '[null,true]'
}

@test "it keeps its row when only its auxiliary device is left" {
	recorded no_rdma_device
	json_is "$(at $WIRED) | .rdma_devices" '[]'
	use_is $WIRED idle busy carrier
}

@test "the test driver's pages are in what /proc/meminfo cannot explain" {
	recorded idle
	json_is '.totals.unexplained_bytes / 1048576 | . >= 64 and . < 160' true
}

@test "admin-down and a past link are remarks, not use" {
	recorded down
	use_is $RXE_DOWN idle idle
	contains "$(evidence $RXE_DOWN admin-down)" "eth1 is admin-down"
	recorded had_link
	use_is $UNWIRED idle idle
	contains "$(evidence $UNWIRED had-link)" "wn0 has had link"
}

@test "a running ibv_rc_pingpong is named by pid" {
	local name
	name="ibv_rc_pingpong (pid $(<"$RECORDS/server.pid"))"
	recorded pingpong
	json_is "$(at $RXE) | .use.rdma" busy
	same "$(evidence $RXE rdma-process)" "$name holds 1 pd, 1 mr, 1 ctx on rxe0: 878.9 KiB registered"
	contains "$(evidence $RXE rdma-open-file)" "$name has uverbs"
	use_is $RXE_DOWN idle idle
	recorded pingpong_table
	contains "$output" "$name"
}

@test "it is close to its memlock limit" {
	recorded pingpong
	same "$(findings_of memlock-near-limit)" $RXE
	contains "$output" "of its memlock limit of 1.0 MiB"
}

@test "from another pid namespace its objects still count, and nothing is idle" {
	recorded other_pid_namespace
	contains "$(evidence $RXE rdma-process)" "outside this pid namespace"
	json_is '[.functions[].use | .rdma, .function] | index("idle")' null
}

@test "an open umad file is use, under whatever name" {
	recorded open_file
	json_is "$(at $RXE) | .use.rdma" busy
	same "$(evidence $RXE rdma-open-file)" "sleep (pid $(<"$RECORDS/holder.pid")) has umad1 open"
}

@test "an NVMe-oF connection is a kernel user, of its own device alone" {
	recorded nvme
	json_is "$(at $RXE) | .use.rdma" busy
	contains "$(evidence $RXE rdma-kernel-user)" "kernel module nvme_rdma holds"
	contains "$(evidence $RXE rdma-kernel-user)" "kernel module nvmet_rdma holds"
	use_is $UNWIRED idle idle
}

@test "a macvlan in another namespace makes the function busy" {
	recorded uppers
	lacks "$output" upper_
	recorded macvlan
	use_is $UNWIRED idle busy namespace
	same "$(evidence $UNWIRED namespace)" "wn0 carries mv0 in namespace blue"
	use_is $WIRED idle busy carrier port-active
	recorded macvlan_unnamed
	use_is $UNWIRED idle busy namespace
	contains "$(evidence $UNWIRED namespace)" "mv1 in namespace of pid"
}

@test "so does its netdev in another namespace" {
	recorded moved
	use_is $UNWIRED idle busy namespace
	contains "$(evidence $UNWIRED namespace)" "wn0 in namespace blue"
}

@test "an address, a route in any table, a VLAN and a bond each make it busy" {
	recorded address
	use_is $UNWIRED idle busy address route
	recorded route
	use_is $UNWIRED idle busy route
	contains "$(evidence $UNWIRED route)" 203.0.113.0/24
	recorded multipath
	use_is $UNWIRED idle busy route
	recorded vlan
	use_is $UNWIRED idle busy upper
	recorded bond
	use_is $UNWIRED idle busy master
}

@test "without root it works, calls nothing idle that it cannot see, and says what root adds" {
	recorded unprivileged
	use_is $UNWIRED unknown unknown namespaces-unknown rdma-users-unknown
	json_is "$(at $RXE) | .use.function" busy
	recorded unprivileged_table
	contains "$output" "Root adds"
}

@test "under lockdown it works as before" {
	local before
	recorded nvme
	before=$(jq -c '[.functions[].use]' <<<"$output")
	recorded lockdown
	json_is .host.lockdown integrity
	json_is '[.functions[].use]' "$before"
	recorded confidentiality
	json_is .host.lockdown confidentiality
	json_is '[.functions[].use]' "$before"
	run -1 grep Lockdown: "$RECORDS/console"
}

@test "a live report equals the report from its snapshot" {
	# Free memory moves between two runs.
	local steady='del(.totals | .unexplained_bytes, .account)' live
	recorded pingpong
	live=$(jq -c "$steady" <<<"$output")
	recorded snapshot
	run -0 rdmacost --json --from "$RECORDS/host.snapshot"
	json_is "$steady" "$live"
	json_is '.totals.unexplained_bytes > 0' true
}

@test "a read that blocks is given up, and costs that fact alone" {
	recorded blocked
	json_is '[.findings[].id] | index("read-blocked") != null' true
	json_is "$(at $UNWIRED) | [.rdma_devices[0].ports[0].state, .use.function, .netdevs[0].up]" \
		'[null,"unknown",true]'
	json_is "$(at $RXE) | .use.function" busy
}

@test "tables fit 80 columns, and -v names the kernel" {
	run -1 grep -E '.{81}' "$RECORDS"/{idle_table,pingpong_table,unprivileged_table,verbose}.out
	recorded verbose
	contains "$output" "kernel $LAB_KERNEL"
}

@test "every document obeys the schema" {
	local documents
	mapfile -t documents < <(grep -l '"kind": "report"' "$RECORDS"/*.out)
	[ ${#documents[@]} -gt 15 ]
	valid_json report "${documents[@]}"
}
