# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# What the scenarios in this folder share. wn0 is up and unwired.

. "$SOURCE_DIR/tests/reclaim/guest/common.bash"

USE_NIC=$RDMACOST_BUILD/tests/reclaim/use-nic

# start WAY ARGUMENT: a user of a NIC, until `stop`.
start() {
	: >/tmp/ready
	"$USE_NIC" "$@" >/tmp/ready &
	users+=($!)
	wait_for test -s /tmp/ready
}

stop() {
	kill -KILL "${users[@]}"
	wait "${users[@]}" 2>/dev/null || true
	users=()
}

# look NAME: a snapshot, which the host judges and sweeps.
look() {
	record "$1" rdmacost snapshot -
}

users=()
load_weightnic page_mib=0 slab_mib=0 vmalloc_mib=0 dma_mib=0
ip -batch - <<<$'link set lo up\nlink set wn0 up'
