#!/usr/bin/env bats
# The working tree, built with RHEL 8's compiler, headers and json-c.

load ../../helpers
load common

OLD=$SOURCE_DIR/build-oldest/rdmacost

setup_file() {
	logged_or_skip "$SOURCE_DIR/scripts/build-oldest"
}

@test "gcc 8.5 built it, with json-c 0.13" {
	contains "$(readelf -p .comment "$OLD")" ' 8.5.0'
	contains "$(readelf -d "$OLD")" libjson-c.so.4
}

@test "its JSON and its comparisons equal those of the usual build" {
	local name
	cd "$BATS_TEST_TMPDIR"
	for name in spark edge-box; do
		"$OLD" --example $name --json >$name.json
		same "$(jq -c . $name.json)" "$(rdmacost --example $name --json | jq -c .)"
	done
	same "$("$OLD" diff spark.json edge-box.json)" "$(rdmacost diff spark.json edge-box.json)"
	printf '{\n"a": 1,\n?}' >bad.json
	run ! "$OLD" diff bad.json spark.json
	contains "$output" 'line 3'
}

@test "it says that BPF was left out, and what that takes" {
	run ! "$OLD" trace alloc -- true
	contains "$output" 'built without BPF, which takes libbpf 1.0'
}
