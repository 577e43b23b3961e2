#!/usr/bin/env bats
# What the report makes of recorded driver tables, and what it falls back on.

load ../helpers
load ../report/tree

MIB=$((1 << 20))
FIGURE='.functions[0].memory | [.method, .bytes]'
RANGE='.functions[0].memory | [.method, .bytes, .low_bytes, .high_bytes]'

report() {
	run -0 rdmacost --json --from "$TREE"
}

tables() {
	mkdir -p "$TREE/queries/driver-tables"
	answer driver-tables/all "$@"
}

# intel PCI_DRIVER: one function with irdma bound.
intel() {
	machine "$BATS_TEST_TMPDIR/$1"
	pci 0000:b5:00.0 "$1" 0x8086
	rdma 0000:b5:00.0 irdma0 ACTIVE
	objects irdma0
	put sys/module/irdma/taint ''
}

large_pages() {
	machine "$BATS_TEST_TMPDIR/tree" page_size=65536
	mlx5 0000:01:00.0 0 down
}

@test "a snapshot of version 1 with tables still reads" {
	run -0 rdmacost --json --from "$BATS_TEST_DIRNAME/samples/tables-1.snapshot"
	json_is "$FIGURE" "[\"driver-tables\",$((1400 * MIB))]"
}

@test "irdma's tables replace the estimate" {
	intel i40e
	tables "tables device=irdma0 walker=irdma bytes=$((1400 * MIB)) slack=0 qps=16384"
	report
	json_is "$FIGURE" "[\"driver-tables\",$((1400 * MIB))]"
	json_is '[.functions[0].granted_qps, .totals.known_bytes]' "[16384,$((1400 * MIB))]"
	lacks "$output" '"method": "estimate"'
}

@test "on large pages, mlx5's slack is added and the counter stays visible" {
	large_pages
	tables "tables device=mlx5_0 walker=mlx5 bytes=$((150 * MIB)) slack=$((50 * MIB))"
	report
	json_is "$FIGURE" "[\"driver-tables\",$((150 * MIB))]"
	json_is '[.functions[0].memory.parts[] | "\(.method) \(.name) \(.bytes / 1048576)"]' \
		'["counter own 100","driver-tables firmware 100","driver-tables slack 50"]'
}

@test "tables that fail fall back on the counter, with the reason" {
	large_pages
	tables 'failed device=mlx5_0 walker=mlx5 reason=a\x20list\x20is\x20corrupt'
	report
	json_is "$FIGURE" "[\"counter\",$((100 * MIB))]"
	contains "$output" 'a list is corrupt'
	run -0 rdmacost --from "$TREE" 0000:01:00.0
	contains "$output" 'a list is corrupt'
}

@test "a damaged record is a reason too" {
	large_pages
	tables 'tables device=mlx5_0 walker=mlx5 bytes=4096 slack=8192' 'tables device=gone' tables
	report
	json_is "$FIGURE" "[\"counter\",$((100 * MIB))]"
	contains "$output" 'the recorded figure is damaged'
}

@test "an obstacle to BPF is passed on" {
	intel i40e
	tables 'failed reason=BPF\x20needs\x20root'
	report
	json_is "$FIGURE" '["estimate",null]'
	run -0 rdmacost --from "$TREE"
	contains "$output" 'BPF needs root'
}

@test "two RDMA devices of one function count once" {
	large_pages
	rdma 0000:01:00.0 mlx5_1 DOWN
	tables "tables device=mlx5_"{0,1}" walker=mlx5 bytes=$((150 * MIB)) slack=0"
	report
	json_is '[.totals.known_bytes, (.functions[0].memory.parts | length)]' "[$((150 * MIB)),2]"
}

@test "with 4 KiB pages and a counter there is nothing to learn, so BPF is not used" {
	machine "$BATS_TEST_TMPDIR/tree"
	mlx5 0000:01:00.0 0 down
	tables 'tables device=mlx5_0 walker=mlx5 bytes=4096 slack=0'
	run -0 rdmacost snapshot --from "$TREE" -
	lacks "$output" driver-tables
	rm -r "$TREE/sys/kernel/debug/mlx5"
	report
	json_is "$FIGURE" '["driver-tables",4096]'
}

@test "the estimate follows the chip and the driver build" {
	intel i40e
	report
	json_is "$RANGE" '["estimate",null,1250000000,3000000000]'
	json_is '.totals | [.known_bytes, .unknown_functions]' '[0,1]'
	put sys/module/irdma/taint OE
	report
	json_is "$RANGE" '["estimate",null,51000000,160000000]'
	contains "$output" "Intel's README"
	rm "$TREE/sys/module/irdma/taint"
	report
	json_is "$RANGE" '["estimate",null,51000000,3000000000]'

	intel ice
	report
	json_is "$RANGE" "[\"estimate\",null,$((1024 * MIB)),$((4096 * MIB))]"
	put sys/module/irdma/taint O
	put sys/module/irdma/parameters/limits_sel 3
	report
	json_is "$RANGE" '["estimate",null,55000000,210000000]'
	put sys/module/irdma/parameters/limits_sel 5
	report
	json_is "$RANGE" '["estimate",null,210000000,null]'
}

@test "Intel's Ethernet driver below the in-tree irdma gets the in-tree range" {
	intel i40e
	put sys/module/i40e/taint O
	report
	json_is "$RANGE" '["estimate",null,1250000000,3000000000]'
}

@test "there is no estimate for a chip with no public figure, nor without irdma bound" {
	intel idpf
	report
	json_is "$RANGE" '["unknown",null,null,null]'
	machine "$BATS_TEST_TMPDIR/unbound"
	pci 0000:b5:00.0 i40e 0x8086
	aux 0000:b5:00.0 i40e.iwarp.0
	run -0 rdmacost --json --from "$TREE"
	lacks "$output" '"method": "estimate"'
}

@test "the Spark, which has no tables recorded, keeps its counter" {
	run -0 rdmacost --json --example spark
	json_is '[.totals.known_bytes, ([.functions[].memory.method] | unique)]' \
		"[$((146048 * 4096)),[\"counter\"]]"
}
