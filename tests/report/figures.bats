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
	put queries/queues/eth1 'queues channels=20 rx=256'
	report
	json_is '.findings[] | select(.id == "rings") | [.command, (.text | test("entries"))]' '[null,false]'
	put queries/queues/eth1 'queues channels=1 rx=256'
	report
	same "$(findings_of rings)" ''
}

@test "with no BTF for irdma, the table is the figure and caps the estimate of the RDMA share" {
	machine "$BATS_TEST_TMPDIR/irdma"
	mkdir "$TREE/queries/iommu-tables"
	pci $A i40e 0x8086 0x37d3
	aux $A i40e.iwarp.0 irdma.iwarp
	rdma $A irdma0 ACTIVE
	objects irdma0
	netdev $A eth0 carrier
	put sys/module/irdma/taint ''
	put "sys/bus/pci/devices/$A/iommu_group/type" DMA
	answer iommu-tables/$A "$(table $A 1500)"
	report
	json_is "$FIGURES" '[["iommu-table",1500]]'
	run -0 rdmacost --from "$TREE"
	contains "$output" '1.2 to 1.5 GiB (estimate)'
}
