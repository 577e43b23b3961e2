# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The emulated cards and their real drivers, from the guest's side. A scenario loads this itself.

PCI=/sys/bus/pci/devices

# truth FUNCTION [KEY]: what the card itself knows, all of it or one value.
truth() {
	local line
	dd if="$PCI/$1/config" bs=2048 skip=1 status=none | while read -r line; do
		[ $# = 2 ] || echo "$line"
		[ "${line%=*}" != "${2:-}" ] || echo "${line#*=}"
	done
}

truth_is() {
	[ "$(truth "$1" "$2")" = "$3" ]
}

# knob FUNCTION NAME=VALUE...
knob() {
	printf '%s\n' "${@:2}" | dd of="$PCI/$1/config" bs=2048 seek=1 conv=notrunc status=none
}

netdev_of() {
	local names=("$PCI/$1"/net/*)
	[ -e "${names[0]}" ] && echo "${names[0]##*/}"
}

rdma_of() {
	local names=("$PCI/$1"/infiniband/*)
	[ -e "${names[0]}" ] && echo "${names[0]##*/}"
}

# port_is FUNCTION STATE
port_is() {
	grep -q ": $2\$" "$PCI/$1"/infiniband/*/ports/1/state
}

# raise FUNCTION [ADDRESS]: sets its netdev up. With an address, it waits for the link.
raise() {
	ip link set "$(netdev_of "$1")" up
	[ $# -gt 1 ] || return 0
	ip address add "$2" dev "$(netdev_of "$1")"
	wait_for port_is "$1" ACTIVE
	wait_for file_is "$PCI/$1/net/$(netdev_of "$1")/operstate" up
}

# rename FUNCTION RDMA_NAME NETDEV_NAME
rename() {
	rdma dev set "$(rdma_of "$1")" name "$2"
	ip link set "$(netdev_of "$1")" name "$3"
}

load_mlx5() {
	modprobe -a mlx5_core mlx5_ib ib_uverbs
}

# mlx5_ib fills each bucket to twice its limit, some time after the probe.
wait_for_key_caches() {
	local bucket
	for bucket in /sys/kernel/debug/mlx5/*/mr_cache/*/; do
		[ ! -d "$bucket" ] || wait_for file_is "$bucket/cur" $((2 * $(<"$bucket/limit")))
	done
}

# load_irdma FUNCTION...: i40e opens their RDMA devices some time after the bind.
load_irdma() {
	local function
	modprobe -a i40e irdma
	for function; do wait_for rdma_of "$function"; done
}

# The host side's spark_cards, with every netdev up as a network manager leaves it.
setup_spark() {
	load_mlx5
	raise 0000:01:00.0
	raise 0000:02:00.0
	raise 0000:01:00.1 192.168.102.1/24
	raise 0000:02:00.1 192.168.104.1/24
}

# The host side's edge_box_cards. i40e offers RDMA only with two CPUs or more.
setup_edge_box() {
	local number
	load_irdma 0000:01:00.{0..3}
	for number in {0..3}; do raise "0000:01:00.$number" "10.0.$number.1/24"; done
}
