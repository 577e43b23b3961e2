#!/usr/bin/env bats
# kernels: 6.12

load ../../helpers
load ../../lab/lab
load ../captures

setup_file() {
	boot captures.bash
}

setup() {
	cd "$RECORDS" || return
}

@test "redaction of a running machine hides its secrets and changes no judgement" {
	secrets=(secret-host secret-job secret-tenant 203.0.113 fd12:3456 525400123456 52:54:00:12
		505400fffe123456 5054:00ff fe12:3456)
	recorded plain
	recorded redacted
	shows plain.snapshot "${secrets[@]}"
	hides redacted.snapshot "${secrets[@]}"
	rdmacost snapshot --from plain.snapshot --redact "$BATS_TEST_TMPDIR/later"
	redaction_is_whole plain.snapshot "$BATS_TEST_TMPDIR/later"
}

@test "the commands that sos saves give the facts of the live report" {
	# sos lists every object, while a live report leaves CQs and QPs unlisted. A saved list
	# may have been cut, so its bytes are a lower bound. GID indexes are read from sysfs alone.
	facts='[.host.name, .host.kernel, .host.arch, (.functions[] |
		[.pci, .vendor_id, .device_id, .driver, .netdevs,
			(.rdma_devices[] | del(.objects, .ports[].has_ipv4_gid, .ports[].ipv4_gid_index)),
			[.use.evidence[] | select(.verdict == "busy" and .id != "namespace" and
				.id != "rdma-open-file") | .text | gsub("[0-9]+ (cq|qp), |at least "; "")]])]'
	diff <(rdmacost --from plain.snapshot --json | jq "$facts") <(rdmacost --from sos --json | jq "$facts")
	run -0 rdmacost --from sos --json
	contains "$output" "holds 1 pd, 1 cq, 1 qp, 1 mr, 1 ctx"
	json_is '[.functions[].use | .rdma + " " + .function]' '["busy busy","unknown unknown","unknown busy"]'
}

@test "ibstat and ibstatus each give the ports on their own" {
	ports='[.functions[].rdma_devices[] | {name, ports: [.ports[] | del(.netdev, .has_ipv4_gid, .ipv4_gid_index)]}] | sort'
	live=$(rdmacost --from plain.snapshot --json | jq -c "$ports")
	saved=$BATS_TEST_TMPDIR/sos_commands/infiniband
	mkdir -p "$saved"
	cp sos/sos_commands/infiniband/ibstatus "$saved"
	run -0 rdmacost --from "$BATS_TEST_TMPDIR" --json
	json_is "$ports" "$live"

	# ibstat gives up after rxe, at the first device of the test driver.
	rm "$saved/ibstatus"
	cp sos/sos_commands/infiniband/ibstat "$saved"
	run -0 rdmacost --from "$BATS_TEST_TMPDIR" --json
	json_is "$ports | first" "$(jq -c first <<<"$live")"
	json_is '.functions[0].rdma_devices[0].node_guid' 5054:00ff:fe12:3456
}
