# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/reclaim/guest/common.bash"

killable() {
	KILL_AFTER=$1 "$RDMACOST_BUILD/tests/reclaim/rdmacost-killable" "${@:2}"
}

# kill_everywhere NAME PREPARE ARGUMENT...: one run for each kill point, until a run survives.
kill_everywhere() {
	local point status=137
	for ((point = 1; status == 137; point++)); do
		state >"$1-$point.before"
		"$2" >/dev/null
		record "$1-$point" killable $point "${@:3}"
		record "$1-$point-restore" rdmacost restore --all
		state >"$1-$point.after"
		read -r status <"$1-$point.status"
	done
}

load_weightnic page_mib=2 slab_mib=0 vmalloc_mib=0 dma_mib=2
ip link set wn0 up mtu 1400
echo weightnic >$PCI/$F0/driver_override

park() { reclaim --persist $F0 2>&1; }
kill_everywhere kill-function true reclaim --yes --window 0.1 --persist $F0
kill_everywhere kill-rdma-only true reclaim --yes --rdma-only $F0
kill_everywhere kill-measure true measure --yes --window 0.1 --rounds 1 $F0
kill_everywhere kill-restore park restore --all
KILL_AFTER=1 attempt shipped reclaim --rdma-only $F0
record shipped-restore rdmacost restore --all

killable 1 reclaim --yes --rdma-only $F0 >/dev/null 2>&1 || true
attempt unfinished reclaim $F0
rdmacost restore --all >/dev/null 2>&1
