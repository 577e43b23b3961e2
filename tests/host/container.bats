#!/usr/bin/env bats
# What a container is told that it lacks. tests/packaging/guest/daemonset.bats has real ones.

load ../helpers

setup() {
	unshare --map-root-user --net true || skip "user namespaces are forbidden"
}

@test "a container is told of each namespace of its own, with or without RDMA devices" {
	run -0 unshare --map-root-user --net --pid --fork --mount-proc rdmacost
	contains "$output" 'this container lacks hostPID, hostUsers, hostNetwork)'
}

@test "an ordinary user in it is told the same, and of the capabilities" {
	run -0 unshare --map-user=1000 --net rdmacost
	contains "$output" 'Without root, much is unknown.'
	contains "$output" 'hostUsers, hostNetwork, CAP_DAC_OVERRIDE, CAP_NET_ADMIN, CAP_SYS_ADMIN, CAP_SYS_PTRACE'
}

@test "a redacted snapshot keeps the list" {
	cd "$BATS_TEST_TMPDIR"
	unshare --map-root-user --net rdmacost snapshot --redact saved
	run -0 rdmacost --from saved
	contains "$output" 'hostUsers, hostNetwork'
}

@test "the host's files, given to --from in a container, are not taken for a capture" {
	run -0 unshare --map-root-user --net rdmacost --from /
	lacks "$output" 'partial capture'
	contains "$output" '--from reads files alone, so leave it out; this container lacks'
}
