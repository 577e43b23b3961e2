#!/usr/bin/env bats
# The walkers, on tables that tablenic lays out with the real drivers' types.

load ../../helpers
load ../../lab/lab

MIB=$((1 << 20))
# 100 direct segments, and two paged ones: a directory page each, with 512 and 128 pages.
IRDMA_PAGES=$((2 + 512 + 128))
IRDMA_SLICES=$((341 + 85))
IRDMA=$((200 * MIB + IRDMA_PAGES * 4096))
MLX5=$((3000 * 4096))
# The firmware and auxiliary areas, and 1 + 2 + ... + 14 areas in the tables.
MLX4=$((24 * MIB + 10 * 4096 + 105 * MIB / 4))
# 5000 pages behind ten tables and a root, one lone page, and 30 and 40 behind a table each.
BNXT=$(((5011 + 1 + 31 + 41) * 4096))
FIGURES='[.functions[] | select(.driver == "tablenic") | .memory | "\(.method) \(.bytes)"] | join(", ")'
ALL_KNOWN="driver-tables $IRDMA, driver-tables $MLX5, driver-tables $MLX4, driver-tables $BNXT, unknown null"
NONE_KNOWN='unknown null, unknown null, unknown null, unknown null, unknown null'

setup_file() {
	local devices=(-device "pci-testdev,addr=c.0,multifunction=on") headers
	for number in 1 2 3 4; do devices+=(-device "pci-testdev,addr=c.$number"); done
	headers=$("$BATS_TEST_DIRNAME/../driver-headers" "$LAB_KERNEL")
	boot -I "$headers" -m "$BATS_TEST_DIRNAME/tablenic" -b "$BATS_TEST_DIRNAME/other-irdma" \
		tables.bash -- "${devices[@]}"
}

@test "every path resolves in the real modules' BTF" {
	recorded paths
	# bnxt has paths for both forms of its tables.
	local -A bnxt=([6.1]=17 [6.12]=13)
	same "$output" "bnxt: ${bnxt[$LAB_KERNEL]} of 21
irdma: 18 of 18
mlx4: 31 of 31
mlx5: 8 of 8"
}

@test "the report gives the known answers, choosing by driver id" {
	recorded report
	json_is "$FIGURES" "$ALL_KNOWN"
	json_is .totals.known_bytes $((IRDMA + MLX5 + MLX4 + BNXT))
	json_is '.functions[0].granted_qps' 16384
	recorded table
	contains "$output" '202.5 MiB driver-tables'
}

@test "a snapshot records them" {
	recorded snapshot
	run -0 rdmacost --json --from "$RECORDS/live.snapshot"
	json_is "$FIGURES" "$ALL_KNOWN"
}

@test "they read the same from another network namespace" {
	recorded namespace
	json_is "$FIGURES" "$ALL_KNOWN"
}

@test "CAP_BPF and CAP_PERFMON are enough" {
	recorded capable
	json_is "$FIGURES" "$ALL_KNOWN"
}

@test "on 64 KiB pages, mlx5 has slack and irdma's small blocks take whole pages, but for slices" {
	recorded large-pages
	# 100 runs of pages with 1 to 15 free slots.
	same "$output" "irdma: bytes=$((200 * MIB + IRDMA_SLICES * 4096 + (IRDMA_PAGES - IRDMA_SLICES) * 65536)) slack=0
mlx5: bytes=$((3000 * 65536)) slack=$((100 * 120 * 4096))"
}

@test "a list that loops gives a reason, not a number" {
	recorded loop
	contains "$output" 'mlx5: a list is corrupt'
	contains "$output" 'mlx4: a list is corrupt'
}

@test "so does a wild pointer" {
	recorded pointer
	contains "$output" 'irdma: irdma_hmc_pd_entry.valid is at an address that cannot be read'
	contains "$output" 'mlx5: list_head.prev is at an address that cannot be read'
}

@test "so do impossible sizes and counts" {
	recorded size
	contains "$output" 'irdma: an HMC block claims 12345 bytes'
	contains "$output" 'mlx5: a firmware page claims 17 free slots of 16'
	contains "$output" 'bnxt: a context page claims 12345 bytes'
	recorded count
	same "$output" "irdma: the HMC claims 4294967295 segments
mlx5: the used and free slots do not make whole pages
mlx4: an ICM chunk claims 1000 blocks
bnxt: a context area and its page tables disagree"
}

@test "so does another driver's private data" {
	recorded owner
	for module in mlx5_core mlx4_core bnxt_en; do
		contains "$output" "driver data is not $module's"
	done
}

@test "the report passes the reason on, and keeps the other functions' figures" {
	recorded damaged
	json_is "$FIGURES" "unknown null, driver-tables $MLX5, driver-tables $MLX4, unknown null, unknown null"
	contains "$(jq .functions[0].memory <<<"$output")" 'an HMC block claims 12345 bytes'
	recorded too-much
	json_is '.functions[0].memory.bytes' null
	contains "$output" 'more than the machine has'
}

@test "a path or a module that the BTF lacks is named" {
	recorded other-types
	json_is "$FIGURES" "$NONE_KNOWN"
	contains "$output" "this kernel's BTF lacks irdma_device.rf"
	contains "$output" 'this kernel has no BTF for mlx5_core'
}

@test "with none of those drivers loaded, the tables are not asked for" {
	recorded no-driver
	contains "$output" tablenic
	lacks "$output" driver-tables
}

@test "integrity lockdown is no obstacle" {
	recorded integrity
	json_is "$FIGURES" "$ALL_KNOWN"
}

@test "confidentiality lockdown and a plain user get unknown" {
	for name in confidentiality nobody; do
		recorded $name
		json_is "$FIGURES" "$NONE_KNOWN"
	done
}

@test "watch follows the tables as they grow" {
	recorded watch
	json_is '.functions[] | [.method, .bytes, .growth_bytes]' "[\"driver-tables\",$IRDMA,0]
[\"driver-tables\",$((IRDMA + 100 * MIB)),$((100 * MIB))]"
}

@test "the kernel has nothing to complain of" {
	recorded log
	lacks "$output" 'Call Trace'
}
