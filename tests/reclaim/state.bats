#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the report makes of the stored files, from the samples of each version.

load ../helpers
load ../report/tree

A=0000:01:00.0 B=0000:01:00.1 C=0000:02:00.0

# store SAMPLE PATH
store() {
	put "$2" "$(<"$BATS_TEST_DIRNAME/samples/$1")"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	machine tree
	pci $A mlx5_core
	rm tree/sys/bus/pci/devices/$A/driver
	pci $B mlx5_core
	aux $B mlx5_core.rdma.7
	netdev $B eth1 carrier
	mlx5 $C 2 no-carrier
	store journal-1 run/rdmacost/journal
	store parked-1 etc/rdmacost/parked
	store measurements-1 var/lib/rdmacost/measurements
}

memory_is() {
	run -0 rdmacost --from tree --json $C
	json_is ".functions[] | select(.pci == \"$C\") | .memory | [.method, .bytes]" "$1"
}

@test "parked functions are listed as parked on purpose, with the way back" {
	run -0 rdmacost --from tree --json
	json_is '[.functions[].parked]' '["function","rdma-only",null]'
	run -0 rdmacost --from tree
	contains "$output" "parked on purpose, across boots ('rdmacost restore $A' undoes it)"
}

@test "a function that is bound again is not called parked" {
	aux $B mlx5_core.rdma.7 mlx5_ib.rdma
	run -0 rdmacost --from tree --json
	json_is '[.functions[1].parked, (.findings[] | select(.id == "parked-came-back") | .pci)]' "[null,\"$B\"]"
}

@test "another card at a parked address is not called parked" {
	put sys/bus/pci/devices/$A/device 0x1017
	run -0 rdmacost --from tree --json
	json_is '[.functions[] | select(.parked) | .pci]' "[\"$B\"]"
}

@test "a measurement holds until the driver's counter moves" {
	memory_is '["measured",157286400]'
	pages $C 30000
	memory_is '["counter",122880000]'
}

@test "a measurement lapses with the kernel or the hardware" {
	sed -i s/6.12.0/6.12.1/ tree/queries/system
	memory_is '["counter",104857600]'
	sed -i s/6.12.1/6.12.0/ tree/queries/system
	put sys/bus/pci/devices/$C/device 0x1017
	memory_is '["counter",104857600]'
}

@test "the RDMA part alone does not replace a counter for the whole function" {
	sed -i 's/ bytes=[0-9]*//' tree/var/lib/rdmacost/measurements
	memory_is '["counter",104857600]'
	run -0 rdmacost reclaim --from tree --dry-run --json --rdma-only $C
	json_is '.steps[0] | [.predicted_method, .predicted_bytes]' '["measured",52428800]'
}

@test "a list that was edited on Windows reads the same" {
	{
		printf '\xef\xbb\xbf# Kept by hand\r\n\r\n'
		sed 's/^/  /; s/$/ \r/' "$BATS_TEST_DIRNAME/samples/parked-1"
	} >tree/etc/rdmacost/parked
	run -0 rdmacost --from tree
	contains "$output" 'across boots'
}

@test "a damaged file is named, and the report still answers" {
	echo 'function pci=nowhere' >>tree/run/rdmacost/journal
	run -0 rdmacost --from tree --json
	contains "$output" 'line 5: action= is missing or wrong'
}
