#!/usr/bin/env bats

load ../helpers
load tree
load verdicts

A=0000:01:00.0
MIB=1048576

setup() {
	machine "$BATS_TEST_TMPDIR/host"
}

teardown_file() {
	check_documents
}

# meminfo [LINE...]: 1000 MiB, of which these lines and the usual ones explain all but 100.
meminfo() {
	put proc/meminfo "$(printf '%s\n' 'MemTotal: 1024000 kB' 'MemFree: 512000 kB' \
		'Active: 102400 kB' 'Inactive: 102400 kB' 'Active(anon): 9999 kB' 'Slab: 102400 kB' \
		'KernelStack: 10240 kB' 'VmallocUsed: 102400 kB' 'VmallocChunk: 0 kB' "$@")"
}

@test "the shares of VFs and subfunctions are parts of the PF's figure, counted once" {
	mlx5 $A 0 carrier
	pages $A 1000 vfs=300 sfs=200 host_pf=0
	vf $A 0000:01:00.2 mlx5_core
	pages 0000:01:00.2 5
	report
	json_is "$(at $A) | .memory | [.bytes, .method, .lower_bound, (.parts[] | .name, .bytes)]" \
		'[4096000,"counter",true,"own",2048000,"vfs",1228800,"sfs",819200]'
	json_is '.totals | [.known_bytes, .unknown_functions]' "[$((1005 * 4096)),0]"
}

@test "the counter's unit is 4 KiB on any host, also where the page size is unknown" {
	mlx5 $A 0 carrier
	sed -i s/page_size=4096/page_size=16384/ "$TREE/queries/system"
	report
	json_is '.functions[0].memory | [.bytes, .low_bytes, .high_bytes, .lower_bound]' \
		"[$((100 * MIB)),$((100 * MIB)),null,true]"
	rm "$TREE/queries/system"
	report
	json_is '.totals | [.known_bytes, .lower_bound]' "[$((100 * MIB)),true]"
}

@test "a missing or garbled total is unknown with its reason, never zero" {
	local counter=sys/kernel/debug/mlx5/$A/pages/fw_pages_total value
	mlx5 $A 0 carrier
	for value in 12x -1 '' 4294967296 99999999999999999999; do
		put $counter "$value"
		report
		json_is '[.functions[0].memory.bytes, .totals.unknown_functions]' '[null,1]'
		contains "$output" garbled
	done
	rm "$TREE/$counter"
	report
	contains "$output" "this mlx5 has no firmware-page counter"
	rm -r "$TREE/sys/kernel/debug/mlx5"
	report
	contains "$output" "debugfs is not mounted"
}

@test "shares that exceed the total cost the split, not the total" {
	mlx5 $A 0 carrier
	pages $A 1000 vfs=1001
	report
	json_is '.functions[0].memory | [.bytes, .parts[].name]' '[4096000,"total"]'
}

@test "what /proc/meminfo cannot explain counts stacks and huge pages once" {
	mlx5 $A 0 carrier
	meminfo
	report
	json_is .totals.unexplained_bytes $((100 * MIB))
	meminfo 'HugePages_Total: 10' 'Hugepagesize: 2048 kB'
	report
	json_is .totals.unexplained_bytes $((80 * MIB))
	meminfo 'HugePages_Total: 10' 'Hugepagesize: 2048 kB' 'Hugetlb: 30720 kB'
	report
	json_is .totals.unexplained_bytes $((70 * MIB))
	run -0 rdmacost --from "$TREE"
	contains "$output" "/proc/meminfo cannot explain 70.0 MiB of this host's 1000.0 MiB"
}

@test "an old kernel's VmallocUsed is address space, and a garbled line gives no figure" {
	meminfo 'VmallocChunk: 34359000000 kB'
	report
	json_is .totals.unexplained_bytes $((190 * MIB))
	meminfo 'Percpu: 1O24 kB'
	report
	json_is .totals.unexplained_bytes null
}

@test "the Spark holds 570.5 MiB, half of it in two idle functions" {
	run -0 rdmacost --json --example spark
	json_is '.totals | [.known_bytes / 1048576, .lower_bound, .idle.command]' \
		'[570.5,true,"rdmacost reclaim"]'
	json_is '[.functions[].memory | .method, (.bytes / 104857.6 | round)]' \
		'["counter",1426,"counter",1427,"counter",1426,"counter",1426]'
	json_is '[.functions[] | select(.use.function == "idle") | .pci, .netdevs[0].up, .netdevs[0].carrier]' \
		'["0000:01:00.0",true,false,"0002:01:00.0",true,false]'
	run -0 rdmacost --example spark
	contains "${lines[0]}" Reconstruction
	contains "$(tail -n 3 <<<"$output")" "Held: at least 570.5 MiB"
	contains "$(tail -n 2 <<<"$output")" "at least 285.2 MiB from 2 idle functions: rdmacost reclaim"
}

@test "the edge box has four busy functions whose RDMA is unused, and says what is assumed" {
	run -0 rdmacost --json --example edge-box
	json_is '[.functions[] | [.driver, .use.rdma, .use.function, .memory.bytes]] | [length, unique[]]' \
		'[4,["i40e","idle","busy",null]]'
	json_is '.totals | [.known_bytes, .unknown_functions]' '[0,4]'
	contains "$output" "four are assumed"
	run -0 rdmacost --example edge-box
	contains "$output" "Can come back: 4.7 to 11.2 GiB (estimate) from the unused RDMA of 4"
}

@test "the examples answer all that the collector asks, but for memory, IOMMU, GIDs and a policy, which nobody published" {
	local name
	for name in spark edge-box; do
		run -0 --separate-stderr rdmacost snapshot --example $name -
		same "$(grep '^error \(file\|link\|list\) .* ENODATA' <<<"$output" | grep -vE "meminfo|iommu|gid_attrs|policy")" ""
	done
}
