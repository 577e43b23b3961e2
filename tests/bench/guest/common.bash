# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

# add_devices N: rxe0 and on, over the dummy netdevs d0 and on.
add_devices() {
	local i
	modprobe -a dummy ib_uverbs
	for ((i = 0; i < $1; i++)); do
		printf '%s\n' "link add d$i type dummy" "link set d$i up" "address add 10.0.$i.1/24 dev d$i"
	done | ip -batch -
	ip link set lo up
	for ((i = 0; i < $1; i++)); do
		add_rxe "rxe$i" "d$i"
	done
}

# with_fault FAULT DEVICE COMMAND...: see faults.c.
with_fault() {
	FAULT=$1 FAULT_DEVICE=$2 FAULT_FILE=/tmp/fault \
		ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 \
		LD_PRELOAD=$RDMACOST_BUILD/tests/bench/faults.so "${@:3}"
}
