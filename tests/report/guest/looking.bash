# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/common.bash"

# counted NAME COMMAND...: also records the QUERY_QP commands that it cost.
counted() {
	local before after
	before=$(truth "$A0" op_50b)
	record "$@"
	after=$(truth "$A0" op_50b)
	record "$1-queries" echo $((after - before))
}

load_mlx5
raise "$A0"
record fixed grep -c ' rdma_restrack_begin_del' /proc/kallsyms
counted plain rdmacost --json

# What a fleet compares, and the same from libibverbs.
raise "$B0" 192.168.102.1/24
record cabled rdmacost --json "$B0"
record metrics rdmacost --format prometheus "$B0"
record devinfo ibv_devinfo -v -d "$(rdma_of "$B0")"

# With this loaded, only the QPs tell whether the device is in use.
modprobe ib_srp
counted bare rdmacost --json
# The driver keeps a QP of its own from the first registration on.
"$RDMACOST_BUILD/tests/drivers/hold-verbs" "$(rdma_of "$A0")" 0 1 >/tmp/held &
wait_for test -s /tmp/held
kill $!
wait $! || true
counted standby rdmacost --json
counted timer rdmacost report --format prometheus
counted advised rdmacost --json --list-qps
counted plan plan "$A0"

# A report while our own unbind of the other function is under way, and after it is given up.
knob "$A1" stall-opcode=0x103
record stuck reclaim --timeout 10 "$A1" &
wait_for truth_is "$A1" stalled 1
counted during rdmacost --json --list-qps
wait $!
counted abandoned rdmacost --json --list-qps
knob "$A1" stall-opcode=0
