#!/usr/bin/env bats
# kernels: 5.10
# Debian 11's kernel, with the real mlx5 and rxe. It has no BTF for modules, no auxiliary bus,
# and mlx5's count of pages only in sysfs.

export LAB_KERNEL=5.10
load ../../helpers
load ../../lab/lab

setup_file() {
	local cards
	mapfile -t cards < <(card 1 connectx pages=8192 pages=8192,link=1)
	boot debian-11.bash -- "${cards[@]}"
}

@test "the report has each function, its device and its use" {
	recorded report
	contains "$(jq -r .host.kernel <<<"$output")" 5.10.
	json_is '[.functions[] | [.pci, .rdma_devices[].name, .use.rdma, .use.function] | join(" ")][]' \
		'0000:00:08.0 rxe0 idle busy
0000:01:00.0 mlx5_0 idle idle
0000:01:00.1 mlx5_1 idle busy'
	valid_json report "$RECORDS"/{report,unprivileged}.out
}

@test "mlx5's memory is the card's own count, for any user" {
	local name
	for name in report unprivileged; do
		recorded $name
		json_is '.functions[1].memory | [.method, .bytes]' "[\"counter\",$(($(<"$RECORDS/lent") * 4096))]"
	done
	recorded text
	contains "$output" 'from sysfs'
}

@test "a snapshot gives the same functions" {
	recorded report
	local filter='[.functions[] | [.pci, .use, .memory]]'
	json_is "$filter" "$(rdmacost --json --from "$RECORDS/snapshot.out" | jq -c "$filter")"
}

@test "reclaim gets the firmware's pages back, and restore the device" {
	recorded reclaim
	json_is '[.steps[] | [.pci, .result]]' '[["0000:01:00.0","done"]]'
	json_is ".steps[0].freed_bytes >= $(<"$RECORDS/lent") * 4096" true
	recorded parked
	json_is '[.functions[].parked]' '[null,"function",null]'
	recorded restore
	recorded restored
	json_is '.functions[1] | [.parked, .rdma_devices[].name, .memory.method]' \
		'[null,"mlx5_0","measured"]'
}

@test "the tracers refuse, and name what they lack" {
	local name
	for name in alloc dma; do
		recorded $name 125
		[[ $stderr == *'came with Linux 5.17'* || $stderr == *'built without BPF'* ]] || flunk "$stderr"
	done
}
