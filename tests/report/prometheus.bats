#!/usr/bin/env bats
# From rdmacost through node_exporter into Prometheus, on loopback, and the dashboard's queries.

load ../helpers
load tree
load machines
load servers

DASHBOARD=$SOURCE_DIR/packaging/prometheus/dashboard.json

eventually() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || flunk "gave up waiting for: $*" "$(tail ./*.log)" || return
		sleep 0.3
	done
}

# serve PROGRAM ARGUMENT...: on a port that the kernel picks. Leaves it in ADDRESS.
serve() {
	"$@" --web.listen-address=127.0.0.1:0 >"$1.log" 2>&1 3>&- &
	SERVERS+=($!)
	eventually grep -qs 'msg="Listening on"' "$1.log"
	ADDRESS=$(sed -n 's/.*msg="Listening on" address=\(127[.0-9:]*\).*/\1/p' "$1.log")
}

api() {
	curl -sS --noproxy '*' --fail-with-body "http://$PROMETHEUS/api/v1/$1" "${@:2}"
}

# Each series of the answer as "LABEL-VALUE... VALUE", in order, with commas between.
query() {
	api query --data-urlencode "query=$1" | jq -r '[.data.result[] |
		[(.metric | del(.__name__, .instance, .job)[]), .value[1]] | join(" ")] | sort | join(",")'
}

answers() {
	[ "$(query "$1" 2>/dev/null)" = "$2" ]
}

setup_file() {
	use_prometheus
	cd "$BATS_FILE_TMPDIR" || return
	gpu_node node
	put "$DEVICE/infiniband/mlx5_2/fw_ver" 'a"b\c'
	put proc/41/cgroup 0::/slurm/job_7/step_0
	put proc/41/status $'VmPin:\t2048 kB'
	put proc/42/cgroup 0::/system.slice/loader.service
	answer rdma-owners 'object device=mlx5_1 kind=mr count=5 pid=41 bytes=3145728' \
		'listed device=mlx5_1 kind=mr cut_short=0'
	answer rdma 'summary device=mlx5_1 ctx=2' 'limit device=mlx5_1 kind=mr max=5'
	mkdir textfiles
	rdmacost --from node --format prometheus --write textfiles/rdmacost.prom
	serve prometheus-node-exporter --collector.disable-defaults --collector.textfile \
		--collector.textfile.directory="$PWD/textfiles"
	export EXPORTER=$ADDRESS
	cat >prometheus.yml <<-END
		global: {scrape_interval: 1s, evaluation_interval: 1s}
		rule_files: ["$SOURCE_DIR/packaging/prometheus/alerts.yml"]
		scrape_configs: [{job_name: node, static_configs: [{targets: ["$EXPORTER"]}]}]
	END
	serve prometheus --config.file=prometheus.yml --storage.tsdb.path=data
	export PROMETHEUS=$ADDRESS
	eventually answers rdmacost_functions 3
}

teardown_file() {
	[ ${#SERVERS[@]} = 0 ] || kill "${SERVERS[@]}"
	wait "${SERVERS[@]}" || true
}

@test "node_exporter takes the file without an error, and labels arrive intact" {
	same "$(query node_textfile_scrape_error)" 0
	same "$(query 'count by (firmware) (rdmacost_function_info{function="0000:03:00.0"})')" 'a"b\c 1'
}

@test "the rules fit the real metrics" {
	eventually answers 'count by (alertname, function) (ALERTS)' \
		'RdmaCriticalFinding 0000:03:00.0 1,RdmaObjectsNearLimit 0000:02:00.0 1'
	eventually answers 'function:rdmacost_own_bytes:sum{function="0000:02:00.0"}' \
		"0000:02:00.0 counter $((80 << 20))"
	same "$(query 'function:rdmacost_own_bytes:sum and ignoring (method) rdmacost_function_rdma_processes > 0')" \
		"0000:02:00.0 counter $((80 << 20))"
	local selector
	while read -r selector; do
		[ -n "$(query "$selector")" ] || flunk "nothing matches $selector"
	done < <(grep -oE '\b(rdmacost|node_textfile)_[a-z_]+(\{[^}]*\})?' "$SOURCE_DIR/packaging/prometheus/alerts.yml" |
		grep -v '_\(live\|own\)_bytes' | sort -u)
	same "$(api rules | jq -c '[.data.groups[].rules[].health] | unique')" '["ok"]'
}

@test "each panel of the dashboard shows the right figures" {
	local title expression mib100=$((100 << 20)) gib9=$((9 << 30))
	local -A expected=(
		['Known memory']="counter $((gib9 + 2 * mib100))"
		['Could come back']="counter function $mib100"
		['Functions of unknown cost']=0
		['Parked']=0
		['Came back']=0
		['Largest functions']="0000:01:00.0 counter $mib100,0000:02:00.0 counter $mib100,0000:03:00.0 counter $gib9"
		['Memory by part']="counter own $((gib9 + (180 << 20))),counter vfs $((20 << 20))"
		['Verdicts']='function busy 2,function idle 1,function unknown 0,rdma busy 1,rdma idle 2,rdma unknown 0'
		['Warnings']='0000:01:00.0 idle-function warning 1,0000:03:00.0 firmware-pages-left critical 1'
		['Registered by cgroup']="/slurm/job_7/step_0 slurm/7 $((3 << 20)),/system.slice/loader.service unit/loader.service 0"
		['Pinned by cgroup']="/slurm/job_7/step_0 slurm/7 $((2 << 20)),/system.slice/loader.service unit/loader.service 0"
		['QPs and regions']='mlx5_0 0000:01:00.0 qp 1,mlx5_1 0000:02:00.0 mr 5,mlx5_1 0000:02:00.0 qp 4,mlx5_2 0000:03:00.0 qp 1'
		["Share of the device's limit"]='mlx5_1 0000:02:00.0 mr 1'
	)
	same "$(jq '.panels | length' "$DASHBOARD")" ${#expected[@]}
	while IFS=$'\t' read -r title expression; do
		same "$title: $(query "${expression//\$instance/$EXPORTER}")" "$title: ${expected[$title]}"
		same "$(query "${expression//\$instance/another}")" ''
	done < <(jq -r '.panels[] | "\(.title)\t\(.targets[].expr)"' "$DASHBOARD")
}

@test "the dashboard's host menu lists the host" {
	[[ $(jq -r '.templating.list[1].query' "$DASHBOARD") =~ ^label_values\((.*),\ (.*)\)$ ]]
	run -0 api "label/${BASH_REMATCH[2]}/values?match%5B%5D=${BASH_REMATCH[1]}"
	json_is '.data[]' "$EXPORTER"
}
