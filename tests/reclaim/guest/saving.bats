#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What comes back, against the test driver's true weight.

load ../../helpers
load ../../lab/lab
load checks

setup_file() {
	boot saving.bash
}

@test "without a terminal or --yes the plan is shown and nothing changes" {
	recorded no-terminal 3
	contains "$output" "$F0 park weight_0 function"
	contains "$output" "A BMC or another host may share a port"
	contains "$stderr" "give --yes"
	unchanged no-terminal
	recorded dry-run
	json_is '.steps[0].result' planned
	unchanged dry-run
}

@test "a bare reclaim takes the idle function and leaves the live one" {
	recorded function-1
	json_is '[.steps[] | [.pci, .result]]' "[[\"$F0\",\"done\"],[\"$F1\",\"refused\"]]"
	json_is .fabric.result link-state-only
	lacks "$(<"$RECORDS/function-1.after")" "$F0/driver /"
	contains "$(<"$RECORDS/function-1.after")" "$F1/infiniband/weight_1"
}

@test "five whole-function runs in a row free the true weight" {
	for run in 1 2 3 4 5; do
		recorded function-$run
		near '.steps[0].freed_bytes' 144
		json_is '.steps[0] | .noise_bytes > 0 and .mem_available_bytes > 0' true
	done
}

@test "five rdma-only runs in a row free the true RDMA weight" {
	for run in 1 2 3 4 5; do
		recorded rdma-only-$run
		near '.steps[0].freed_bytes' 48
	done
}

@test "after --rdma-only the netdev keeps its link and its address" {
	for run in 1 2 3 4 5; do
		recorded ethernet-$run
		json_is '.[0] | [(.flags | any(. == "LOWER_UP")), .addr_info[0].local]' '[true,"192.0.2.1"]'
		lacks "$(<"$RECORDS/rdma-only-$run.after")" weight_1
	done
}

@test "restore leads back to the start, MTU and admin state included" {
	for run in 1 2 3 4 5; do
		for action in function rdma-only; do
			recorded restore-$action-$run
			json_is '[.steps[] | [.action, .result, .differences]]' "[[\"$action\",\"done\",[]]]"
			unchanged $action-$run restore-$action-$run
		done
	done
}

@test "parking what is parked changes nothing" {
	recorded again
	json_is '.steps[0] | [.result, .already_parked, .freed_bytes]' '["done",true,null]'
	unchanged again
}

@test "the report lists what is parked, without root too" {
	recorded report-parked
	json_is '[.functions[].parked]' '["function",null]'
	recorded report-rdma-only
	json_is '[.functions[].parked]' '[null,"rdma-only"]'
}

@test "the measurement is kept for the report and the next plan" {
	recorded report-measured
	json_is '[.functions[].memory.method]' '["measured","measured"]'
	near '.functions[0].memory.bytes' 144
	recorded function-2
	json_is '.steps[0].predicted_method' measured
	near '.steps[0].predicted_bytes' 144
	recorded rdma-only-2
	near '.steps[0].predicted_bytes' 48
}

@test "--driver takes every function, and restore gives each its old name" {
	recorded by-driver
	contains "$output" "FUNCTION RESULT FREED NOISE MEMAVAILABLE PREDICTED"
	contains "$output" "link state only"
	lacks "$(<"$RECORDS/by-driver.after")" infiniband
	recorded restore-table
	unchanged by-driver restore-table
}

@test "measure finds several weights and their RDMA parts, and leaves all as it was" {
	for weight in 144:48 12:4 400:144; do
		recorded "measure-${weight%:*}"
		near '.functions[0].bytes' "${weight%:*}"
		near '.functions[0].rdma_bytes' "${weight#*:}"
		unchanged "measure-${weight%:*}"
	done
	recorded report-weighed
	near '.functions[0].memory.bytes' 400
}

@test "measure --rdma-only weighs a live port" {
	recorded measure-rdma-only
	near '.functions[0].rdma_bytes' 48
	json_is '.functions[0].bytes' null
	unchanged measure-rdma-only
}

@test "measure has reclaim's guards" {
	refused measure-busy 'address carrier port-active route'
	refused measure-parked parked
}

@test "within noise is a result" {
	recorded weightless
	contains "$output" "$F0 done within noise"
}

@test "the JSON obeys its schemas" {
	valid_records reclaim
	valid_records restore
	valid_records measure
}
