#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# `diff` of object counts, RDMA device names and GID indexes.

load ../helpers
load ../report/tree

PCI=0000:01:00.0
ROWS='[.outliers[] | [.source, (.differences[] | .field, .expected, .actual)]]'
GID='.functions[0].rdma_devices[0].ports[0] | [.has_ipv4_gid, .ipv4_gid_index]'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# gid INDEX TYPE ADDRESS
gid() {
	put "$DEVICE/infiniband/mlx5_0/ports/1/gid_attrs/types/$1" "$2"
	put "$DEVICE/infiniband/mlx5_0/ports/1/gids/$1" "$3"
}

# node DIR QPS [INDEX]: under a job, with its RoCE v2 IPv4 GID at INDEX, after the v1 one.
node() {
	machine "$1"
	mlx5 $PCI 0 carrier "qp $2 pid=41 type=RC"
	process 41 trainer
	gid 0 'IB/RoCE v1' fe80:0000:0000:0000:0ac0:ebff:fe12:3456
	gid 1 'RoCE v2' fe80:0000:0000:0000:0ac0:ebff:fe12:3456
	[ $# -gt 2 ] || return 0
	gid $(($3 - 1)) 'IB/RoCE v1' 0000:0000:0000:0000:0000:ffff:c000:0207
	gid "$3" 'RoCE v2' 0000:0000:0000:0000:0000:ffff:c000:0207
}

# fleet QPS...: one report for each, as n1.json and so on.
fleet() {
	local number=0 qps text
	node template 777776 3
	text=$(rdmacost --from template --json)
	for qps; do
		number=$((number + 1))
		echo "${text/777777/$qps}" >n$number.json
	done
}

@test "a QP leak shows between two reports, and in the metrics" {
	node before 6000
	node after 22000
	run -0 rdmacost diff before after
	contains "$output" "$PCI qp_count 6001 22001"
	run -0 rdmacost --from after --format prometheus
	contains "$output" "rdmacost_device_objects{function=\"$PCI\",device=\"mlx5_0\",kind=\"qp\"} 22001"
	node near 6100
	run -0 rdmacost diff before near
	contains "$output" 'They are alike'
	rdmacost diff --json before after >diff.json
	valid_json diff diff.json
}

@test "in a fleet, differing jobs make no outlier, and a count far above them all does" {
	# shellcheck disable=SC2046 # one for each host
	fleet 2 2 9 40 900 $(seq 1500 400 9000) 30000 30000 31000
	run -0 rdmacost diff --json n*.json
	json_is '[(.groups | length), .outliers]' '[1,[]]'
	sed -i 's/31000/64000/' n27.json
	run -0 rdmacost diff --json n*.json
	json_is "$ROWS" '[["n27.json","qp_count","30000","64000"]]'
}

@test "a few objects more are no outlier, and nor is a host that could not count" {
	fleet 2 2 1001 null
	run -0 rdmacost diff --json n*.json
	json_is '[(.groups | length), .outliers]' '[1,[]]'
	run -0 rdmacost diff n3.json n4.json
	contains "$output" 'They are alike'
}

@test "RDMA device names differ" {
	fleet 2 2 2
	sed -i 's/"mlx5_0"/"rocep1s0"/' n2.json
	run -0 rdmacost diff --json n*.json
	json_is "$ROWS" '[["n2.json","rdma_devices","mlx5_0","rocep1s0"]]'
}

@test "the GID index differs, across holes in the table, and so does having none" {
	node three 1 3
	node later 1 17
	node none 1
	run -0 rdmacost diff three later
	contains "$output" "$PCI gid_index 3 17"
	run -0 rdmacost diff --json three three none
	json_is "$ROWS" '[["none","gid_index","3","none"]]'
}

@test "a table that cannot be read has an unknown index" {
	node broken 1 3
	rm "broken/$DEVICE/infiniband/mlx5_0/ports/1/gids/1"
	run -0 rdmacost --from broken --json
	json_is "$GID" '[null,null]'
	rm -r "broken/$DEVICE/infiniband/mlx5_0/ports/1/gid_attrs"
	run -0 rdmacost --from broken --json
	json_is "$GID" '[null,null]'
}

@test "a report without GID indexes is like any, and hides no difference among the others" {
	fleet 2 2 2
	jq 'del(.. | .has_ipv4_gid?, .ipv4_gid_index?, .kept?)' n1.json >old.json
	sed -i 's/"ipv4_gid_index": 3/"ipv4_gid_index": 5/' n3.json
	run -0 rdmacost diff old.json n3.json
	contains "$output" 'They are alike'
	run -0 rdmacost diff n3.json old.json
	contains "$output" 'They are alike'
	run -0 rdmacost diff --json old.json n*.json
	json_is "$ROWS" '[["n3.json","gid_index","3","5"]]'
	jq '.host.kernel = "5.10"' old.json >odd.json
	run -0 rdmacost diff --json n1.json n2.json odd.json
	json_is "$ROWS" '[["odd.json","kernel","6.12.0","5.10"]]'
}

@test "the search stops at the GID, and a redacted snapshot keeps its index but no address" {
	node tree 1 3
	rdmacost snapshot --from tree whole
	same "$(grep -c '/gids/\|/gid_attrs/types/' whole)" 6
	grep -q c000:0207 whole
	rdmacost snapshot --from tree --redact redacted
	run -1 grep -E 'c000|fe12' redacted
	run -0 rdmacost --from redacted --json
	json_is "$GID" '[true,3]'
}
