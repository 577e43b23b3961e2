# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
. "$SOURCE_DIR/tests/drivers/guest/common.bash"

INIT_HCA=0x102 TEARDOWN_HCA=0x103

load_mlx5
raise "$A0"
raise "$A1" 192.0.2.1/24

knob "$A0" stall-opcode=$TEARDOWN_HCA
record stuck reclaim --timeout 5 "$A0"
wait_for truth_is "$A0" stalled 1
record stuck-pages truth "$A0" pages
record stuck-report rdmacost --json
record stuck-plan plan "$A0"
knob "$A0" stall-opcode=0
wait_for flock -n /run/rdmacost/writer true
record unstuck-report rdmacost --json

knob "$A0" fail-opcode=$INIT_HCA
record probe-fails rdmacost restore --json --all
knob "$A0" fail-opcode=0
obey_quoted probe-works stuck-plan '.steps[].guards[].fix'
record probe-pages truth "$A0" pages

netdev=$(netdev_of "$A0")
ip link set "$netdev" mtu 1400
reclaim "$A0" >/dev/null 2>&1
knob "$A0" stall-opcode=$INIT_HCA
record slow-probe rdmacost restore --json --all --timeout 3
knob "$A0" stall-opcode=0
wait_for flock -n /run/rdmacost/writer true
record slow-probe-again rdmacost restore --json --all
record slow-probe-settings cat "$PCI/$A0"/net/*/{flags,mtu}
ip link set "$netdev" mtu 1500

ethtool -G "$netdev" rx 8192
record large reclaim "$A0"
record large-restore rdmacost restore --json --all
record rings-reset rdmacost --json
ethtool -G "$netdev" rx 8192
record measure-large rdmacost measure --json --yes --window 0.1 --rounds 2 "$A0"
record measured-large rdmacost --json
record measure rdmacost measure --json --yes --window 0.1 --rounds 1 "$A0"
record measured rdmacost --json
record snapshot rdmacost snapshot --redact -
ip link set "$netdev" mtu 9000
record jumbo rdmacost --json
ip link set "$netdev" mtu 1500
ethtool -L "$netdev" combined 1
record one-channel rdmacost --json
ethtool -L "$netdev" combined 2
record as-measured rdmacost --json

roce() {
	devlink -j dev param show "pci/$A0" name enable_roce | jq '.param[][].values[].value'
}
devlink dev param set "pci/$A0" name enable_roce value false cmode driverinit
devlink dev reload "pci/$A0"
reclaim "$A0" >/dev/null 2>&1
record roce-restore rdmacost restore --json --all
record roce-reset roce
obey_quoted roce-advice roce-restore '.steps[].notes[]'
record roce-again roce

"$RDMACOST_BUILD/tests/drivers/hold-verbs" "$(rdma_of "$A1")" 2000 0 >/tmp/held &
wait_for test -s /tmp/held
# The card counts an opcode from its first use on.
queries() {
	truth "$A1" op_50b | grep . || echo 0
}
record queries-before queries
record job rdmacost --json
record queries-after queries
rdma resource show qp >/dev/null
record queries-listed queries
record_complaints
