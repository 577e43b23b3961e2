#!/usr/bin/env bats
# What each vendor's descriptor adds, on trees laid out from the drivers' source.

load ../helpers
load ../report/tree
load ../report/verdicts

A=0000:01:00.0
B=0000:02:00.0

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	machine tree
}

teardown_file() {
	check_documents
}

# nic ADDRESS DRIVER RDMA_DEVICE carrier|no-carrier
nic() {
	pci "$1" "$2"
	netdev "$1" "eth-$3" "$4"
	rdma "$1" "$3" "$([ "$4" = carrier ] && echo ACTIVE || echo DOWN)"
	objects "$3" "${IDLE_PORT[@]}"
}

@test "each gives its own reason for having no figure" {
	local driver number=0
	for driver in hns3 ionic mana erdma cxgb4; do
		nic 0000:0$number:00.0 $driver rdma$((number++)) carrier
	done
	report
	json_is '[.functions[].memory.reason | split(" ")[0]] | join(" ")' 'hns ionic mana erdma cxgb4'
}

@test "a port of theirs that shows no RDMA is left alone, even below soft-RoCE" {
	local driver number=0
	for driver in ionic mana cxgb4 hns3; do
		pci 0000:0$number:00.0 $driver
		netdev 0000:0$number:00.0 eth$((number++)) no-carrier
	done
	put sys/class/infiniband/rxe0/parent eth3
	put sys/class/infiniband/rxe0/ports/1/state '1: DOWN'
	put sys/class/infiniband/rxe0/ports/1/phys_state '3: Disabled'
	objects rxe0
	report
	json_is '[.functions[] | [.driver, .use.function]]' '[["hns3","idle"]]'
	same "$(findings_of idle-function)" ''
	run -0 rdmacost reclaim --from tree --dry-run
	contains "$output" 'There is nothing to park'
	run -2 rdmacost reclaim --from tree --dry-run --driver hns_roce_hw_v2
}

@test "hns and cxgb4 have no auxiliary device, so the advice names their RDMA modules" {
	nic $A hns3 hns_0 carrier
	nic $B cxgb4 cxgb4_0 carrier
	report
	json_is '[.findings[] | select(.id == "rdma-unused").command] | join("; ")' \
		'rmmod hns_roce_hw_v2; rmmod iw_cxgb4'
}

@test "an hns PF's RDMA is in use by its VFs" {
	nic $A hns3 hns_0 carrier
	put "$DEVICE/sriov_numvfs" 1
	vf $A 0000:01:00.1 hns3
	report
	use_is $A busy busy carrier port-active rdma-shared vfs
	same "$(findings_of rdma-unused)" ''
}

@test "an offload on top of cxgb4 bars parking it, also after redaction" {
	nic $A cxgb4 cxgb4_0 no-carrier
	link sys/module/cxgb4/holders/iw_cxgb4 sys/module/iw_cxgb4
	report
	use_is $A idle idle
	link sys/module/cxgb4/holders/chcr sys/module/chcr
	rdmacost snapshot --redact --from tree redacted >/dev/null
	run -0 rdmacost --json --from redacted
	use_is $A idle unknown offload
	sweep redacted
}

@test "cxgb4's main function is tied to the VFs and the storage on its siblings" {
	nic 0000:01:00.4 cxgb4 cxgb4_0 no-carrier
	pci $A cxgb4
	put "$DEVICE/sriov_numvfs" 0
	report
	use_is 0000:01:00.4 idle idle
	put "$DEVICE/sriov_numvfs" 2
	pci 0000:01:00.6 csiostor
	rdmacost snapshot --redact --from tree redacted >/dev/null
	run -0 rdmacost --json --from redacted
	use_is 0000:01:00.4 idle busy offload vfs
	sweep redacted
}

@test "mana's and ionic's RDMA is found by their auxiliary devices" {
	nic $A mana manae_0 carrier
	aux $A mana.eth.0 mana_ib.rdma
	nic $B ionic ionic_0 carrier
	aux $B ionic.rdma.0 ionic_rdma.rdma
	run -0 rdmacost reclaim --from tree --dry-run --json --rdma-only $A $B
	json_is '[.steps[].result]' '["planned","planned"]'
}

@test "erdma has no netdev of its own, and no Ethernet side to keep" {
	pci $A erdma
	rdma $A erdma_0 DOWN
	objects erdma_0
	report
	use_is $A idle idle
	run -3 rdmacost reclaim --from tree --dry-run --rdma-only $A
	contains "$output" 'It has no Ethernet side to keep'
}

@test "a snapshot from before a driver was listed reads as it did" {
	run -0 rdmacost --json --from "$BATS_TEST_DIRNAME/samples/unlisted-1.snapshot"
	json_is '[.functions[] | [.driver, .use.function]]' '[["mlx5_core","idle"],["cxgb4","idle"]]'
	json_is .not_read '[]'
}

@test "a property's one row reaches every output, and survives redaction" {
	mlx5 $A 0 carrier
	put "sys/kernel/debug/mlx5/$A/pages/fw_pages_alloc_failed" 7
	put sys/module/mlx5_core/parameters/prof_sel 1
	rdmacost snapshot --redact --from tree before >/dev/null
	same "$(rdmacost --from before -n -o denied | tr -d ' ')" 7
	contains "$(rdmacost --from before -v)" '7 firmware pages denied'
	contains "$(rdmacost --from before --format prometheus)" \
		"rdmacost_function_mlx5_pages_denied{function=\"$A\"} 7"
	run -0 rdmacost --from before --json
	json_is '[.functions[0].mlx5_pages_denied, .host.mlx5_prof_sel]' '[7,1]'

	put "sys/kernel/debug/mlx5/$A/pages/fw_pages_alloc_failed" 8
	put sys/module/mlx5_core/parameters/prof_sel 0
	run -0 rdmacost diff before tree
	contains "$output" mlx5_prof_sel
	lacks "$output" mlx5_pages_denied
}

@test "the schema and the manual have every property" {
	local key
	mlx5 $A 0 carrier
	report
	for key in $(jq -r '.host, .functions[0] | keys[]' <<<"$output"); do
		grep -qF "\"$key\": {" "$SOURCE_DIR/schemas/report.schema.json" || flunk "not in the schema: $key"
	done
	for key in $(rdmacost --example spark --format prometheus | sed -n 's/^# TYPE rdmacost_\(\w*\).*/\1/p'); do
		grep -qF "\`$key\`" "$SOURCE_DIR/docs/fleet.md" || flunk "not in the manual: $key"
	done
}

@test "a redacted snapshot keeps the X722's own selector, which its estimate depends on" {
	nic $A i40e irdma0 carrier
	put sys/module/irdma/taint O
	put sys/module/irdma/parameters/gen1_limits_sel 5
	rdmacost snapshot --redact --from tree redacted >/dev/null
	run -0 rdmacost --json --from redacted
	json_is '.functions[0].memory | [.low_bytes, .high_bytes]' '[160000000,null]'
}

@test "bng_re registers no RDMA device, which hides no user" {
	pci $A bng_en
	aux $A bng_en.rdma.0 bng_re.rdma
	netdev $A eth0 no-carrier
	report
	use_is $A idle idle
}

@test "bnxt's finding names the parameter that does free its context memory" {
	nic $A bnxt_en bnxt_re0 carrier
	report
	contains "$(finding bnxt-context-no-help)" 'permanent devlink parameter enable_roce'
}
