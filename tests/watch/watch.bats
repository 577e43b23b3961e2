#!/usr/bin/env bats

load ../helpers
load ../report/tree
load ../who/owners

PF=0000:01:00.0 VF=0000:01:00.2 OTHER=0000:02:00.0

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	machine tree
	mlx5 $PF 0 carrier
	mlx5 $OTHER 1 down
	vf $PF $VF mlx5_core
	rdma $VF mlx5_2 DOWN
	pages $VF 256
}

teardown() {
	[ -z "${watcher:-}" ] || kill "$watcher" 2>/dev/null || true
}

# start ARGUMENT...: watches the tree in the background, and waits for the first sample.
start() {
	rdmacost watch --from tree --interval 0.02 "$@" >out 2>err 3>&- &
	watcher=$!
	await grep -q . out
}

await() {
	local deadline=$((SECONDS + 60))
	until "$@" >/dev/null 2>&1; do
		((SECONDS < deadline)) || flunk "gave up waiting for: $*" || return
		sleep 0.02
	done
}

# sample_where FILTER: waits for a sample that passes, and leaves the first in $output.
sample_where() {
	first() { jq -cne "first(inputs | select($1))" out; }
	await first "$1"
	output=$(first "$1")
}

stop() {
	kill "$watcher"
	wait "$watcher"
}

# A job on the VFs takes 34.5 GiB. The files are swapped in together.
grow() {
	local folder=tree/sys/kernel/debug/mlx5/$PF
	cp -r $folder/pages $folder/grown
	echo $((25600 + 9043968)) >$folder/grown/fw_pages_total
	echo 9043968 >$folder/grown/fw_pages_vfs
	mv $folder/pages $folder/old
	mv $folder/grown $folder/pages
}

@test "piped, it writes a JSON line for each sample" {
	run -0 rdmacost watch --from tree --interval 0.01 --count 3
	same "${#lines[@]}" 3
	json_is '[.functions[] | [.pci, .parent, .bytes, .growth_bytes, .bytes_per_second]]' \
		"[[\"$PF\",null,104857600,0,0],[\"$VF\",\"$PF\",1048576,0,0],[\"$OTHER\",null,104857600,0,0]]" \
		<(echo "${lines[2]}")
	json_is '.functions[0].bytes_per_second' null <(echo "${lines[0]}")
	split -l 1 <<<"$output"
	valid_json watch xa?
}

@test "growth is charged to the function and to its VFs' share, and has a rate" {
	start
	grow
	sample_where '.functions[0] | .growth_bytes > 0 and .parts[1].bytes > 0'
	json_is '[.functions[].growth_bytes]' "[$((69 << 29)),0,0]"
	json_is '[.functions[0].parts[] | [.name, .growth_bytes]]' "[[\"own\",0],[\"vfs\",$((69 << 29))]]"
	json_is '.functions[0].bytes_per_second > 0' true
	stop
}

@test "the table has the rate and a sparkline, with the VF below its PF" {
	LC_ALL=C.UTF-8 start --format table
	grow
	await grep -E "vfs +34.5 GiB counter +\+34.5 GiB +\+[0-9.]+ .iB/s ▁.*█" out
	stop
	grep -q "^\`-$VF " out
}

@test "on a terminal it redraws a table" {
	TERM=xterm run -0 script -qec 'rdmacost watch --from tree --interval 0.01 --count 2' /dev/null
	contains "$output" $'\033[H\033[JSample 2'
}

@test "a DEVICE brings its VFs, those that come later too" {
	start eth0
	vf $PF 0000:01:00.3 mlx5_core
	rdma 0000:01:00.3 mlx5_3 DOWN
	pages 0000:01:00.3 512
	sample_where '.functions[2].bytes == 2097152'
	json_is '[.functions[].pci]' "[\"$PF\",\"$VF\",\"0000:01:00.3\"]"
	stop
}

