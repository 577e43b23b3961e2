#!/usr/bin/env bats
# `diff` of reports: two at a time, and a fleet.

load ../helpers
load ../report/tree

SAMPLE=$BATS_TEST_DIRNAME/samples/report-1.json

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# spark FILE [FILTER]: the stored report, named after FILE and changed by FILTER.
spark() {
	jq --arg name "${1%.json}" ".host.name = \$name | ${2:-.}" "$SAMPLE" >"$1"
}

# copies PREFIX COUNT [FILTER]
copies() {
	local text i
	text=$(jq ".host.name = \"NAME\" | ${3:-.}" "$SAMPLE")
	for ((i = 1; i <= $2; i++)); do echo "${text/\"NAME\"/\"$1$i\"}" >"$1$i.json"; done
}

ROWS='[.outliers[].differences[] | [.function, .field, .expected, .actual]]'

@test "two hosts: each difference is listed, with both values" {
	spark a.json
	spark b.json '.host.kernel = "6.18.1" | .functions[1].firmware = "28.41" |
		.functions[2].memory.bytes = 300000000'
	run -0 rdmacost diff --json a.json b.json
	json_is '[.outliers[].source]' '["b.json"]'
	json_is "$ROWS | .[:2]" '[[null,"kernel","6.17.13","6.18.1"],["0000:01:00.1","firmware",null,"28.41"]]'
	json_is "$ROWS | .[2:]" '[["0002:01:00.0","memory",{"bytes":149528576,"method":"counter"},{"bytes":300000000,"method":"counter"}]]'
	run -0 rdmacost diff a.json b.json
	contains "$output" '0000:01:00.1 firmware unknown 28.41'
	contains "$output" '0002:01:00.0 memory 142.6 MiB (counter) 286.1 MiB (counter)'
	contains "$output" 'B holds 143.5 MiB more than A (counter).'
}

@test "memory within the tolerance is alike, and --tolerance 0 shows every byte" {
	spark a.json
	spark b.json '.functions[0].memory.bytes += 4096'
	run -0 rdmacost diff a.json b.json
	contains "$output" 'They are alike'
	run -0 rdmacost diff --tolerance 0% a.json b.json
	contains "$output" '149528576 B (counter) 149532672 B (counter)'
	run -2 rdmacost diff --tolerance -1 a.json b.json
	contains "$output" "not '-1'"
}

@test "two boots: parking is one difference, and its bytes are counted as gone" {
	spark a.json
	spark b.json '.functions[0] += {parked: "function", driver: null, rdma_devices: [], netdevs: [],
		memory: {bytes: null, method: "unknown"}}'
	run -0 rdmacost diff a.json b.json
	contains "$output" '0000:01:00.0 parked no function'
	contains "$output" 'B holds 142.6 MiB less than A'
	lacks "$output" driver
}

@test "bytes that became unknown are not counted as gone" {
	spark a.json
	spark b.json '.functions[0].memory = {bytes: null, method: "unknown"} | .totals.unknown_functions = 1'
	run -0 rdmacost diff a.json b.json
	contains "$output" 'an unknown amount in 1 function'
	lacks "$output" less
}

@test "a missing function is named by its address, and a moved card is not missing" {
	spark a.json
	spark b.json 'del(.functions[1])'
	run -0 rdmacost diff --json a.json b.json
	json_is "$ROWS" '[["0000:01:00.1","hardware","0x15b3:0x1021","absent"]]'
	sed 's/0002:01/0003:41/' a.json >moved.json
	run -0 rdmacost diff --json a.json moved.json
	json_is '[.outliers[].differences[].field]' '["address","address"]'
}

@test "a tree, its archive, its snapshot, its JSON and pipes all give one group" {
	machine tree
	mlx5 0000:01:00.0 0 no-carrier
	tar czf tree.tgz tree
	rdmacost snapshot --from tree tree.snapshot
	gzip -k tree.snapshot
	rdmacost --from tree --json --write tree.json
	rdmacost diff --json --tolerance 0 tree tree.{tgz,snapshot,snapshot.gz,json} \
		<(cat tree.snapshot) - <tree.json >out
	json_is '[.groups[].sources | length]' '[7]' out
	json_is '.totals | [.known_bytes, .repeated_hosts]' "[$((700 << 20)),6]" out
}

