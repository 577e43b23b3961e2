#!/usr/bin/env bats
# kernels: 6.17 newest
# When the real mlx5's QPs are listed. Debian's 6.17 lacks the fix that makes that safe.

load ../../drivers/guest/checks

setup_file() {
	mapfile -t cards < <(card 1 connectx pages=1024 pages=1024 && card 2 connectx pages=1024,link=1)
	boot looking.bash -- "${cards[@]}"
}

# cost NAME QUERIES VERDICT
cost() {
	printed "$1-queries" "$2"
	recorded "$1"
	json_is '.functions[0].use.rdma' "$3"
}

@test "an idle device is judged without listing a QP" {
	cost plain 0 idle
	cost bare 0 idle
}

@test "the GID index is the one that ibv_devinfo lists" {
	local index
	recorded devinfo
	index=$(sed -n 's/.*GID\[ *\([0-9]*\)\]:.*::ffff:192.168.102.1, RoCE v2/\1/p' <<<"$output")
	recorded cabled
	json_is '.functions[0].rdma_devices[0].ports[0].ipv4_gid_index' "${index:?}"
}

@test "so are the limits, where netlink tells them" {
	local kind most
	for kind in qp mr cq pd; do
		recorded devinfo
		most=$(awk -v key="max_$kind:" '$1 == key { print $2 }' <<<"$output")
		[ "$LAB_KERNEL" = newest ] || most=
		recorded metrics
		same "$(sed -n "s/^rdmacost_device_objects_limit.*kind=\"$kind\"} //p" <<<"$output")" "$most"
	done
}

@test "where the verdict needs them, only a kernel with the fix lists them by default" {
	if [ "$LAB_KERNEL" = newest ]; then
		recorded fixed
		cost standby 2 idle
		return
	fi
	recorded fixed 1
	cost standby 0 unknown
	contains "$output" --list-qps
}

@test "the metrics list them on no kernel" {
	printed timer-queries 0
	recorded timer
	contains "$output" 'rdmacost_function_verdict{function="0000:01:00.0",scope="rdma",verdict="unknown"} 1'
	contains "$output" 'rdmacost_function_rdma_processes{function="0000:01:00.0"} 0'
}

@test "--list-qps and reclaim list them on any kernel" {
	cost advised 2 idle
	recorded plan
	json_is '.steps[0].result' planned
}

@test "no report lists them while our own unbind is under way" {
	recorded stuck 5
	cost during 0 unknown
	contains "$output" 'another run of rdmacost may be unbinding'
	cost abandoned 0 unknown
}
