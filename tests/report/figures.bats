#!/usr/bin/env bats
# What the report makes of recorded I/O page tables and page pools.

load ../helpers
load tree
load verdicts

MIB=$((1 << 20))
A=0000:01:00.0
B=0000:01:00.1
FIGURES='[.functions[].memory | [.method, (.bytes // 0) / 1048576]]'

setup() {
	machine "$BATS_TEST_TMPDIR/tree"
	mkdir -p "$TREE"/queries/{iommu-tables,queues}
	mlx5 $A 0 no-carrier
	mlx5 $B 1 carrier
}

teardown_file() {
	check_documents
}

# domains TYPE_OF_A TYPE_OF_B
domains() {
	put "sys/bus/pci/devices/$A/iommu_group/type" "$1"
	put "sys/bus/pci/devices/$B/iommu_group/type" "$2"
}

# table FUNCTION MIB [PINNED_MIB CUT_SHORT]
table() {
	echo "table pci=$1 bytes=$(($2 * MIB)) pinned=$((${3:-0} * MIB)) cut_short=${4:-0}"
}

tables() {
	domains DMA DMA-FQ
	answer "iommu-tables/$A,$B" "$@"
}

# pools INDEX MIB...
pools() {
	local mib
	for mib in "${@:2}"; do answer page-pools "pool index=$1 bytes=$((mib * MIB))"; done
}

parts_of() {
	echo "[.functions[$1].memory.parts[] | select(.method == \"$2\") | [.name, .bytes / $MIB]]"
}

@test "a snapshot of version 1 with a table and pools still reads" {
	run -0 rdmacost --json --from "$BATS_TEST_DIRNAME/samples/iommu-table-1.snapshot"
	json_is "$FIGURES" '[["iommu-table",140],["combined",132]]'
}

@test "a table is the figure, split by node, and pinned pages stay out of it" {
	tables "$(table $A 150 900)" "node number=0 bytes=$((100 * MIB))" "node number=2 bytes=$((40 * MIB))" \
		"$(table $B 120)"
	pools 2 8
	report
	json_is "$FIGURES" '[["iommu-table",150],["iommu-table",120]]'
	json_is "$(parts_of 0 iommu-table)" '[["node0",100],["node2",40],["node-unknown",10]]'
	json_is "$(parts_of 0 combined)" '[["counter",100],["rings",8]]'
	json_is "$(parts_of 0 counter)" '[["own",100]]'
	json_is "[.functions[0].memory.iommu_table.pinned_bytes, .totals.known_bytes] | map(. / $MIB)" '[900,270]'
	run -0 rdmacost -v --from "$TREE"
	contains "$output" "150.0 MiB of the kernel's and 900.0 MiB of processes"
}

@test "a table that was cut short counts only if it says more than the other methods" {
	tables "$(table $A 60 0 1)" "$(table $B 160 0 1)"
	report
	json_is "$FIGURES" '[["counter",100],["iommu-table",160]]'
	json_is '[.functions[].memory.iommu_table.cut_short]' '[true,true]'
	contains "$output" 'the deadline passed'
}

@test "a whole table that has missed pages does not hide a larger lower bound" {
	tables "$(table $A 60)" "$(table $B 110)"
	pools 3 32
	report
	json_is "$FIGURES" '[["counter",100],["combined",132]]'
	json_is "[.functions[].memory.iommu_table.bytes / $MIB]" '[60,110]'
}

@test "a shared table is neither function's figure, and is in the total once" {
	tables "$(table $A 260)" "shared pci=$B"
	report
	json_is "$FIGURES" '[["counter",100],["counter",100]]'
	json_is ".totals.known_bytes / $MIB" 260
	json_is '[.functions[].memory.iommu_table | [.shared_under, .in_totals]] | unique' "[[\"$A\",true]]"
	report $A
	json_is ".totals.known_bytes / $MIB" 100
	run -0 rdmacost --from "$TREE"
	contains "$output" 'at least 260.0 MiB in 2 functions (iommu-table)'
}