@test "a fleet: groups, odd hosts against their nearest group, and totals" {
	copies gpu 8
	copies store 4 '.host.kernel = "6.1" | .host.page_size = 4096'
	spark leaky.json '.functions[1].memory.bytes = 8589934592'
	spark old.json '.host.kernel = "6.1" | .host.page_size = 4096 | .functions[0].firmware = "1.0"'
	rdmacost diff --json --write out ./*.json
	json_is '[.groups[] | [(.sources | length), .odd, .compared_with]]' \
		'[[8,false,null],[4,false,1],[1,true,1],[1,true,2]]' out
	json_is '[.outliers[] | [.source, .host, .differences[].field]]' \
		'[["./leaky.json","leaky","memory"],["./old.json","old","firmware"]]' out
	json_is '.totals.known_bytes' $((14 * 146048 * 4096 + 8589934592 - 36531 * 4096)) out
	json_is '.totals.idle' \
		"{\"hosts\":14,\"functions\":28,\"known_bytes\":$((28 * 36506 * 4096)),\"unknown_functions\":0}" out
	run -0 rdmacost diff ./*.json
	contains "$output" 'Group 3: 1 host, odd ./leaky.json'
	contains "$output" "'rdmacost reclaim' could get back 3.9 GiB (counter) from 28 idle functions on 14 hosts."
	contains "$output" "'rdmacost reclaim --rdma-only' could get back an unknown amount from 28"
	rdmacost diff --json gpu1.json old.json >pair
	rdmacost diff --json gpu1.json old.json missing >skipping || true
	valid_json diff out pair skipping
}

@test "a running job makes no host odd, but a warning does" {
	copies node 3
	spark job.json '.functions[1].use.rdma = "busy" | .findings |= map(select(.id != "rdma-unused"))'
	spark sick.json '.findings += [{id: "firmware-pages-denied", severity: "warning", pci: "0000:01:00.1"}]'
	run -0 rdmacost diff --json ./*.json
	json_is "$ROWS" '[["0000:01:00.1","finding","none","firmware-pages-denied"]]'
	run -0 rdmacost diff node1.json job.json
	contains "$output" 'rdma_use idle busy'
}

@test "estimates stay out of the known bytes" {
	spark a.json
	spark b.json '.functions = [.functions[0] | .memory = {bytes: null, method: "estimate",
		low_bytes: 100, high_bytes: 300}] | .totals.unknown_functions = 1'
	run -0 rdmacost diff --json a.json b.json b.json
	json_is '.totals | [.known_bytes, .unknown_functions, .estimate_low_bytes, .estimate_high_bytes]' \
		"[$((146048 * 4096)),2,200,600]"
}

@test "long lists are cut without --all, but every odd host is named" {
	local i
	copies usual 5
	for i in {10..34}; do sed "s/6.17.13/6.$i/" usual1.json >"odd$i.json"; done
	run -0 rdmacost diff ./*.json
	for i in {10..34}; do [[ $output == *"odd$i.json"* ]]; done
	lacks "$output" 'Group 26'
	lacks "$output" usual5
	run -0 rdmacost diff --all ./*.json
	contains "$output" 'Group 26'
	contains "$output" usual5
}

@test "a bad file is named and skipped, with status 1" {
	copies node 2
	head -c 900 node1.json >cut.json
	run -1 --separate-stderr rdmacost diff --json node1.json cut.json node2.json
	same "$stderr" 'rdmacost: skipped cut.json: the JSON is cut short'
	json_is '[.totals.hosts, .skipped[].source]' '[2,"cut.json"]'
}

@test "each kind of bad file has its cause named" {
	spark good.json
	: >empty
	echo 'ssh: connect to host node7 port 22: No route to host' >ssh
	printf '{\n"schema": 1,,\n}' >syntax
	echo '{"a": 1}' >foreign
	echo '{"schema": 1, "kind": "pages"}' >pages
	cat good.json good.json >twice
	jq -s . good.json >list
	spark newer '.schema = 2'
	spark negative '.functions[0].memory.bytes = -1'
	spark typed '.functions[0].memory.bytes = "1"'
	spark unfit '.functions[0].memory.bytes = null'
	spark bare 'del(.functions)'
	spark item '.functions[1] = 7'
	run -1 --separate-stderr rdmacost diff --json good.json empty ssh syntax foreign pages twice list \
		newer negative typed unfit bare item absent /dev/zero
	json_is '.totals.hosts' 1
	local cause
	for cause in 'empty: the file is empty' 'ssh: neither JSON nor a snapshot' 'syntax: line 2: bad JSON' \
		'foreign: not from rdmacost' "pages: a result of 'pages', not a report" \
		'a second document starts' 'list: a list of documents' 'newer: schema 2 needs a newer' \
		'"bytes" is negative' '"bytes" is of type string' '"bytes" does not fit its method' \
		'"functions" is missing' '"functions" lists something' 'absent: No such file' 'zero: a device'; do
		contains "$stderr" "$cause"
	done
}

@test "with nothing to compare the status is 2, and --write keeps the old file" {
	spark a.json
	echo '{"schema": 1, "kind": "pages"}' >pages.json
	echo old >kept
	run -2 rdmacost diff a.json
	run -2 rdmacost diff --write kept a.json absent
	run -2 rdmacost diff --write kept absent absent absent
	run -2 rdmacost diff a.json pages.json
	contains "$output" "a.json is a result of 'report', but pages.json of 'pages'"
	run -2 rdmacost diff pages.json pages.json
	contains "$output" "not 'pages'"
	same "$(<kept)" old
}

@test "a report reads alike from Windows, a mail, a terminal and one line" {
	spark clean
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' clean; } >crlf
	iconv -t UTF-16 clean >utf16
	{ echo 'On Monday you wrote:' && sed 's/^/> /' clean; } >mail
	{ echo '[root@node1 ~]# rdmacost --json' && cat clean && echo '[root@node1 ~]#'; } >terminal
	jq -c . clean >line
	run -0 rdmacost diff --json --tolerance 0 clean crlf utf16 mail terminal line
	json_is '[.groups[].sources | length]' '[6]'
}

@test "text from a file stays text" {
	spark a.json
	spark b.json '.host.kernel = "\u001b[2J%s\nx" | .host.name = "\u001b]0;x"'
	run -0 rdmacost diff a.json b.json
	[[ $output != *$'\e'* ]]
	contains "$output" '\x1b[2J%s\x0ax'
}

@test "UTF-8 in a table is escaped in the C locale, and kept in a UTF-8 one" {
	spark a.json
	spark b.json '.host.kernel = "a\u0301\u200b"'
	run -0 env LC_ALL=C timeout 60 rdmacost diff a.json b.json
	contains "$output" 'a\xcc\x81\xe2\x80\x8b'
	run -0 env LC_ALL=C.UTF-8 rdmacost diff a.json b.json
	contains "$output" $'a\xcc\x81'
}

@test "JSON that would take gigabytes is refused, with its limit" {
	local item
	for item in '{},' '[],' '1,1,1,1,1,'; do
		{
			printf '{"schema":1,"kind":"report","x":['
			yes "$item" | head -n 2000000
			echo '0]}'
		} >wide.json
		run -2 rdmacost diff wide.json wide.json
		contains "$output" 'of memory; the limit is 512.0 MiB'
	done
	jq -nc '{schema: 1, kind: "trace dma", seconds: 1, lost_events: 0,
		devices: [range(4097) | {device: tostring, shapes: []}]}' >trace.json
	run -2 rdmacost diff trace.json trace.json
	contains "$output" 'more devices than the limit of 4096'
	jq -nc '{schema: 1, kind: "bench", phases: [{name: "a", devices: [range(131073) | 0]}]}' >bench.json
	run -2 rdmacost diff bench.json bench.json
	contains "$output" 'than the limit of 131072'
}