@test "a function that goes away is unknown, not zero" {
	start
	rm tree/sys/bus/pci/devices/$OTHER tree/sys/class/infiniband/mlx5_1
	rm -r tree/sys/kernel/debug/mlx5/$OTHER
	sample_where '.functions[2].bytes == null'
	json_is '.functions[2] | [.method, .growth_bytes, .bytes_per_second]' '["unknown",null,null]'
	stop
}

# edit QUERY SED_SCRIPT: sed replaces the file in one step.
edit() {
	sed -i "$2" "tree/queries/$1"
}

@test "QPs that leak show as a count that grows" {
	echo 'summary device=mlx5_0 qp=6001 mr=2' >>tree/queries/rdma
	start --format table
	edit rdma s/qp=6001/qp=22001/
	await grep -E "^$PF .* 22001 \(\+16000\) +2$" out
	stop
}

@test "--by follows an owner that grows, one that comes and one that ends" {
	rm -r tree
	three_jobs
	job 30 late 0 0::/late.scope 4
	start --by cgroup
	sample_where true
	json_is '[.owners[] | [.job, .bytes, .growth_bytes]]' "[[\"slurm/4101\",$((224 * MIB)),0],[\"unit/cache.service\",$((8 * MIB)),0]]"
	edit rdma-owners "s/count=3 bytes=$((192 * MIB))/count=4 bytes=$((256 * MIB))/; /pid=10 /d
		\$a object device=mlx5_0 pid=30 context=30 kind=mr count=1 bytes=$((4 * MIB))"
	sample_where '.owners | length == 3'
	json_is '[.owners[] | [.job, .growth_bytes, .objects.mr]]' \
		"[[\"slurm/4101\",$((64 * MIB)),6],[\"unit/late.scope\",$((4 * MIB)),1],[\"unit/cache.service\",$((-8 * MIB)),0]]"
	echo "$output" >sample.json
	valid_json watch sample.json
	sample_where '[.owners[].job] == ["slurm/4101", "unit/late.scope"]'
	stop
}

@test "where not all regions are listed, the growth is that of VmPin" {
	rm -r tree
	three_jobs
	sed -i '/mlx5_0 kind=mr/s/cut_short=0/cut_short=1/' tree/queries/rdma-owners
	start --by job
	sample_where true
	sed -i "s/^VmPin:.*/VmPin: $((200 << 10)) kB/" tree/proc/20/status
	sample_where '.owners[0].pinned_growth_bytes > 0'
	json_is '.owners[0] | [.name, .bytes, .cut_short, .pinned_growth_bytes]' "[\"slurm/4101\",null,true,$((8 * MIB))]"
	stop
	run -0 rdmacost watch --from tree --by job --count 1 --format table
	contains "$output" 'slurm/4101 ? 232.0 MiB'
	contains "$output" 'the growth is that of PINNED'
}

@test "an owner whose objects cannot be listed is unknown, not ended" {
	rm -r tree
	three_jobs
	start --by process eth1
	rm tree/queries/rdma-owners
	sample_where .owners_unseen
	json_is '[.owners[] | [.name, .bytes, .growth_bytes]]' '[["21",null,null]]'
	stop
}

@test "an estimate is not watched" {
	run -0 --separate-stderr rdmacost watch --example edge-box --count 1
	json_is '[.functions[].bytes] | unique' '[null]'
	contains "$stderr" 'has no live figure'
}

@test "--write holds the last sample" {
	run -0 rdmacost watch --from tree --interval 0.01 --count 3 --write last
	same "$output$(wc -l <last)" 1
	json_is '.elapsed_ms >= 20' true last
}

@test "it ends when its reader does, and on bad usage" {
	run -0 timeout 60 bash -c 'rdmacost watch --from tree --interval 0.01 | head -n 1'
	run -2 rdmacost watch --from tree --interval 0
	run -2 rdmacost watch --from tree --count 0
	run -2 rdmacost watch --from tree eth9
}