# idle_pair NAME MIB: two idle functions that have no figure but the table that they share.
idle_pair() {
	machine "$BATS_TEST_TMPDIR/$1"
	mkdir "$TREE/queries/iommu-tables"
	mlx5 $A 0 no-carrier
	mlx5 $B 1 no-carrier
	rm -r "$TREE"/sys/kernel/debug/mlx5/*
	tables "$(table $A "$2")" "shared pci=$B"
}

@test "a shared table can come back if all its functions are idle, and has a metric" {
	tables "$(table $A 260)" "shared pci=$B"
	report
	json_is ".totals.idle | [.functions, .known_bytes / $MIB]" '[1,100]'
	idle_pair idle 260
	report
	json_is ".totals.idle | [.functions, .unknown_functions, .known_bytes / $MIB]" '[2,0,260]'
	contains "$(rdmacost --from "$TREE")" 'Can come back: at least 260.0 MiB from 2 idle functions'
	contains "$(rdmacost --from "$TREE" --format prometheus)" \
		"rdmacost_shared_table_bytes{functions=\"$A,$B\"} $((260 * MIB))"
}

@test "the reason for an unknown figure is not that of a function in a shared table" {
	idle_pair idle 260
	pci 0000:02:00.0 efa 0x1d0f 0xefa1
	contains "$(rdmacost --from "$TREE")" 'Unknown in 1 function (efa has no counter'
}

@test "diff counts a shared table once, in place of its functions' figures, and compares it" {
	cd "$BATS_TEST_TMPDIR"
	tables "$(table $A 260)" "shared pci=$B"
	rdmacost --json --from "$TREE" --write counters.json
	idle_pair small 260
	rdmacost --json --from "$TREE" --write small.json
	idle_pair large 900
	rdmacost --json --from "$TREE" --write large.json
	run -0 rdmacost diff --json counters.json small.json large.json
	json_is ".totals | [.known_bytes, .bytes_by_method]" "[$((1420 * MIB)),{\"iommu-table\":$((1420 * MIB))}]"
	run -0 rdmacost diff counters.json small.json large.json
	contains "$output" 'at least 1.4 GiB (iommu-table) in 6 functions.'
	contains "$output" '1.2 GiB (counter, iommu-table) from 5 idle functions'
	run -0 rdmacost diff small.json large.json
	contains "$output" "$A memory 260.0 MiB (iommu-table) 900.0 MiB (iommu-table)"
	contains "$output" 'B holds 640.0 MiB more than A'
}

@test "a table that is shared with a GPU is in no total" {
	tables "$(table $A 9000)" "shared pci=0000:02:00.0" "$(table $B 110)"
	report
	json_is "$FIGURES" '[["counter",100],["iommu-table",110]]'
	json_is ".totals.known_bytes / $MIB" 210
}

@test "an empty table is not a figure of zero" {
	rm -r "$TREE/sys/kernel/debug/mlx5/$A"
	tables "$(table $A 0)" "$(table $B 110)"
	report
	json_is '.functions[0].memory | [.method, .bytes]' '["unknown",null]'
}

@test "each function without a table has the reason, and keeps its counter" {
	local reasons='[.functions[].memory.iommu_table.reason]'
	report
	json_is "$reasons | unique" '["no IOMMU translates for it"]'
	domains identity DMA
	report
	json_is "$reasons" '["the IOMMU passes its DMA through, and keeps no table of it","not in the capture"]'
	tables "failed pci=$A reason=odd" "table pci=$B bytes=-1 pinned=0"
	report
	json_is "$reasons" '["odd","the recorded figure is damaged"]'
	json_is "$FIGURES" '[["counter",100],["counter",100]]'
}

@test "rings are added to the counter of their own function, and never stand alone" {
	pools 3 16 16
	pools 77 500
	report
	json_is "$FIGURES" '[["counter",100],["combined",132]]'
	rm -r "$TREE/sys/kernel/debug/mlx5/$B"
	report
	json_is ".functions[1] | [.memory.method, .netdevs[0].ring_bytes / $MIB]" '["unknown",32]'
}

@test "the finding on rings offers only what can still shrink" {
	pools 2 15
	pools 3 320
	answer queues/eth0 'queues channels=8 rx=1024'
	answer queues/eth1 'queues channels=20 rx=1024'
	report
	same "$(findings_of rings)" $B
	contains "$(finding rings)" 'Each of its 20 channels takes about 16.0 MiB. Rings of 512 entries, not 1024, would give back about 160.0 MiB.'
	put queries/queues/eth1 'queues channels=20 rx=512'
	report
	json_is '.findings[] | select(.id == "rings") | [.command, (.text | test("entries"))]' '[null,false]'
	put queries/queues/eth1 'queues channels=1 rx=256'
	report
	same "$(findings_of rings)" ''
}

@test "channels that only send have no share of the receive rings, and no measurement lapses for it" {
	pools 3 320
	put var/lib/rdmacost/measurements "rdmacost-measurements version=1
measurement pci=$B conditions=15b3:1021,,mlx5_core,,6.12.0,4096 bytes=$((450 * MIB)) queues=mtu:1500,channels:40,rx:1024"
	answer queues/eth1 'queues channels=40 receiving=20 rx=1024'
	rdmacost snapshot --redact --from "$TREE" "$TREE.redacted" >/dev/null
	TREE=$TREE.redacted report
	contains "$(finding rings)" 'Each of its 20 channels takes about 16.0 MiB.'
	json_is .functions[1].memory.method measured
}

@test "large rings are among the last lines, but not on top of parking their function" {
	pools 2 320
	pools 3 1008
	answer queues/eth0 'queues channels=20 rx=1024'
	answer queues/eth1 'queues channels=63 rx=1024'
	contains "$(rdmacost --from "$TREE")" 'Can come back: up to 504.0 MiB of receive rings, at the price of more drops in a burst: ethtool -G eth1 rx 512 at least 420.0 MiB from 1 idle function'
	put queries/page-pools "pool index=3 bytes=$((126 * MIB))"
	lacks "$(rdmacost --from "$TREE")" 'ethtool -G'
}

# x722 TABLE_MIB: one function with busy Ethernet, on a machine of its own.
x722() {
	machine "$BATS_TEST_TMPDIR/irdma"
	mkdir "$TREE/queries/iommu-tables"
	pci $A i40e 0x8086 0x37d3
	aux $A i40e.iwarp.0 irdma.iwarp
	rdma $A irdma0 ACTIVE
	objects irdma0
	netdev $A eth0 carrier
	put sys/module/irdma/taint ''
	put "sys/bus/pci/devices/$A/iommu_group/type" DMA
	answer iommu-tables/$A "$(table $A "$1")"
}

@test "with no BTF for irdma, the table is the figure and caps the estimate of the RDMA share" {
	x722 1500
	report
	json_is "$FIGURES" '[["iommu-table",1500]]'
	run -0 rdmacost --from "$TREE"
	contains "$output" '1.2 to 1.5 GiB (estimate)'
}

@test "a table below the public figures still caps the RDMA share, and a small one is no warning" {
	x722 170
	report
	contains "$(finding rdma-unused)" 'warning Ethernet is busy, but nothing uses RDMA just now. irdma fills its tables anyway: at most 170.0 MiB'
	put queries/iommu-tables/$A "$(table $A 50)"
	report
	contains "$(finding rdma-unused)" 'info Ethernet'
}

@test "a table that was cut short neither caps that estimate nor hides it" {
	x722 1500
	put queries/iommu-tables/$A "$(table $A 50 0 1)"
	report
	json_is "$FIGURES" '[["iommu-table",50]]'
	contains "$(finding rdma-unused)" '1.2 to 2.8 GiB (estimate)'
}

@test "diff names the method of the RDMA share, not that of the whole function" {
	x722 180
	mkdir "$TREE/queries/driver-tables"
	answer driver-tables/all "tables device=irdma0 walker=irdma bytes=$((160 * MIB)) slack=0"
	report
	json_is '.totals | [.idle.methods, .unused_rdma.methods]' '[[],["driver-tables"]]'
	echo "$output" >"$TREE.json"
	run -0 rdmacost diff "$TREE.json"{,,}
	contains "$output" 'could get back 480.0 MiB (driver-tables)'
	jq '.totals.unused_rdma.methods = [7]' "$TREE.json" >"$TREE.damaged"
	run -2 rdmacost diff "$TREE.json" "$TREE.damaged"
	contains "$output" '"methods" names no method'
}

@test "the RDMA share stays the measured one when the table is the function's figure" {
	x722 180
	mkdir "$TREE/queries/driver-tables"
	answer driver-tables/all "tables device=irdma0 walker=irdma bytes=$((160 * MIB)) slack=0"
	put var/lib/rdmacost/measurements "rdmacost-measurements version=1
measurement pci=$A conditions=8086:37d3,,i40e,,6.12.0,4096 rdma_bytes=$((173 * MIB)) live_bytes=$((160 * MIB))"
	report
	json_is ".functions[0].memory | [.method, .bytes / $MIB, .rdma_bytes / $MIB]" '["iommu-table",180,173]'
}

@test "a measurement lapses once the table has outgrown it by more than its noise and 1%" {
	put var/lib/rdmacost/measurements "rdmacost-measurements version=1
measurement pci=$A conditions=15b3:1021,,mlx5_core,,6.12.0,4096 bytes=$((200 * MIB)) noise_bytes=$((3 * MIB))"
	tables "$(table $A 205)" "$(table $B 110)"
	report
	json_is "$FIGURES | first" '["measured",200]'
	put "queries/iommu-tables/$A,$B" "$(table $A 206)"
	report
	json_is "$FIGURES | first" '["iommu-table",206]'
	contains "$(rdmacost --from "$TREE" -v)" 'lapsed, as it has come to hold more since'
}
