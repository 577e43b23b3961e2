#!/usr/bin/env bats
# The host's memory by share, and the report's last lines.

load ../helpers
load tree
load verdicts

A=0000:01:00.0 B=0000:02:00.0 C=0000:03:00.0
MIB=1048576

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	machine tree
}

teardown_file() {
	check_documents
}

# meminfo NAME=MIB...
meminfo() {
	local line
	put proc/meminfo "$(for line; do echo "${line%=*}: $((${line#*=} * 1024)) kB"; done)"
}

# 400 MiB of 1000 are in none of these.
USUAL=(MemTotal=1000 MemFree=200 Active=100 Inactive=100 Slab=100 VmallocUsed=100)

# zone PRESENT MANAGED ZSMALLOC PER_CPU...: in pages.
zone() {
	local count cpu=0
	printf '%s\n' 'Node 0, zone   Normal' '  pages free     51200' "        present  $1" \
		"        managed  $2" "      nr_zspages   $3" '  pagesets'
	for count in "${@:4}"; do
		printf '%s\n' "    cpu: $((cpu++))" "              count:    $count" '              high:     7381'
	done
}

last_lines() {
	rdmacost --from tree | sed -n '/^Can come back/,$p'
}

@test "per-CPU free pages, IOMMU tables, GPU pools and zram are not unexplained, and the NICs' share is named" {
	mlx5 $A 0 carrier
	meminfo "${USUAL[@]}" SecPageTables=10 GPUActive=15 GPUReclaim=5 Zswap=8 ShadowCallStack=50 Unaccepted=50
	put proc/zoneinfo "$(zone 9999 9999 0 256 512 && zone 250000 246001 5120 12032 0)"
	rdmacost snapshot --redact --from tree redacted >/dev/null
	run -0 rdmacost --json --from redacted
	json_is ".totals | [.unexplained_bytes / $MIB, (.account | map_values(. / $MIB))]" \
		'[300,{"free":200,"per_cpu_free":50,"programs_and_cache":200,"kernel":200,"iommu_and_kvm_tables":10,"compressed":20,"gpu":20,"nics":100,"other":200}]'
	contains "$(rdmacost --from tree)" 'These NICs account for 100.0 MiB of that, which leaves 200.0 MiB.'
	contains "$(rdmacost --from tree -v)" 'Host memory: free 200.0 MiB, per_cpu_free 50.0 MiB,'
	contains "$(rdmacost --from tree --format prometheus)" "rdmacost_host_memory_bytes{share=\"nics\"} $((100 * MIB))"
}

@test "watch sees no growth when a job's pages go to the per-CPU lists" {
	local before
	mlx5 $A 0 carrier
	meminfo "${USUAL[@]}"
	put proc/zoneinfo "$(zone 256000 256000 0 0)"
	before=$(rdmacost watch --from tree --count 1 | jq -c 'del(.time)')
	contains "$before" $((400 * MIB))
	meminfo "${USUAL[@]}" Active=0
	put proc/zoneinfo "$(zone 256000 256000 0 25600)"
	same "$(rdmacost watch --from tree --count 1 | jq -c 'del(.time)')" "$before"
}

@test "a balloon counts only where it cannot have left MemTotal" {
	meminfo "${USUAL[@]}" Balloon=100
	put proc/zoneinfo "$(zone 260000 256000 0 0)"
	report
	json_is ".totals | [.account.balloon, .unexplained_bytes]" "[$((100 * MIB)),$((300 * MIB))]"
	put proc/zoneinfo "$(zone 285600 256000 0 0)"
	report
	json_is ".totals | [.account.balloon, .unexplained_bytes]" "[null,$((400 * MIB))]"
}

@test "what is unknown has no share: garbled zones, another page size, or NICs with no figure" {
	pci $A mlx5_core
	meminfo "${USUAL[@]}"
	put proc/zoneinfo "$(zone 256000 256000 0 256 2x6)"
	report
	json_is '.totals.account | [.per_cpu_free, .nics, .other]' "[null,null,$((400 * MIB))]"
	put proc/zoneinfo "$(zone 16000 16000 0 256)"
	sed -i s/page_size=4096/page_size=65536/ tree/queries/system
	report
	json_is .totals.account.per_cpu_free $((16 * MIB))
	sed -i s/page_size=65536// tree/queries/system
	report
	json_is .totals.account.per_cpu_free null
}

@test "whatever the figures, the shares add up to MemTotal" {
	local round name lines
	mlx5 $A 0 carrier
	RANDOM=14
	for round in {1..25}; do
		lines=("MemTotal=$((1100 + RANDOM % 1000))")
		for name in MemFree Active Inactive Slab Hugetlb SecPageTables Percpu Zswap GPUActive Balloon KernelStack; do
			lines+=("$name=$((RANDOM % 100))")
		done
		meminfo "${lines[@]}"
		zone 256000 $((256000 - RANDOM)) $RANDOM $((RANDOM * 8)) $((RANDOM * 8)) >tree/proc/zoneinfo
		pages $A $((RANDOM * 8))
		rdmacost --json --from tree >"round-$round"
	done
	run -0 jq -s 'map(.totals + .host | (.account | add) == .total_bytes and
		.account.nics + .account.other == .unexplained_bytes and .account.nics <= .known_bytes)' round-*
	json_is '[length, all]' '[25,true]'
}

@test "a Spark whose free memory is kexec handover's CMA is told so, ahead of what parking gives" {
	mlx5 $A 0 carrier 'ctx 1 pid=4242' 'mr 4 pid=4242'
	mlx5 $B 1 no-carrier
	put proc/meminfo "$(printf '%s kB\n' 'MemTotal: 125508468' 'MemFree: 10400000' 'MemAvailable: 11000000' \
		'Active: 2000000' 'Inactive: 0' 'Slab: 400000' 'CmaTotal: 0' 'CmaFree: 9750528')"
	report
	contains "$(finding cma-blocks-pinning)" 'warning 9.3 GiB of the free memory is CMA, and only the other 634.2 MiB can be pinned'
	contains "$(finding cma-blocks-pinning)" 'boot with kho=off'
	contains "$(last_lines)" 'Can come back: up to 9.3 GiB of CMA for pinning, by booting with kho=off. at least 100.0 MiB from 1 idle'
}

@test "CMA is a warning only when little else is left, and the usual small area is no finding" {
	local host=(MemTotal=64000 Active=100 Inactive=100 Slab=100 MemFree=2100)
	mlx5 $A 0 carrier
	meminfo "${host[@]}" MemAvailable=2200 CmaTotal=2048 CmaFree=2000
	report
	contains "$(finding cma-blocks-pinning)" 'smaller cma='
	meminfo "${host[@]}" MemAvailable=50000 CmaTotal=2048 CmaFree=2000
	report
	same "$(findings_of cma-blocks-pinning)" ''
	meminfo "${host[@]}" MemAvailable=50000 CmaTotal=0 CmaFree=2000
	report
	contains "$(finding cma-blocks-pinning)" 'info 2.0 GiB'
	lacks "$(last_lines)" CMA
	meminfo "${host[@]}" MemAvailable=130 CmaTotal=128 CmaFree=128
	report
	same "$(findings_of cma-blocks-pinning)" ''
}

@test "the last lines lead with a leak, and do not count an idle function's twice" {
	mlx5 $A 0 no-carrier
	mlx5 $B 1 carrier
	mlx5 $C 2 carrier
	pages $B $((30 << 18))
	pages $C $((4 << 18))
	contains "$(last_lines)" "Can come back: up to 34.0 GiB of firmware pages that jobs left behind, once the node is drained:"
	contains "$(last_lines)" "devlink dev reload pci/$B devlink dev reload pci/$C at least 100.0 MiB from 1 idle function"
	pages $A $((40 << 18))
	contains "$(last_lines)" 'Can come back: at least 40.0 GiB from 1 idle function: rdmacost reclaim up to 34.0 GiB'
	report
	json_is '[.findings[] | select(.id == "firmware-pages-left").reclaimable_bytes]' "[null,$((30 << 30)),$((4 << 30))]"
}

@test "an E810's estimate cites the public figure, and stays within what the host cannot explain" {
	local number
	for number in 0 1; do
		pci 0000:3b:00.$number ice 0x8086 0x159b
		aux 0000:3b:00.$number ice.roce.$number irdma
		rdma 0000:3b:00.$number irdma$number ACTIVE
		objects irdma$number "${IDLE_PORT[@]}"
		netdev 0000:3b:00.$number eth$number carrier
	done
	link sys/bus/auxiliary/drivers/irdma/module sys/module/irdma
	put sys/module/irdma/taint ''
	meminfo MemTotal=128000 MemFree=76 Active=586 Inactive=0 Slab=390 Hugetlb=122880
	report
	contains "$(jq -r '.functions[0].memory.source' <<<"$output")" 'about 4 GiB for a host'
	json_is "[.functions[0].memory | .low_bytes, .high_bytes] | map(. / $MIB)" '[1024,3044]'
	json_is ".totals | [.estimate_low_bytes, .estimate_high_bytes, .unexplained_bytes] | map(. / $MIB)" '[2048,4068,4068]'
	contains "$(last_lines)" 'Can come back: 2.0 to 4.0 GiB (estimate)'
	meminfo "${USUAL[@]}"
	contains "$(last_lines)" 'Can come back: at most 400.0 MiB (estimate)'
}

# journal 'ADDRESS ACTION FIELDS'...
journal() {
	local entry pci action fields
	put run/rdmacost/journal 'rdmacost-journal version=1'
	for entry; do
		read -r pci action fields <<<"$entry"
		echo "function pci=$pci action=$action driver=mlx5_core vendor=0x15b3 device=0x1021 phase=parked aux=mlx5_core.rdma $fields"
	done >>tree/run/rdmacost/journal
}

@test "a parked function shows what it saves, by which method, and since when" {
	local function
	for function in $A $B $C; do
		pci "$function" mlx5_core
		rm "tree/sys/bus/pci/devices/$function/driver"
	done
	journal "$A function since=1790000000 saved=$((195 * MIB)) saved_by=measured" \
		"$B function since=1790000000 saved=$((100 * MIB)) saved_by=counter" "$C function bytes=$MIB"
	rdmacost snapshot --redact --from tree redacted >/dev/null
	run -0 rdmacost --from redacted
	contains "$output" "parked saves 195.0 MiB measured $B - - - parked parked saves >=100.0 MiB counter"
	contains "$output" 'since 2026-09-21 14:13 UTC, which saves 195.0 MiB (measured)'
	contains "$output" 'Parking saves: at least 295.0 MiB in 2 functions.'
	report
	json_is '[.totals.known_bytes, .totals.saved_bytes, .functions[2].saving]' \
		"[0,$((295 * MIB)),{\"bytes\":null,\"method\":\"unknown\",\"lower_bound\":false,\"since\":null}]"
	run -0 rdmacost --from tree --format prometheus
	contains "$output" "rdmacost_function_saved_bytes{function=\"$A\",method=\"measured\"} $((195 * MIB))"
	contains "$output" "rdmacost_function_parked_timestamp_seconds{function=\"$A\"} 1790000000"
}

@test "after --rdma-only, the advice for an idle function is not a reclaim that would pass it over" {
	local number=0 function
	for function in $A $B; do
		pci "$function" mlx5_core
		aux "$function" mlx5_core.rdma.$number
		netdev "$function" eth$((number++)) no-carrier
		pages "$function" 25600
	done
	journal "$A rdma-only" "$B rdma-only"
	report
	json_is .totals.idle.command null
	run -0 rdmacost --from tree
	contains "$output" "whole: rdmacost restore $A && rdmacost reclaim $A rdmacost restore $B && rdmacost reclaim $B"
	contains "$output" 'Can come back: at least 200.0 MiB from idle functions whose RDMA alone is parked'
}

@test "a measurement of the RDMA part alone is a lower bound for the function" {
	pci $A weightnic
	aux $A weightnic.rdma.0 weightnic.rdma
	rdma $A weight_0 DOWN
	objects weight_0
	put var/lib/rdmacost/measurements "rdmacost-measurements version=1
measurement pci=$A conditions=15b3:1021,,weightnic,,6.12.0,4096 rdma_bytes=$((200 * MIB))"
	same "$(rdmacost --from tree -n -o memory,method)" '>=200.0 MiB measured'
}
